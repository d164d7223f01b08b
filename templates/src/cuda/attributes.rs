//! Setting a kernel's attributes. Drivers check an attribute's number when it is read, but may
//! crash on it when it is set, so it is read first.

use super::{Device, Function, FunctionAttribute, Kernel, Result};

impl Function {
    /// Sets an attribute, such as `MAX_DYNAMIC_SHARED_SIZE_BYTES`.
    #[doc(alias = "cuFuncSetAttribute")]
    #[inline]
    pub fn set_attribute(&self, attribute: FunctionAttribute, value: i32) -> Result<()> {
        self.attribute(attribute)?;
        // SAFETY: the driver knows it.
        unsafe { self.set_attribute_unchecked(attribute, value) }
    }
}

impl Kernel {
    /// Sets an attribute for its functions on `device`.
    #[doc(alias = "cuKernelSetAttribute")]
    #[inline]
    pub fn set_attribute(
        &self,
        attribute: FunctionAttribute,
        value: i32,
        device: Device,
    ) -> Result<()> {
        self.attribute(attribute, device)?;
        // SAFETY: the driver knows it.
        unsafe { self.set_attribute_unchecked(attribute, value, device) }
    }
}
