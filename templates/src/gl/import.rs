//! Vulkan's memory and semaphores in OpenGL.

use super::support::external::hand_over;
use super::support::{
    ChannelNumber, DeviceUuid, ExportedBuffer, ExportedImage, ExportedMemory, ExportedSemaphore,
    ImageShape,
};
use super::{ErrorCode, Gl, sys};
use std::fmt;

/// Why something of Vulkan's could not be imported.
#[derive(Clone, PartialEq, Eq)]
pub struct ImportError(String);

type Result<T> = std::result::Result<T, ImportError>;

impl Gl {
    /// The devices that the context runs on: none without `GL_EXT_memory_object` or `GL_EXT_semaphore`.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn device_uuids(&self) -> Vec<DeviceUuid> {
        if !self.has(sys::Command::glGetUnsignedBytei_vEXT) {
            return Vec::new();
        }
        // SAFETY: the caller's promise; a UUID has 16 bytes.
        unsafe {
            let mut uuids =
                vec![DeviceUuid([0; 16]); self.integer(sys::GL_NUM_DEVICE_UUIDS_EXT) as usize];
            for (uuid, index) in uuids.iter_mut().zip(0..) {
                self.table.glGetUnsignedBytei_vEXT(
                    sys::GL_DEVICE_UUID_EXT,
                    index,
                    uuid.0.as_mut_ptr(),
                );
            }
            uuids
        }
    }

    /// Vulkan's buffer as a new buffer object. No binding is changed.
    ///
    /// # Errors
    /// The driver's; if the context is on another device or lacks an extension; or if `glGetError` had an
    /// earlier error to tell, which this then names.
    ///
    /// # Safety
    /// This table's context is current and reports errors, and `exported` tells the truth. OpenGL uses the buffer only while no
    /// other API does, as between `wait_semaphore_ext` and `signal_semaphore_ext`.
    #[doc(alias("glImportMemoryFdEXT", "glBufferStorageMemEXT"))]
    #[inline]
    pub unsafe fn import_buffer(&self, exported: &ExportedBuffer) -> Result<u32> {
        let (size, target) = (exported.checked_size().map_err(ImportError)?, sys::GL_ARRAY_BUFFER);
        // SAFETY: the caller's promise.
        unsafe {
            let memory = self.import_memory(&exported.memory)?;
            let (earlier, mut buffer) = (self.integer(sys::GL_ARRAY_BUFFER_BINDING), 0);
            self.table.glGenBuffers(1, &mut buffer);
            self.table.glBindBuffer(target, buffer);
            self.table.glBufferStorageMemEXT(target, size.cast_signed(), memory, exported.offset);
            self.table.glBindBuffer(target, earlier);
            self.table.glDeleteMemoryObjectsEXT(1, &memory);
            self.check("glBufferStorageMemEXT")
                .map(|()| buffer)
                .inspect_err(|_| self.table.glDeleteBuffers(1, &buffer))
        }
    }

    /// Vulkan's image as a new texture, for `TEXTURE_2D`, `TEXTURE_2D_ARRAY` or `TEXTURE_3D`.
    ///
    /// # Errors
    /// As for [`import_buffer`](Self::import_buffer).
    ///
    /// # Safety
    /// The same.
    #[doc(alias("glTexStorageMem2DEXT", "glTexStorageMem3DEXT"))]
    #[inline]
    pub unsafe fn import_texture(&self, exported: &ExportedImage) -> Result<u32> {
        let format = formats(exported.number)[exported.channels_index().map_err(ImportError)?];
        let ([width, height], levels) =
            (exported.extent.map(u32::cast_signed), exported.levels.cast_signed());
        let (target, binding, depth) = match exported.shape {
            ImageShape::Flat => (sys::GL_TEXTURE_2D, sys::GL_TEXTURE_BINDING_2D, None),
            ImageShape::Layers(layers) => {
                (sys::GL_TEXTURE_2D_ARRAY, sys::GL_TEXTURE_BINDING_2D_ARRAY, Some(layers))
            }
            ImageShape::Volume(depth) => {
                (sys::GL_TEXTURE_3D, sys::GL_TEXTURE_BINDING_3D, Some(depth))
            }
        };
        // SAFETY: the caller's promise.
        unsafe {
            let (memory, offset) = (self.import_memory(&exported.memory)?, exported.offset);
            let (earlier, mut texture) = (self.integer(binding), 0);
            self.table.glGenTextures(1, &mut texture);
            self.table.glBindTexture(target, texture);
            match depth.map(u32::cast_signed) {
                None => self
                    .table
                    .glTexStorageMem2DEXT(target, levels, format, width, height, memory, offset),
                Some(depth) => self.table.glTexStorageMem3DEXT(
                    target, levels, format, width, height, depth, memory, offset,
                ),
            }
            self.table.glBindTexture(target, earlier);
            self.table.glDeleteMemoryObjectsEXT(1, &memory);
            self.check("glTexStorageMem*EXT")
                .map(|()| texture)
                .inspect_err(|_| self.table.glDeleteTextures(1, &texture))
        }
    }

    /// Vulkan's binary semaphore as a new semaphore object. Call `flush` after signalling it.
    ///
    /// # Errors
    /// As for [`import_buffer`](Self::import_buffer).
    ///
    /// # Safety
    /// This table's context is current, and `exported` tells the truth.
    #[doc(alias = "glImportSemaphoreFdEXT")]
    #[inline]
    pub unsafe fn import_semaphore(&self, exported: &ExportedSemaphore) -> Result<u32> {
        if exported.is_timeline {
            return Err(ImportError("OpenGL has only binary semaphores".to_owned()));
        }
        let (table, mut semaphore) = (&self.table, 0);
        // SAFETY: the caller's promise.
        unsafe {
            self.admit("GL_EXT_semaphore", exported.device, exported.driver)?;
            table.glGenSemaphoresEXT(1, &mut semaphore);
            let import = |handle| {
                self.check("glGenSemaphoresEXT")?;
                match cfg!(windows) {
                    true => table.glImportSemaphoreWin32HandleEXT(
                        semaphore,
                        sys::GL_HANDLE_TYPE_OPAQUE_WIN32_EXT,
                        handle as _,
                    ),
                    false => table.glImportSemaphoreFdEXT(
                        semaphore,
                        sys::GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                        handle as _,
                    ),
                }
                self.check("glImportSemaphore*EXT").map(|()| semaphore)
            };
            hand_over(&exported.handle, ImportError, import)
                .inspect_err(|_| table.glDeleteSemaphoresEXT(1, &semaphore))
        }
    }

    /// A new memory object. What is stored in it keeps the memory once that is deleted.
    ///
    /// # Safety
    /// As for `import_buffer`.
    #[inline]
    unsafe fn import_memory(&self, exported: &ExportedMemory) -> Result<u32> {
        let (table, size, mut memory) = (&self.table, exported.size, 0);
        // SAFETY: the caller's promise.
        unsafe {
            self.admit("GL_EXT_memory_object", exported.device, exported.driver)?;
            table.glCreateMemoryObjectsEXT(1, &mut memory);
            table.glMemoryObjectParameterivEXT(
                memory,
                sys::GL_DEDICATED_MEMORY_OBJECT_EXT,
                &exported.is_dedicated.into(),
            );
            let import = |handle| {
                self.check("glCreateMemoryObjectsEXT")?;
                match cfg!(windows) {
                    true => table.glImportMemoryWin32HandleEXT(
                        memory,
                        size,
                        sys::GL_HANDLE_TYPE_OPAQUE_WIN32_EXT,
                        handle as _,
                    ),
                    false => table.glImportMemoryFdEXT(
                        memory,
                        size,
                        sys::GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                        handle as _,
                    ),
                }
                self.check("glImportMemory*EXT").map(|()| memory)
            };
            hand_over(&exported.handle, ImportError, import)
                .inspect_err(|_| table.glDeleteMemoryObjectsEXT(1, &memory))
        }
    }

    /// # Safety
    /// This table's context is current.
    #[inline]
    unsafe fn admit(&self, family: &str, exporter: DeviceUuid, driver: [u8; 16]) -> Result<()> {
        let extension = format!("{family}_{}", if cfg!(windows) { "win32" } else { "fd" });
        if let Some(name) = [&extension, family].into_iter().find(|it| !self.has_extension(it)) {
            return Err(ImportError(format!("the context lacks {name}")));
        }
        let mut own = [0; 16];
        // SAFETY: the caller's promise.
        unsafe {
            // Whose the descriptor is depends on whether an error is the import's.
            self.check("a command before the import")?;
            exporter.check_among(&self.device_uuids()).map_err(ImportError)?;
            self.table.glGetUnsignedBytevEXT(sys::GL_DRIVER_UUID_EXT, own.as_mut_ptr());
        }
        if own != driver {
            return Err(ImportError(format!(
                "it was exported by another driver of the device {exporter}"
            )));
        }
        Ok(())
    }

    /// # Safety
    /// This table's context is current.
    #[inline]
    unsafe fn check(&self, command: &str) -> Result<()> {
        // SAFETY: the caller's promise.
        match unsafe { self.table.glGetError() } {
            0 => Ok(()),
            code => {
                Err(ImportError(format!("{command} failed with {}", ErrorCode::from_raw(code))))
            }
        }
    }

    /// # Safety
    /// This table's context is current, and `name` asks for one number.
    #[inline]
    unsafe fn integer(&self, name: u32) -> u32 {
        let mut value = 0;
        // SAFETY: the caller's promise.
        unsafe { self.table.glGetIntegerv(name, &mut value) };
        value.cast_unsigned()
    }
}

/// For one, two and four channels.
#[inline]
fn formats(number: ChannelNumber) -> [u32; 3] {
    match number {
        ChannelNumber::Unorm8 => [sys::GL_R8, sys::GL_RG8, sys::GL_RGBA8],
        // `GL_R16` and its kin, which ES has under other names.
        ChannelNumber::Unorm16 => [0x822A, 0x822C, 0x805B],
        ChannelNumber::U8 => [sys::GL_R8UI, sys::GL_RG8UI, sys::GL_RGBA8UI],
        ChannelNumber::U16 => [sys::GL_R16UI, sys::GL_RG16UI, sys::GL_RGBA16UI],
        ChannelNumber::U32 => [sys::GL_R32UI, sys::GL_RG32UI, sys::GL_RGBA32UI],
        ChannelNumber::I8 => [sys::GL_R8I, sys::GL_RG8I, sys::GL_RGBA8I],
        ChannelNumber::I16 => [sys::GL_R16I, sys::GL_RG16I, sys::GL_RGBA16I],
        ChannelNumber::I32 => [sys::GL_R32I, sys::GL_RG32I, sys::GL_RGBA32I],
        ChannelNumber::F16 => [sys::GL_R16F, sys::GL_RG16F, sys::GL_RGBA16F],
        ChannelNumber::F32 => [sys::GL_R32F, sys::GL_RG32F, sys::GL_RGBA32F],
    }
}

impl fmt::Display for ImportError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `main` prints the error that it returns through `Debug`.
impl fmt::Debug for ImportError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ImportError {}
