//! The closures that drivers may call.
//!
//! A return code does not say whether a callback has run or will run, and a driver may call with a
//! null or an outdated `user_data`. So a driver never gets a closure's address. It gets a token,
//! which finds the closure while that is registered, and nothing afterwards.

use std::any::Any;
use std::cell::Cell;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::LocalKey;

/// The low bits of a token number a slot. The others count its uses, from one.
const INDEX_BITS: u32 = usize::BITS / 8 * 5;
const ONE_USE: usize = 1 << INDEX_BITS;

type Closure = Box<dyn Any + Send>;

/// The registered closures of one API.
pub(crate) struct Closures {
    slots: Mutex<Slots>,
    running: &'static LocalKey<Cell<bool>>,
}

struct Slots {
    /// Each slot's latest token, and its closure while that is registered.
    all: Vec<(usize, Option<Closure>)>,
    free: Vec<usize>,
}

impl Slots {
    #[inline]
    fn find(&mut self, token: usize) -> Option<&mut Option<Closure>> {
        let (latest, closure) = self.all.get_mut(token % ONE_USE)?;
        (*latest == token).then_some(closure)
    }
}

impl Closures {
    /// `running` is set on a thread while it is inside one of these closures.
    pub(crate) const fn new(running: &'static LocalKey<Cell<bool>>) -> Self {
        Self { slots: Mutex::new(Slots { all: Vec::new(), free: Vec::new() }), running }
    }

    /// Registers a closure for [`run_once`](Self::run_once).
    pub(crate) fn once<F: Send + 'static>(&'static self, closure: F) -> Registration {
        self.insert(Box::new(closure))
    }

    /// Registers a closure for [`run_repeating`](Self::run_repeating).
    pub(crate) fn repeating<F: Send + Sync + 'static>(&'static self, closure: F) -> Registration {
        self.insert(Box::new(Arc::new(closure)))
    }

    /// Takes the closure of `token`, if it is still there, and gives it to `call`.
    pub(crate) fn run_once<F: 'static>(&self, token: *const c_void, call: impl FnOnce(F)) {
        self.run_now(|| {
            if let Some(Ok(closure)) = self.take(token.addr()).map(<Closure>::downcast) {
                call(*closure);
            }
        });
    }

    /// Lends the closure of `token` to `call`, if it is still there. It outlives the call, even
    /// if its registration ends meanwhile.
    pub(crate) fn run_repeating<F: 'static>(&self, token: *const c_void, call: impl FnOnce(&F)) {
        self.run_now(|| {
            let share = |closure: &mut Option<Closure>| closure.as_ref()?.downcast_ref().cloned();
            let closure: Option<Arc<F>> = self.lock().find(token.addr()).and_then(share);
            if let Some(closure) = closure {
                call(&closure);
            }
        });
    }

    /// Runs `body` as a callback. A panic ends here, after the panic hook has reported it.
    pub(crate) fn run_now(&self, body: impl FnOnce()) {
        let was_running = self.running.replace(true);
        let mut outcome = catch_unwind(AssertUnwindSafe(body));
        // Dropping a panic's payload may panic in its turn.
        while let Err(payload) = outcome {
            outcome = catch_unwind(AssertUnwindSafe(|| drop(payload)));
        }
        self.running.set(was_running);
    }

    #[inline]
    fn insert(&'static self, closure: Closure) -> Registration {
        let mut slots = self.lock();
        let token = match slots.free.pop() {
            Some(token) => token,
            None => {
                let index = slots.all.len();
                assert!(index < ONE_USE, "too many callbacks are waiting");
                slots.all.push((0, None));
                index + ONE_USE
            }
        };
        slots.all[token % ONE_USE] = (token, Some(closure));
        Registration { closures: self, token }
    }

    /// The caller drops the closure, with the lock released: its captures may register others.
    #[inline]
    fn take(&self, token: usize) -> Option<Closure> {
        let mut slots = self.lock();
        let closure = slots.find(token)?.take()?;
        // A slot that has run out of tokens is retired, so no token ever finds another closure.
        if let Some(next) = token.checked_add(ONE_USE) {
            slots.free.push(next);
        }
        Some(closure)
    }

    #[inline]
    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A closure's place among the [`Closures`]. Dropping it drops the closure, unless that has run.
pub(crate) struct Registration {
    closures: &'static Closures,
    token: usize,
}

impl Registration {
    /// What the driver gets as `user_data`. It is never null.
    #[inline]
    pub(crate) fn token(&self) -> *mut c_void {
        std::ptr::without_provenance_mut(self.token)
    }

    /// Leaves the closure registered: the driver has accepted it.
    #[inline]
    pub(crate) fn keep(self) {
        std::mem::forget(self);
    }
}

impl Drop for Registration {
    #[inline]
    fn drop(&mut self) {
        drop(self.closures.take(self.token));
    }
}
