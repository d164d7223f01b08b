//! What is checked before a command reaches the driver, and how its failure is read.

use super::support::convert::{leading_version, text_at};
use super::sys::{self, Command, Commands};
use super::{
    CallError, Display, Error, ErrorKind, PROVIDERS, Result, failure, is_exported, process, refusal,
};
use std::any::Any;
use std::ffi::{CStr, c_void};
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};

/// A handle among a call's arguments. Only a display matters here.
pub(super) trait Object: Any {}

impl<T: Any> Object for T {}

/// For each command, whether it is in the table and needs no extension.
static CLEARED: [AtomicBool; Command::COUNT] = [const { AtomicBool::new(false) }; Command::COUNT];

/// Leave to call one command.
pub(crate) struct Call {
    pub(super) command: Command,
}

/// Checks that the library has `command`, and that it or the display advertises its extension.
#[inline]
pub(super) fn enter(command: Command, objects: &[&dyn Object]) -> Result<Call> {
    if !CLEARED[command as usize].load(Ordering::Acquire) {
        check(command, objects)?;
    }
    Ok(Call { command })
}

#[cold]
fn check(command: Command, objects: &[&dyn Object]) -> Result<()> {
    // Every failure is read through it.
    if !is_exported(Command::eglGetError)? {
        return Err(refusal(command, ErrorKind::NoLibrary, "the library is not EGL".to_owned()));
    }
    let providers = command.line_in(PROVIDERS).split(';').next().unwrap_or_default();
    let is_core = leading_version(providers).is_some();
    if !is_core && !is_advertised(providers, objects)? {
        let explanation =
            format!("it needs {}, which the driver does not have", providers.replace(' ', " or "));
        return Err(refusal(command, ErrorKind::Unsupported, explanation));
    }
    // SAFETY: the driver has the extension, so the address is the command's.
    let look_up = || unsafe { process::TABLE.fill(command, [command.symbol()], &mut proc_address) };
    if !is_exported(command)? && (is_core || !look_up()) {
        return Err(refusal(
            command,
            ErrorKind::Unsupported,
            format!("the library lacks it; it is from EGL {providers}"),
        ));
    }
    CLEARED[command as usize].store(is_core, Ordering::Release);
    Ok(())
}

fn is_advertised(providers: &str, objects: &[&dyn Object]) -> Result<bool> {
    let given =
        objects.iter().find_map(|&object| (object as &dyn Any).downcast_ref::<Display>().copied());
    let display = given.map_or_else(super::current_display, |display| Ok(Some(display)))?;
    let mut listed = client_extensions()?;
    listed.push(' ');
    listed += &display.and_then(|display| display.extensions().ok()).unwrap_or_default();
    Ok(listed
        .split_ascii_whitespace()
        .any(|extension| providers.split(' ').any(|provider| provider == extension)))
}

/// The extensions that need no display, separated by spaces. Before EGL 1.5 there may be none.
#[inline]
pub fn client_extensions() -> Result<String> {
    let call = enter(Command::eglQueryString, &[])?;
    // SAFETY: the driver keeps the string; without client extensions it gives null.
    Ok(unsafe { text_at(call.eglQueryString(ptr::null_mut(), sys::EGL_EXTENSIONS)) })
}

impl Display {
    /// Its extensions, separated by spaces. It is initialised.
    #[inline]
    pub fn extensions(&self) -> Result<String> {
        self.query_string(super::StringName::EXTENSIONS)
    }
}

/// The address of an EGL or OpenGL function, or null: what `gl::Gl::load_with` takes.
#[doc(alias = "eglGetProcAddress")]
#[inline]
pub fn proc_address(name: &CStr) -> *const c_void {
    // SAFETY: the name ends in a NUL.
    let function = enter(Command::eglGetProcAddress, &[])
        .map(|call| unsafe { call.eglGetProcAddress(name.as_ptr()) });
    function.ok().flatten().map_or(ptr::null(), |function| function as _)
}

impl Call {
    #[inline]
    pub(super) fn check(&self, succeeded: sys::EGLBoolean) -> Result<()> {
        self.check_not_null(succeeded == 0)
    }

    #[inline]
    pub(super) fn check_not_null(&self, is_null: bool) -> Result<()> {
        if is_null { Err(self.last_error()) } else { Ok(()) }
    }

    #[cold]
    fn last_error(&self) -> CallError {
        // SAFETY: it takes nothing, and `check` has put it into the table.
        match unsafe { self.eglGetError() } {
            sys::EGL_SUCCESS => {
                refusal(self.command, ErrorKind::Driver, "it found nothing to return".to_owned())
            }
            code => failure(self.command, Error::from_raw(code)),
        }
    }
}

impl std::ops::Deref for Call {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        &process::TABLE
    }
}
