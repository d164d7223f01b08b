//! One of a set of alternatives.

use super::group::{Group, Indexed, ParseError, common_impls, name_of, parse};
use std::{fmt, str::FromStr};

/// One of the alternatives of the group `G`, or a value that these bindings have no name for.
///
/// It prints as its C name, or else as its number, and parses from either.
///
/// # Example
/// ```no_run
/// # #[cfg(feature = "opencl")] {
/// use gpu_bindings::cl::Error;
///
/// assert_eq!(Error::from_raw(-30).name(), Some("CL_INVALID_VALUE"));
/// assert_eq!("CL_SUCCESS".parse(), Ok(Error::SUCCESS));
/// # }
/// ```
#[derive(PartialEq)]
#[repr(transparent)]
pub struct Value<G: Group>(pub(crate) G::Raw);

common_impls!(Value);

impl<G: Group<Raw = u32>> Value<G> {
    /// The C value as an `int`.
    #[inline]
    pub const fn as_i32(self) -> i32 {
        self.0.cast_signed()
    }
}

impl<G: Indexed> std::ops::Add<u32> for Value<G> {
    type Output = Self;

    /// # Panics
    /// If it is not indexed, or the sum is past its run, where it would mean something else.
    #[inline]
    #[track_caller]
    fn add(self, index: u32) -> Self {
        let has_both = |&(first, len): &(u32, u32)| {
            self.0.checked_sub(first).is_some_and(|place| place.saturating_add(index) < len)
        };
        assert!(G::RUNS.iter().any(has_both), "there is no {self} + {index}");
        Self(self.0 + index)
    }
}

impl<G: Group> fmt::Display for Value<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => fmt::Display::fmt(&self.0, f),
        }
    }
}

impl<G: Group> FromStr for Value<G> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        parse::<G>(text).map(Self)
    }
}
