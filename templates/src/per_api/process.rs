//! The one table of the process, which the typed layer calls through.

use super::support::{LoadError, library::Library};
use super::sys::{self, Command, Commands};
use std::ffi::{CStr, c_void};
use std::{path::Path, sync::OnceLock};

pub(super) static TABLE: Commands = Commands::empty();

/// Where commands come from. They are looked up as they are first used.
enum Source {
    System(Library),
    Chosen(Box<Commands>),
}

static SOURCE: OnceLock<Source> = OnceLock::new();

/// Makes the typed layer use the library at `path`, in place of the system's.
///
/// # Errors
/// If it does not open, or the typed layer has been used or given a library already.
///
/// # Safety
/// The library implements this API.
pub unsafe fn load_from(path: impl AsRef<Path>) -> Result<(), LoadError> {
    // SAFETY: the caller's promise.
    choose(unsafe { Commands::open_path(path) }?)
}

/// Makes the typed layer use the functions that `address` gives by name, or null.
///
/// # Errors
/// If the typed layer has been used or given a library already.
///
/// # Safety
/// Each address is that of the function named, and stays valid until the process ends.
pub unsafe fn load_with(address: impl FnMut(&CStr) -> *const c_void) -> Result<(), LoadError> {
    // SAFETY: the caller's promise.
    choose(unsafe { Commands::load_with(address) })
}

/// The table that the typed layer uses, for calls at the `sys` level.
///
/// # Errors
/// If there is no library.
#[inline]
pub fn commands() -> Result<&'static Commands, LoadError> {
    match source()? {
        Source::Chosen(chosen) => Ok(chosen),
        Source::System(library) => {
            static WHOLE: OnceLock<Commands> = OnceLock::new();
            // SAFETY: the system's library gives the API's names to the API's functions.
            Ok(WHOLE.get_or_init(|| unsafe { Commands::load_with(|name| library.address(name)) }))
        }
    }
}

/// Whether there is a library, and it exports `command`.
#[inline]
pub fn has(command: Command) -> bool {
    find(command).unwrap_or(false)
}

/// Puts `command` into [`TABLE`], if the library has it.
#[inline]
pub(super) fn find(command: Command) -> Result<bool, LoadError> {
    let source = source()?;
    let mut address = |symbol: &CStr| match source {
        Source::System(library) => library.address(symbol),
        Source::Chosen(chosen) => chosen.address(command),
    };
    // SAFETY: either source gives the command's own address, for the life of the process.
    Ok(unsafe { TABLE.fill(command, &mut address) })
}

#[inline]
fn source() -> Result<&'static Source, LoadError> {
    if let Some(source) = SOURCE.get() {
        return Ok(source);
    }
    // A failure is not remembered, so that the program may go on to name a library.
    let library = sys::system_library()?;
    Ok(SOURCE.get_or_init(|| Source::System(library)))
}

#[inline]
fn choose(commands: Commands) -> Result<(), LoadError> {
    let in_use =
        |_| LoadError(format!("{} is loaded already: choose its library first", sys::TITLE));
    SOURCE.set(Source::Chosen(Box::new(commands))).map_err(in_use)
}
