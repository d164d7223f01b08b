//! What is known of the platforms of the process, asked for once.

use super::sys::Command;
use super::{Driver, Fault, platforms, refusal};
use super::{ErrorKind, Platform, Result, Version, denied_feature, first_version, has_null_entry};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{ffi::c_void, sync::OnceLock};

pub(super) struct Installed {
    pub(super) all: Vec<Known>,
    /// Whether every handle starts with the address of its driver's table, as `cl_khr_icd` has it.
    has_dispatch: bool,
}

pub(super) struct Known {
    pub(super) platform: Platform,
    pub(super) driver: Driver,
    version: Version,
    has_dispatch: bool,
    /// The commands that it has been found to have.
    has: [AtomicBool; Command::COUNT],
}

pub(super) fn installed() -> Result<&'static Installed> {
    static INSTALLED: OnceLock<Installed> = OnceLock::new();
    if let Some(installed) = INSTALLED.get() {
        return Ok(installed);
    }
    let mut installed = Installed { all: Vec::new(), has_dispatch: true };
    for platform in platforms()? {
        let known = Known::new(platform);
        installed.has_dispatch &= known.has_dispatch;
        installed.all.push(known);
    }
    Ok(INSTALLED.get_or_init(|| installed))
}

impl Known {
    /// One broken driver must not stop the use of the others, so this cannot fail.
    pub(super) fn new(platform: Platform) -> Self {
        Self {
            platform,
            driver: Driver::of_platform(&platform.name().unwrap_or_default()),
            version: platform.api_version().unwrap_or(Version::new(1, 0, 0)),
            has_dispatch: platform.has_extension("cl_khr_icd").unwrap_or(false),
            has: [const { AtomicBool::new(false) }; Command::COUNT],
        }
    }

    /// Checks that the platform has the core's `command`.
    pub(super) fn check(&self, command: Command) -> Result<()> {
        if self.has[command as usize].load(Ordering::Relaxed) {
            return Ok(());
        }
        let (needed, found) = (first_version(command), self.version);
        let explanation = if found < needed {
            format!("it needs OpenCL {needed:#}, and the platform has OpenCL {found:#}")
        } else if let Some(query) = denied_feature(self.platform, command) {
            format!("the platform lacks this feature, by `{query}`")
        // SAFETY: both have been checked.
        } else if self.has_dispatch && unsafe { has_null_entry(self.platform, command) } {
            "the driver does not implement it".to_owned()
        } else {
            self.has[command as usize].store(true, Ordering::Relaxed);
            return Ok(());
        };
        Err(refusal(command, ErrorKind::Unsupported, explanation))
    }
}

impl Installed {
    #[inline]
    pub(super) fn has_several(&self) -> bool {
        self.all.len() > 1
    }

    #[inline]
    pub(super) fn has(&self, fault: Fault) -> bool {
        self.all.iter().any(|known| known.driver.has(fault))
    }

    #[inline]
    pub(super) fn known(&self, platform: Platform) -> Option<&Known> {
        self.all.iter().find(|known| known.platform == platform)
    }

    /// The platform of `handle`, if that can be told without a query: by a table that no other has.
    ///
    /// # Safety
    /// `handle` is a valid object of OpenCL's core.
    pub(super) unsafe fn platform_of(&self, handle: *mut c_void) -> Option<Platform> {
        if let [only] = &self.all[..] {
            return Some(only.platform);
        }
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
