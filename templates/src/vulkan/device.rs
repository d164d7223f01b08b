//! A device, with its commands.

use super::enabled::Enabled;
use super::sys::{self, CommandLevel, DeviceCommands, DeviceLevel};
use super::{DeviceHandle, Extension, Instance};
use std::{ffi::CStr, ffi::c_void, sync::Arc};

/// A `VkDevice`, with the commands of its version, its extensions and those of its instance. They
/// go straight to the driver, and include those of its queues and command buffers.
///
/// Calling another panics, with what to enable. A clone shares all; dropping it destroys nothing.
#[derive(Debug, Clone)]
pub struct Device {
    handle: DeviceHandle,
    pub(super) table: Arc<DeviceCommands>,
    enabled: Enabled,
}

impl Device {
    /// Loads the commands of a device that was made elsewhere, such as by ash or OpenXR.
    ///
    /// # Safety
    /// `handle` was made from `instance`, has this version and these extensions, and lives while
    /// commands are called.
    #[inline]
    pub unsafe fn load(
        instance: &Instance,
        handle: DeviceHandle,
        api_version: u32,
        extensions: &[Extension],
    ) -> Self {
        let mut enabled = Enabled { api_version, extensions: extensions.to_vec() };
        enabled.extensions.extend_from_slice(instance.extensions());
        let (table, raw) = (Arc::new(DeviceCommands::empty()), handle.as_raw());
        let address = &mut |name: &_| {
            // SAFETY: the caller's promise.
            unsafe { instance.table.address_in(raw, name) }
        };
        // SAFETY: as above.
        unsafe { table.fill_offered(&|provider| enabled.has(provider), DeviceLevel::has, address) };
        Self { handle, table, enabled }
    }

    /// Its handle.
    #[inline]
    pub fn handle(&self) -> DeviceHandle {
        self.handle
    }

    /// The C handle.
    #[inline]
    pub fn as_raw(&self) -> sys::VkDevice {
        self.handle.as_raw()
    }

    /// The version whose commands it has.
    #[inline]
    pub fn api_version(&self) -> u32 {
        self.enabled.api_version
    }

    /// The extensions that it and its instance were made with, as far as these bindings know them.
    #[inline]
    pub fn extensions(&self) -> &[Extension] {
        &self.enabled.extensions
    }

    /// The same table, for calls at the `sys` level, and to ask which it `has`.
    #[inline]
    pub fn commands(&self) -> &DeviceCommands {
        &self.table
    }

    /// What `vkGetDeviceProcAddr` gives for `name`, for a loader such as ash's `Device::load_with`.
    ///
    /// # Safety
    /// The device has not been destroyed.
    #[inline]
    pub unsafe fn proc_address(&self, name: &CStr) -> *const c_void {
        // SAFETY: the caller's promise.
        sys::as_address(unsafe { self.table.vkGetDeviceProcAddr(self.as_raw(), name.as_ptr()) })
    }
}
