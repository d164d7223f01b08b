//! An instance, with its commands.

use super::enabled::{Enabled, known_among, names_at};
use super::extension::row;
use super::support::{convert::address, provider::Provider};
use super::sys::{self, Command, CommandLevel, InstanceCommands, InstanceLevel};
use super::{AllocationCallbacks, Call, Device, DeviceCreateInfo, DeviceHandle, Entry, Extension};
use super::{InstanceHandle, PhysicalDevice, Result, Twin};
use std::{ffi::CStr, ffi::c_void, ptr, sync::Arc};

/// A `VkInstance`, with the commands of its version and of the extensions that it was made with.
///
/// Calling another panics, with what to enable. Those that ask a physical device about one of its
/// own extensions are there too. A clone shares all; dropping it destroys nothing.
#[derive(Debug, Clone)]
pub struct Instance {
    handle: InstanceHandle,
    pub(super) table: Arc<InstanceCommands>,
    pub(super) enabled: Enabled,
}

impl Instance {
    /// Loads the commands of an instance that was made elsewhere, such as by ash or OpenXR.
    ///
    /// # Safety
    /// `handle` was made through the loader of `entry`, with this version and these extensions, and
    /// lives while commands are called.
    #[inline]
    pub unsafe fn load(
        entry: &Entry,
        handle: InstanceHandle,
        api_version: u32,
        extensions: &[Extension],
    ) -> Self {
        let enabled = Enabled { api_version, extensions: extensions.to_vec() };
        let is_offered = |provider: &Provider<Command>| {
            enabled.has(provider)
                || row(provider.extension.as_bytes()).is_some_and(|row| row.1 == "device")
        };
        let (table, raw) = (Arc::new(InstanceCommands::empty()), handle.as_raw());
        // SAFETY: the caller's promise.
        unsafe {
            table.add_finders(&entry.table, raw);
            table.fill_offered(&is_offered, InstanceLevel::has, &mut |name| {
                entry.table.address_in(raw, name)
            });
        }
        Self { handle, table, enabled }
    }

    /// Its handle.
    #[inline]
    pub fn handle(&self) -> InstanceHandle {
        self.handle
    }

    /// The C handle.
    #[inline]
    pub fn as_raw(&self) -> sys::VkInstance {
        self.handle.as_raw()
    }

    /// The `api_version` that it was made with.
    #[inline]
    pub fn api_version(&self) -> u32 {
        self.enabled.api_version
    }

    /// The extensions that it was made with, as far as these bindings know them.
    #[inline]
    pub fn extensions(&self) -> &[Extension] {
        &self.enabled.extensions
    }

    /// The same table, for calls at the `sys` level, and to ask which it `has`.
    #[inline]
    pub fn commands(&self) -> &InstanceCommands {
        &self.table
    }

    /// What `vkGetInstanceProcAddr` gives for `name`, for a loader such as ash's `Instance::load_with`.
    ///
    /// # Safety
    /// The instance has not been destroyed.
    #[inline]
    pub unsafe fn proc_address(&self, name: &CStr) -> *const c_void {
        // SAFETY: the caller's promise.
        sys::as_address(unsafe { self.table.vkGetInstanceProcAddr(self.as_raw(), name.as_ptr()) })
    }

    /// Makes a device, and loads the commands of its version and its extensions. The version is the
    /// lower of the instance's and the physical device's.
    ///
    /// # Errors
    /// The driver's, with the names of the extensions or features that are missing.
    ///
    /// # Safety
    /// The valid usage of `vkCreateDevice`.
    #[doc(alias = "vkCreateDevice")]
    #[inline]
    pub unsafe fn create_device(
        &self,
        physical_device: PhysicalDevice,
        create_info: &DeviceCreateInfo<'_>,
        allocator: Option<&AllocationCallbacks>,
    ) -> Result<Device> {
        let (gpu, info, mut raw) =
            (physical_device.as_raw(), create_info.as_raw(), ptr::null_mut());
        let mut properties = sys::VkPhysicalDeviceProperties::default();
        // SAFETY: the caller's promise, so all that `info` points to is there.
        unsafe {
            let status = self.table.vkCreateDevice(gpu, info, address(allocator), &mut raw);
            let extensions = names_at(info.ppEnabledExtensionNames, info.enabledExtensionCount);
            if status != sys::VK_SUCCESS {
                let missing = self.missing(status, gpu, info, extensions);
                return Err(Call(Command::vkCreateDevice).failure(status).explained(&missing));
            }
            self.table.vkGetPhysicalDeviceProperties(gpu, &mut properties);
            let version = properties.apiVersion.min(self.api_version());
            Ok(Device::load(self, DeviceHandle::from_raw(raw), version, &known_among(extensions)))
        }
    }
}
