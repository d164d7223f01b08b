//! What is known of the platforms of the process, asked for once.

use super::{Platform, Result, Version, platforms};
use std::{ffi::c_void, sync::OnceLock};

pub(super) struct Installed {
    all: Vec<Known>,
    pub(super) oldest: Version,
    /// Whether every handle starts with the address of its driver's table, as `cl_khr_icd` has it.
    has_dispatch: bool,
}

struct Known {
    platform: Platform,
    version: Version,
}

pub(super) fn installed() -> Result<&'static Installed> {
    static INSTALLED: OnceLock<Installed> = OnceLock::new();
    if let Some(installed) = INSTALLED.get() {
        return Ok(installed);
    }
    let mut installed =
        Installed { all: Vec::new(), oldest: Version::from_raw(u32::MAX), has_dispatch: true };
    for platform in platforms()? {
        // One broken driver must not stop the use of the others.
        let version = platform.api_version().unwrap_or(Version::new(1, 0, 0));
        installed.oldest = installed.oldest.min(version);
        installed.has_dispatch &= platform.has_extension("cl_khr_icd").unwrap_or(false);
        installed.all.push(Known { platform, version });
    }
    Ok(INSTALLED.get_or_init(|| installed))
}

impl Installed {
    #[inline]
    pub(super) fn has_several(&self) -> bool {
        self.all.len() > 1
    }

    pub(super) fn version_of(&self, platform: Platform) -> Result<Version> {
        for known in &self.all {
            if known.platform == platform {
                return Ok(known.version);
            }
        }
        platform.api_version()
    }

    /// The platform of `handle`, if that can be told without a query: by a table that no other has.
    ///
    /// # Safety
    /// `handle` is a valid object of OpenCL's core.
    pub(super) unsafe fn platform_of(&self, handle: *mut c_void) -> Option<Platform> {
        if !self.has_dispatch {
            return None;
        }
        // SAFETY: such objects, platforms among them, start with an address that never changes.
        let table = |handle: *mut c_void| unsafe { handle.cast::<*const c_void>().read() };
        let mut found = None;
        for Known { platform, .. } in &self.all {
            if table(platform.as_raw().cast()) == table(handle)
                && found.replace(*platform).is_some()
            {
                return None;
            }
        }
        found
    }
}
