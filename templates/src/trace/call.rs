//! What is done around a call while anything is asked for.

use super::errors::KeptErrors;
use super::line::{Line, Place};
use super::output::{self, Head, IS_IN_SINK};
use super::settings::Mode;
use super::{signature::Api, totals};
use std::{ffi::c_void, time::Instant};

/// A command of one table.
pub(crate) struct Callee<'a> {
    pub api: &'static Api,
    pub slot: usize,
    pub errors: &'a KeptErrors,
    /// The table's address for the API's `error_query`, or null.
    pub error_query: *const c_void,
}

/// A call that is under way.
pub(crate) struct Watched<'a> {
    callee: Callee<'a>,
    line: Line<'a>,
    mode: Mode,
    head: Option<Head>,
    /// The answer to the program's own query for errors, where one is kept.
    kept_error: Option<u32>,
    start: Option<Instant>,
}

impl<'a> Callee<'a> {
    /// `None` if nothing is asked of this command.
    ///
    /// # Safety
    /// `arguments` are those of a sound call of it.
    pub unsafe fn watch(self, arguments: &'a [Place]) -> Option<Watched<'a>> {
        let Self { api, slot, .. } = self;
        let line = Line { api, signature: &api.commands[slot], arguments };
        let mode = Mode::of(line.signature.0, &api.tallies[slot].mode);
        let query = api.error_query.filter(|_| mode.is(Mode::ONCE_CHECKED));
        if !mode.is(Mode::COUNTED) && query.is_none() || IS_IN_SINK.get() {
            return None;
        }
        let is_query = query.is_some_and(|it| it.slot == slot);
        if is_query || query.is_some() && mode.is(Mode::CHECKED) {
            // SAFETY: it is the table's query. What it tells now is not this call's doing.
            let earlier = unsafe { self.errors.collect(self.error_query) };
            if !earlier.is_empty() && mode.is(Mode::CHECKED) {
                let text = format!("before {}, a call that was not checked ", line.signature.0);
                keeping_last_error(|| {
                    output::finish(Head { text, number: None }, &line.failure(&earlier))
                });
            }
        }
        let kept_error = is_query.then(|| self.errors.take()).flatten();
        let head = mode
            .is(Mode::PRINTED)
            .then(|| keeping_last_error(|| output::start(line.signature.0, || line.arguments())));
        Some(Watched {
            callee: self,
            line,
            mode,
            head,
            kept_error,
            start: mode.is(Mode::COUNTED | Mode::CHECKED).then(Instant::now),
        })
    }
}

impl Watched<'_> {
    /// # Safety
    /// The call has returned `result`.
    #[inline]
    pub unsafe fn finish<R>(self, result: &mut R) {
        // SAFETY: the caller's promise.
        unsafe { self.finish_at(Place::of(std::ptr::from_mut(result))) }
    }

    /// # Safety
    /// As for `finish`; `result` can be written.
    unsafe fn finish_at(self, result: Place) {
        let time = self.start.map(|start| start.elapsed()).unwrap_or_default();
        let Callee { api, slot, errors, error_query } = self.callee;
        if let Some(code) = self.kept_error {
            // SAFETY: the query's result is such a number.
            unsafe { result.0.cast_mut().cast::<u32>().write(code) };
        }
        api.error_query.inspect(|query| query.note_call(slot));
        let errors =
            match api.error_query.filter(|it| it.slot != slot && self.mode.is(Mode::CHECKED)) {
                // SAFETY: it is the table's query.
                Some(_) => unsafe { errors.collect(error_query) },
                None => Vec::new(),
            };
        if self.mode.is(Mode::COUNTED) {
            totals::add(api, slot, time);
        }
        let of_failure = || {
            (!errors.is_empty()).then(|| Head {
                text: format!("{}({}", self.line.signature.0, self.line.arguments()),
                number: None,
            })
        };
        if let Some(head) = self.head.or_else(of_failure) {
            keeping_last_error(|| {
                // SAFETY: the caller's promise.
                output::finish(head, &unsafe { self.line.tail(result, time, &errors) })
            });
        }
    }
}

/// Some commands tell why they failed through `errno` or `GetLastError`, which writing may change.
fn keeping_last_error<T>(write: impl FnOnce() -> T) -> T {
    let code = std::io::Error::last_os_error().raw_os_error().unwrap_or(0);
    let result = write();
    set_last_error(code);
    result
}

#[cfg(windows)]
fn set_last_error(code: i32) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn SetLastError(code: i32);
    }
    SetLastError(code);
}

#[cfg(not(windows))]
#[allow(unused_variables, reason = "not every system's `errno` is known here")]
fn set_last_error(code: i32) {
    #[cfg(any(target_os = "linux", target_os = "android", target_vendor = "apple"))]
    {
        unsafe extern "C" {
            #[cfg_attr(target_os = "android", link_name = "__errno")]
            #[cfg_attr(target_vendor = "apple", link_name = "__error")]
            safe fn __errno_location() -> *mut i32;
        }
        // SAFETY: it is this thread's.
        unsafe { __errno_location().write(code) };
    }
}
