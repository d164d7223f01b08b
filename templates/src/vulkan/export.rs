//! Making buffers, images and semaphores that OpenCL, CUDA and OpenGL can import.

use super::support::{ChannelNumber, DeviceUuid, ErrorKind, ImageShape, OsHandle};
use super::support::{ExportedBuffer, ExportedImage, ExportedMemory, ExportedSemaphore};
use super::sys::{self, Command};
use super::{
    Buffer, BufferCreateInfo, Call, CallError, Device, DeviceMemory, Extension, Format, Image,
    ImageCreateInfo,
};
use super::{
    Instance, PhysicalDevice, Result, Semaphore, SharedBuffer, SharedImage, SharedSemaphore, Twin,
};
use std::ptr::{self, null};

/// The bit of opaque handles, which is the same for memory and for semaphores.
const OPAQUE: u32 = match cfg!(windows) {
    true => sys::VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_BIT,
    false => sys::VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT,
};

impl Extension {
    /// What a device needs on this system for an [`Exporter`]: for memory, and for semaphores.
    pub const FOR_EXPORT: [Self; 2] = match cfg!(windows) {
        true => [
            Self::new(c"VK_KHR_external_memory_win32"),
            Self::new(c"VK_KHR_external_semaphore_win32"),
        ],
        false => {
            [Self::new(c"VK_KHR_external_memory_fd"), Self::new(c"VK_KHR_external_semaphore_fd")]
        }
    };
}

/// Makes objects for sharing, on a device of Vulkan 1.1 or later that has [`Extension::FOR_EXPORT`].
#[derive(Debug, Clone)]
pub struct Exporter {
    instance: Instance,
    gpu: PhysicalDevice,
    device: Device,
    uuid: DeviceUuid,
    driver: [u8; 16],
}

#[inline]
fn unsupported(what: &'static str, why: String) -> CallError {
    CallError::new(what, ErrorKind::Unsupported, None, why)
}

impl Exporter {
    /// # Errors
    /// If the device has only Vulkan 1.0.
    ///
    /// # Safety
    /// `device` was made from `gpu` of `instance`, and both live while the result is used.
    #[inline]
    pub unsafe fn new(instance: &Instance, gpu: PhysicalDevice, device: &Device) -> Result<Self> {
        if device.api_version() < sys::VK_API_VERSION_1_1 {
            return Err(unsupported(
                "vkGetPhysicalDeviceProperties2",
                "exporting takes Vulkan 1.1".to_owned(),
            ));
        }
        let mut ids = sys::VkPhysicalDeviceIDProperties {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES,
            ..Default::default()
        };
        let mut all = sys::VkPhysicalDeviceProperties2 {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
            pNext: (&raw mut ids).cast(),
            ..Default::default()
        };
        // SAFETY: the caller's promise.
        unsafe { instance.table.vkGetPhysicalDeviceProperties2(gpu.as_raw(), &mut all) };
        Ok(Self {
            instance: instance.clone(),
            gpu,
            device: device.clone(),
            uuid: DeviceUuid(ids.deviceUUID),
            driver: ids.driverUUID,
        })
    }

    /// What `cl::device_with` and `cuda::device_with` find the same GPU by.
    #[inline]
    pub fn device_uuid(&self) -> DeviceUuid {
        self.uuid
    }

    /// A buffer in device-local memory of its own.
    ///
    /// # Errors
    /// The driver's; or if the extension is not enabled, or such a buffer cannot be exported.
    ///
    /// # Safety
    /// The valid usage of `vkCreateBuffer`. The chain of `info` says nothing of external memory or of usage.
    #[doc(alias("vkGetMemoryFdKHR", "vkGetMemoryWin32HandleKHR"))]
    #[inline]
    pub unsafe fn buffer(&self, info: &BufferCreateInfo<'_>) -> Result<SharedBuffer> {
        self.require(Extension::FOR_EXPORT[0])?;
        let (table, device, info) = (&self.device.table, self.device.as_raw(), info.as_raw());
        if info.flags != 0 || info.usage == 0 {
            let why = "a shared buffer has no flags, and its usage in the field of that name";
            return Err(unsupported("vkCreateBuffer", why.to_owned()));
        }
        let question = sys::VkPhysicalDeviceExternalBufferInfo {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
            pNext: null(),
            flags: info.flags,
            usage: info.usage,
            handleType: OPAQUE,
        };
        let mut answer = sys::VkExternalBufferProperties {
            sType: sys::VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES,
            ..Default::default()
        };
        let external = sys::VkExternalMemoryBufferCreateInfo {
            sType: sys::VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
            pNext: info.pNext,
            handleTypes: OPAQUE,
        };
        let (mut buffer, mut needs) = (0, Default::default());
        // SAFETY: the caller's promise. After a failure, nothing has seen the buffer.
        unsafe {
            self.instance.table.vkGetPhysicalDeviceExternalBufferProperties(
                self.gpu.as_raw(),
                &question,
                &mut answer,
            );
            let is_dedicated = must_be_dedicated(answer.externalMemoryProperties, "such a buffer")?;
            let info = sys::VkBufferCreateInfo { pNext: ptr::from_ref(&external).cast(), ..*info };
            Call(Command::vkCreateBuffer).check(table.vkCreateBuffer(
                device,
                &info,
                null(),
                &mut buffer,
            ))?;
            table.vkGetBufferMemoryRequirements(device, buffer, &mut needs);
            let bind = |memory| {
                Call(Command::vkBindBufferMemory)
                    .check(table.vkBindBufferMemory(device, buffer, memory, 0))
            };
            let has_address = info.usage & sys::VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT != 0;
            let made =
                self.allocate(needs, is_dedicated.then_some([0, buffer]), has_address, &bind);
            let (memory, exported) =
                made.inspect_err(|_| table.vkDestroyBuffer(device, buffer, null()))?;
            let exported = ExportedBuffer { memory: exported, offset: 0, size: info.size };
            Ok(SharedBuffer { buffer: Buffer::from_raw(buffer), memory, exported })
        }
    }

    /// An image in device-local memory of its own: 2D or 3D, with one sample and optimal tiling, and with R,
    /// RG or RGBA channels of a [`ChannelNumber`].
    ///
    /// # Errors
    /// As for [`buffer`](Self::buffer).
    ///
    /// # Safety
    /// The valid usage of `vkCreateImage`. `info` says nothing of external memory.
    #[inline]
    pub unsafe fn image(&self, info: &ImageCreateInfo<'_>) -> Result<SharedImage> {
        self.require(Extension::FOR_EXPORT[0])?;
        let (table, device, info) = (&self.device.table, self.device.as_raw(), info.as_raw());
        let refusal = |why| unsupported("vkCreateImage", why);
        let format = Format::from_raw(info.format);
        let (channels, number) =
            texel_of(format).ok_or_else(|| refusal(format!("not every API has {format}")))?;
        let is_plain = (info.samples, info.tiling) == (1, sys::VK_IMAGE_TILING_OPTIMAL)
            && info.flags & !sys::VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT == 0;
        let shape = match (info.imageType, info.arrayLayers) {
            (sys::VK_IMAGE_TYPE_2D, 1) if is_plain => ImageShape::Flat,
            (sys::VK_IMAGE_TYPE_2D, layers) if is_plain => ImageShape::Layers(layers),
            (sys::VK_IMAGE_TYPE_3D, _) if is_plain => ImageShape::Volume(info.extent.depth),
            _ => {
                return Err(refusal(
                    "a shared image is 2D or 3D, with one sample, optimal tiling, and no flag but MUTABLE_FORMAT".to_owned(),
                ));
            }
        };
        let external = sys::VkExternalMemoryImageCreateInfo {
            sType: sys::VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
            pNext: info.pNext,
            handleTypes: OPAQUE,
        };
        let (mut image, mut needs) = (0, Default::default());
        // SAFETY: the caller's promise. After a failure, nothing has seen the image.
        unsafe {
            let is_dedicated = must_be_dedicated(self.abilities_of(info)?, "such an image")?;
            let info = sys::VkImageCreateInfo { pNext: ptr::from_ref(&external).cast(), ..*info };
            Call(Command::vkCreateImage).check(table.vkCreateImage(
                device,
                &info,
                null(),
                &mut image,
            ))?;
            table.vkGetImageMemoryRequirements(device, image, &mut needs);
            let bind = |memory| {
                Call(Command::vkBindImageMemory)
                    .check(table.vkBindImageMemory(device, image, memory, 0))
            };
            let made = self.allocate(needs, is_dedicated.then_some([image, 0]), false, &bind);
            let (memory, exported) =
                made.inspect_err(|_| table.vkDestroyImage(device, image, null()))?;
            let exported = ExportedImage {
                memory: exported,
                offset: 0,
                extent: [info.extent.width, info.extent.height],
                shape,
                levels: info.mipLevels,
                channels,
                number,
                is_attachment: info.usage & sys::VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT != 0,
            };
            Ok(SharedImage { image: Image::from_raw(image), memory, exported })
        }
    }

    /// A binary semaphore, which every API can import.
    ///
    /// # Errors
    /// The driver's; or if the extension is not enabled, or the device cannot export one.
    #[doc(alias("vkGetSemaphoreFdKHR", "vkGetSemaphoreWin32HandleKHR"))]
    #[inline]
    pub fn semaphore(&self) -> Result<SharedSemaphore> {
        // SAFETY: it is binary.
        unsafe { self.any_semaphore(false) }
    }

    /// A timeline semaphore that starts at zero, which CUDA can import.
    ///
    /// # Errors
    /// As for [`semaphore`](Self::semaphore).
    ///
    /// # Safety
    /// The device has the feature `timeline_semaphore`.
    #[inline]
    pub unsafe fn timeline_semaphore(&self) -> Result<SharedSemaphore> {
        // SAFETY: the caller's promise.
        unsafe { self.any_semaphore(true) }
    }

    /// # Safety
    /// The device has that kind.
    #[inline]
    unsafe fn any_semaphore(&self, is_timeline: bool) -> Result<SharedSemaphore> {
        self.require(Extension::FOR_EXPORT[1])?;
        let (table, device, mut semaphore) = (&self.device.table, self.device.as_raw(), 0);
        let timeline = sys::VkSemaphoreTypeCreateInfo {
            sType: sys::VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
            semaphoreType: sys::VK_SEMAPHORE_TYPE_TIMELINE,
            ..Default::default()
        };
        let kind = if is_timeline { ptr::from_ref(&timeline).cast() } else { null() };
        let question = sys::VkPhysicalDeviceExternalSemaphoreInfo {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
            pNext: kind,
            handleType: OPAQUE,
        };
        let mut answer = sys::VkExternalSemaphoreProperties {
            sType: sys::VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES,
            ..Default::default()
        };
        let export = sys::VkExportSemaphoreCreateInfo {
            sType: sys::VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
            pNext: kind,
            handleTypes: OPAQUE,
        };
        let info = sys::VkSemaphoreCreateInfo {
            sType: sys::VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO,
            pNext: ptr::from_ref(&export).cast(),
            flags: 0,
        };
        // SAFETY: the promise that `new` got, and the caller's.
        unsafe {
            self.instance.table.vkGetPhysicalDeviceExternalSemaphoreProperties(
                self.gpu.as_raw(),
                &question,
                &mut answer,
            );
            if answer.externalSemaphoreFeatures & sys::VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT
                == 0
            {
                return Err(unsupported(
                    "vkCreateSemaphore",
                    "the device exports no such semaphore as an opaque handle".to_owned(),
                ));
            }
            Call(Command::vkCreateSemaphore).check(table.vkCreateSemaphore(
                device,
                &info,
                null(),
                &mut semaphore,
            ))?;
            let handle = self
                .semaphore_handle(semaphore)
                .inspect_err(|_| table.vkDestroySemaphore(device, semaphore, null()))?;
            let exported =
                ExportedSemaphore { handle, device: self.uuid, driver: self.driver, is_timeline };
            Ok(SharedSemaphore { semaphore: Semaphore::from_raw(semaphore), exported })
        }
    }

    #[inline]
    fn require(&self, extension: Extension) -> Result<()> {
        if self.device.extensions().contains(&extension) {
            return Ok(());
        }
        Err(unsupported(extension.name(), "the device was made without this extension".to_owned()))
    }

    /// # Safety
    /// `info` is valid.
    #[inline]
    unsafe fn abilities_of(
        &self,
        info: &sys::VkImageCreateInfo,
    ) -> Result<sys::VkExternalMemoryProperties> {
        let external = sys::VkPhysicalDeviceExternalImageFormatInfo {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO,
            pNext: null(),
            handleType: OPAQUE,
        };
        let question = sys::VkPhysicalDeviceImageFormatInfo2 {
            sType: sys::VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
            pNext: ptr::from_ref(&external).cast(),
            format: info.format,
            r#type: info.imageType,
            tiling: info.tiling,
            usage: info.usage,
            flags: info.flags,
        };
        let mut abilities = sys::VkExternalImageFormatProperties {
            sType: sys::VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES,
            ..Default::default()
        };
        let mut answer = sys::VkImageFormatProperties2 {
            sType: sys::VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2,
            pNext: (&raw mut abilities).cast(),
            ..Default::default()
        };
        // SAFETY: the caller's promise.
        let status = unsafe {
            self.instance.table.vkGetPhysicalDeviceImageFormatProperties2(
                self.gpu.as_raw(),
                &question,
                &mut answer,
            )
        };
        Call(Command::vkGetPhysicalDeviceImageFormatProperties2).check(status)?;
        let (most, sizes) =
            (answer.imageFormatProperties, |it: sys::VkExtent3D| [it.width, it.height, it.depth]);
        let is_too_large =
            sizes(info.extent).into_iter().zip(sizes(most.maxExtent)).any(|it| it.0 > it.1);
        if is_too_large
            || info.mipLevels > most.maxMipLevels
            || info.arrayLayers > most.maxArrayLayers
        {
            return Err(unsupported(
                "vkCreateImage",
                "the device cannot export so large an image".to_owned(),
            ));
        }
        Ok(abilities.externalMemoryProperties)
    }

    /// Allocates, binds and exports. `dedicated` is the image and the buffer, one of them null.
    ///
    /// # Safety
    /// `needs` are those of what `bind` binds.
    #[inline]
    unsafe fn allocate(
        &self,
        needs: sys::VkMemoryRequirements,
        dedicated: Option<[u64; 2]>,
        has_address: bool,
        bind: &dyn Fn(sys::VkDeviceMemory) -> Result<()>,
    ) -> Result<(DeviceMemory, ExportedMemory)> {
        let (table, device) = (&self.device.table, self.device.as_raw());
        let (mut kinds, mut memory) = (sys::VkPhysicalDeviceMemoryProperties::default(), 0);
        // SAFETY: it is the instance's.
        unsafe {
            self.instance.table.vkGetPhysicalDeviceMemoryProperties(self.gpu.as_raw(), &mut kinds)
        };
        let is_remote = |&index: &u32| {
            kinds.memoryTypes[index as usize].propertyFlags
                & sys::VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT
                == 0
        };
        let kind = (0..kinds.memoryTypeCount)
            .filter(|index| needs.memoryTypeBits >> index & 1 == 1)
            .min_by_key(is_remote);

        let [image, buffer] = dedicated.unwrap_or_default();
        let whose = sys::VkMemoryDedicatedAllocateInfo {
            sType: sys::VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
            pNext: null(),
            image,
            buffer,
        };
        let flags = sys::VkMemoryAllocateFlagsInfo {
            sType: sys::VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
            pNext: if dedicated.is_some() { ptr::from_ref(&whose).cast() } else { null() },
            flags: if has_address { sys::VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT } else { 0 },
            deviceMask: 0,
        };
        let export = sys::VkExportMemoryAllocateInfo {
            sType: sys::VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
            pNext: ptr::from_ref(&flags).cast(),
            handleTypes: OPAQUE,
        };
        let info = sys::VkMemoryAllocateInfo {
            sType: sys::VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
            pNext: ptr::from_ref(&export).cast(),
            allocationSize: needs.size,
            memoryTypeIndex: kind.unwrap_or_default(),
        };
        // SAFETY: the caller's promise.
        unsafe {
            Call(Command::vkAllocateMemory).check(table.vkAllocateMemory(
                device,
                &info,
                null(),
                &mut memory,
            ))?;
            let handle = bind(memory).and_then(|()| self.memory_handle(memory));
            let handle = handle.inspect_err(|_| table.vkFreeMemory(device, memory, null()))?;
            let exported = ExportedMemory {
                handle,
                size: needs.size,
                device: self.uuid,
                driver: self.driver,
                is_dedicated: dedicated.is_some(),
            };
            Ok((DeviceMemory::from_raw(memory), exported))
        }
    }
}

/// Defines a method that gets a new handle for an exportable object.
macro_rules! handle_getter {
    ($name:ident($field:ident): $unix:ident $unix_info:ident $unix_tag:ident, $windows:ident $windows_info:ident $windows_tag:ident) => {
        impl Exporter {
            /// # Safety
            /// The object is the device's, and exportable.
            #[inline]
            unsafe fn $name(&self, $field: u64) -> Result<OsHandle> {
                let (table, device) = (&self.device.table, self.device.as_raw());
                // SAFETY: the caller's promise; the handle is then ours to close.
                #[cfg(unix)]
                unsafe {
                    let (info, mut fd) = (
                        sys::$unix_info {
                            sType: sys::$unix_tag,
                            pNext: null(),
                            $field,
                            handleType: OPAQUE,
                        },
                        -1,
                    );
                    Call(Command::$unix).check(table.$unix(device, &info, &mut fd))?;
                    Ok(std::os::fd::FromRawFd::from_raw_fd(fd))
                }
                // SAFETY: as above.
                #[cfg(windows)]
                unsafe {
                    let (info, mut handle) = (
                        sys::$windows_info {
                            sType: sys::$windows_tag,
                            pNext: null(),
                            $field,
                            handleType: OPAQUE,
                        },
                        ptr::null_mut(),
                    );
                    Call(Command::$windows).check(table.$windows(device, &info, &mut handle))?;
                    Ok(std::os::windows::io::FromRawHandle::from_raw_handle(handle))
                }
                #[cfg(not(any(unix, windows)))]
                Err(unsupported(stringify!($unix), "this system has no such handles".to_owned()))
            }
        }
    };
}

handle_getter!(memory_handle(memory):
    vkGetMemoryFdKHR VkMemoryGetFdInfoKHR VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
    vkGetMemoryWin32HandleKHR VkMemoryGetWin32HandleInfoKHR VK_STRUCTURE_TYPE_MEMORY_GET_WIN32_HANDLE_INFO_KHR);
handle_getter!(semaphore_handle(semaphore):
    vkGetSemaphoreFdKHR VkSemaphoreGetFdInfoKHR VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
    vkGetSemaphoreWin32HandleKHR VkSemaphoreGetWin32HandleInfoKHR VK_STRUCTURE_TYPE_SEMAPHORE_GET_WIN32_HANDLE_INFO_KHR);

#[inline]
fn must_be_dedicated(abilities: sys::VkExternalMemoryProperties, what: &str) -> Result<bool> {
    let has = |bit| abilities.externalMemoryFeatures & bit != 0;
    if !has(sys::VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT) {
        return Err(unsupported(
            "vkAllocateMemory",
            format!("the device cannot export {what} as an opaque handle"),
        ));
    }
    Ok(has(sys::VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT))
}

/// How many channels it has, and their number.
#[inline]
fn texel_of(format: Format) -> Option<(u32, ChannelNumber)> {
    let info =
        format.info().filter(|it| it.packed_bits().is_none() && it.block_extent() == [1; 3])?;
    let (first, names) =
        (info.components().next()?, String::from_iter(info.components().map(|it| it.name)));
    let number = match (first.numeric, first.bits?) {
        ("UNORM", 8) => ChannelNumber::Unorm8,
        ("UNORM", 16) => ChannelNumber::Unorm16,
        ("UINT", 8) => ChannelNumber::U8,
        ("UINT", 16) => ChannelNumber::U16,
        ("UINT", 32) => ChannelNumber::U32,
        ("SINT", 8) => ChannelNumber::I8,
        ("SINT", 16) => ChannelNumber::I16,
        ("SINT", 32) => ChannelNumber::I32,
        // Another format of such components has a vendor's encoding.
        ("SFLOAT", 16) if format.name()?.ends_with("_SFLOAT") => ChannelNumber::F16,
        ("SFLOAT", 32) => ChannelNumber::F32,
        _ => return None,
    };
    ["R", "RG", "RGBA"].contains(&&*names).then_some((names.len() as u32, number))
}
