//! Text that a struct holds in place.

use std::{ffi::CStr, fmt};

/// A `char[N]` field: text that ends at its first NUL.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct TextField<const N: usize>(pub [u8; N]);

impl<const N: usize> TextField<N> {
    /// `text` with NULs after it, if there is room for one.
    pub fn new(text: &CStr) -> Option<Self> {
        let (mut bytes, text) = ([0; N], text.to_bytes_with_nul());
        bytes.get_mut(..text.len())?.copy_from_slice(text);
        Some(Self(bytes))
    }

    /// The text; empty if no NUL ends it.
    pub fn as_c_str(&self) -> &CStr {
        CStr::from_bytes_until_nul(&self.0).unwrap_or_default()
    }

    /// The text, as far as it is UTF-8.
    pub fn as_str(&self) -> &str {
        let bytes = CStr::from_bytes_until_nul(&self.0).map_or(&self.0[..], CStr::to_bytes);
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}

impl<const N: usize> fmt::Display for TextField<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&super::convert::text_in(&self.0))
    }
}

impl<const N: usize> fmt::Debug for TextField<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_string().fmt(f)
    }
}

impl<const N: usize> PartialEq for TextField<N> {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl<const N: usize> PartialEq<&str> for TextField<N> {
    fn eq(&self, text: &&str) -> bool {
        super::convert::text_in(&self.0) == *text
    }
}
