//! Making images, and moving pixels in and out of them.

use super::sys::{self, Command};
use super::{ChannelOrder, ChannelType, CommandQueue, Context, Element, Event, Image, ImageFormat};
use super::{MemFlags, MemObjectType, NoEvent, Result, addable, invalid, plain_flags, zeros};

/// The kind and size of an image.
#[doc(alias = "cl_image_desc")]
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct ImageDesc(sys::cl_image_desc);

// SAFETY: the only pointer in it is a handle, and OpenCL may be called from any thread.
unsafe impl Send for ImageDesc {}
// SAFETY: as above.
unsafe impl Sync for ImageDesc {}

impl ImageDesc {
    /// A row of pixels.
    #[inline]
    pub fn new_1d(width: usize) -> Self {
        Self::new(MemObjectType::IMAGE1D, [width, 0, 0], 0)
    }

    /// `layers` rows of pixels.
    #[inline]
    pub fn new_1d_array(width: usize, layers: usize) -> Self {
        Self::new(MemObjectType::IMAGE1D_ARRAY, [width, 0, 0], layers)
    }

    /// A rectangle of pixels.
    #[inline]
    pub fn new_2d(width: usize, height: usize) -> Self {
        Self::new(MemObjectType::IMAGE2D, [width, height, 0], 0)
    }

    /// `layers` rectangles of pixels.
    #[inline]
    pub fn new_2d_array(width: usize, height: usize, layers: usize) -> Self {
        Self::new(MemObjectType::IMAGE2D_ARRAY, [width, height, 0], layers)
    }

    /// A box of pixels.
    #[inline]
    pub fn new_3d(width: usize, height: usize, depth: usize) -> Self {
        Self::new(MemObjectType::IMAGE3D, [width, height, depth], 0)
    }

    /// Any description: one with pitches, mipmaps, or a buffer to share memory with.
    ///
    /// # Safety
    /// A memory object in it is valid while the description is used.
    #[inline]
    pub const unsafe fn from_raw(raw: sys::cl_image_desc) -> Self {
        Self(raw)
    }

    /// The C struct.
    #[inline]
    pub const fn as_raw(&self) -> sys::cl_image_desc {
        self.0
    }

    #[inline]
    fn new(
        kind: MemObjectType,
        [image_width, image_height, image_depth]: [usize; 3],
        image_array_size: usize,
    ) -> Self {
        Self(sys::cl_image_desc {
            image_type: kind.as_raw(),
            image_width,
            image_height,
            image_depth,
            image_array_size,
            ..Default::default()
        })
    }

    /// Its extents, if its pixels are tightly packed and its own.
    #[inline]
    fn packed_region(&self) -> Option<[usize; 3]> {
        let desc = &self.0;
        // SAFETY: both fields of the union are the same handle.
        let has_parent = !unsafe { desc.anon0.buffer }.is_null();
        if has_parent
            || (desc.image_row_pitch, desc.image_slice_pitch, desc.num_mip_levels, desc.num_samples)
                != (0, 0, 0, 0)
        {
            return None;
        }
        region_of(
            MemObjectType::from_raw(desc.image_type),
            [desc.image_width, desc.image_height, desc.image_depth],
            desc.image_array_size,
        )
    }
}

/// An array's layers count as its last dimension.
#[inline]
fn region_of(
    kind: MemObjectType,
    [width, height, depth]: [usize; 3],
    layers: usize,
) -> Option<[usize; 3]> {
    Some(match kind {
        MemObjectType::IMAGE1D | MemObjectType::IMAGE1D_BUFFER => [width, 1, 1],
        MemObjectType::IMAGE1D_ARRAY => [width, layers, 1],
        MemObjectType::IMAGE2D => [width, height, 1],
        MemObjectType::IMAGE2D_ARRAY => [width, height, layers],
        MemObjectType::IMAGE3D => [width, height, depth],
        _ => return None,
    })
}

impl ImageFormat {
    /// The format with these channels, each of this type.
    #[inline]
    pub const fn new(
        image_channel_order: ChannelOrder,
        image_channel_data_type: ChannelType,
    ) -> Self {
        Self { image_channel_order, image_channel_data_type }
    }

    /// The size of a pixel in bytes; `None` for a vendor's format, which may be planar, and for
    /// those with padding whose size drivers disagree on.
    #[inline]
    pub fn pixel_size(&self) -> Option<usize> {
        // By name, as a selection of an older version lacks some of the constants.
        let channels = match self.image_channel_order.name()? {
            "CL_R" | "CL_A" | "CL_INTENSITY" | "CL_LUMINANCE" | "CL_DEPTH" => Some(1),
            "CL_RG" | "CL_RA" => Some(2),
            "CL_RGBA" | "CL_BGRA" | "CL_ARGB" | "CL_ABGR" | "CL_sRGBA" | "CL_sBGRA" => Some(4),
            "CL_RGB" | "CL_RGBx" => None,
            _ => return None,
        };
        use ChannelType as Type;
        match (self.image_channel_data_type, channels) {
            (Type::UNORM_SHORT_565 | Type::UNORM_SHORT_555, None) => Some(2),
            (Type::UNORM_INT_101010, None) => Some(4),
            (Type::SNORM_INT8 | Type::UNORM_INT8 | Type::SIGNED_INT8 | Type::UNSIGNED_INT8, _) => {
                channels
            }
            (
                Type::SNORM_INT16
                | Type::UNORM_INT16
                | Type::SIGNED_INT16
                | Type::UNSIGNED_INT16
                | Type::HALF_FLOAT,
                _,
            ) => Some(channels? * 2),
            (Type::SIGNED_INT32 | Type::UNSIGNED_INT32 | Type::FLOAT, _) => Some(channels? * 4),
            _ => None,
        }
    }

    /// The bytes in `region`, tightly packed.
    #[inline]
    fn size_of(&self, command: Command, region: Option<[usize; 3]>) -> Result<usize> {
        let size = region
            .and_then(|region| region.into_iter().try_fold(self.pixel_size()?, usize::checked_mul));
        size.ok_or_else(|| {
            invalid(
                command,
                format!(
                    "the size of this image of {self:?} is not known, so it takes an `unsafe` call"
                ),
            )
        })
    }
}

#[inline]
fn same_size(command: Command, found: usize, needed: usize) -> Result<()> {
    if found == needed {
        Ok(())
    } else {
        Err(invalid(command, format!("the pixels take {needed} bytes, and the slice has {found}")))
    }
}

impl Image {
    /// An image whose bytes are all zero.
    ///
    /// # Errors
    /// As for [`from_slice`](Self::from_slice).
    #[inline]
    pub fn zeroed(
        context: &Context,
        flags: MemFlags,
        format: ImageFormat,
        desc: ImageDesc,
    ) -> Result<Self> {
        let size = format.size_of(Command::clCreateImage, desc.packed_region())?;
        Self::from_slice(context, flags, format, desc, &zeros::<u8>(Command::clCreateImage, size)?)
    }

    /// An image with a copy of `pixels`, which are tightly packed. `T` may be a pixel or a channel.
    ///
    /// # Errors
    /// Beside the driver's: if `pixels` has another size than the image; if that size is not known;
    /// or if `flags` may make the driver keep a pointer. [`Context::create_image`] takes anything.
    pub fn from_slice<T: Element>(
        context: &Context,
        flags: MemFlags,
        format: ImageFormat,
        desc: ImageDesc,
        pixels: &[T],
    ) -> Result<Self> {
        let command = Command::clCreateImage;
        plain_flags(command, flags)?;
        same_size(command, size_of_val(pixels), format.size_of(command, desc.packed_region())?)?;
        // SAFETY: `pixels` has the image's size; the driver copies it, and writes nothing there.
        unsafe {
            context.create_image(
                flags | MemFlags::COPY_HOST_PTR,
                &format,
                &desc,
                pixels.as_ptr().cast_mut(),
            )
        }
    }

    /// The region that covers the whole image.
    #[inline]
    pub fn region(&self) -> Result<[usize; 3]> {
        let kind = self.mem_type()?;
        let region =
            region_of(kind, [self.width()?, self.height()?, self.depth()?], self.array_size()?);
        region.ok_or_else(|| {
            invalid(Command::clGetImageInfo, format!("{kind} is not a kind of image"))
        })
    }

    /// Checks that `region` at `origin` is inside the image, and takes `bytes`.
    #[inline]
    fn check_transfer(
        &self,
        command: Command,
        origin: [usize; 3],
        region: [usize; 3],
        bytes: usize,
    ) -> Result<()> {
        addable(command, &origin)?;
        addable(command, &region)?;
        let whole = self.region()?;
        if (0..3).any(|axis| origin[axis] + region[axis] > whole[axis]) {
            return Err(invalid(
                command,
                format!("{region:?} at {origin:?} is not within an image of {whole:?}"),
            ));
        }
        same_size(command, bytes, self.format()?.size_of(command, Some(region))?)
    }
}

impl CommandQueue {
    /// Fills `pixels`, tightly packed, from a `region` of `image`, and waits until that is done.
    pub fn read_image<T: Element>(
        &self,
        image: &Image,
        origin: [usize; 3],
        region: [usize; 3],
        pixels: &mut [T],
        wait_for: &[Event],
    ) -> Result<()> {
        image.check_transfer(Command::clEnqueueReadImage, origin, region, size_of_val(pixels))?;
        // SAFETY: `pixels` has the region's size, and the call blocks.
        unsafe {
            self.enqueue_read_image(
                image,
                true,
                &origin,
                &region,
                0,
                0,
                pixels.as_mut_ptr(),
                wait_for,
                NoEvent,
            )
        }
    }

    /// Copies `pixels`, tightly packed, into a `region` of `image`, and waits until that is done.
    pub fn write_image<T: Element>(
        &self,
        image: &Image,
        origin: [usize; 3],
        region: [usize; 3],
        pixels: &[T],
        wait_for: &[Event],
    ) -> Result<()> {
        image.check_transfer(Command::clEnqueueWriteImage, origin, region, size_of_val(pixels))?;
        // SAFETY: `pixels` has the region's size, and the call blocks.
        unsafe {
            self.enqueue_write_image(
                image,
                true,
                &origin,
                &region,
                0,
                0,
                pixels.as_ptr(),
                wait_for,
                NoEvent,
            )
        }
    }
}
