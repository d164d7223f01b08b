//! Loading PTX, and reaching a module's functions and variables.

use super::support::convert::text_in;
use super::sys::Command;
use super::{
    Buffer, Context, Element, Function, JitOption, Known, Module, OwnedHandle, Owner, Release,
};
use super::{Resource, Result, Signature, admit, enter, lock};
use std::ptr;
use std::sync::{Arc, OnceLock};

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
    /// The kernel called `name`, which keeps the module loaded. Asking again costs no call.
    #[doc(alias = "cuModuleGetFunction")]
    #[inline]
    pub fn function(&self, name: &str) -> Result<Function> {
        admit(Command::cuModuleGetFunction)?;
        let Known::Module(found) = &self.0.0.known else { unreachable!("it is a module") };
        let place = |all: &[(_, Arc<Signature>)]| {
            all.binary_search_by(|(_, signature)| signature.name.as_str().cmp(name))
        };
        let all = lock(found);
        let (raw, signature) = match place(&all) {
            Ok(index) => all[index].clone(),
            Err(_) => {
                // Code may be loaded only now, which takes long.
                drop(all);
                let new = (self.look_up(name)?, Arc::new(Signature::new(name.to_owned())));
                let mut all = lock(found);
                if let Err(index) = place(&all) {
                    all.insert(index, new.clone());
                }
                new
            }
        };
        let mut owner = Owner::of(&[self]);
        owner.parents = vec![self.0.clone()];
        let known = Known::Function(OnceLock::from(signature));
        Ok(Function(OwnedHandle(Arc::new(Resource::new(raw.cast(), Release::Never, known, owner)))))
    }

    #[cold]
    #[inline]
    fn look_up(&self, name: &str) -> Result<super::sys::CUfunction> {
        let (call, mut raw) = (enter(Command::cuModuleGetFunction, &[self])?, ptr::null_mut());
        let text = call.text(name)?;
        // SAFETY: the name ends in a NUL, and it writes one handle.
        call.check(unsafe { call.cuModuleGetFunction(&mut raw, self.as_raw(), text.as_ptr()) })
            .map_err(|error| error.about(&format!("the kernel `{name}`")))?;
        Ok(raw)
    }

    /// A `.global` or `.const` variable, as a buffer that keeps the module loaded. Any kernel may be
    /// using it, so it counts as handed out.
    #[doc(alias = "cuModuleGetGlobal")]
    pub fn variable<T: Element>(&self, name: &str) -> Result<Buffer<T>> {
        let owner = Owner::of(&[self]).keeping(self);
        // SAFETY: the range is the module's, which waits for its context before it is unloaded.
        let view = |range| unsafe { Buffer::over_bytes(Command::cuModuleGetGlobal, range, &owner) };
        self.global(name)
            .and_then(view)
            .map_err(|error| error.about(&format!("the variable `{name}`")))
    }
}
