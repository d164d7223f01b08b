//! The loader, from which instances are made.

use super::enabled::{known_among, names_at};
use super::support::{ErrorKind, convert::address};
use super::sys::{self, Command, GetInstanceProcAddr, GlobalCommands};
use super::{
    AllocationCallbacks, Call, CallError, Instance, InstanceCreateInfo, InstanceHandle, Result,
    Twin,
};
use std::{ptr, sync::Arc};

/// The commands that need no instance. A clone shares them.
///
/// # Example
/// ```no_run
/// use gpu_bindings::vk;
///
/// let entry = vk::Entry::load()?;
/// let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
/// let info = vk::InstanceCreateInfo::default().application_info(&application);
/// // SAFETY: all is used as the specification says.
/// unsafe {
///     let instance = entry.create_instance(&info, None)?;
///     for gpu in instance.enumerate_physical_devices()? {
///         println!("{}", instance.get_physical_device_properties(gpu).device_name);
///     }
///     instance.destroy_instance(None);
/// }
/// # Ok::<(), vk::CallError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Entry {
    pub(super) table: Arc<GlobalCommands>,
}

impl Entry {
    /// Opens the system's loader. It stays loaded.
    ///
    /// # Errors
    /// If there is none; the error says what was tried, and what to install.
    #[inline]
    pub fn load() -> Result<Self> {
        let no_library = |error: super::LoadError| {
            CallError::new("vkGetInstanceProcAddr", ErrorKind::NoLibrary, None, error.0)
        };
        Ok(Self::from(GlobalCommands::open().map_err(no_library)?))
    }

    /// From a `vkGetInstanceProcAddr`, such as SDL's or ash's.
    ///
    /// # Safety
    /// It is that function, and stays valid while anything made from the result is used.
    #[inline]
    pub unsafe fn from_get_instance_proc_addr(get: GetInstanceProcAddr) -> Self {
        // SAFETY: the caller's promise.
        Self::from(unsafe { GlobalCommands::load(get) })
    }

    /// The same table, for calls at the `sys` level.
    #[inline]
    pub fn commands(&self) -> &GlobalCommands {
        &self.table
    }

    /// The newest version that an instance can have, also where the loader is too old to say.
    ///
    /// # Errors
    /// If the loader runs out of memory.
    #[doc(alias = "vkEnumerateInstanceVersion")]
    #[inline]
    pub fn enumerate_instance_version(&self) -> Result<u32> {
        let (mut version, command) = (1 << 22, Command::vkEnumerateInstanceVersion);
        if self.table.has(command) {
            // SAFETY: it writes one number.
            Call(command).check(unsafe { self.table.vkEnumerateInstanceVersion(&mut version) })?;
        }
        Ok(version)
    }

    /// Makes an instance, and loads the commands of its version and its extensions.
    ///
    /// # Errors
    /// The driver's, with the names of the layers or extensions that are missing.
    ///
    /// # Safety
    /// The valid usage of `vkCreateInstance`.
    #[doc(alias = "vkCreateInstance")]
    #[inline]
    pub unsafe fn create_instance(
        &self,
        create_info: &InstanceCreateInfo<'_>,
        allocator: Option<&AllocationCallbacks>,
    ) -> Result<Instance> {
        let (info, mut raw) = (create_info.as_raw(), ptr::null_mut());
        // SAFETY: the caller's promise, so all that `info` points to is there.
        unsafe {
            let status = self.table.vkCreateInstance(info, address(allocator), &mut raw);
            let extensions = names_at(info.ppEnabledExtensionNames, info.enabledExtensionCount);
            if status != sys::VK_SUCCESS {
                let layers = names_at(info.ppEnabledLayerNames, info.enabledLayerCount);
                let missing = self.missing(status, layers, extensions);
                return Err(Call(Command::vkCreateInstance).failure(status).explained(&missing));
            }
            let version = info.pApplicationInfo.as_ref().map_or(0, |it| it.apiVersion);
            Ok(Instance::load(
                self,
                InstanceHandle::from_raw(raw),
                version,
                &known_among(extensions),
            ))
        }
    }
}

impl From<GlobalCommands> for Entry {
    #[inline]
    fn from(table: GlobalCommands) -> Self {
        Self { table: Arc::new(table) }
    }
}
