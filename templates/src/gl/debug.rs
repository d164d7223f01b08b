//! Taking the debug closure away.

use super::Gl;
use super::sys::Command;
use std::{ffi::c_void, ptr};

impl Gl {
    /// Unregisters the closure of `debug_message_callback`, or of its ARB or KHR form, and drops it.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn clear_debug_message_callback(&self) {
        // By name, since selections differ in which of them they have.
        let sets_it = |command: &Command| {
            matches!(
                command.name().strip_prefix("glDebugMessageCallback"),
                Some("" | "ARB" | "KHR")
            )
        };
        if let Some(command) = Command::all().filter(sets_it).find(|&command| self.has(command)) {
            // SAFETY: each takes a function pointer and its `user_data`; the rest is the caller's promise.
            unsafe { self.table.call2(command, ptr::null::<c_void>(), ptr::null::<c_void>()) }
        }
        self.replace_debug_closure(None);
    }
}
