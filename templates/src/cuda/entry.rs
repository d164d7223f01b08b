//! What happens around each call: the driver is started, and the call's context made current.

use super::support::{closures::Closures, provider::providers_of};
use super::sys::{self, Command, Commands};
use super::{CallError, Runtime, failure, is_exported, refusal, release_deferred};
use super::{Current, Error, ErrorKind, Object, Owner, PROVIDERS, Result, Scope, process::TABLE};
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering};
use std::{cell::Cell, ptr};

thread_local! {
    pub(super) static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) static CLOSURES: Closures = Closures::new(&IN_CALLBACK);

/// For each command, what it does to the thread's state; zero until it is first used.
static EFFECTS: [AtomicU8; Command::COUNT] = [const { AtomicU8::new(0) }; Command::COUNT];

const NO_EFFECT: u8 = 1;
/// It makes a context, and leaves that current.
const PUSHES: u8 = 2;
/// It is called to change that state, or has nothing to do with it.
const UNSCOPED: u8 = 3;
/// It only adds to a stream, which no capture forbids.
pub(super) const ENQUEUES: u8 = 4;

/// A command that has passed its checks, and may be called. Dropping it makes current what was current before.
pub(crate) struct Call {
    pub(super) command: Command,
    pushes: bool,
    pushed: Cell<Option<Current>>,
    _scope: Option<Scope>,
    owner: Owner,
}

impl Runtime for Call {
    type Status = sys::CUresult;
    const SUCCESS: Error = Error::SUCCESS;

    /// Makes `command` ready, and the context of the first of `objects` that has one current.
    fn enter(command: Command, objects: &[&dyn Object]) -> Result<Self> {
        admit(command)?;
        let effect = make_ready(command)?;
        let mut owner = Owner::of(objects);
        owner.is_maker = matches!(
            command,
            Command::cuStreamCreate | Command::cuStreamCreateWithPriority | Command::cuEventCreate
        );
        let context = owner.context.as_ref().map_or(ptr::null_mut(), |held| held.peek().cast());
        let scope = if effect == UNSCOPED { None } else { Some(Scope::open(context)?) };
        if let Some(scope) = &scope {
            scope.table(command)?;
            for object in objects {
                if let Some(timeline) = object.owned().and_then(|held| held.timeline()) {
                    timeline.check_null_stream(scope, command)?;
                }
            }
        }
        Ok(Call {
            command,
            pushes: effect == PUSHES,
            pushed: Cell::new(None),
            _scope: scope,
            owner,
        })
    }

    fn outcome(&self, status: sys::CUresult) -> Result<()> {
        if self.pushes && status == 0 {
            self.pushed.set(Some(Current::pushed()));
        }
        check_status(self.command, status)
    }

    #[cold]
    fn null_error(&self) -> CallError {
        refusal(self.command, ErrorKind::Driver, "it returned null".to_owned())
    }

    /// A callback may make no call at all.
    #[inline]
    fn admit_waiting(&self) -> Result<()> {
        Ok(())
    }
}

/// The first step of each public function: it refuses inside a callback, and otherwise gives up what
/// was dropped in one. No lock may be held.
pub(super) fn admit(command: Command) -> Result<()> {
    if IN_CALLBACK.get() {
        let explanation = "CUDA must not be called inside a callback".to_owned();
        return Err(refusal(command, ErrorKind::InCallback, explanation));
    }
    release_deferred();
    Ok(())
}

/// Puts `command` into the table, starts the driver, and gives the command's effect.
#[inline]
pub(super) fn make_ready(command: Command) -> Result<u8> {
    match EFFECTS[command as usize].load(Ordering::Acquire) {
        0 => prepare(command),
        effect => Ok(effect),
    }
}

#[cold]
fn prepare(command: Command) -> Result<u8> {
    use Command::{cuCtxPopCurrent, cuCtxPushCurrent, cuCtxSetCurrent};
    use Command::{cuDeviceGet, cuDeviceGetCount, cuThreadExchangeStreamCaptureMode};
    use Command::{cuDriverGetVersion, cuGetErrorName, cuGetErrorString};
    use Command::{cuEventRecord, cuLaunchKernel, cuMemcpyHtoDAsync, cuMemsetD8Async};
    require(command)?;
    // These tell why a driver does not start.
    let needs_start = !matches!(command, cuDriverGetVersion | cuGetErrorName | cuGetErrorString);
    if needs_start {
        start_driver()?;
    }
    // By name, since headers differ in which of these they have.
    let creates = |name: &str| name.starts_with("cuCtxCreate") || name == "cuGLCtxCreate";
    let effect = match command {
        _ if !needs_start => UNSCOPED,
        cuCtxPushCurrent | cuCtxPopCurrent | cuCtxSetCurrent => UNSCOPED,
        cuThreadExchangeStreamCaptureMode | cuDeviceGet | cuDeviceGetCount => UNSCOPED,
        cuLaunchKernel | cuMemcpyHtoDAsync | cuMemsetD8Async | cuEventRecord => ENQUEUES,
        _ if creates(command.name()) => {
            require(cuCtxPopCurrent)?;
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
        check_status(Command::cuInit, unsafe { TABLE.cuInit(0) })?;
        IS_STARTED.store(true, Ordering::Release);
    }
    Ok(())
}

pub(super) fn require(command: Command) -> Result<()> {
    if is_exported(command)? {
        return Ok(());
    }
    let mut explanation = match providers_of(PROVIDERS, command).find_map(|it| it.version) {
        None => "it needs a newer driver".to_owned(),
        Some((major, minor)) => format!("it needs a driver for CUDA {major}.{minor}"),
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

#[inline]
pub(super) fn check_status(command: Command, status: sys::CUresult) -> Result<()> {
    if status == 0 { Ok(()) } else { Err(failure(command, Error::from_raw(status))) }
}

impl Call {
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
