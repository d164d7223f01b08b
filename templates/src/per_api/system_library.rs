//! Finding the system's library.

use super::super::support::{LoadError, library::Library};
use super::{COMPANIONS, FOLDERS, INSTALL, LIBRARIES, TITLE};

#[inline]
pub(crate) fn system_library() -> Result<Library, LoadError> {
    // SAFETY: a library that is installed under the API's name is trusted, as a linked one is.
    unsafe {
        if const { FOLDERS.is_empty() } {
            Library::open(TITLE, LIBRARIES, INSTALL)
        } else {
            Library::search(TITLE, LIBRARIES, FOLDERS, COMPANIONS, INSTALL)
        }
    }
}
