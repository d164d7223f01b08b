//! The kinds of memory object. Each is a [`Mem`], and dereferences to one.

use super::sys::{self, Command};
use super::{Element, Mem, MemFlags, Object, Result, Seen, invalid};
use std::{fmt, marker::PhantomData};

/// Device memory that holds elements of `T`. Lengths and offsets count those.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::cl::{self, *};
/// # fn example(context: Context, queue: CommandQueue) -> Result<(), Box<dyn std::error::Error>> {
/// let numbers = Buffer::from_slice(&context, MemFlags::READ_WRITE, &[1u32, 2, 3])?;
/// assert_eq!(queue.read_to_vec(&numbers, &[])?, [1, 2, 3]);
/// # Ok(()) }
/// ```
#[repr(transparent)]
pub struct Buffer<T>(Mem, PhantomData<T>);

/// An image of one, two or three dimensions, or an array of them.
///
/// # Example
/// ```no_run
/// # use gpu_bindings::cl::{self, *};
/// # fn example(context: Context, queue: CommandQueue) -> Result<(), Box<dyn std::error::Error>> {
/// let format = ImageFormat::new(ChannelOrder::RGBA, ChannelType::UNORM_INT8);
/// let image = Image::zeroed(&context, MemFlags::READ_WRITE, format, ImageDesc::new_2d(2, 1))?;
/// let mut pixels = [[0u8; 4]; 2];
/// queue.read_image(&image, [0; 3], image.region()?, &mut pixels, &[])?;
/// # Ok(()) }
/// ```
#[repr(transparent)]
pub struct Image(Mem, PhantomData<()>);

/// A queue of packets that only kernels read and write.
#[repr(transparent)]
pub struct Pipe(Mem, PhantomData<()>);

macro_rules! kinds {
    ($([$($generics:tt)*] $kind:ty, $name:literal;)*) => {$(
        impl<$($generics)*> $kind {
            /// Takes a C handle over.
            ///
            /// # Safety
            /// `raw` is a valid memory object of this kind, and the caller gives up a reference to
            /// it. All of it is initialised before the host reads it.
            #[inline]
            pub unsafe fn from_raw(raw: sys::cl_mem) -> Self {
                // SAFETY: the caller's promise.
                Self(unsafe { Mem::from_raw(raw) }, PhantomData)
            }

            /// The C handle, which the caller is now to release.
            #[inline]
            pub fn into_raw(self) -> sys::cl_mem {
                self.0.into_raw()
            }
        }

        impl<$($generics)*> std::ops::Deref for $kind {
            type Target = Mem;

            #[inline]
            fn deref(&self) -> &Mem {
                &self.0
            }
        }

        impl<$($generics)*> Clone for $kind {
            /// Another reference to the same memory.
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone(), PhantomData)
            }
        }

        impl<$($generics)*> From<$kind> for Mem {
            #[inline]
            fn from(kind: $kind) -> Mem {
                kind.0
            }
        }

        impl<$($generics)*> fmt::Debug for $kind {
            #[inline]
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple($name).field(&self.as_raw()).finish()
            }
        }

        impl<$($generics)*> Object for $kind {
            #[inline]
            fn visit(&self, seen: &mut Seen) -> Result<()> {
                self.0.visit(seen)
            }

            #[inline]
            fn first_key(&self) -> super::Key {
                self.0.first_key()
            }

            #[inline]
            fn as_mem(&self) -> Option<&Mem> {
                Some(&self.0)
            }
        }
    )*};
}

kinds! {
    [T] Buffer<T>, "Buffer";
    [] Image, "Image";
    [] Pipe, "Pipe";
}

impl<T: Element> Buffer<T> {
    /// How many elements it holds.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> Result<usize> {
        Ok(self.size()?.checked_div(size_of::<T>()).unwrap_or(0))
    }

    /// The same memory, as elements of another type. Bytes after the last whole one are out of reach.
    pub fn cast<U: Element>(self) -> Buffer<U> {
        Buffer(self.0, PhantomData)
    }

    /// As [`cast`](Self::cast), for a borrowed buffer.
    pub fn as_cast<U: Element>(&self) -> &Buffer<U> {
        // SAFETY: either is a `Mem` and no more.
        unsafe { &*std::ptr::from_ref(self).cast() }
    }

    /// What to say if `len` elements from `offset` on are known not to fit.
    pub(super) fn why_outside(&self, offset: usize, len: usize) -> Option<String> {
        let whole = self.len().ok().filter(|whole| offset.saturating_add(len) > *whole)?;
        Some(format!("{len} elements at {offset} are not within a buffer of {whole}"))
    }

    /// `mem` is a buffer.
    pub(super) fn of_mem(mem: Mem) -> Self {
        Self(mem, PhantomData)
    }
}

/// The flags for access and for where to allocate. Any other may make the driver keep a pointer.
const PLAIN_FLAGS: u64 = sys::CL_MEM_READ_WRITE
    | sys::CL_MEM_WRITE_ONLY
    | sys::CL_MEM_READ_ONLY
    | sys::CL_MEM_ALLOC_HOST_PTR
    | sys::CL_MEM_COPY_HOST_PTR
    | sys::CL_MEM_HOST_WRITE_ONLY
    | sys::CL_MEM_HOST_READ_ONLY
    | sys::CL_MEM_HOST_NO_ACCESS;

#[inline]
pub(super) fn plain_flags(command: Command, flags: MemFlags) -> Result<()> {
    let others = flags - MemFlags::from_raw(PLAIN_FLAGS);
    if others.is_empty() {
        return Ok(());
    }
    Err(invalid(
        command,
        format!("{others} may let the driver keep a pointer, so it takes an `unsafe` call"),
    ))
}

/// The colour to fill an image with: four floats, or four integers for an integer format.
#[derive(Debug, Clone, Copy)]
pub struct FillColor {
    rgba: [u32; 4],
    pub(super) is_float: bool,
}

impl FillColor {
    #[inline]
    pub(super) fn as_raw(&self) -> *const std::ffi::c_void {
        self.rgba.as_ptr().cast()
    }
}

impl From<[f32; 4]> for FillColor {
    #[inline]
    fn from(rgba: [f32; 4]) -> Self {
        Self { rgba: rgba.map(f32::to_bits), is_float: true }
    }
}

impl From<[i32; 4]> for FillColor {
    #[inline]
    fn from(rgba: [i32; 4]) -> Self {
        rgba.map(i32::cast_unsigned).into()
    }
}

impl From<[u32; 4]> for FillColor {
    #[inline]
    fn from(rgba: [u32; 4]) -> Self {
        Self { rgba, is_float: false }
    }
}
