//! Filling a table from a library.

use super::super::support::{LoadError, library::Library};
use super::{COMPANIONS, Commands, EXTRA_LIBRARIES, INSTALL, TITLE, system_library};
use std::path::Path;

impl Commands {
    /// Fills a table from the system's library, found by its usual names. It stays loaded.
    ///
    /// # Errors
    /// If none opens; the error says what was tried, and what to install.
    #[inline]
    pub fn open() -> Result<Self, LoadError> {
        let library = system_library()?;
        // SAFETY: the system's library gives the API's names to the API's functions.
        unsafe {
            let table = Self::load_with(|symbol| library.address(symbol));
            for name in EXTRA_LIBRARIES {
                let library = Library::open(TITLE, &[name], INSTALL)?;
                table.fill_all(&mut |symbol| library.address(symbol));
            }
            Ok(table)
        }
    }

    /// Fills a table from the library at `path`. It stays loaded.
    ///
    /// # Errors
    /// If it does not open.
    ///
    /// # Safety
    /// The library implements this API.
    pub unsafe fn open_path(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        // SAFETY: the caller's promise.
        unsafe {
            let library = Library::open(TITLE, &[path.as_ref()], "Check the path.")?;
            if const { !COMPANIONS.is_empty() } {
                Library::open_beside(path.as_ref(), COMPANIONS);
            }
            Ok(Self::load_with(|symbol| library.address(symbol)))
        }
    }
}
