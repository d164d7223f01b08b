//! What an instance or a device was made with, which decides what is loaded.

use super::extension::{row, unpacked};
use super::support::{convert::slice_at, provider::Provider};
use super::sys::Command;
use super::{Extension, Name};
use std::ffi::c_char;

#[derive(Debug, Clone)]
pub(super) struct Enabled {
    pub api_version: u32,
    pub extensions: Vec<Extension>,
}

impl Enabled {
    #[inline]
    pub(super) fn has(&self, provider: &Provider<Command>) -> bool {
        match provider.version {
            Some(version) => version <= unpacked(self.api_version),
            None => self.has_extension(provider.extension),
        }
    }

    #[inline]
    fn has_extension(&self, name: &str) -> bool {
        self.extensions.iter().any(|it| it.as_c_str().to_bytes() == name.as_bytes())
    }
}

/// The `count` names at `start`.
///
/// # Safety
/// They are there, and stay so during `'a`.
#[inline]
pub(super) unsafe fn names_at<'a>(start: *const *const c_char, count: u32) -> &'a [Name<'a>] {
    // SAFETY: the caller's promise.
    unsafe { slice_at(start, count) }
}

/// Those of `names` that these bindings know. The others have no commands here.
#[inline]
pub(super) fn known_among(names: &[Name<'_>]) -> Vec<Extension> {
    let mut known = Vec::with_capacity(names.len());
    for name in names {
        if let Some(row) = row(name.as_c_str().to_bytes()) {
            known.push(Extension::new(row.0));
        }
    }
    known
}
