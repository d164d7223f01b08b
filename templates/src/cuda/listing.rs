//! Listing the kernels in loaded code.

use super::support::convert::lift_all;
use super::{Function, Kernel, Library, Module, Owner, Result};
use std::ptr;

impl Module {
    /// All its functions.
    #[inline]
    pub fn functions(&self) -> Result<Vec<Function>> {
        let (count, owner) = (self.function_count()?, Owner::of(&[self]).keeping(self));
        let mut all = vec![ptr::null_mut(); count as usize];
        // SAFETY: there is room for them all, and each keeps the module.
        unsafe {
            if count > 0 {
                self.enumerate_functions(all.as_mut_ptr(), count)?;
            }
            Ok(lift_all(all, |raw| Function::from_raw(raw, &owner)))
        }
    }
}

impl Library {
    /// All its kernels.
    #[inline]
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        let (count, owner) = (self.kernel_count()?, Owner::of(&[self]).keeping(self));
        let mut all = vec![ptr::null_mut(); count as usize];
        // SAFETY: there is room for them all, and each keeps the library.
        unsafe {
            if count > 0 {
                self.enumerate_kernels(all.as_mut_ptr(), count)?;
            }
            Ok(lift_all(all, |raw| Kernel::from_raw(raw, &owner)))
        }
    }
}
