//! Vulkan's memory and semaphores in OpenCL.

use super::support::external::hand_over;
use super::support::{
    ChannelNumber, DeviceUuid, ExportedBuffer, ExportedImage, ExportedMemory, ExportedSemaphore,
    ImageShape,
};
use super::sys::{self, Command};
use super::{
    Buffer, ChannelOrder, ChannelType, CommandQueue, Context, Device, DeviceType, Element,
    ErrorKind,
};
use super::{
    Image, ImageDesc, ImageFormat, KhrExternalMemory, KhrSemaphore, Mem, MemFlags, MemPropertyList,
    NoEvent, Result,
};
use super::{
    SemaphoreKhr, SemaphorePropertyListKhr, SemaphoreTypeKhr, devices, invalid, keep_order,
    not_advertised, refusal,
};
use std::ptr::null_mut;

/// The extension for this system's handles, and the key of the property that gives one.
type HandleKind = (&'static str, u32);

const MEMORY: HandleKind = match cfg!(windows) {
    true => ("cl_khr_external_memory_win32", sys::CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_WIN32_KHR),
    false => ("cl_khr_external_memory_opaque_fd", sys::CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR),
};
const SEMAPHORE: HandleKind = match cfg!(windows) {
    true => ("cl_khr_external_semaphore_win32", sys::CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_KHR),
    false => ("cl_khr_external_semaphore_opaque_fd", sys::CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR),
};

/// The device that has this UUID, on any platform.
#[inline]
pub fn device_with(uuid: DeviceUuid) -> Result<Device> {
    let found = devices(DeviceType::ALL)?.into_iter().find(|it| it.uuid_khr() == Ok(uuid.0));
    found.ok_or_else(|| {
        refusal(
            Command::clGetDeviceIDs,
            ErrorKind::Unsupported,
            format!("no device has the UUID {uuid}"),
        )
    })
}

impl Context {
    /// Vulkan's buffer as one of OpenCL's. It must be at the start of its memory.
    ///
    /// # Errors
    /// Beside the driver's: if the context is on another device, or that lacks an extension.
    ///
    /// # Safety
    /// `exported` tells the truth. OpenCL uses the buffer only between a [`wait`](SharedSemaphore::wait)
    /// and a [`signal`](SharedSemaphore::signal) that name it, and reads only what has been written.
    pub unsafe fn import_buffer<T: Element>(
        &self,
        flags: MemFlags,
        exported: &ExportedBuffer,
    ) -> Result<Buffer<T>> {
        let command = Command::clCreateBufferWithProperties;
        let size = exported.checked_size().map_err(|why| invalid(command, why))?;
        if size.checked_rem(size_of::<T>()) != Some(0) {
            return Err(invalid(command, format!("{size} bytes are no whole number of elements")));
        }
        // SAFETY: the caller's promise; there is no pointer.
        let import = |list: &_| unsafe {
            self.create_buffer_with_properties::<u8>(Some(list), flags, size, null_mut())
        };
        self.import_memory(command, &exported.memory, exported.offset, import).map(Buffer::cast)
    }

    /// Vulkan's image as one of OpenCL's. It must have one level, and be at the start of its memory.
    ///
    /// # Errors
    /// As for [`import_buffer`](Self::import_buffer).
    ///
    /// # Safety
    /// The same; and Vulkan hands it over in the layout `GENERAL`.
    #[inline]
    pub unsafe fn import_image(&self, flags: MemFlags, exported: &ExportedImage) -> Result<Image> {
        let command = Command::clCreateImageWithProperties;
        if exported.levels != 1 {
            return Err(invalid(
                command,
                format!("the image has {} levels, and may have one", exported.levels),
            ));
        }
        let order = [ChannelOrder::R, ChannelOrder::RG, ChannelOrder::RGBA];
        let order = order[exported.channels_index().map_err(|why| invalid(command, why))?];
        let format = ImageFormat::new(order, channel_type(exported.number));
        let [width, height] = exported.extent.map(|it| it as usize);
        let desc = match exported.shape {
            ImageShape::Flat => ImageDesc::new_2d(width, height),
            ImageShape::Layers(layers) => ImageDesc::new_2d_array(width, height, layers as usize),
            ImageShape::Volume(depth) => ImageDesc::new_3d(width, height, depth as usize),
        };
        // SAFETY: the caller's promise; there is no pointer.
        let import = |list: &_| unsafe {
            self.create_image_with_properties::<u8>(Some(list), flags, &format, &desc, null_mut())
        };
        self.import_memory(command, &exported.memory, exported.offset, import)
    }

    /// Vulkan's binary semaphore, by which memory goes to and from a queue.
    ///
    /// # Errors
    /// As for [`import_buffer`](Self::import_buffer).
    ///
    /// # Safety
    /// `exported` tells the truth.
    #[inline]
    pub unsafe fn import_semaphore(&self, exported: &ExportedSemaphore) -> Result<SharedSemaphore> {
        let command = Command::clCreateSemaphoreWithPropertiesKHR;
        if exported.is_timeline {
            return Err(invalid(command, "OpenCL has only binary semaphores".to_owned()));
        }
        let device = self.importer(command, exported.device, SEMAPHORE)?;
        let (semaphores, memory): (KhrSemaphore, _) = (device.extension()?, device.extension()?);
        let import = |handle| {
            let list = SemaphorePropertyListKhr::new().type_khr(SemaphoreTypeKhr::BINARY_KHR);
            semaphores.create_semaphore_with_properties(
                self,
                &list.with(SEMAPHORE.1.into(), &[handle as u64]),
            )
        };
        let semaphore = hand_over(&exported.handle, |why| invalid(command, why), import)?;
        Ok(SharedSemaphore { semaphore, semaphores, memory })
    }

    fn import_memory<M>(
        &self,
        command: Command,
        memory: &ExportedMemory,
        offset: u64,
        import: impl FnOnce(&MemPropertyList) -> Result<M>,
    ) -> Result<M> {
        if offset != 0 {
            return Err(invalid(
                command,
                format!("OpenCL imports from the start of memory, not from {offset}"),
            ));
        }
        self.importer(command, memory.device, MEMORY)?;
        let import =
            |handle| import(&MemPropertyList::new().with(MEMORY.1.into(), &[handle as u64]));
        hand_over(&memory.handle, |why| invalid(command, why), import)
    }

    /// One of its devices, if each is the exporter and takes such handles.
    #[inline]
    fn importer(
        &self,
        command: Command,
        exporter: DeviceUuid,
        (extension, _): HandleKind,
    ) -> Result<Device> {
        let mut devices = self.devices()?;
        for device in &devices {
            if !device.has_extension(extension)? {
                return Err(not_advertised(extension));
            }
            let uuid = device.uuid_khr().map_err(|_| not_advertised("cl_khr_device_uuid"))?;
            exporter.check_among(&[DeviceUuid(uuid)]).map_err(|why| invalid(command, why))?;
        }
        devices.pop().ok_or_else(|| invalid(command, "the context has no device".to_owned()))
    }
}

#[inline]
fn channel_type(number: ChannelNumber) -> ChannelType {
    match number {
        ChannelNumber::Unorm8 => ChannelType::UNORM_INT8,
        ChannelNumber::Unorm16 => ChannelType::UNORM_INT16,
        ChannelNumber::U8 => ChannelType::UNSIGNED_INT8,
        ChannelNumber::U16 => ChannelType::UNSIGNED_INT16,
        ChannelNumber::U32 => ChannelType::UNSIGNED_INT32,
        ChannelNumber::I8 => ChannelType::SIGNED_INT8,
        ChannelNumber::I16 => ChannelType::SIGNED_INT16,
        ChannelNumber::I32 => ChannelType::SIGNED_INT32,
        ChannelNumber::F16 => ChannelType::HALF_FLOAT,
        ChannelNumber::F32 => ChannelType::FLOAT,
    }
}

/// A semaphore that another API has too. Neither of its methods waits on the host.
#[derive(Clone)]
pub struct SharedSemaphore {
    semaphore: SemaphoreKhr,
    semaphores: KhrSemaphore,
    memory: KhrExternalMemory,
}

impl SharedSemaphore {
    /// Has `queue` wait for the signal, and then acquire the imported `objects`.
    ///
    /// # Safety
    /// That signal has been submitted, nothing else waits for it, and it follows the other APIs' use of
    /// `objects`.
    #[doc(alias("clEnqueueWaitSemaphoresKHR", "clEnqueueAcquireExternalMemObjectsKHR"))]
    #[inline]
    pub unsafe fn wait(&self, queue: &CommandQueue, objects: &[&Mem]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.semaphores.enqueue_wait_semaphores(
                queue,
                &[&self.semaphore],
                None,
                &[],
                NoEvent,
            )?;
            if !objects.is_empty() {
                keep_order(queue)?;
                self.memory.enqueue_acquire_external_mem_objects(queue, objects, &[], NoEvent)?;
            }
        }
        keep_order(queue)
    }

    /// Has `queue` release `objects` after its commands so far, and then signal. It flushes the queue, so
    /// another API may be told to wait at once.
    ///
    /// # Safety
    /// `objects` are acquired, and each earlier signal has a wait.
    #[doc(alias("clEnqueueSignalSemaphoresKHR", "clEnqueueReleaseExternalMemObjectsKHR"))]
    #[inline]
    pub unsafe fn signal(&self, queue: &CommandQueue, objects: &[&Mem]) -> Result<()> {
        keep_order(queue)?;
        // SAFETY: the caller's promise.
        unsafe {
            if !objects.is_empty() {
                self.memory.enqueue_release_external_mem_objects(queue, objects, &[], NoEvent)?;
                keep_order(queue)?;
            }
            self.semaphores.enqueue_signal_semaphores(
                queue,
                &[&self.semaphore],
                None,
                &[],
                NoEvent,
            )?;
        }
        queue.flush()
    }
}

impl std::ops::Deref for SharedSemaphore {
    type Target = SemaphoreKhr;

    #[inline]
    fn deref(&self) -> &SemaphoreKhr {
        &self.semaphore
    }
}
