//! Launching kernels.

use super::sys::Command;
use super::{Buffer, Element, Error, Function, Result, Stream, invalid};
use std::{ffi::c_void, ptr};

/// What a kernel's parameter can be given: an [`Element`] by value, or a [`Buffer`] for a pointer.
///
/// # Safety
/// The address has as many bytes as the size says, for as long as `self` is borrowed.
pub unsafe trait KernelArg {
    /// The size of the value that the kernel gets, and where that value is.
    fn size_and_address(&self) -> (usize, *const c_void);
}

// SAFETY: the address and the size are the value's own.
unsafe impl<T: Element> KernelArg for T {
    fn size_and_address(&self) -> (usize, *const c_void) {
        (size_of::<T>(), ptr::from_ref(self).cast())
    }
}

// SAFETY: they are those of a field.
unsafe impl<T> KernelArg for Buffer<T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        self.address.size_and_address()
    }
}

/// The threads of a launch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Grid {
    /// How many blocks there are, in x, y and z.
    pub blocks: [u32; 3],
    /// How many threads each block has, in x, y and z.
    pub threads: [u32; 3],
    /// Each block's dynamic shared memory.
    pub shared_bytes: u32,
}

impl Grid {
    /// `blocks` of `threads`, with no dynamic shared memory.
    #[inline]
    pub const fn new(blocks: [u32; 3], threads: [u32; 3]) -> Self {
        Self { blocks, threads, shared_bytes: 0 }
    }

    /// Enough blocks of `threads`, in a row, to have a thread for each of `len` elements.
    ///
    /// # Panics
    /// If `threads` is zero.
    #[inline]
    pub fn covering(len: usize, threads: u32) -> Self {
        // The driver refuses the largest number, as it would a larger one.
        let blocks = u32::try_from(len.div_ceil(threads as usize)).unwrap_or(u32::MAX);
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }
}

impl Stream {
    /// Enqueues a kernel: `stream.launch(&saxpy, grid, &[&2.0f32, &x, &y, &x.len()])`. A grid with
    /// no blocks does nothing.
    ///
    /// From CUDA 12.4 on, a wrong number of arguments, or one of the wrong size, is an error.
    ///
    /// # Safety
    /// `args` are those that the kernel takes, and it stays within their bounds. What it uses is
    /// from the stream's context, or lives until it has ended. It touches no host memory that Rust
    /// code is using, and a GL mapping only on the stream that mapped it.
    #[doc(alias = "cuLaunchKernel")]
    #[inline]
    pub unsafe fn launch(
        &self,
        function: &Function,
        grid: Grid,
        args: &[&dyn KernelArg],
    ) -> Result<()> {
        let (mut sizes, mut addresses) = (Vec::new(), Vec::new());
        for arg in args {
            let (size, address) = arg.size_and_address();
            sizes.push(size);
            addresses.push(address.cast_mut());
        }
        if let Some(expected) = function.param_sizes().filter(|expected| **expected != sizes) {
            let explanation =
                format!("the kernel takes arguments of {expected:?} bytes, but got {sizes:?}");
            return Err(invalid(Command::cuLaunchKernel, explanation));
        }
        let Grid { blocks: [x, y, z], threads: [tx, ty, tz], shared_bytes } = grid;
        if x == 0 || y == 0 || z == 0 {
            return Ok(());
        }
        let (params, extra) = (addresses.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the caller's promise. The driver copies the values before it returns.
        unsafe { self.launch_kernel(function, x, y, z, tx, ty, tz, shared_bytes, params, extra) }
    }
}

impl Function {
    /// `None` if the driver does not tell.
    #[inline]
    fn param_sizes(&self) -> Option<&Vec<usize>> {
        let known = &self.0.0.param_sizes;
        if known.get().is_none() {
            let mut sizes = Vec::new();
            loop {
                match self.param_info(sizes.len()) {
                    Ok((_, size)) => sizes.push(size),
                    Err(error) if error.code() == Some(Error::INVALID_VALUE) => break,
                    Err(_) => return None,
                }
            }
            let _ = known.set(sizes);
        }
        known.get()
    }
}
