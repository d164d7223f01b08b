//! Truth values and names, as they stand in structs and arrays.

use std::ffi::{CStr, c_char};
use std::{fmt, marker::PhantomData};

/// A `VkBool32`. Setters and parameters take `bool`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Bool32(pub(super) u32);

/// `VK_TRUE`.
pub const TRUE: Bool32 = Bool32(1);
/// `VK_FALSE`.
pub const FALSE: Bool32 = Bool32(0);

impl Bool32 {
    /// As a `bool`.
    #[inline]
    pub const fn get(self) -> bool {
        self.0 != 0
    }
}

impl From<bool> for Bool32 {
    #[inline]
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<Bool32> for bool {
    #[inline]
    fn from(value: Bool32) -> Self {
        value.get()
    }
}

impl fmt::Debug for Bool32 {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A `&CStr` that is one pointer wide, for a list of names: `[c"VK_LAYER_KHRONOS_validation".into()]`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name<'a>(*const c_char, PhantomData<&'a CStr>);

// SAFETY: it is a shared reference to text.
unsafe impl Send for Name<'_> {}
// SAFETY: as above.
unsafe impl Sync for Name<'_> {}

impl<'a> Name<'a> {
    /// The same as `into`, for a `const`.
    #[inline]
    pub const fn new(text: &'a CStr) -> Self {
        Self(text.as_ptr(), PhantomData)
    }

    /// The text.
    #[inline]
    pub const fn as_c_str(self) -> &'a CStr {
        // SAFETY: it was made from that.
        unsafe { CStr::from_ptr(self.0) }
    }
}

impl<'a> From<&'a CStr> for Name<'a> {
    #[inline]
    fn from(text: &'a CStr) -> Self {
        Self::new(text)
    }
}

impl fmt::Debug for Name<'_> {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_c_str().fmt(f)
    }
}

// SAFETY: it is a `u32`, of any value.
#[cfg(not(feature = "bytemuck"))]
unsafe impl super::support::element::sealed::Plain for Bool32 {}
// SAFETY: as above.
#[cfg(not(feature = "bytemuck"))]
unsafe impl super::support::element::sealed::Unpadded for Bool32 {}
// SAFETY: as above.
#[cfg(feature = "bytemuck")]
unsafe impl bytemuck::Zeroable for Bool32 {}
// SAFETY: as above.
#[cfg(feature = "bytemuck")]
unsafe impl bytemuck::Pod for Bool32 {}
