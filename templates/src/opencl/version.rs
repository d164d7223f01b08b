//! Version numbers.

use std::fmt;

/// A `cl_version`: major, minor and patch. It prints as `3.0.1`, and with `{:#}` as `3.0`.
#[doc(alias = "cl_version")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Version(u32);

impl Version {
    /// The version in what a platform or a device reports as its own: `OpenCL 3.0 …`.
    #[inline]
    pub(super) fn reported_in(text: &str) -> Option<Self> {
        text.strip_prefix("OpenCL ").and_then(Self::at_start_of)
    }

    /// Packs the numbers as `CL_MAKE_VERSION` does, into 10, 10 and 12 bits.
    #[inline]
    pub const fn new(major: u32, minor: u32, patch: u32) -> Self {
        Self(((major & 0x3FF) << 22) | ((minor & 0x3FF) << 12) | (patch & 0xFFF))
    }

    /// From the packed form.
    #[inline]
    pub const fn from_raw(raw: u32) -> Self {
        Self(raw)
    }

    /// The packed form.
    #[inline]
    pub const fn as_raw(self) -> u32 {
        self.0
    }

    /// The first number.
    #[inline]
    pub const fn major(self) -> u32 {
        self.0 >> 22
    }

    /// The second number.
    #[inline]
    pub const fn minor(self) -> u32 {
        (self.0 >> 12) & 0x3FF
    }

    /// The third number.
    #[inline]
    pub const fn patch(self) -> u32 {
        self.0 & 0xFFF
    }

    /// Reads the `major.minor` that `text` begins with.
    #[inline]
    pub(super) fn at_start_of(text: &str) -> Option<Self> {
        let (major, minor) = super::support::convert::leading_version(text)?;
        Some(Self::new(major, minor, 0))
    }
}

impl fmt::Display for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major(), self.minor())?;
        if f.alternate() { Ok(()) } else { write!(f, ".{}", self.patch()) }
    }
}

impl fmt::Debug for Version {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
