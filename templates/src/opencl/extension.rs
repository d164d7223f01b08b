//! Extensions: who may have their commands, and where those are found.

use super::support::{provider::is_proven, provider::providers_of, seal::Sealed};
use super::sys::{Command, Commands};
use super::{Call, CallError, Device, ErrorKind, NameVersion, Object, Platform, Result, Version};
use super::{Fault, Key, Turn, is_exported, may_have, process, refusal};
use super::{PROOFS, PROVIDERS, common_platform, enter, extension_function_address, installed};
use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::sync::{Mutex, PoisonError};
use std::{marker::PhantomData, ptr};

/// The loader's own extensions, which no platform advertises.
const OF_THE_LOADER: [&str; 2] = ["cl_loader_info", "cl_loader_layers"];

/// A value whose methods are one extension's commands. [`Device::extension`] and
/// [`Platform::extension`] give one, where the driver has the extension.
pub trait Extension: Sealed + Sized {
    /// The extension's name.
    const NAME: &'static str;
    /// The revision that these bindings are for.
    const REVISION: Option<[u32; 3]>;
    /// Whether its commands may change between revisions.
    const EXPERIMENTAL: bool;

    #[doc(hidden)]
    fn from_proof(proof: Proof<Self>) -> Self;

    /// What the objects that it makes carry, for their `from_raw`.
    fn owner(&self) -> &Owner;
}

/// A driver has the extension `E`, at a revision that fits.
#[doc(hidden)]
pub struct Proof<E>(Owner, PhantomData<E>);

impl<E> Proof<E> {
    pub(super) fn owner(self) -> Owner {
        self.0
    }
}

impl Device {
    /// Whether the device or its platform advertises the extension called `name`, or one that cannot be
    /// without it.
    #[inline]
    pub fn has_extension(&self, name: &str) -> Result<bool> {
        Ok(lists(&self.extensions()?, name) || self.platform()?.has_extension(name)?)
    }

    /// The commands of the extension `E`. Get them once, and keep the value.
    ///
    /// # Errors
    /// If neither the device nor its platform advertises it, or its revision has another ABI.
    pub fn extension<E: Extension>(&self) -> Result<E> {
        if !lists(&self.extensions()?, E::NAME) {
            return self.platform()?.extension();
        }
        prove(self.platform()?, self.extensions_with_version())
    }
}

impl Platform {
    /// Whether the platform advertises the extension called `name`. A device may have more.
    #[inline]
    pub fn has_extension(&self, name: &str) -> Result<bool> {
        Ok(lists(&self.extensions()?, name))
    }

    /// As [`Device::extension`], for an extension of the whole platform.
    pub fn extension<E: Extension>(&self) -> Result<E> {
        if !OF_THE_LOADER.contains(&E::NAME) && !self.has_extension(E::NAME)? {
            return Err(not_advertised(E::NAME));
        }
        prove(*self, self.extensions_with_version())
    }
}

#[inline]
fn lists(extensions: &str, name: &str) -> bool {
    is_proven(name, PROOFS, &|name| {
        extensions.split_ascii_whitespace().any(|listed| listed == name)
    })
}

#[inline]
pub(super) fn not_advertised(extension: &'static str) -> CallError {
    CallError::new(
        extension,
        ErrorKind::Unsupported,
        None,
        "the driver does not have this extension".to_owned(),
    )
}

/// Before OpenCL 3.0, asking for `revisions` fails.
fn prove<E: Extension>(platform: Platform, revisions: Result<Vec<NameVersion>>) -> Result<E> {
    let found = revisions
        .unwrap_or_default()
        .iter()
        .find(|listed| listed.name == E::NAME)
        .map(|listed| listed.version);
    let ours = E::REVISION.map(|[major, minor, patch]| Version::new(major, minor, patch));
    // Revisions 0.x are drafts, even of an extension that has since become final.
    let is_draft = found.is_some_and(|found| found.major() == 0 && found.minor() > 0);
    if (E::EXPERIMENTAL || is_draft) && (found != ours || found.is_none()) {
        let [found, ours] = [found, ours].map(|revision| {
            revision.map_or("an unknown revision".to_owned(), |known| format!("revision {known}"))
        });
        let explanation = format!(
            "the driver has {found} and these bindings have {ours}, whose commands may differ"
        );
        return Err(CallError::new(E::NAME, ErrorKind::Unsupported, None, explanation));
    }
    Ok(E::from_proof(Proof(Owner::of(platform), PhantomData)))
}

/// One platform's table of extension functions. An [`Extension`] and its objects carry it.
#[derive(Clone, Copy)]
pub struct Owner {
    pub(super) platform: Platform,
    table: &'static Commands,
    /// During a call, the object that what it makes is to keep alive. Otherwise zero.
    pub(super) parent: Key,
}

impl Owner {
    #[inline]
    fn of(platform: Platform) -> Self {
        static ALL: Mutex<Vec<Owner>> = Mutex::new(Vec::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        all.iter().copied().find(|owner| owner.platform == platform).unwrap_or_else(|| {
            let owner = Self { platform, table: Box::leak(Box::new(Commands::empty())), parent: 0 };
            all.push(owner);
            owner
        })
    }

    #[inline]
    pub(super) fn without_parent(&self) -> Self {
        Self { parent: 0, ..*self }
    }

    /// Checks that `objects` are from this platform, and that it has `command`.
    #[inline]
    pub(super) fn enter(&self, command: Command, objects: &[&dyn Object]) -> Result<Call> {
        let turn = may_have(Fault::NotThreadSafe, &[&self.platform]).then(Turn::take);
        if installed()?.has_several() {
            let theirs = common_platform(command, objects)?;
            common_platform(command, &[&self.platform, &theirs])?;
        }
        if !self.table.has(command) {
            self.find(command)?;
        }
        let owner = Self { parent: objects.first().map_or(0, |first| first.first_key()), ..*self };
        let (table, blocks) = (self.table, Cell::new(false));
        Ok(Call { command, table, owner: Some(owner), blocks, turn })
    }

    #[cold]
    #[inline]
    fn find(&self, command: Command) -> Result<()> {
        // The loader exports some extensions' commands itself, and passes them on by their objects.
        let of_the_loader = if is_exported(command)? {
            process::TABLE.address(command)
        } else if providers_of(PROVIDERS, command).any(|it| OF_THE_LOADER.contains(&it.extension)) {
            extension_function_address(command.name())?.cast_const()
        } else {
            ptr::null()
        };
        let lookup = enter(Command::clGetExtensionFunctionAddressForPlatform, &[&self.platform]);
        let mut address = |symbol: &CStr| -> *const c_void {
            // SAFETY: the platform is valid, and has this command.
            let ask = |call: &Call| unsafe {
                call.clGetExtensionFunctionAddressForPlatform(
                    self.platform.as_raw(),
                    symbol.as_ptr(),
                )
            };
            lookup
                .as_ref()
                .map(ask)
                .ok()
                .filter(|own| !own.is_null())
                .map_or(of_the_loader, |own| own.cast_const())
        };
        // SAFETY: the platform advertises the extension, so these are its functions.
        if unsafe { self.table.fill(command, &mut address) } {
            return Ok(());
        }
        Err(refusal(
            command,
            ErrorKind::Unsupported,
            "the driver advertises its extension, but lacks it".to_owned(),
        ))
    }
}

impl Call {
    #[inline]
    pub(super) fn owner(&self) -> &Owner {
        self.owner.as_ref().expect("only an extension's commands make its objects")
    }
}
