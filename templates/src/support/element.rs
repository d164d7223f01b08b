//! The types that device memory may hold.

/// Plain data: no padding, no pointers, and valid whatever its bytes.
///
/// Numbers, arrays of elements and OpenCL's vector types are elements. With the `bytemuck`
/// feature, so is every type that is `bytemuck::Pod`, your own structs among them.
#[diagnostic::on_unimplemented(
    note = "for a struct of your own, derive `bytemuck::Pod` and turn on the `bytemuck` feature"
)]
pub trait Element: Copy + Send + Sync + 'static + sealed::Plain {}

impl<T: Copy + Send + Sync + 'static + sealed::Plain> Element for T {}

pub(crate) mod sealed {
    /// # Safety
    /// The type has no padding, and any bytes are a value of it.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not known to be plain data",
        note = "for a struct of your own, derive `bytemuck::Pod` and turn on the `bytemuck` feature"
    )]
    pub unsafe trait Plain: Unpadded {}

    /// What may be read as bytes, though not made from any.
    ///
    /// # Safety
    /// The type has no padding.
    pub unsafe trait Unpadded {}

    // SAFETY: `NoUninit` promises the same.
    #[cfg(feature = "bytemuck")]
    unsafe impl<T: bytemuck::NoUninit> Unpadded for T {}

    // SAFETY: it is one byte.
    #[cfg(not(feature = "bytemuck"))]
    unsafe impl Unpadded for bool {}

    // SAFETY: an array has no padding between its items.
    #[cfg(not(feature = "bytemuck"))]
    unsafe impl<T: Plain, const N: usize> Unpadded for [T; N] {}

    // SAFETY: `Pod` promises the same.
    #[cfg(feature = "bytemuck")]
    unsafe impl<T: bytemuck::Pod> Plain for T {}

    // SAFETY: an array has no padding between its items.
    #[cfg(not(feature = "bytemuck"))]
    unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

    #[cfg(not(feature = "bytemuck"))]
    macro_rules! numbers {
        ($($number:ty)*) => {$(
            // SAFETY: every pattern of bits is a number.
            unsafe impl Plain for $number {}
            // SAFETY: as above.
            unsafe impl Unpadded for $number {}
        )*};
    }

    #[cfg(not(feature = "bytemuck"))]
    numbers!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize f32 f64);
}

/// `len` elements whose bytes are all zero, unless there is no memory for them.
pub(crate) fn zeroed_vec<T: Element>(len: usize) -> Option<Vec<T>> {
    let layout = std::alloc::Layout::array::<T>(len).ok()?;
    // SAFETY: any bytes are elements; the memory is the global allocator's, with a `Vec`'s layout.
    unsafe {
        // Zeroed by the system, a large allocation costs nothing until it is touched.
        let start = if layout.size() == 0 {
            std::ptr::dangling_mut()
        } else {
            std::alloc::alloc_zeroed(layout).cast::<T>()
        };
        (!start.is_null()).then(|| Vec::from_raw_parts(start, len, len))
    }
}
