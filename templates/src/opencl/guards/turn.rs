//! One call at a time, for drivers and calls that need it.
//!
//! Oclgrind is not thread-safe at all. PoCL shows no devices to a thread while another sets them up.

use std::cell::Cell;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

static TURN: Mutex<()> = Mutex::new(());

thread_local! {
    // Neither has a destructor, so other thread-locals may drop handles at any time.
    static HELD: Cell<Option<ManuallyDrop<MutexGuard<'static, ()>>>> = const { Cell::new(None) };
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// The process's one turn. A thread that has it may take it again, as a callback does.
pub(super) struct Turn(PhantomData<*const ()>);

type Errand = Box<dyn FnOnce() + Send>;

fn errands() -> MutexGuard<'static, Vec<Errand>> {
    static ERRANDS: Mutex<Vec<Errand>> = Mutex::new(Vec::new());
    ERRANDS.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hold(guard: MutexGuard<'static, ()>) {
    HELD.set(Some(ManuallyDrop::new(guard)));
}

fn wait_for_turn() {
    hold(TURN.lock().unwrap_or_else(PoisonError::into_inner));
}

fn end_turn() {
    drop(HELD.take().map(ManuallyDrop::into_inner));
}

impl Turn {
    pub(super) fn take() -> Self {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            wait_for_turn();
        }
        Self(PhantomData)
    }

    /// For a thread that has no turn: what `ask` gives, or `None` if another has it. No errand is
    /// run, as one may call back into whatever the caller has locked.
    #[inline]
    pub(super) fn try_briefly<R>(ask: impl FnOnce() -> R) -> Option<R> {
        let _guard = match TURN.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        DEPTH.set(1);
        let answer = ask();
        DEPTH.set(0);
        Some(answer)
    }

    /// Has `errand` run when a thread's outermost turn is about to end, or is sat out.
    pub(super) fn before_the_end(&self, errand: Errand) {
        errands().push(errand);
    }

    /// Sleeps, and lets other threads have the turn meanwhile.
    pub(super) fn sit_out(time: std::time::Duration) {
        run_errands();
        end_turn();
        std::thread::sleep(time);
        if DEPTH.get() > 0 {
            wait_for_turn();
        }
    }
}

impl Drop for Turn {
    /// Inlined, so that a call with no turn need not keep one in memory.
    #[inline]
    fn drop(&mut self) {
        step_out();
    }
}

fn run_errands() {
    loop {
        let Some(errand) = errands().pop() else { return };
        errand();
    }
}

#[cold]
fn step_out() {
    if DEPTH.get() == 1 {
        run_errands();
    }
    if DEPTH.replace(DEPTH.get() - 1) == 1 {
        end_turn();
    }
}
