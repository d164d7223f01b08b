//! What kernels take.

use super::support::element::sealed::Unpadded;
use super::{Buffer, OwnedHandle, Span};
use std::{ffi::c_void, ptr};

/// What a kernel's parameter can be given: an [`Element`](super::Element) or a `bool` by value, or a
/// [`Buffer`] for a pointer. [`or_null`] takes a buffer that may be missing.
///
/// # Safety
/// The address has as many bytes as the size says, for as long as `self` is borrowed.
#[diagnostic::on_unimplemented(
    note = "for an `Option<&Buffer<T>>`, pass `cuda::or_null(option)`",
    note = "for a struct of your own, derive `bytemuck::Pod` and turn on the `bytemuck` feature"
)]
pub unsafe trait KernelArg {
    /// The size of the value that the kernel gets, and where that value is. For a buffer, this hands
    /// its memory out.
    fn size_and_address(&self) -> (usize, *const c_void);

    /// What a launch takes. A type that wraps a buffer forwards this too, so that its memory is
    /// followed and need not be handed out.
    fn argument(&self) -> Argument<'_> {
        let (size, address) = self.size_and_address();
        Argument { size, address, memory: None, object: None }
    }
}

/// A [`KernelArg`]'s value, with what that refers to.
pub struct Argument<'a> {
    pub(super) size: usize,
    pub(super) address: *const c_void,
    pub(super) memory: Option<&'a Span>,
    pub(super) object: Option<&'a OwnedHandle>,
}

// SAFETY: the address and the size are the value's own.
unsafe impl<T: Unpadded> KernelArg for T {
    fn size_and_address(&self) -> (usize, *const c_void) {
        (size_of::<T>(), ptr::from_ref(self).cast())
    }
}

// SAFETY: they are those of a field.
unsafe impl<T> KernelArg for Buffer<T> {
    fn size_and_address(&self) -> (usize, *const c_void) {
        let _ = self.span.memory.hand_out();
        self.span.address.size_and_address()
    }

    fn argument(&self) -> Argument<'_> {
        Argument { memory: Some(&self.span), ..self.span.address.argument() }
    }
}

/// The buffer as a kernel's argument, or a null pointer: `&[&x, or_null(bias)]`.
pub fn or_null<T>(buffer: Option<&Buffer<T>>) -> &dyn KernelArg {
    match buffer {
        Some(buffer) => buffer,
        None => &0u64,
    }
}
