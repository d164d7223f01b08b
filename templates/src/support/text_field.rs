//! Text that a struct holds in place.

use std::fmt;

/// A `char[N]` field: text that ends at its first NUL.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct TextField<const N: usize>(pub [u8; N]);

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
