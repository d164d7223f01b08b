//! The state that a thread is in while it calls the driver.

use super::sys::{self, Command, Commands};
use super::{ENQUEUES, Result, check_status, is_exported, make_ready, process::TABLE, require};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{cell::Cell, marker::PhantomData, ptr};

/// Calls the driver within a [`Scope`], and gives a `Result`. It is as `unsafe` as the C function.
macro_rules! driver {
    ($scope:expr, $command:ident($($argument:expr),* $(,)?)) => {
        match $scope.table(super::sys::Command::$command) {
            Ok(table) => {
                super::check_status(super::sys::Command::$command, table.$command($($argument),*))
            }
            Err(error) => Err(error),
        }
    };
}

pub(super) use driver;

/// A context that is current, until this is dropped.
pub(super) struct Current {
    must_pop: bool,
    on_this_thread: PhantomData<*const ()>,
}

impl Current {
    /// The caller keeps `context` alive. Null leaves current what is.
    pub(super) fn new(context: sys::CUcontext) -> Result<Self> {
        let mut current = context;
        if !context.is_null() {
            if !TABLE.has(Command::cuCtxPopCurrent) || !TABLE.has(Command::cuCtxGetCurrent) {
                require(Command::cuCtxGetCurrent)?;
                require(Command::cuCtxPopCurrent)?;
            }
            // SAFETY: the command is there, and writes one handle.
            check_status(Command::cuCtxGetCurrent, unsafe { TABLE.cuCtxGetCurrent(&mut current) })?;
        }
        if current != context {
            make_ready(Command::cuCtxPushCurrent)?;
            // SAFETY: the context is alive.
            check_status(Command::cuCtxPushCurrent, unsafe { TABLE.cuCtxPushCurrent(context) })?;
        }
        Ok(Self { must_pop: current != context, on_this_thread: PhantomData })
    }

    /// Answers for a context that a call has left current.
    #[inline]
    pub(super) fn pushed() -> Self {
        Self { must_pop: true, on_this_thread: PhantomData }
    }
}

impl Drop for Current {
    fn drop(&mut self) {
        if self.must_pop {
            // SAFETY: it takes off what was put on the stack for this value.
            unsafe { TABLE.cuCtxPopCurrent(&mut ptr::null_mut()) };
        }
    }
}

/// A context that is current, and a thread that disturbs nobody's capture.
///
/// By default a capture on any thread is broken when another allocates, frees, waits or asks for
/// an event. Libraries capture and tell no one, so such calls are made in the relaxed mode.
pub(super) struct Scope {
    earlier_mode: Cell<Option<sys::CUstreamCaptureMode>>,
    _current: Current,
}

impl Scope {
    /// Not for use inside a callback. The caller keeps `context` alive, unless it is null.
    #[inline]
    pub(super) fn open(context: sys::CUcontext) -> Result<Self> {
        Ok(Self { earlier_mode: Cell::new(None), _current: Current::new(context)? })
    }

    /// The table, with the thread ready for `command`.
    pub(super) fn table(&self, command: Command) -> Result<&'static Commands> {
        if make_ready(command)? != ENQUEUES && self.earlier_mode.get().is_none() && can_capture()? {
            let mut mode = sys::CU_STREAM_CAPTURE_MODE_RELAXED;
            // SAFETY: the command is there, and changes one number.
            unsafe { TABLE.cuThreadExchangeStreamCaptureMode(&mut mode) };
            self.earlier_mode.set(Some(mode));
        }
        Ok(&TABLE)
    }
}

impl Drop for Scope {
    fn drop(&mut self) {
        if let Some(mode) = self.earlier_mode.get_mut() {
            // SAFETY: the same command has given this mode.
            unsafe { TABLE.cuThreadExchangeStreamCaptureMode(mode) };
        }
    }
}

/// Drivers before CUDA 10.1 have no modes.
#[inline]
fn can_capture() -> Result<bool> {
    static WAS_SOUGHT: AtomicBool = AtomicBool::new(false);
    if !WAS_SOUGHT.load(Ordering::Acquire) {
        is_exported(Command::cuThreadExchangeStreamCaptureMode)?;
        WAS_SOUGHT.store(true, Ordering::Release);
    }
    Ok(TABLE.has(Command::cuThreadExchangeStreamCaptureMode))
}

/// No lock here is held over a step that could leave its data half changed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
