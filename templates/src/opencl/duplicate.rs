//! Copies of kernels.

use super::sys::Command;
use super::{Kernel, Result, enter};

impl Kernel {
    /// A copy of the kernel, with the same arguments. From OpenCL 2.1.
    ///
    /// # Safety
    /// What was set as an argument otherwise than by `set_arg` and its kin is still alive.
    #[doc(alias = "clCloneKernel")]
    #[inline]
    pub unsafe fn duplicate(&self) -> Result<Self> {
        let (call, mut status) = (enter(Command::clCloneKernel, &[self])?, 0);
        // SAFETY: the caller's promise; and the driver gives us a reference.
        let mut copy = unsafe {
            let raw = call.clCloneKernel(self.0, &mut status);
            call.check(status)?;
            Self::from_raw(raw)
        };
        copy.inherit(self);
        Ok(copy)
    }
}
