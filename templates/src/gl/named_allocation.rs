//! The same as `allocation`, for the commands of OpenGL 4.4 and 4.5.

use super::support::convert::count;
use super::{BufferStorageMask, BufferStorageTarget, BufferUsage, Gl};
use std::ptr::null;

impl Gl {
    /// As [`buffer_storage`](Self::buffer_storage), with `bytes` that are not initialised.
    ///
    /// # Safety
    /// As in C, with this table's context current.
    #[inline]
    pub unsafe fn buffer_storage_size(
        &self,
        target: BufferStorageTarget,
        bytes: usize,
        flags: BufferStorageMask,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.table.glBufferStorage(target.0, count(bytes), null(), flags.0) }
    }

    /// As [`named_buffer_data`](Self::named_buffer_data), with `bytes` that are not initialised.
    ///
    /// # Safety
    /// As in C, with this table's context current.
    #[inline]
    pub unsafe fn named_buffer_data_size(&self, buffer: u32, bytes: usize, usage: BufferUsage) {
        // SAFETY: the caller's promise.
        unsafe { self.table.glNamedBufferData(buffer, count(bytes), null(), usage.0) }
    }

    /// As [`named_buffer_storage`](Self::named_buffer_storage), with `bytes` that are not initialised.
    ///
    /// # Safety
    /// As in C, with this table's context current.
    #[inline]
    pub unsafe fn named_buffer_storage_size(
        &self,
        buffer: u32,
        bytes: usize,
        flags: BufferStorageMask,
    ) {
        // SAFETY: the caller's promise.
        unsafe { self.table.glNamedBufferStorage(buffer, count(bytes), null(), flags.0) }
    }
}
