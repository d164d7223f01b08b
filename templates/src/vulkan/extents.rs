//! Conversions that nearly every frame needs.

use super::{Extent2D, Extent3D, Rect2D};

impl From<Extent2D> for Rect2D {
    /// At the origin.
    #[inline]
    fn from(extent: Extent2D) -> Self {
        Self { offset: Default::default(), extent }
    }
}

impl From<Extent2D> for Extent3D {
    /// With a depth of 1.
    #[inline]
    fn from(Extent2D { width, height }: Extent2D) -> Self {
        Self { width, height, depth: 1 }
    }
}
