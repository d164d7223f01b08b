//! Building programs, and getting their logs and binaries.

use super::support::convert::{start, start_mut};
use super::sys::{self, Command};
use super::{CallError, Context, Device, Program, Result, enter, invalid, zeros};
use std::ptr;

impl Program {
    /// Compiles and links `source` for all the devices of `context`.
    ///
    /// # Errors
    /// If the build fails, the error has the compiler's log.
    #[inline]
    pub fn from_source(context: &Context, source: &str, options: &str) -> Result<Self> {
        let program = context.create_program_with_source(&[source])?;
        program.build(&[], options)?;
        Ok(program)
    }

    /// A program from a binary for each device, as [`binaries`](Self::binaries) gave them. It is
    /// still to be built.
    ///
    /// # Safety
    /// Each binary is one that this device's driver made. A driver need not survive any other.
    #[inline]
    pub unsafe fn from_binaries(
        context: &Context,
        devices: &[Device],
        binaries: &[&[u8]],
    ) -> Result<Self> {
        enter(Command::clCreateProgramWithBinary, &[context, &devices])?.same_len(
            "binaries",
            binaries.len(),
            devices.len(),
        )?;
        let lengths: Vec<_> = binaries.iter().map(|binary| binary.len()).collect();
        let starts: Vec<_> = binaries.iter().map(|binary| binary.as_ptr()).collect();
        // SAFETY: each start has its length; the rest is the caller's promise.
        unsafe { context.create_program_with_binary(devices, &lengths, &starts, None) }
    }

    /// `CL_PROGRAM_BINARIES`: one for each of its [`devices`](Self::devices), empty if not built.
    ///
    /// # Safety
    /// The program is not being built again meanwhile, through a clone: the driver writes each
    /// binary with no bound but the size that it gave just before.
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    #[inline]
    pub unsafe fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        let call = enter(Command::clGetProgramInfo, &[self])?;
        let sizes = self.binary_sizes()?;
        let mut binaries: Vec<Vec<u8>> =
            sizes.iter().map(|&size| zeros(call.command, size)).collect::<Result<_>>()?;
        let starts: Vec<*mut u8> = binaries.iter_mut().map(|binary| start_mut(binary)).collect();
        let room = size_of_val(starts.as_slice());
        // SAFETY: each pointer has the room that the driver asked for, or is null, which it skips.
        call.check(unsafe {
            call.clGetProgramInfo(
                self.as_raw(),
                sys::CL_PROGRAM_BINARIES,
                room,
                start(&starts),
                ptr::null_mut(),
            )
        })?;
        Ok(binaries)
    }
}

/// Adds what the compiler said, for each device that it said anything for.
#[inline]
pub(super) fn with_build_log(error: CallError, program: &Program) -> CallError {
    let devices = program.devices().unwrap_or_default();
    let mut logs = String::new();
    for device in &devices {
        let log = program.build_log(device).unwrap_or_default();
        if devices.len() > 1 && !log.trim().is_empty() {
            logs += &format!("{}:\n", device.name().unwrap_or_default());
        }
        logs += &log;
    }
    if logs.trim().is_empty() { error } else { error.with_log(logs) }
}

/// A link that fails may make a program all the same, to hold the log.
#[inline]
pub(super) fn with_link_log(error: CallError, program: sys::cl_program) -> CallError {
    if program.is_null() {
        return error;
    }
    // SAFETY: the link has given us this reference.
    with_build_log(error, &unsafe { Program::from_raw(program) })
}

/// No work size is zero, and PoCL divides by one.
#[inline]
pub(super) fn no_zeros(command: Command, sizes: &[usize]) -> Result<()> {
    if sizes.contains(&0) { Err(invalid(command, format!("{sizes:?} has a zero"))) } else { Ok(()) }
}
