//! Making images and samplers.

use super::sys::{self, Command};
use super::{
    AddressingMode, ChannelOrder, ChannelType, Context, Element, Error, FilterMode, Image,
};
use super::{ImageFormat, MemFlags, MemObjectType, Result, Sampler, failure, invalid};
use super::{plain_flags, zeros};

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
    pub(super) fn size_of(&self, command: Command, region: Option<[usize; 3]>) -> Result<usize> {
        let (Some(region), Some(pixel_size)) = (region, self.pixel_size()) else {
            let explanation = format!(
                "the size of this image of {self} is not known, so it takes an `unsafe` call"
            );
            return Err(invalid(command, explanation));
        };
        match region.into_iter().try_fold(pixel_size, usize::checked_mul) {
            Some(0) => Err(invalid(command, format!("a region of {region:?} has no pixels"))),
            Some(size) => Ok(size),
            None => Err(invalid(command, format!("{region:?} pixels are more than memory holds"))),
        }
    }
}

impl std::fmt::Display for ImageFormat {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.image_channel_order, self.image_channel_data_type)
    }
}

#[inline]
pub(super) fn same_size(command: Command, found: usize, needed: usize) -> Result<()> {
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
    #[doc(alias = "clCreateImage")]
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
    #[doc(alias = "clCreateImage")]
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
        // Not every driver refuses a format that it lacks, and then its idea of the size is anyone's.
        let kind = MemObjectType::from_raw(desc.0.image_type);
        // Intel's runtime takes a flag of access there, and no other.
        let access = flags & (MemFlags::READ_WRITE | MemFlags::READ_ONLY | MemFlags::WRITE_ONLY);
        let access = if access.is_empty() { MemFlags::READ_WRITE } else { access };
        if !context.supported_image_formats(access, kind)?.contains(&format) {
            return Err(failure(command, Error::IMAGE_FORMAT_NOT_SUPPORTED)
                .explained(&format!("{format} is not among the `supported_image_formats`")));
        }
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
}

impl Sampler {
    /// A sampler, on any version of OpenCL.
    #[inline]
    pub fn new(
        context: &Context,
        normalized_coords: bool,
        addressing_mode: AddressingMode,
        filter_mode: FilterMode,
    ) -> Result<Self> {
        context.create_sampler(normalized_coords, addressing_mode, filter_mode)
    }
}
