//! Loading PTX, and reaching a module's variables.

use super::support::convert::text_in;
use super::sys::Command;
use super::{Buffer, Context, Element, JitOption, Module, Owner, Result, enter};
use std::ptr;

/// The room for the compiler's errors. It cuts a longer log short.
const LOG_SIZE: usize = 1 << 16;

impl Context {
    /// Compiles PTX for this context's device. An error has the compiler's
    /// [`build_log`](super::CallError::build_log).
    #[doc(alias = "cuModuleLoadDataEx")]
    #[inline]
    pub fn load_ptx(&self, ptx: &str) -> Result<Module> {
        // NVRTC ends its text with a NUL, and editors may begin it with a byte order mark.
        let ptx = ptx.strip_suffix('\0').unwrap_or(ptx);
        let ptx = ptx.strip_prefix('\u{feff}').unwrap_or(ptx);
        // The driver knows a binary by its first bytes, and then trusts the sizes in it.
        let image = enter(Command::cuModuleLoadDataEx, &[])?.text(&format!(" {ptx}"))?;

        let mut log = vec![0u8; LOG_SIZE];
        let options = [JitOption::ERROR_LOG_BUFFER, JitOption::ERROR_LOG_BUFFER_SIZE_BYTES];
        let mut values = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(LOG_SIZE)];
        // SAFETY: the image is text that ends in a NUL, and the log has the size given.
        match unsafe { self.load_module_data_ex(image.as_ptr(), &options, &mut values) } {
            Err(error) if log[0] != 0 => Err(error.with_log(text_in(&log))),
            outcome => outcome,
        }
    }
}

impl Module {
    /// A `.global` or `.const` variable, as a buffer that keeps the module loaded.
    #[doc(alias = "cuModuleGetGlobal")]
    pub fn variable<T: Element>(&self, name: &str) -> Result<Buffer<T>> {
        let owner = Owner::of(&[self]).keeping(self);
        // SAFETY: the range is the module's, which waits for its context before it is unloaded.
        unsafe { Buffer::over_bytes(Command::cuModuleGetGlobal, self.global(name)?, &owner) }
    }
}
