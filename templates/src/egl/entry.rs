//! What is checked before a command reaches the driver, and how its failure is read.

use super::support::{convert::text_at, provider::providers_of};
use super::sys::{self, Command, Commands};
use super::{
    CallError, DeviceExt, Display, Error, ErrorKind, PROVIDERS, Result, failure, is_exported,
    process, refusal,
};
use super::{Runtime, enter};
use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr};

/// A handle among a call's arguments. Only a display or a device matters here.
pub(super) trait Object {
    fn display(&self) -> Option<Display> {
        None
    }

    fn device(&self) -> Option<DeviceExt> {
        None
    }
}

impl Object for DeviceExt {
    #[inline]
    fn device(&self) -> Option<DeviceExt> {
        Some(*self)
    }
}

impl Object for Display {
    #[inline]
    fn display(&self) -> Option<Display> {
        Some(*self)
    }
}

impl Object for Option<Display> {
    #[inline]
    fn display(&self) -> Option<Display> {
        *self
    }
}

/// For each command, whether it is in the table and needs no extension.
static CLEARED: [AtomicBool; Command::COUNT] = [const { AtomicBool::new(false) }; Command::COUNT];

/// A command that has passed its checks, and may be called.
pub(crate) struct Call {
    pub(super) command: Command,
}

impl Runtime for Call {
    type Status = sys::EGLBoolean;
    const SUCCESS: Error = Error::SUCCESS;

    /// Checks that the library has `command`, and that it, the display or the device advertises its extension.
    #[inline]
    fn enter(command: Command, objects: &[&dyn Object]) -> Result<Self> {
        if !CLEARED[command as usize].load(Ordering::Acquire) {
            check(command, objects)?;
        }
        Ok(Call { command })
    }

    #[inline]
    fn outcome(&self, succeeded: sys::EGLBoolean) -> Result<()> {
        self.check_not_null(succeeded == 0)
    }

    #[cold]
    fn null_error(&self) -> CallError {
        // SAFETY: it takes nothing, and `check` has put it into the table.
        match unsafe { self.eglGetError() } {
            sys::EGL_SUCCESS => {
                refusal(self.command, ErrorKind::Driver, "it found nothing to return".to_owned())
            }
            code => failure(self.command, Error::from_raw(code)),
        }
    }

    /// EGL has no callbacks.
    #[inline]
    fn admit_waiting(&self) -> Result<()> {
        Ok(())
    }
}

#[cold]
fn check(command: Command, objects: &[&dyn Object]) -> Result<()> {
    // Every failure is read through it.
    if !is_exported(Command::eglGetError)? {
        return Err(refusal(command, ErrorKind::NoLibrary, "the library is not EGL".to_owned()));
    }
    let version = providers_of(PROVIDERS, command).find_map(|provider| provider.version);
    let extensions = Vec::from_iter(providers_of(PROVIDERS, command).map(|it| it.extension));
    let origin =
        || version.map_or_else(|| extensions.join(" or "), |it| format!("EGL {}.{}", it.0, it.1));
    let is_core = version.is_some();
    if !is_core && !is_advertised(&extensions, objects)? {
        let explanation = format!("it needs {}, which the driver does not have", origin());
        return Err(refusal(command, ErrorKind::Unsupported, explanation));
    }
    // SAFETY: the driver has the extension, so the address is the command's.
    let look_up =
        || unsafe { process::TABLE.fill_from(command, command.symbol(), &mut proc_address) };
    if !is_exported(command)? && (is_core || !look_up()) {
        return Err(refusal(
            command,
            ErrorKind::Unsupported,
            format!("the library lacks it; it is from {}", origin()),
        ));
    }
    CLEARED[command as usize].store(is_core, Ordering::Release);
    Ok(())
}

fn is_advertised(extensions: &[&str], objects: &[&dyn Object]) -> Result<bool> {
    let given = objects.iter().find_map(|object| object.display());
    let display = given.map_or_else(super::current_display, |display| Ok(Some(display)))?;
    let mut listed = client_extensions()?;
    listed.push(' ');
    listed += &display.and_then(|display| display.extensions().ok()).unwrap_or_default();
    let is_in = |listed: &str| {
        let lists = |name: &str| listed.split_ascii_whitespace().any(|it| it == name);
        extensions
            .iter()
            .any(|name| super::support::provider::is_proven(name, super::PROOFS, &lists))
    };
    let may_ask = listed.contains("EGL_EXT_device_query") || listed.contains("EGL_EXT_device_base");
    let device = objects.iter().find_map(|object| object.device()).filter(|_| may_ask);
    Ok(is_in(&listed) || device.is_some_and(|device| is_in(&extensions_of(device))))
}

fn extensions_of(device: DeviceExt) -> String {
    type Query = unsafe extern "system" fn(*mut c_void, i32) -> *const c_char;
    // SAFETY: that is the function's type, and EGL checks its handles. The driver keeps the string.
    unsafe {
        let query: Option<Query> = mem::transmute(proc_address(c"eglQueryDeviceStringEXT"));
        query.map_or(String::new(), |query| text_at(query(device.as_raw(), sys::EGL_EXTENSIONS)))
    }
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

impl std::ops::Deref for Call {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        &process::TABLE
    }
}
