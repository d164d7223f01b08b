//! The table of one context.

use super::LoadError;
use super::support::{convert::text_at, library::Library, provider::Provider};
use super::sys::{self, Command, Commands};
use std::ffi::{CStr, c_void};
use std::{fmt, ptr, sync::OnceLock};

/// The commands of WGL: those of opengl32.dll and gdi32.dll, and the extensions of one context.
///
/// Calling a command that it lacks panics, by name; [`has`](Self::has) tells beforehand.
pub struct Wgl {
    pub(super) table: Commands,
    extensions: String,
}

/// opengl32.dll, and what the system's libraries export.
#[inline]
fn system() -> Result<&'static (Library, Commands), LoadError> {
    static SYSTEM: OnceLock<Result<(Library, Commands), LoadError>> = OnceLock::new();
    let open = || Ok((sys::system_library()?, Commands::open()?));
    SYSTEM.get_or_init(open).as_ref().map_err(LoadError::clone)
}

/// The address of a WGL or OpenGL function for the current context, or null: what
/// `gl::Gl::load_with` takes. Unlike `wglGetProcAddress`, it has those of OpenGL 1.1 too.
#[doc(alias = "wglGetProcAddress")]
#[inline]
pub fn proc_address(name: &CStr) -> *const c_void {
    let Ok((library, table)) = system() else { return ptr::null() };
    // SAFETY: the name ends in a NUL.
    let found: *const c_void =
        unsafe { table.wglGetProcAddress(name.as_ptr()) }.map_or(ptr::null(), |it| it as _);
    // Some drivers say "no" in these ways.
    if matches!(found.addr(), 0..=3 | usize::MAX) { library.address(name) } else { found }
}

impl Wgl {
    /// Opens the system's libraries, and adds the extensions of the context that is current on this
    /// thread. With none, the table has what it takes to make one.
    ///
    /// # Errors
    /// If there is no opengl32.dll.
    #[inline]
    pub fn load() -> Result<Self, LoadError> {
        let mut wgl = Self { table: system()?.1.clone(), extensions: String::new() };
        let (table, list) = (&wgl.table, Command::wglGetExtensionsStringARB);
        // SAFETY: the addresses are the current context's, and its driver keeps the string.
        unsafe {
            if table.fill_from(list, list.symbol(), &mut proc_address) {
                wgl.extensions = text_at(table.wglGetExtensionsStringARB(table.wglGetCurrentDC()));
            }
            table.fill_offered(
                &|it: &Provider<Command>| wgl.has_extension(it.extension),
                |_| true,
                &mut proc_address,
            );
        }
        Ok(wgl)
    }

    /// The names of the context's extensions of WGL.
    #[inline]
    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.extensions.split_ascii_whitespace()
    }

    /// Whether the context has the extension called `name`.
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

impl fmt::Debug for Wgl {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Wgl({:?})", self.table)
    }
}
