//! What is checked before a core command reaches the driver.

use super::support::closures::Closures;
use super::sys::{self, Command, Commands};
use super::{Error, ErrorKind, Object, Owner, PROVIDERS, Result, Version};
use super::{common_platform, failure, installed, is_exported, process, refusal, same_context};
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::{AtomicU32, Ordering};

thread_local! {
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

pub(super) static CLOSURES: Closures = Closures::new(&IN_CALLBACK);

/// For each command: zero until it is first used, then [`CLEARED`], or the version that it needs.
static STATES: [AtomicU32; Command::COUNT] = [const { AtomicU32::new(0) }; Command::COUNT];

/// The command is in the table, and no object can make it unsound.
const CLEARED: u32 = u32::MAX;

/// Leave to call one command.
pub(crate) struct Call {
    pub(super) command: Command,
    pub(super) table: &'static Commands,
    /// For an extension's command, what the objects that it makes are to carry.
    pub(super) owner: Option<Owner>,
}

/// Checks that the platform of `objects` has `command`, that they are all from that platform, and
/// that a queue gets only memory of its own context.
#[inline]
pub(super) fn enter(command: Command, objects: &[&dyn Object]) -> Result<Call> {
    if STATES[command as usize].load(Ordering::Acquire) != CLEARED {
        check(command, objects)?;
    }
    if objects.len() > 1 {
        same_context(command, objects)?;
    }
    Ok(Call { command, table: &process::TABLE, owner: None })
}

#[cold]
fn check(command: Command, objects: &[&dyn Object]) -> Result<()> {
    let state = &STATES[command as usize];
    let needed = match state.load(Ordering::Acquire) {
        CLEARED => return Ok(()),
        0 => first_version(command),
        version => Version::from_raw(version),
    };
    let is_in_table = is_exported(command)?;
    let may_mix = objects.len() > 1 || objects.first().is_some_and(|object| object.is_list());
    // Asking about platforms takes commands too: those of 1.0, on one object each.
    let depends_on_objects = (may_mix || needed > Version::new(1, 0, 0)) && {
        let installed = installed()?;
        needed > installed.oldest || (may_mix && installed.has_several())
    };
    let platform = if depends_on_objects { common_platform(command, objects)? } else { None };
    if let Some(platform) = platform {
        let found = installed()?.version_of(platform)?;
        if found < needed {
            let explanation =
                format!("it needs OpenCL {needed:#}, and the platform has OpenCL {found:#}");
            return Err(refusal(command, ErrorKind::Unsupported, explanation));
        }
    }
    if !is_in_table {
        let explanation = format!("the library does not export it; it needs OpenCL {needed:#}");
        return Err(refusal(command, ErrorKind::Unsupported, explanation));
    }
    state.store(if depends_on_objects { needed.as_raw() } else { CLEARED }, Ordering::Release);
    Ok(())
}

fn first_version(command: Command) -> Version {
    Version::at_start_of(command.line_in(PROVIDERS)).unwrap_or(Version::new(1, 0, 0))
}

impl Call {
    #[inline]
    pub(super) fn check(&self, status: sys::cl_int) -> Result<()> {
        if status == 0 { Ok(()) } else { Err(failure(self.command, Error::from_raw(status))) }
    }

    #[inline]
    pub(super) fn check_not_null(&self, is_null: bool) -> Result<()> {
        if is_null {
            Err(refusal(self.command, ErrorKind::Driver, "it returned null".to_owned()))
        } else {
            Ok(())
        }
    }

    /// A callback that waits for the driver may wait for ever: it runs on the driver's thread.
    #[inline]
    pub(super) fn may_block(&self) -> Result<()> {
        if !IN_CALLBACK.get() {
            return Ok(());
        }
        Err(refusal(
            self.command,
            ErrorKind::InCallback,
            "it may wait, which a callback must not".to_owned(),
        ))
    }

    /// Calls a command that retains or releases `handle`.
    ///
    /// # Safety
    /// It is the command for that kind of handle, and a reference is there to take.
    #[inline]
    pub(super) unsafe fn count_reference(&self, handle: *mut c_void) -> Result<()> {
        // SAFETY: all such commands have this signature.
        self.check(unsafe {
            self.table
                .function::<unsafe extern "system" fn(*mut c_void) -> sys::cl_int>(self.command)(
                handle,
            )
        })
    }
}

impl std::ops::Deref for Call {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        self.table
    }
}

/// # Safety
/// `command` retains `handle`, which is `object`'s.
///
/// # Panics
/// If the driver refuses: a clone without a reference would be released once too often.
#[inline]
pub(super) unsafe fn retain(command: Command, object: &dyn Object, handle: *mut c_void) {
    // SAFETY: the caller's promise.
    match enter(command, &[object]).and_then(|call| unsafe { call.count_reference(handle) }) {
        // Before OpenCL 1.2 devices are not counted, and releasing is refused in the same way.
        Err(error) if error.kind() != ErrorKind::Unsupported => panic!("{error}"),
        _ => {}
    }
}

/// # Safety
/// `command` releases `handle`, which is `object`'s, and is not used afterwards.
#[inline]
pub(super) unsafe fn release(command: Command, object: &dyn Object, handle: *mut c_void) {
    if let Ok(call) = enter(command, &[object]) {
        // SAFETY: the caller's promise. A failure could only leak the object.
        let _ = unsafe { call.count_reference(handle) };
    }
}
