//! Extensions as values, and what each depends on.

use super::support::convert::leading_version;
use super::{EXTENSIONS, Name};
use std::{ffi::CStr, fmt, hash};

/// A name; `instance` or `device`; what it needs, as `A+B,C`; and what it was promoted to.
pub(super) type ExtensionRow = (&'static CStr, &'static str, &'static str, &'static str);

/// An extension, as `enabled_extension_names` takes it. Each has its constant with any feature.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Extension(Name<'static>);

impl Extension {
    /// Any extension, also one that is newer than these bindings.
    #[inline]
    pub const fn new(name: &'static CStr) -> Self {
        Self(Name::new(name))
    }

    /// The one called `name`, if these bindings know it.
    #[inline]
    pub fn named(name: &str) -> Option<Self> {
        row(name.as_bytes()).map(|row| Self::new(row.0))
    }

    /// Each that these bindings know.
    #[inline]
    pub fn known() -> impl Iterator<Item = Self> {
        EXTENSIONS.iter().map(|row| Self::new(row.0))
    }

    /// Its name, such as `VK_KHR_swapchain`.
    #[inline]
    pub fn name(self) -> &'static str {
        self.as_c_str().to_str().unwrap_or_default()
    }

    /// The same, for C.
    #[inline]
    pub const fn as_c_str(self) -> &'static CStr {
        self.0.as_c_str()
    }

    /// Whether it is enabled on an instance, not on a device.
    #[inline]
    pub fn is_of_instance(self) -> bool {
        row(self.as_c_str().to_bytes()).is_some_and(|row| row.1 == "instance")
    }

    /// Whether Vulkan of `api_version` has it built in.
    #[inline]
    pub fn is_core_in(self, api_version: u32) -> bool {
        row(self.as_c_str().to_bytes()).is_some_and(|row| is_reached(row.3, api_version))
    }

    /// `wanted`, and what they need beside Vulkan of `api_version`. Those of the instance are among
    /// them: see [`is_of_instance`](Self::is_of_instance).
    ///
    /// # Errors
    /// One that needs a newer version.
    #[inline]
    pub fn with_dependencies(wanted: &[Self], api_version: u32) -> Result<Vec<Self>, Self> {
        let mut all = Vec::new();
        for &extension in wanted {
            all = extension.added_to(all, api_version).ok_or(extension)?;
        }
        Ok(all)
    }

    /// `all` with this, and the fewest others that it takes.
    #[inline]
    fn added_to(self, mut all: Vec<Self>, api_version: u32) -> Option<Vec<Self>> {
        if all.contains(&self) {
            return Some(all);
        }
        all.push(self);
        let mut best: Option<Vec<Self>> = None;
        for needs in row(self.as_c_str().to_bytes()).map_or("", |row| row.2).split(',') {
            let mut with = Some(all.clone());
            for need in needs.split_terminator('+').filter(|need| !is_reached(need, api_version)) {
                with = with
                    .zip(Self::named(need))
                    .and_then(|(with, it)| it.added_to(with, api_version));
            }
            if with
                .as_ref()
                .is_some_and(|with| best.as_ref().is_none_or(|best| with.len() < best.len()))
            {
                best = with;
            }
        }
        best
    }
}

#[inline]
pub(super) fn row(name: &[u8]) -> Option<&'static ExtensionRow> {
    EXTENSIONS
        .binary_search_by_key(&name, |row| row.0.to_bytes())
        .ok()
        .map(|index| &EXTENSIONS[index])
}

/// The major and the minor number in a packed version. Zero means 1.0.
#[inline]
pub(super) fn unpacked(api_version: u32) -> (u32, u32) {
    (api_version >> 22 & 0x7F, api_version >> 12 & 0x3FF).max((1, 0))
}

/// Whether `need` is a version, and no newer than `api_version`.
#[inline]
fn is_reached(need: &str, api_version: u32) -> bool {
    leading_version(need).is_some_and(|need| need <= unpacked(api_version))
}

impl PartialEq for Extension {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.as_c_str() == other.as_c_str()
    }
}

impl Eq for Extension {}

impl hash::Hash for Extension {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.as_c_str().hash(state);
    }
}

impl fmt::Display for Extension {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Extension {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
