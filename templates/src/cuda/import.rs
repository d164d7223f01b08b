//! Vulkan's memory and semaphores in CUDA.

use super::support::external::hand_over;
use super::support::{
    ChannelNumber, DeviceUuid, ExportedBuffer, ExportedImage, ExportedMemory, ExportedSemaphore,
    ImageShape,
};
use super::sys::{self, Command};
use super::{
    Access, Array, Buffer, CallError, Context, Device, Element, ErrorKind, ExternalMemory,
    ExternalSemaphore,
};
use super::{
    KernelArg, Memory, MipmappedArray, Result, Source, Span, Stream, Work, devices, driver,
    elements_in, invalid,
};
use std::sync::Arc;

/// The device that has this UUID.
#[inline]
pub fn device_with(uuid: DeviceUuid) -> Result<Device> {
    let found = devices()?.into_iter().find(|it| uuid_of(*it) == Ok(uuid));
    found.ok_or_else(|| {
        CallError::new(
            "cuDeviceGetUuid",
            ErrorKind::Unsupported,
            None,
            format!("no device has the UUID {uuid}"),
        )
    })
}

#[inline]
fn uuid_of(device: Device) -> Result<DeviceUuid> {
    Ok(DeviceUuid(device.uuid()?.bytes.map(|byte| byte.to_ne_bytes()[0])))
}

impl Context {
    /// Vulkan's buffer as one of CUDA's.
    ///
    /// # Errors
    /// Beside the driver's: if the context is on another device, or the size is no whole number of `T`.
    ///
    /// # Safety
    /// `exported` tells the truth. CUDA uses the buffer only while no other API does, as between a
    /// [`wait`](SharedSemaphore::wait) and a [`signal`](SharedSemaphore::signal) that name it, and reads
    /// only what has been written.
    #[doc(alias("cuImportExternalMemory", "cuExternalMemoryGetMappedBuffer"))]
    pub unsafe fn import_buffer<T: Element>(&self, exported: &ExportedBuffer) -> Result<Buffer<T>> {
        let command = Command::cuExternalMemoryGetMappedBuffer;
        let size = exported.checked_size().map_err(|why| invalid(command, why))?;
        let len = elements_in::<T>(command, exported.offset, size)?;
        let part = sys::CUDA_EXTERNAL_MEMORY_BUFFER_DESC {
            offset: exported.offset,
            size: exported.size,
            ..Default::default()
        };
        // SAFETY: the caller's promise. The mapping is freed before the memory that it keeps.
        let (address, source) = unsafe {
            let whole = self.import_memory(&exported.memory)?;
            let address = whole.mapped_buffer(&part)?;
            (address, Source::freed_by_address(address, &self.owner().keeping(&whole)))
        };
        let memory = Arc::new(Memory::new(Some(&self.0), source, false));
        Ok(Buffer::over(Span { memory, address, size }, len))
    }

    /// The first level of Vulkan's image, for textures, surfaces and copies.
    ///
    /// # Errors
    /// Beside the driver's: if the context is on another device.
    ///
    /// # Safety
    /// As for [`import_buffer`](Self::import_buffer), on the stream that waits and signals.
    #[inline]
    pub unsafe fn import_image(&self, exported: &ExportedImage) -> Result<Array> {
        // SAFETY: the caller's promise.
        unsafe { self.import_mipmapped_image(exported) }?.level(0)
    }

    /// As [`import_image`](Self::import_image), with all levels.
    ///
    /// # Safety
    /// The same.
    #[doc(alias = "cuExternalMemoryGetMappedMipmappedArray")]
    #[inline]
    pub unsafe fn import_mipmapped_image(
        &self,
        exported: &ExportedImage,
    ) -> Result<MipmappedArray> {
        exported
            .channels_index()
            .map_err(|why| invalid(Command::cuExternalMemoryGetMappedMipmappedArray, why))?;
        let (depth, layered) = match exported.shape {
            ImageShape::Flat => (0, 0),
            ImageShape::Layers(layers) => (layers, sys::CUDA_ARRAY3D_LAYERED),
            ImageShape::Volume(depth) => (depth, 0),
        };
        let attachment =
            if exported.is_attachment { sys::CUDA_ARRAY3D_COLOR_ATTACHMENT } else { 0 };
        let array = sys::CUDA_ARRAY3D_DESCRIPTOR {
            Width: exported.extent[0] as usize,
            Height: exported.extent[1] as usize,
            Depth: depth as usize,
            Format: array_format(exported.number),
            NumChannels: exported.channels,
            Flags: sys::CUDA_ARRAY3D_SURFACE_LDST | layered | attachment,
        };
        let levels = sys::CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC {
            offset: exported.offset,
            arrayDesc: array,
            numLevels: exported.levels,
            ..Default::default()
        };
        // SAFETY: the caller's promise. The result keeps the memory.
        unsafe { self.import_memory(&exported.memory)?.mapped_mipmapped_array(&levels) }
    }

    /// Vulkan's semaphore, by which memory goes to and from a stream.
    ///
    /// # Errors
    /// Beside the driver's: if the context is on another device.
    ///
    /// # Safety
    /// `exported` tells the truth.
    #[doc(alias = "cuImportExternalSemaphore")]
    #[inline]
    pub unsafe fn import_semaphore(&self, exported: &ExportedSemaphore) -> Result<SharedSemaphore> {
        let refuse = |why| invalid(Command::cuImportExternalSemaphore, why);
        exported.device.check_among(&[uuid_of(self.device()?)?]).map_err(refuse)?;
        hand_over(&exported.handle, refuse, |handle| {
            let r#type = match (cfg!(windows), exported.is_timeline) {
                (false, false) => sys::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD,
                (false, true) => sys::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD,
                (true, false) => sys::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32,
                (true, true) => sys::CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32,
            };
            let mut desc =
                sys::CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC { r#type, ..Default::default() };
            match cfg!(windows) {
                true => desc.handle.win32.handle = handle as _,
                false => desc.handle.fd = handle as _,
            }
            // SAFETY: the caller's promise.
            unsafe { self.import_external_semaphore(&desc) }.map(SharedSemaphore)
        })
    }

    /// # Safety
    /// `memory` tells the truth.
    #[inline]
    unsafe fn import_memory(&self, memory: &ExportedMemory) -> Result<ExternalMemory> {
        let refuse = |why| invalid(Command::cuImportExternalMemory, why);
        memory.device.check_among(&[uuid_of(self.device()?)?]).map_err(refuse)?;
        hand_over(&memory.handle, refuse, |handle| {
            let flags = if memory.is_dedicated { sys::CUDA_EXTERNAL_MEMORY_DEDICATED } else { 0 };
            let mut desc = sys::CUDA_EXTERNAL_MEMORY_HANDLE_DESC {
                size: memory.size,
                flags,
                ..Default::default()
            };
            match cfg!(windows) {
                true => {
                    (desc.r#type, desc.handle.win32.handle) =
                        (sys::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32, handle as _)
                }
                false => {
                    (desc.r#type, desc.handle.fd) =
                        (sys::CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, handle as _)
                }
            }
            // SAFETY: the caller's promise.
            unsafe { self.import_external_memory(&desc) }
        })
    }
}

/// A texture's `Sampling` says whether integers are read as fractions.
#[inline]
fn array_format(number: ChannelNumber) -> sys::CUarray_format {
    match number {
        ChannelNumber::Unorm8 | ChannelNumber::U8 => sys::CU_AD_FORMAT_UNSIGNED_INT8,
        ChannelNumber::Unorm16 | ChannelNumber::U16 => sys::CU_AD_FORMAT_UNSIGNED_INT16,
        ChannelNumber::U32 => sys::CU_AD_FORMAT_UNSIGNED_INT32,
        ChannelNumber::I8 => sys::CU_AD_FORMAT_SIGNED_INT8,
        ChannelNumber::I16 => sys::CU_AD_FORMAT_SIGNED_INT16,
        ChannelNumber::I32 => sys::CU_AD_FORMAT_SIGNED_INT32,
        ChannelNumber::F16 => sys::CU_AD_FORMAT_HALF,
        ChannelNumber::F32 => sys::CU_AD_FORMAT_FLOAT,
    }
}

/// A semaphore that another API has too. Neither of its methods waits on the host.
///
/// Each takes the `buffers` that change hands, so that their uses on other streams are put in order too,
/// and the `value` of a timeline semaphore, which a binary one ignores.
#[derive(Debug, Clone)]
pub struct SharedSemaphore(ExternalSemaphore);

impl SharedSemaphore {
    /// Has the later work of `stream` wait for the signal.
    ///
    /// # Safety
    /// For a binary semaphore, that signal has been submitted, and nothing else waits for it.
    #[doc(alias = "cuWaitExternalSemaphoresAsync")]
    #[inline]
    pub unsafe fn wait(
        &self,
        stream: &Stream,
        buffers: &[&dyn KernelArg],
        value: u64,
    ) -> Result<()> {
        let work = self.begin(Command::cuWaitExternalSemaphoresAsync, stream, buffers)?;
        let mut params = sys::CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS::default();
        params.params.fence.value = value;
        // SAFETY: the caller's promise.
        unsafe {
            driver!(
                work.scope,
                cuWaitExternalSemaphoresAsync(&self.0.as_raw(), &params, 1, work.stream())
            )
        }
    }

    /// Has `stream` signal after its work so far.
    ///
    /// # Safety
    /// Each earlier signal of a binary semaphore has a wait; a timeline's value only grows.
    #[doc(alias = "cuSignalExternalSemaphoresAsync")]
    #[inline]
    pub unsafe fn signal(
        &self,
        stream: &Stream,
        buffers: &[&dyn KernelArg],
        value: u64,
    ) -> Result<()> {
        let work = self.begin(Command::cuSignalExternalSemaphoresAsync, stream, buffers)?;
        let mut params = sys::CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS::default();
        params.params.fence.value = value;
        // SAFETY: the caller's promise.
        unsafe {
            driver!(
                work.scope,
                cuSignalExternalSemaphoresAsync(&self.0.as_raw(), &params, 1, work.stream())
            )
        }
    }

    /// To change hands counts as a write.
    #[inline]
    fn begin<'s>(
        &self,
        command: Command,
        stream: &'s Stream,
        buffers: &[&dyn KernelArg],
    ) -> Result<Work<'s>> {
        let work = stream.timeline().begin(command)?;
        if self.0.0.context_state().is_none_or(|state| state.family != work.timeline.family) {
            return Err(invalid(
                command,
                "the semaphore is not in the stream's context".to_owned(),
            ));
        }
        work.keep(&self.0.0);
        for span in buffers.iter().filter_map(|it| it.argument().memory) {
            work.touch(span, Access::Write)?;
        }
        Ok(work)
    }
}

impl std::ops::Deref for SharedSemaphore {
    type Target = ExternalSemaphore;

    #[inline]
    fn deref(&self) -> &ExternalSemaphore {
        &self.0
    }
}
