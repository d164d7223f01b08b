//! What is checked before a core command reaches the driver.

use super::support::{closures::Closures, provider::providers_of};
use super::sys::{self, Command, Commands};
use super::{CallError, Runtime, enter, refusal, same_context};
use super::{Error, ErrorKind, Fault, Known, Object, Owner, PROVIDERS, Result, Turn, Version};
use super::{common_platform, failure, installed, is_exported, is_optional, may_have, process};
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU8, Ordering};

thread_local! {
    pub(super) static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) static CLOSURES: Closures = Closures::new(&IN_CALLBACK);

/// For each command, what a call of it must check: zero until it is first used, then one of these.
static STATES: [AtomicU8; Command::COUNT] = [const { AtomicU8::new(0) }; Command::COUNT];

/// Nothing: the command is in the table, and no object can make it unsound.
const CLEARED: u8 = 1;
/// Whether its objects' driver takes one call at a time.
const TURNS: u8 = 2;
/// That too, and that its objects are from one platform, which has it.
const PLATFORM: u8 = 3;

/// A command that has passed its checks, and may be called.
pub(crate) struct Call {
    pub(super) command: Command,
    pub(super) table: &'static Commands,
    /// For an extension's command, what the objects that it makes are to carry.
    pub(super) owner: Option<Owner>,
    pub(super) blocks: Cell<bool>,
    pub(super) turn: Option<Turn>,
}

impl Runtime for Call {
    type Status = sys::cl_int;
    const SUCCESS: Error = Error::SUCCESS;

    /// Checks that the platform of `objects` has `command`, that they are all from that platform, and
    /// that a queue gets only memory of its own context.
    #[inline]
    fn enter(command: Command, objects: &[&dyn Object]) -> Result<Self> {
        let is_cleared = STATES[command as usize].load(Ordering::Acquire) == CLEARED;
        let turn = if is_cleared { None } else { check(command, objects)? };
        if objects.len() > 1 {
            same_context(command, objects)?;
        }
        Ok(Call { command, table: &process::TABLE, owner: None, blocks: Cell::new(false), turn })
    }

    #[inline]
    fn outcome(&self, status: sys::cl_int) -> Result<()> {
        if status == 0 { Ok(()) } else { Err(failure(self.command, Error::from_raw(status))) }
    }

    #[cold]
    fn null_error(&self) -> CallError {
        refusal(self.command, ErrorKind::Driver, "it returned null".to_owned())
    }

    /// A callback that waits for the driver may wait for ever: it runs on the driver's thread.
    #[inline]
    fn admit_waiting(&self) -> Result<()> {
        if !IN_CALLBACK.get() {
            self.blocks.set(true);
            return Ok(());
        }
        Err(refusal(
            self.command,
            ErrorKind::InCallback,
            "it may wait, which a callback must not".to_owned(),
        ))
    }
}

#[cold]
fn check(command: Command, objects: &[&dyn Object]) -> Result<Option<Turn>> {
    // These are how the platforms are found, and they may set a driver up.
    if matches!(
        command,
        Command::clGetPlatformIDs | Command::clGetPlatformInfo | Command::clGetDeviceIDs
    ) {
        check_export(command)?;
        if command != Command::clGetPlatformInfo {
            return Ok(Some(Turn::take()));
        }
        STATES[command as usize].store(CLEARED, Ordering::Release);
        return Ok(None);
    }
    let known = STATES[command as usize].load(Ordering::Acquire);
    let state = if known == 0 { first_state(command, objects)? } else { known };
    let may_set_up = state != CLEARED && objects.iter().all(|object| object.is_properties());
    let turn = (may_set_up || may_have(Fault::NotThreadSafe, objects)).then(Turn::take);
    if state == PLATFORM
        && let Some(platform) = common_platform(command, objects)?
    {
        match installed()?.known(platform) {
            Some(known) => known.check(command)?,
            None => Known::new(platform).check(command)?,
        }
    }
    if known == 0 {
        check_export(command)?;
        STATES[command as usize].store(state, Ordering::Release);
    }
    Ok(turn)
}

fn first_state(command: Command, objects: &[&dyn Object]) -> Result<u8> {
    is_exported(command)?;
    // With no platform there is no object either.
    let Ok(installed) = installed() else { return Ok(CLEARED) };
    let may_mix = objects.len() > 1 || objects.first().is_some_and(|object| object.is_list());
    // Asking about a feature would set up every driver, used or not.
    if (installed.has_several() && (may_mix || is_optional(command)))
        || installed.all.iter().any(|known| known.check(command).is_err())
    {
        return Ok(PLATFORM);
    }
    let may_set_up = objects.iter().all(|object| object.is_properties());
    Ok(if may_set_up || installed.has(Fault::NotThreadSafe) { TURNS } else { CLEARED })
}

fn check_export(command: Command) -> Result<()> {
    if is_exported(command)? {
        return Ok(());
    }
    let needed = first_version(command);
    let explanation = format!("the library does not export it; it needs OpenCL {needed:#}");
    Err(refusal(command, ErrorKind::Unsupported, explanation))
}

pub(super) fn first_version(command: Command) -> Version {
    let (major, minor) =
        providers_of(PROVIDERS, command).find_map(|it| it.version).unwrap_or((1, 0));
    Version::new(major, minor, 0)
}

impl Call {
    /// Calls a command that retains or releases `handle`.
    ///
    /// # Safety
    /// It is the command for that kind of handle, and a reference is there to take.
    #[inline]
    pub(super) unsafe fn count_reference(&self, handle: *mut c_void) -> Result<()> {
        // SAFETY: all such commands have this signature.
        self.check(unsafe { self.table.call1(self.command, handle) })
    }
}

impl std::ops::Deref for Call {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        self.table
    }
}
