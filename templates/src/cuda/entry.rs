//! What happens around each call: the driver is started, and the call's context made current.

use super::support::closures::Closures;
use super::sys::{self, Command, Commands};
use super::{Error, ErrorKind, Object, Owner, PROVIDERS, Result, process::TABLE};
use super::{failure, is_exported, refusal, release_deferred};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::{cell::Cell, ptr};

thread_local! {
    pub(super) static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) static CLOSURES: Closures = Closures::new(&IN_CALLBACK);

/// For each command, what it does to the thread's stack of contexts; zero until it is first used.
static EFFECTS: [AtomicU8; Command::COUNT] = [const { AtomicU8::new(0) }; Command::COUNT];

const NO_EFFECT: u8 = 1;
/// It makes a context, and leaves that current.
const PUSHES: u8 = 2;
/// Changing the stack is what it is called for.
const CHOOSES: u8 = 3;

/// Leave to call one command. Dropping it makes current what was current before.
pub(crate) struct Call {
    pub(super) command: Command,
    owner: Owner,
    pushes: bool,
    must_pop: Cell<bool>,
}

/// Makes `command` ready, and the context of the first of `objects` that has one current.
pub(super) fn enter(command: Command, objects: &[&dyn Object]) -> Result<Call> {
    if IN_CALLBACK.get() {
        let explanation = "CUDA must not be called inside a callback".to_owned();
        return Err(refusal(command, ErrorKind::InCallback, explanation));
    }
    release_deferred();
    let owner = Owner::of(objects);
    let effect = match EFFECTS[command as usize].load(Ordering::Acquire) {
        0 => prepare(command, &owner)?,
        effect => effect,
    };
    let must_pop = match &owner.context {
        Some(context) if effect != CHOOSES => push(context.as_raw().cast())?,
        _ => false,
    };
    Ok(Call { command, owner, pushes: effect == PUSHES, must_pop: Cell::new(must_pop) })
}

/// Makes `context` current, unless it is. Returns whether it had to.
fn push(context: sys::CUcontext) -> Result<bool> {
    for command in [Command::cuCtxGetCurrent, Command::cuCtxPushCurrent, Command::cuCtxPopCurrent] {
        if !TABLE.has(command) {
            require(command)?;
        }
    }
    let mut current = ptr::null_mut();
    // SAFETY: the caller holds the context, and both commands are there.
    unsafe {
        check(Command::cuCtxGetCurrent, TABLE.cuCtxGetCurrent(&mut current))?;
        if current != context {
            check(Command::cuCtxPushCurrent, TABLE.cuCtxPushCurrent(context))?;
        }
    }
    Ok(current != context)
}

#[cold]
fn prepare(command: Command, owner: &Owner) -> Result<u8> {
    use Command::{cuDriverGetVersion, cuGetErrorName, cuGetErrorString};
    require(command)?;
    // These tell why a driver does not start.
    if !matches!(command, cuDriverGetVersion | cuGetErrorName | cuGetErrorString) {
        start_driver()?;
    }
    // By name, since headers differ in which of these they have.
    let creates = |name: &str| name.starts_with("cuCtxCreate") || name == "cuGLCtxCreate";
    let effect = match command {
        Command::cuCtxPushCurrent | Command::cuCtxSetCurrent => CHOOSES,
        _ if owner.device.is_some() && creates(command.name()) => {
            require(Command::cuCtxPopCurrent)?;
            PUSHES
        }
        _ => NO_EFFECT,
    };
    EFFECTS[command as usize].store(effect, Ordering::Release);
    Ok(effect)
}

/// A failure is not remembered, so the next call tries again.
fn start_driver() -> Result<()> {
    static IS_STARTED: AtomicBool = AtomicBool::new(false);
    if !IS_STARTED.load(Ordering::Acquire) {
        require(Command::cuInit)?;
        // SAFETY: it may be called at any time, and again.
        check(Command::cuInit, unsafe { TABLE.cuInit(0) })?;
        IS_STARTED.store(true, Ordering::Release);
    }
    Ok(())
}

fn require(command: Command) -> Result<()> {
    if is_exported(command)? {
        return Ok(());
    }
    let mut explanation = match command.line_in(PROVIDERS) {
        "" => "it needs a newer driver".to_owned(),
        version => format!("it needs a driver for CUDA {version}"),
    };
    let mut version = 0;
    if is_exported(Command::cuDriverGetVersion)? {
        // SAFETY: the command is there, and writes one number.
        unsafe { TABLE.cuDriverGetVersion(&mut version) };
    }
    if version > 0 {
        explanation += &format!(", and this one is for {}.{}", version / 1000, version % 1000 / 10);
    }
    Err(refusal(command, ErrorKind::Unsupported, explanation))
}

fn check(command: Command, status: sys::CUresult) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(failure(command, Error::from_raw(status))) }
}

impl Call {
    pub(super) fn check(&self, status: sys::CUresult) -> Result<()> {
        if self.pushes && status == 0 {
            self.must_pop.set(true);
        }
        check(self.command, status)
    }

    /// What the objects that the call makes belong to.
    #[inline]
    pub(super) fn owner(&self) -> &Owner {
        &self.owner
    }
}

impl std::ops::Deref for Call {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        &TABLE
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.must_pop.get() {
            // SAFETY: it takes off what this call has put on the stack.
            unsafe { TABLE.cuCtxPopCurrent(&mut ptr::null_mut()) };
        }
    }
}
