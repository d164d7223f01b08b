//! A buffer's storage by size, for which C passes null in place of the data.

use super::support::convert::count;
use super::{BufferTarget, BufferUsage, Gl};

impl Gl {
    /// As [`buffer_data`](Self::buffer_data), with `bytes` that are not initialised.
    ///
    /// # Safety
    /// As in C, with this table's context current.
    #[inline]
    pub unsafe fn buffer_data_size(&self, target: BufferTarget, bytes: usize, usage: BufferUsage) {
        // SAFETY: the caller's promise.
        unsafe { self.table.glBufferData(target.0, count(bytes), std::ptr::null(), usage.0) }
    }
}
