//! Filling the three tables, each through the one before it.

use super::super::support::{LoadError, library::Library};
use super::{Command, DeviceCommands, GlobalCommands, InstanceCommands};
use super::{PFN_vkVoidFunction, TITLE, VkDevice, VkInstance, system_library};
use std::ffi::{CStr, c_char, c_void};
use std::{path::Path, ptr};

/// `vkGetInstanceProcAddr`, from which all else is found.
pub type GetInstanceProcAddr =
    unsafe extern "system" fn(VkInstance, *const c_char) -> PFN_vkVoidFunction;

#[inline]
pub(crate) fn as_address(function: PFN_vkVoidFunction) -> *const c_void {
    function.map_or(ptr::null(), |function| function as *const c_void)
}

impl GlobalCommands {
    /// Fills a table from the system's loader, found by its usual names. It stays loaded.
    ///
    /// # Errors
    /// If none opens; the error says what was tried, and what to install.
    #[inline]
    pub fn open() -> Result<Self, LoadError> {
        let library = system_library()?;
        // SAFETY: the system's loader gives this name to this function.
        unsafe { Ok(Self::load(library.function(c"vkGetInstanceProcAddr")?)) }
    }

    /// Fills a table from the loader at `path`. It stays loaded.
    ///
    /// # Errors
    /// If it does not open, or has no `vkGetInstanceProcAddr`.
    ///
    /// # Safety
    /// The library implements Vulkan.
    pub unsafe fn open_path(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        // SAFETY: the caller's promise.
        unsafe {
            let library = Library::open(TITLE, &[path.as_ref()], "Check the path.")?;
            Ok(Self::load(library.function(c"vkGetInstanceProcAddr")?))
        }
    }

    /// Fills a table from a `vkGetInstanceProcAddr`, such as SDL's or ash's.
    ///
    /// # Safety
    /// It is that function, and stays valid while the table and those made from it are used.
    #[inline]
    pub unsafe fn load(get: GetInstanceProcAddr) -> Self {
        // SAFETY: the caller's promise; these commands are found without an instance.
        unsafe {
            let table = Self::load_with(|name| as_address(get(ptr::null_mut(), name.as_ptr())));
            table.set_address(Command::vkGetInstanceProcAddr, get as *const c_void);
            table
        }
    }

    /// The function that the table was filled from.
    ///
    /// # Panics
    /// If it was filled by `load_with`.
    #[inline]
    pub fn get_instance_proc_addr(&self) -> GetInstanceProcAddr {
        // SAFETY: this is its type.
        unsafe { self.function(Command::vkGetInstanceProcAddr) }
    }

    /// # Safety
    /// `instance` is valid, and was made through this table.
    #[inline]
    pub(crate) unsafe fn address_in(&self, instance: VkInstance, name: &CStr) -> *const c_void {
        // SAFETY: the caller's promise.
        as_address(unsafe { self.get_instance_proc_addr()(instance, name.as_ptr()) })
    }
}

impl InstanceCommands {
    /// Fills a table with all that `vkGetInstanceProcAddr` gives for `instance`.
    ///
    /// # Safety
    /// `instance` was made through `global`, and lives while the table is used.
    #[inline]
    pub unsafe fn load(global: &GlobalCommands, instance: VkInstance) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let table = Self::load_with(|name| global.address_in(instance, name));
            table.add_finders(global, instance);
            table
        }
    }

    /// # Safety
    /// As for `load`.
    #[inline]
    pub(crate) unsafe fn add_finders(&self, global: &GlobalCommands, instance: VkInstance) {
        // SAFETY: the caller's promise. Older loaders do not give the first by its name.
        unsafe {
            self.set_address(
                Command::vkGetInstanceProcAddr,
                global.address(Command::vkGetInstanceProcAddr),
            );
            self.set_address(
                Command::vkGetDeviceProcAddr,
                global.address_in(instance, c"vkGetDeviceProcAddr"),
            );
        }
    }

    /// # Safety
    /// `device` is valid, and was made from this table's instance.
    #[inline]
    pub(crate) unsafe fn address_in(&self, device: VkDevice, name: &CStr) -> *const c_void {
        // SAFETY: this is its C signature; the rest is the caller's promise.
        as_address(unsafe { self.call2(Command::vkGetDeviceProcAddr, device, name.as_ptr()) })
    }
}

impl DeviceCommands {
    /// Fills a table with all that `vkGetDeviceProcAddr` gives for `device`.
    ///
    /// # Safety
    /// `device` was made from the instance of `instance`, and lives while the table is used.
    #[inline]
    pub unsafe fn load(instance: &InstanceCommands, device: VkDevice) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::load_with(|name| instance.address_in(device, name)) }
    }
}
