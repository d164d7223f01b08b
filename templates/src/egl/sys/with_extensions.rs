//! Extension functions, which the library does not export.

use super::Commands;

impl Commands {
    /// This table, with what `eglGetProcAddress` gives for the commands that it lacks.
    ///
    /// An address proves nothing: check the extension's name before a call, as the typed layer does.
    #[inline]
    pub fn with_extensions(&self) -> Self {
        let table = self.clone();
        // SAFETY: it gives the function of each name, for the life of the library.
        unsafe {
            table.fill_all(&mut |symbol| {
                self.eglGetProcAddress(symbol.as_ptr())
                    .map_or(std::ptr::null(), |function| function as _)
            })
        };
        table
    }
}
