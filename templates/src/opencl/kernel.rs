//! Kernel arguments.

use super::{Buffer, CommandQueue, Element, Image, Kernel, Mem, Pipe, Result, Sampler};
use std::{ffi::c_void, marker::PhantomData, ptr};

/// What a kernel's parameter can be set to: an [`Element`], a memory object, a sampler, a device
/// queue, or [`Local`] memory.
///
/// # Safety
/// The address is null, or has as many bytes as the size says.
pub unsafe trait KernelArg {
    /// `arg_size` and `arg_value`, as `clSetKernelArg` takes them.
    fn size_and_address(&self) -> (usize, *const c_void);
}

/// Room for elements of `T` in each work-group's local memory.
#[derive(Debug, Clone, Copy)]
pub struct Local<T>(usize, PhantomData<T>);

impl<T: Element> Local<T> {
    /// Room for `len` elements.
    pub const fn new(len: usize) -> Self {
        Self(len, PhantomData)
    }
}

// SAFETY: the address is null.
unsafe impl<T: Element> KernelArg for Local<T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        (self.0.saturating_mul(size_of::<T>()), ptr::null())
    }
}

macro_rules! by_value {
    ($([$($generics:tt)*] $arg:ty),*) => {$(
        // SAFETY: the address and the size are the value's own. A handle is the C handle and no more.
        unsafe impl<$($generics)*> KernelArg for $arg {
            #[inline]
            fn size_and_address(&self) -> (usize, *const c_void) {
                (size_of::<Self>(), ptr::from_ref(self).cast())
            }
        }
    )*};
}

by_value!([T: Element] T, [T] Buffer<T>, [] Image, [] Pipe, [] Mem, [] Sampler, [] CommandQueue);

impl Kernel {
    /// Sets the parameter at `index`.
    ///
    /// # Safety
    /// `arg` is of the parameter's kind: the driver takes a number given for a memory object as
    /// the address of one. An object is from the kernel's context. The kernel does not keep it
    /// alive, so it must live until each launch that uses it has been enqueued.
    #[doc(alias = "clSetKernelArg")]
    #[inline]
    pub unsafe fn set_arg<A: KernelArg + ?Sized>(&mut self, index: u32, arg: &A) -> Result<()> {
        let (size, address) = arg.size_and_address();
        // SAFETY: the caller's promise, and `KernelArg`'s.
        unsafe { self.set_arg_raw(index, size, address) }
    }

    /// Sets the parameters in order, from the first: `kernel.set_args(&[&2.0f32, &x, &y])`.
    ///
    /// # Safety
    /// As for [`set_arg`](Self::set_arg), for each.
    #[inline]
    pub unsafe fn set_args(&mut self, args: &[&dyn KernelArg]) -> Result<()> {
        for (index, &arg) in (0..).zip(args) {
            // SAFETY: the caller's promise.
            unsafe { self.set_arg(index, arg) }
                .map_err(|error| error.explained(&format!("argument {index}")))?;
        }
        Ok(())
    }
}
