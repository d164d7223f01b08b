//! Taking the debug closure away.

use super::Gl;

impl Gl {
    /// Unregisters the closure of [`debug_message_callback`](Self::debug_message_callback), and
    /// drops it.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn clear_debug_message_callback(&self) {
        // SAFETY: the caller's promise.
        unsafe { self.table.glDebugMessageCallback(None, std::ptr::null()) };
        self.replace_debug_closure(None);
    }
}
