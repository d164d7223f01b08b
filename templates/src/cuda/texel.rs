//! The elements of textures, and arrays of them.

use super::sys::{self, Command};
use super::{Array, Array3dDescriptor, ArrayFlags, ArrayFormat, Context, Element, Result};
use super::{admit, driver, invalid, same_len, zeros};

/// What a texture or an [`Array`] holds: a number, or an array of two or four.
///
/// # Safety
/// The type is as large as that many channels of that format.
pub unsafe trait Texel: Element {
    /// The type of a channel.
    const FORMAT: ArrayFormat;
    /// How many there are.
    const CHANNELS: u32;
}

macro_rules! texels {
    ($($number:ty: $format:expr),*) => {$(
        texels!(@ $format, $number = 1, [$number; 2] = 2, [$number; 4] = 4);
    )*};
    (@ $format:expr, $($texel:ty = $channels:literal),*) => {$(
        // SAFETY: the format is that of the number.
        unsafe impl Texel for $texel {
            const FORMAT: ArrayFormat = $format;
            const CHANNELS: u32 = $channels;
        }
    )*};
}

texels!(
    u8: ArrayFormat::UNSIGNED_INT8,
    u16: ArrayFormat::UNSIGNED_INT16,
    u32: ArrayFormat::UNSIGNED_INT32,
    i8: ArrayFormat::SIGNED_INT8,
    i16: ArrayFormat::SIGNED_INT16,
    i32: ArrayFormat::SIGNED_INT32,
    f32: ArrayFormat::FLOAT
);

impl Array {
    /// A copy of `data`, row by row. `extent` is its width, height and depth, with zero for a
    /// dimension that it has not. A [`Surface`](super::Surface) needs the flag `SURFACE_LDST`.
    pub fn from_slice<T: Texel>(
        context: &Context,
        extent: [usize; 3],
        flags: ArrayFlags,
        data: &[T],
    ) -> Result<Self> {
        let [width, height, depth] = extent;
        let (format, num_channels, flags) = (T::FORMAT, T::CHANNELS, flags.as_raw());
        let shape = Array3dDescriptor { width, height, depth, format, num_channels, flags };
        let (mut copy, len) = whole_copy::<T>(&shape)?;
        same_len(Command::cuMemcpy3DAsync, "data", data.len(), len)?;
        let array =
            context.0.home().with_room(size_of_val(data), || context.create_array_3d(&shape))?;
        (copy.srcMemoryType, copy.srcHost) = (sys::CU_MEMORYTYPE_HOST, data.as_ptr().cast());
        (copy.dstMemoryType, copy.dstArray) = (sys::CU_MEMORYTYPE_ARRAY, array.as_raw());
        // SAFETY: both have that extent.
        unsafe { array.copy_now(&copy) }?;
        Ok(array)
    }

    /// Waits for all the context's work, then gives the texels, row by row.
    ///
    /// # Safety
    /// Each has been written, as by [`from_slice`](Self::from_slice).
    pub unsafe fn to_vec<T: Texel>(&self) -> Result<Vec<T>> {
        let (mut copy, len) = whole_copy::<T>(&self.descriptor_3d()?)?;
        let mut data = zeros::<T>(Command::cuMemcpy3DAsync, len)?;
        (copy.srcMemoryType, copy.srcArray) = (sys::CU_MEMORYTYPE_ARRAY, self.as_raw());
        (copy.dstMemoryType, copy.dstHost) = (sys::CU_MEMORYTYPE_HOST, data.as_mut_ptr().cast());
        self.0.home().wait()?;
        // SAFETY: both have that extent.
        unsafe { self.copy_now(&copy) }?;
        Ok(data)
    }

    /// # Safety
    /// The copy stays within this array and some host memory, which it may use until this returns.
    #[inline]
    unsafe fn copy_now(&self, copy: &sys::CUDA_MEMCPY3D) -> Result<()> {
        admit(Command::cuMemcpy3DAsync)?;
        let errand = self.0.home().reader()?;
        let work = errand.begin_admitted(Command::cuMemcpy3DAsync)?;
        // SAFETY: the caller's promise.
        unsafe { driver!(work.scope, cuMemcpy3DAsync(copy, work.stream())) }?;
        work.finish()
    }
}

/// The extent and pitches of a copy between an array of `shape` and a slice, and the slice's length.
fn whole_copy<T: Texel>(shape: &Array3dDescriptor) -> Result<(sys::CUDA_MEMCPY3D, usize)> {
    let (width, height, depth) = (shape.width, shape.height.max(1), shape.depth.max(1));
    let len = width.checked_mul(height).and_then(|plane| plane.checked_mul(depth));
    let is_of_texels = (shape.format, shape.num_channels) == (T::FORMAT, T::CHANNELS);
    let (Some(len), Some(pitch), true) = (len, width.checked_mul(size_of::<T>()), is_of_texels)
    else {
        let explanation = format!("no slice of `{}` is an {shape:?}", std::any::type_name::<T>());
        return Err(invalid(Command::cuMemcpy3DAsync, explanation));
    };
    let mut copy = sys::CUDA_MEMCPY3D {
        WidthInBytes: pitch,
        Height: height,
        Depth: depth,
        ..Default::default()
    };
    (copy.srcPitch, copy.dstPitch, copy.srcHeight, copy.dstHeight) = (pitch, pitch, height, height);
    Ok((copy, len))
}
