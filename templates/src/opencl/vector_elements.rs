//! Makes the vector types elements.

use super::sys::{self, vectors::with_vectors};

macro_rules! elements {
    ($($item:ty: $($name:ident [$len:literal] $align:literal)*, $three:ident = $four:ident;)*) => {$($(
        // SAFETY: a vector is an array of numbers that fills its alignment.
        #[cfg(not(feature = "bytemuck"))]
        unsafe impl super::support::element::sealed::Plain for sys::$name {}
        // SAFETY: as above.
        #[cfg(not(feature = "bytemuck"))]
        unsafe impl super::support::element::sealed::Unpadded for sys::$name {}
        // SAFETY: as above.
        #[cfg(feature = "bytemuck")]
        unsafe impl bytemuck::Zeroable for sys::$name {}
        // SAFETY: as above.
        #[cfg(feature = "bytemuck")]
        unsafe impl bytemuck::Pod for sys::$name {}
    )*)*};
}

with_vectors!(elements);
