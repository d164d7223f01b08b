//! Giving objects up: after the work that may use them, and only where the driver may be called.

use super::sys::{self, Command};
use super::{IN_CALLBACK, Known, Resource, Result, Scope, check_status, driver, lock};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{cell::Cell, ffi::c_void, mem, ptr};

/// How an object is given up.
#[derive(Clone, Copy)]
pub(super) enum Release {
    Never,
    /// By a command that takes the handle alone, after a wait for the context if it needs one.
    By(Command),
    /// By such a command, when the context is next waited for. It holds this many bytes until then.
    Later(Command, usize),
    /// By a function, which sees to any wait.
    With(unsafe fn(&Resource) -> Result<()>),
}

/// What was dropped when it could not be given up.
static DEFERRED: Mutex<Vec<Box<dyn Send>>> = Mutex::new(Vec::new());
static HAS_DEFERRED: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_RELEASING: Cell<bool> = const { Cell::new(false) };
}

/// Leaves `value` to be dropped by the next call, or drop, outside a callback.
pub(super) fn defer(value: Box<dyn Send>) {
    let mut deferred = lock(&DEFERRED);
    deferred.push(value);
    HAS_DEFERRED.store(true, Ordering::Release);
}

/// Leaves `action` for then too. A callback takes no lock that is held over a call of the driver,
/// which may be waiting for that callback.
#[cold]
pub(super) fn defer_call(action: impl FnOnce() + Send + 'static) {
    struct OnDrop(Option<Box<dyn FnOnce() + Send>>);
    impl Drop for OnDrop {
        fn drop(&mut self) {
            self.0.take().expect("it is dropped once")();
        }
    }
    defer(Box::new(OnDrop(Some(Box::new(action)))));
}

/// Gives up what had to wait, if this is the time for it.
#[inline]
pub(super) fn release_deferred() {
    if HAS_DEFERRED.load(Ordering::Acquire) {
        drop_deferred();
    }
}

#[cold]
fn drop_deferred() {
    if IN_CALLBACK.get() || IS_RELEASING.replace(true) {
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
    while HAS_DEFERRED.swap(false, Ordering::AcqRel) {
        let deferred = mem::take(&mut *lock(&DEFERRED));
        drop(deferred);
    }
}

impl Drop for Resource {
    fn drop(&mut self) {
        let release = mem::replace(&mut self.release, Release::Never);
        if matches!((release, &self.known), (Release::Never, Known::Nothing | Known::Function(_))) {
            return;
        }
        let known = mem::replace(&mut self.known, Known::Nothing);
        if IN_CALLBACK.get() {
            let mut later = Self::new(self.raw, release, known, mem::take(&mut self.owner));
            mem::swap(&mut later.closure, &mut self.closure);
            return defer(Box::new(later));
        }
        let is_owned = !matches!(release, Release::Never);
        let is_kept = match known {
            Known::Context(state) => {
                state.close(is_owned);
                false
            }
            Known::Stream(timeline) => {
                timeline.lose_handle();
                false
            }
            Known::Event(state) => {
                state.into_inner().is_ok_and(|state| state.keep_for_reuse(self.raw.cast()))
            }
            _ => false,
        };
        if !is_kept {
            // SAFETY: this was the last handle. A failure could only leak the object.
            let _ = unsafe { self.give_up(release) };
        }
    }
}

impl Resource {
    /// Opens a scope in the context that the object is in, if any.
    pub(super) fn scope(&self) -> Result<Scope> {
        Scope::open(self.owner.context.as_ref().map_or(ptr::null_mut(), |held| held.peek().cast()))
    }

    /// # Safety
    /// `release` is the object's, which is not used afterwards.
    unsafe fn give_up(&self, release: Release) -> Result<()> {
        use Command::{cuCtxDestroy, cuDevicePrimaryCtxRelease, cuEventDestroy, cuGraphDestroy};
        use Command::{cuGraphExecDestroy, cuLinkDestroy, cuMemPoolDestroy, cuStreamDestroy};
        let context = self.owner.context.as_ref().and_then(|context| context.context_state());
        // SAFETY: the caller's promise. A command that releases takes the handle alone, but for the
        // primary context's.
        unsafe {
            match (release, context, self.owner.device) {
                (Release::Never, ..) => Ok(()),
                (Release::With(function), ..) => function(self),
                (Release::By(cuDevicePrimaryCtxRelease), _, Some(device)) => {
                    let scope = Scope::open(ptr::null_mut())?;
                    driver!(scope, cuDevicePrimaryCtxRelease(device.as_raw()))
                }
                // Made current, it would take itself off the stack.
                (Release::By(cuCtxDestroy), ..) => {
                    release_by(&Scope::open(ptr::null_mut())?, cuCtxDestroy, self.raw)
                }
                (Release::Later(command, size), Some(context), _) => {
                    context.home().release_later(command, self.raw, size)
                }
                (Release::By(command) | Release::Later(command, _), ..) => {
                    // The driver keeps these for as long as it needs them, and nothing else.
                    let is_kept = matches!(
                        command,
                        cuStreamDestroy
                            | cuEventDestroy
                            | cuGraphDestroy
                            | cuGraphExecDestroy
                            | cuLinkDestroy
                            | cuMemPoolDestroy
                    );
                    if let Some(context) = context.filter(|_| !is_kept) {
                        context.home().wait_to_release()?;
                    }
                    release_by(&self.scope()?, command, self.raw)
                }
            }
        }
    }
}

/// # Safety
/// `command` takes `raw` alone and gives it up, and nothing uses that afterwards.
pub(super) unsafe fn release_by(scope: &Scope, command: Command, raw: *mut c_void) -> Result<()> {
    // SAFETY: the caller's promise. An address or an id is passed as a handle is.
    unsafe { check_status(command, scope.table(command)?.call1(command, raw)) }
}
