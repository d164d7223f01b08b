//! Errors that the trace has taken from a driver, and keeps for the program.

use super::signature::ErrorQuery;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread::{self, ThreadId};

/// A driver has at most one of each code. One that has lost its context may never run out.
const MOST_AT_ONCE: usize = 8;

thread_local! {
    static IS_QUERY_BARRED: Cell<bool> = const { Cell::new(false) };
}

type Codes = Vec<(Option<ThreadId>, u32)>;

/// Those of a table and its clones. Errors belong to contexts, and each thread has its own context.
pub(crate) struct KeptErrors {
    codes: OnceLock<Arc<Mutex<Codes>>>,
    /// Whether the table serves one context, whichever thread has that.
    pub is_of_one_context: bool,
}

impl KeptErrors {
    pub const fn new() -> Self {
        Self { codes: OnceLock::new(), is_of_one_context: false }
    }

    fn shared(&self) -> &Arc<Mutex<Codes>> {
        self.codes.get_or_init(Arc::default)
    }

    fn lock(&self) -> (MutexGuard<'_, Codes>, Option<ThreadId>) {
        let owner = (!self.is_of_one_context).then(|| thread::current().id());
        (self.shared().lock().unwrap_or_else(PoisonError::into_inner), owner)
    }

    /// Takes the driver's errors, and gives them too.
    ///
    /// # Safety
    /// `query` is null, or the command that tells of them.
    pub(super) unsafe fn collect(&self, query: *const c_void) -> Vec<u32> {
        // SAFETY: the caller's promise; the generator has checked its type.
        let query: Option<unsafe extern "system" fn() -> u32> =
            unsafe { std::mem::transmute(query) };
        let Some(query) = query.filter(|_| !IS_QUERY_BARRED.get()) else { return Vec::new() };
        // SAFETY: it may be called wherever another command may.
        let codes = (0..MOST_AT_ONCE).map(|_| unsafe { query() });
        let mut codes = Vec::from_iter(codes.take_while(|code| *code != 0));
        codes.dedup();
        for &code in &codes {
            let (mut kept, owner) = self.lock();
            if !kept.contains(&(owner, code)) {
                kept.push((owner, code));
            }
        }
        codes
    }

    /// The oldest.
    pub(super) fn take(&self) -> Option<u32> {
        let (mut kept, owner) = self.lock();
        let index = kept.iter().position(|it| it.0 == owner).filter(|_| !IS_QUERY_BARRED.get())?;
        Some(kept.remove(index).1)
    }
}

impl Clone for KeptErrors {
    fn clone(&self) -> Self {
        Self { codes: self.shared().clone().into(), ..*self }
    }
}

impl ErrorQuery {
    /// Follows the calls that bar the query, and allow it again.
    pub(super) fn note_call(self, slot: usize) {
        if let Some([first, _]) = self.not_between.filter(|both| both.contains(&slot)) {
            IS_QUERY_BARRED.set(slot == first);
        }
    }
}
