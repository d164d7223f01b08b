//! What a kernel's parameter can be set to.

use super::{
    Buffer, CommandQueue, Element, Image, Kernel, Key, Mem, Pipe, Result, Sampler, key_of,
};
use std::{any::type_name, ffi::c_void, marker::PhantomData, ptr, sync::Arc};

/// What a kernel's parameter can be set to: an [`Element`], a memory object, unified memory, a
/// sampler, a device queue, or [`Local`] memory.
///
/// # Safety
/// The address is null, or has as many bytes as the size says.
pub unsafe trait KernelArg {
    /// `arg_size` and `arg_value`, as `clSetKernelArg` takes them.
    fn size_and_address(&self) -> (usize, *const c_void);

    #[doc(hidden)]
    #[inline]
    fn given(&self) -> Given<'_> {
        Given::new(&const { Sort::new::<()>(ArgKind::Unknown) }, 0)
    }
}

/// What is known of an argument.
#[doc(hidden)]
pub struct Given<'a> {
    pub(super) sort: &'static Sort,
    /// The object that the kernel is to keep, or zero.
    pub(super) object: Key,
    pub(super) unified: Option<&'a Arc<dyn Addressed>>,
}

impl Given<'_> {
    #[inline]
    pub(super) fn new(sort: &'static Sort, object: Key) -> Self {
        Self { sort, object, unified: None }
    }
}

/// What all arguments of one type have in common. Two at one address are the same.
pub(super) struct Sort {
    pub(super) kind: ArgKind,
    /// Gives the name of the type, or of its elements' type.
    pub(super) element: fn() -> &'static str,
}

impl Sort {
    pub(super) const fn new<T>(kind: ArgKind) -> Self {
        Self { kind, element: type_name::<T> }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ArgKind {
    /// A type of the user's own.
    Unknown,
    Value,
    Local,
    Buffer,
    /// A memory object that must be asked what it is.
    Mem,
    Sampler,
    Queue,
}

/// Memory that a kernel is given by its address.
pub(super) trait Addressed: Send + Sync {
    fn context(&self) -> Key;

    /// # Safety
    /// The parameter is a pointer, and the kernel keeps this alive.
    unsafe fn set_as_argument(&self, kernel: &mut Kernel, index: u32) -> Result<()>;

    /// Notes that a command on `queue` may use it.
    fn note_use(&self, queue: &CommandQueue);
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

    fn given(&self) -> Given<'_> {
        Given::new(&const { Sort::new::<T>(ArgKind::Local) }, 0)
    }
}

/// A null pointer, for a parameter that takes a buffer.
#[derive(Debug, Clone, Copy)]
pub struct NoBuffer;

// SAFETY: the address is null.
unsafe impl KernelArg for NoBuffer {
    #[inline]
    fn size_and_address(&self) -> (usize, *const c_void) {
        (size_of::<usize>(), ptr::null())
    }

    #[inline]
    fn given(&self) -> Given<'_> {
        Given::new(&const { Sort::new::<u8>(ArgKind::Buffer) }, 0)
    }
}

macro_rules! by_value {
    ($([$($generics:tt)*] $arg:ty: $kind:ident of $element:ty, $key:expr;)*) => {$(
        // SAFETY: the address and the size are the value's own. A handle is the C handle and no more.
        unsafe impl<$($generics)*> KernelArg for $arg {
            #[inline]
            fn size_and_address(&self) -> (usize, *const c_void) {
                (size_of::<Self>(), ptr::from_ref(self).cast())
            }

            #[inline]
            fn given(&self) -> Given<'_> {
                let key: fn(&Self) -> Key = $key;
                Given::new(&const { Sort::new::<$element>(ArgKind::$kind) }, key(self))
            }
        }
    )*};
}

by_value! {
    [T: Element] T: Value of T, |_| 0;
    [T] Buffer<T>: Buffer of T, |buffer| key_of(buffer.as_raw());
    [] Image: Mem of u8, |image| key_of(image.as_raw());
    [] Pipe: Mem of u8, |pipe| key_of(pipe.as_raw());
    [] Mem: Mem of u8, |mem| key_of(mem.as_raw());
    [] Sampler: Sampler of (), |sampler| key_of(sampler.as_raw());
    [] CommandQueue: Queue of (), |queue| key_of(queue.as_raw());
}
