//! Giving objects up: after the work that may use them, and only where the driver may be called.

use super::StreamCaptureStatus;
use super::sys::{self, Command};
use super::{Call, Context, Error, Held, IN_CALLBACK, Owner, Resource, Result, Stream, enter};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{cell::Cell, ffi::c_void, mem};

/// How an object is given up.
#[derive(Clone, Copy)]
pub(super) enum Release {
    Never,
    /// By a command that takes the handle alone.
    By(Command),
    /// By a function, which needs no wait for the device.
    With(unsafe fn(&Resource) -> Result<()>),
}

/// What was dropped when it could not be given up.
static DEFERRED: Mutex<Vec<Resource>> = Mutex::new(Vec::new());
static HAS_DEFERRED: AtomicBool = AtomicBool::new(false);

/// The streams that have begun a capture, and may not have ended it.
static CAPTURING: Mutex<Vec<Weak<Resource>>> = Mutex::new(Vec::new());

thread_local! {
    static IS_RELEASING: Cell<bool> = const { Cell::new(false) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Gives up what had to wait, if this is the time for it.
pub(super) fn release_deferred() {
    if !HAS_DEFERRED.load(Ordering::Acquire) || IN_CALLBACK.get() || IS_RELEASING.replace(true) {
        return;
    }
    // A closure's captures are dropped here, and may panic.
    struct Done;
    impl Drop for Done {
        fn drop(&mut self) {
            IS_RELEASING.set(false);
        }
    }
    let _done = Done;
    if !is_any_capturing() {
        HAS_DEFERRED.store(false, Ordering::Release);
        let deferred = mem::take(&mut *lock(&DEFERRED));
        drop(deferred);
    }
}

/// Remembers `stream`, since to wait for the device would break its capture.
#[inline]
pub(super) fn note_capture(_: Command, stream: &Stream) -> Result<()> {
    let mut streams = lock(&CAPTURING);
    streams.retain(|other| other.strong_count() > 0 && other.as_ptr() != Arc::as_ptr(&stream.0.0));
    streams.push(Arc::downgrade(&stream.0.0));
    Ok(())
}

fn is_any_capturing() -> bool {
    let mut index = 0;
    loop {
        // The lock is not held over a call or a drop, either of which may come back here.
        let stream = match lock(&CAPTURING).get(index) {
            Some(stream) => stream.upgrade(),
            None => return false,
        };
        if let Some(stream) = stream
            && let Ok(status) = Stream(Held(stream)).is_capturing()
            && status.as_raw() != StreamCaptureStatus::NONE.as_raw()
        {
            return true;
        }
        index += 1;
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let release = mem::replace(&mut self.release, Release::Never);
        if matches!(release, Release::Never) {
            return;
        }
        if IN_CALLBACK.get() || !self.wait_for_users(release) {
            let owner = mem::take(&mut self.owner);
            let mut later = Self::new(self.raw, self.is_context, release, owner);
            mem::swap(&mut later.closure, &mut self.closure);
            lock(&DEFERRED).push(later);
            return HAS_DEFERRED.store(true, Ordering::Release);
        }
        // SAFETY: nothing uses the object any more. A failure could only leak it.
        let _ = unsafe { self.give_up(release) };
    }
}

impl Resource {
    /// The context that it is in, or itself.
    fn home(&self) -> Option<Context> {
        if !self.is_context {
            return self.owner.context.clone().map(Context);
        }
        // SAFETY: the result does not outlive the methods here.
        Some(unsafe { Context::from_raw(self.raw.cast(), &Owner::default().lending()) })
    }

    /// Waits for the work that may use the object. Returns false if a capture forbids that.
    fn wait_for_users(&self, release: Release) -> bool {
        use Command::{cuEventDestroy, cuGraphDestroy, cuGraphExecDestroy};
        use Command::{cuLinkDestroy, cuMemPoolDestroy, cuStreamDestroy};
        // The driver keeps these for as long as it needs them. It promises that of nothing else.
        let is_kept = matches!(
            release,
            Release::With(_)
                | Release::By(
                    cuStreamDestroy
                        | cuEventDestroy
                        | cuGraphDestroy
                        | cuGraphExecDestroy
                        | cuLinkDestroy
                        | cuMemPoolDestroy
                )
        );
        let Some(context) = self.home().filter(|_| !is_kept) else { return true };
        if is_any_capturing() {
            return false;
        }
        // After any other error the context runs nothing more.
        let code = context.synchronize().err().and_then(|error| error.code());
        !matches!(
            code,
            Some(
                Error::STREAM_CAPTURE_UNSUPPORTED
                    | Error::STREAM_CAPTURE_INVALIDATED
                    | Error::STREAM_CAPTURE_IMPLICIT
            )
        )
    }

    /// Enters `command` in the object's context.
    pub(super) fn enter(&self, command: Command) -> Result<Call> {
        match self.home() {
            Some(context) => enter(command, &[&context]),
            None => enter(command, &[]),
        }
    }

    /// # Safety
    /// `release` is the object's, which is not used afterwards.
    unsafe fn give_up(&self, release: Release) -> Result<()> {
        // SAFETY: the caller's promise. A command that releases takes the handle alone, but for the
        // primary context's.
        unsafe {
            let call = match (release, self.owner.device) {
                (Release::Never, _) => return Ok(()),
                (Release::With(function), _) => return function(self),
                (Release::By(command @ Command::cuDevicePrimaryCtxRelease), Some(device)) => {
                    let call = enter(command, &[])?;
                    return call.check(call.cuDevicePrimaryCtxRelease(device.as_raw()));
                }
                // It would take itself off the stack.
                (Release::By(command @ Command::cuCtxDestroy), _) => enter(command, &[])?,
                (Release::By(command), _) => self.enter(command)?,
            };
            let function: unsafe extern "system" fn(*mut c_void) -> sys::CUresult =
                call.function(call.command);
            call.check(function(self.raw))
        }
    }
}
