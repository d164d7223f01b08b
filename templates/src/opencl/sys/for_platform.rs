//! Extension functions, which differ between platforms.

use super::{Commands, cl_platform_id};

impl Commands {
    /// This table, with the extension functions of `platform` added.
    ///
    /// An address proves nothing: a driver may give one for an extension that it lacks, and end
    /// the process when it is called. Check the extension's name first, as the typed layer does.
    ///
    /// # Safety
    /// `platform` is from this table, and has OpenCL 1.2 or newer.
    #[inline]
    pub unsafe fn for_platform(&self, platform: cl_platform_id) -> Self {
        let table = self.clone();
        // SAFETY: the platform gives its own function for each name.
        unsafe {
            table.fill_all(&mut |symbol| {
                self.clGetExtensionFunctionAddressForPlatform(platform, symbol.as_ptr())
            })
        };
        table
    }
}
