//! The table of one screen.

use super::LoadError;
use super::support::{convert::text_at, provider::Provider};
use super::sys::{self, Command, Commands};
use std::ffi::{CStr, c_void};
use std::{fmt, ptr, sync::OnceLock};

/// The commands of GLX for one screen of an X display.
///
/// It has only those that the screen's version and extensions provide: the library gives an address
/// for any name. Calling another panics, by name; [`has`](Self::has) tells beforehand.
pub struct Glx {
    pub(super) table: Commands,
    version: (u32, u32),
    extensions: String,
}

/// What the system's library exports.
#[inline]
fn exported() -> Result<&'static Commands, LoadError> {
    static EXPORTED: OnceLock<Result<Commands, LoadError>> = OnceLock::new();
    EXPORTED.get_or_init(Commands::open).as_ref().map_err(LoadError::clone)
}

/// The address of a GLX or OpenGL function, or null: what `gl::Gl::load_with` takes.
#[doc(alias = "glXGetProcAddressARB")]
#[inline]
pub fn proc_address(name: &CStr) -> *const c_void {
    let table = exported().ok().filter(|table| table.has(Command::glXGetProcAddressARB));
    // SAFETY: the name ends in a NUL.
    let function =
        table.and_then(|table| unsafe { table.glXGetProcAddressARB(name.as_ptr().cast()) });
    function.map_or(ptr::null(), |function| function as _)
}

impl Glx {
    /// Opens the system's library, and fills a table for `screen`.
    ///
    /// # Errors
    /// If there is no library, or the display has no GLX.
    ///
    /// # Safety
    /// `display` is open, and has that screen.
    #[inline]
    pub unsafe fn load(display: *mut sys::Display, screen: i32) -> Result<Self, LoadError> {
        let (exported, table, mut major, mut minor) = (exported()?, Commands::empty(), 0, 0);
        // SAFETY: the caller's promise; the library keeps the string.
        unsafe {
            if exported.glXQueryVersion(display, &mut major, &mut minor) == 0 {
                return Err(LoadError("the X display has no GLX".to_owned()));
            }
            let version = (major.cast_unsigned(), minor.cast_unsigned());
            let extensions = text_at(exported.glXQueryExtensionsString(display, screen));
            let glx = Self { table, version, extensions };
            let is_offered = |it: &Provider<Command>| {
                it.version.map_or_else(|| glx.has_extension(it.extension), |it| it <= version)
            };
            glx.table.fill_offered(&is_offered, |_| true, &mut proc_address);
            Ok(glx)
        }
    }

    /// The major and minor version of GLX.
    #[inline]
    pub fn version(&self) -> (u32, u32) {
        self.version
    }

    /// The names of the screen's extensions.
    #[inline]
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.split_ascii_whitespace()
    }

    /// Whether the screen has the extension called `name`.
    #[inline]
    pub fn has_extension(&self, name: &str) -> bool {
        super::support::provider::is_proven(name, super::PROOFS, &|name| {
            self.extensions().any(|it| it == name)
        })
    }

    /// Whether `command` may be called.
    #[inline]
    pub fn has(&self, command: Command) -> bool {
        self.table.has(command)
    }

    /// The same table, for calls at the `sys` level.
    #[inline]
    pub fn commands(&self) -> &Commands {
        &self.table
    }
}

impl fmt::Debug for Glx {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Glx({}.{}, {:?})", self.version.0, self.version.1, self.table)
    }
}
