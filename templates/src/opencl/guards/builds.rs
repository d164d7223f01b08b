//! What must not reach a driver's compiler, or its programs.

use super::sys::Command;
use super::{
    BuildStatus, CallError, Device, Driver, Error, Fault, Key, Program, ProgramBinaryType,
};
use super::{ProgramBuildInfo, ProgramInfo, Result, Turn, failure, invalid, key_of, with_entry};
use std::sync::atomic::{AtomicUsize, Ordering};

/// `CL_PROGRAM_IL`, which a selection of an older version lacks.
const IL: ProgramInfo = ProgramInfo::from_raw(0x1169);

/// Drivers read on past the end of options that stop short, and Oclgrind takes a word that is no
/// option for a second file.
#[inline]
pub(super) fn check_options(command: Command, driver: Driver, options: &str) -> Result<()> {
    let (mut is_quoted, mut last) = (false, ' ');
    let (mut awaits_value, mut stray) = (false, None);
    let ends_word = |letter: char| {
        is_quoted ^= letter == '"' && last != '\\';
        let is_escaped = std::mem::replace(&mut last, letter) == '\\';
        letter.is_ascii_whitespace() && !is_quoted && !is_escaped
    };
    for word in options.split(ends_word).filter(|word| !word.is_empty()) {
        if !awaits_value && (!word.starts_with('-') || word == "-" || word == "--") {
            stray.get_or_insert(word);
        }
        awaits_value = !awaits_value && matches!(word, "-D" | "-I");
    }
    match stray {
        _ if is_quoted || awaits_value => {
            Err(invalid(command, format!("the options `{options}` end too early")))
        }
        Some(word) if driver.has(Fault::CompilesStrayWords) => {
            Err(invalid(command, format!("`{word}` is not an option")))
        }
        _ => Ok(()),
    }
}

/// A build that is being started. Until the driver says that it is in progress, this does.
pub(super) struct Building(Key, usize);

impl Building {
    /// Drivers crash on building a program that has kernels, or is the result of a link.
    #[inline]
    pub(super) fn start(command: Command, program: &Program, devices: &[Device]) -> Result<Self> {
        static LAST: AtomicUsize = AtomicUsize::new(0);
        let building = Self(key_of(program.0), LAST.fetch_add(1, Ordering::Relaxed) + 1);
        let claim = |entry: &mut super::Entry| {
            if entry.notes.build == 0 {
                entry.notes.build = building.1;
            }
            let is_fresh = entry.notes.awaits_build && entry.dependents == 0;
            (entry.notes.build == building.1, entry.notes.readers, is_fresh)
        };
        let is_fresh = loop {
            match with_entry(building.0, claim).unwrap_or((true, 0, false)) {
                (false, ..) => return Err(being_built(command)),
                (true, 0, is_fresh) => break is_fresh,
                _ => Turn::sit_out(std::time::Duration::from_micros(50)),
            }
        };
        for device in program.devices().unwrap_or_default() {
            match program.build_status(&device) {
                Ok(BuildStatus::IN_PROGRESS) => return Err(being_built(command)),
                Ok(BuildStatus::SUCCESS)
                    if !is_fresh && (devices.is_empty() || devices.contains(&device)) =>
                {
                    return Err(invalid(command, "the program has been built already".to_owned()));
                }
                _ => {}
            }
        }
        with_entry(building.0, |entry| entry.notes.awaits_build = false);
        Ok(building)
    }

    /// Another, for a callback to drop first if it runs before the call has returned.
    #[inline]
    pub(super) fn twin(&self) -> Self {
        Self(self.0, self.1)
    }
}

impl Drop for Building {
    #[inline]
    fn drop(&mut self) {
        with_entry(self.0, |entry| {
            if entry.notes.build == self.1 {
                entry.notes.build = 0;
            }
        });
    }
}

/// What `fetch` gives, while no build starts: the driver writes binaries with no bound but the sizes
/// that it gave just before.
pub(super) fn without_builds<T>(program: &Program, fetch: impl FnOnce() -> Result<T>) -> Result<T> {
    let key = key_of(program.0);
    let is_claimed = with_entry(key, |entry| {
        entry.notes.readers += 1;
        entry.notes.build != 0
    });
    let is_building =
        |device: &Device| program.build_status(device) == Ok(BuildStatus::IN_PROGRESS);
    let is_busy = is_claimed == Some(true)
        || program.devices().is_ok_and(|devices| devices.iter().any(is_building));
    let outcome = if is_busy { Err(being_built(Command::clGetProgramInfo)) } else { fetch() };
    if is_claimed.is_some() {
        with_entry(key, |entry| entry.notes.readers -= 1);
    }
    outcome
}

#[cold]
fn being_built(command: Command) -> CallError {
    failure(command, Error::INVALID_OPERATION).explained("the program is being built")
}

#[inline]
pub(super) fn awaiting_build(program: Program) -> Program {
    with_entry(key_of(program.0), |entry| entry.notes.awaits_build = true);
    program
}

impl Program {
    /// Whether the driver says that it has no executable for `device`.
    fn lacks_executable(&self, device: &Device) -> bool {
        self.build_status(device).is_ok_and(|status| status != BuildStatus::SUCCESS)
            || self.binary_type(device).is_ok_and(|kind| {
                matches!(kind, ProgramBinaryType::COMPILED_OBJECT | ProgramBinaryType::LIBRARY)
            })
    }

    /// Whether the driver says that it has no binary at all.
    #[inline]
    pub(super) fn lacks_binaries(&self) -> bool {
        let lacks = |device: &Device| self.binary_type(device) == Ok(ProgramBinaryType::NONE);
        self.devices().is_ok_and(|devices| devices.iter().all(lacks))
    }
}

#[cold]
fn not_built(command: Command) -> CallError {
    failure(command, Error::INVALID_PROGRAM_EXECUTABLE).explained("the program is not built")
}

#[inline]
pub(super) fn has_executable(command: Command, program: &Program) -> Result<()> {
    let devices = program.devices().unwrap_or_default();
    if !devices.is_empty() && devices.iter().all(|device| program.lacks_executable(device)) {
        return Err(not_built(command));
    }
    Ok(())
}

/// Intel's runtime looks for the answers to other queries in an executable that is not there.
#[inline]
pub(super) fn program_may_be_asked(
    command: Command,
    program: &Program,
    query: ProgramInfo,
) -> Result<()> {
    match query {
        ProgramInfo::REFERENCE_COUNT
        | ProgramInfo::CONTEXT
        | ProgramInfo::NUM_DEVICES
        | ProgramInfo::DEVICES
        | ProgramInfo::SOURCE
        | ProgramInfo::BINARY_SIZES
        | ProgramInfo::BINARIES
        | IL => Ok(()),
        _ => has_executable(command, program),
    }
}

#[inline]
pub(super) fn build_may_be_asked(
    command: Command,
    program: &Program,
    device: &Device,
    query: ProgramBuildInfo,
) -> Result<()> {
    use ProgramBuildInfo as Info;
    match query {
        Info::STATUS | Info::OPTIONS | Info::LOG | Info::BINARY_TYPE => Ok(()),
        _ if program.lacks_executable(device) => Err(not_built(command)),
        _ => Ok(()),
    }
}

/// PoCL aborts on a specialisation constant for any other program.
#[inline]
pub(super) fn is_from_il(command: Command, program: &Program) -> Result<()> {
    if program.info(IL).is_ok_and(|il| !il.is_empty()) {
        return Ok(());
    }
    Err(failure(command, Error::INVALID_PROGRAM).explained("the program was not made from IL"))
}

/// No work size is zero, and PoCL divides by one.
#[inline]
pub(super) fn no_zeros(command: Command, sizes: &[usize]) -> Result<()> {
    if sizes.contains(&0) { Err(invalid(command, format!("{sizes:?} has a zero"))) } else { Ok(()) }
}
