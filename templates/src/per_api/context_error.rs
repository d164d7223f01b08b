//! Why a window system gave no context.

use super::LoadError;
use std::fmt;

/// A context could not be made, or made current. It prints why.
#[derive(Clone, PartialEq, Eq)]
pub struct ContextError(pub(super) String);

impl From<LoadError> for ContextError {
    #[inline]
    fn from(error: LoadError) -> Self {
        Self(error.0)
    }
}

impl fmt::Display for ContextError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `main` prints the error that it returns through `Debug`.
impl fmt::Debug for ContextError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ContextError {}
