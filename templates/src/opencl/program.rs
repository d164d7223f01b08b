//! Building programs, and getting their logs and binaries.

use super::support::convert::{start, start_mut};
use super::sys::{self, Command};
use super::{
    BuildCallback, BuildStatus, CallError, Context, Device, Program, Result, enter, invalid, zeros,
};
use std::ptr;

impl Program {
    /// Compiles and links `source` for all the devices of `context`.
    ///
    /// # Errors
    /// If the build fails, the error has the compiler's log.
    #[doc(alias = "clCreateProgramWithSource")]
    #[inline]
    pub fn from_source(context: &Context, source: &str, options: &str) -> Result<Self> {
        let program = context.create_program_with_source(&[source])?;
        program.build(&[], options)?;
        Ok(program)
    }

    /// Builds the program for `devices`, or for all of its own if there are none.
    ///
    /// # Errors
    /// If the build fails, the error has the compiler's log. A program that has been built is not
    /// built again: make another, or see [`build_unchecked`](Self::build_unchecked).
    #[doc(alias = "clBuildProgram")]
    #[inline]
    pub fn build(&self, devices: &[Device], options: &str) -> Result<()> {
        self.check_build(Command::clBuildProgram, devices, options)?;
        // SAFETY: it has been checked.
        unsafe { self.build_unchecked(devices, options) }
    }

    /// As [`build`](Self::build), but it may return early. `closure` runs when the build has ended.
    pub fn build_with_callback<F: BuildCallback>(
        &self,
        devices: &[Device],
        options: &str,
        closure: F,
    ) -> Result<()> {
        self.check_build(Command::clBuildProgram, devices, options)?;
        // SAFETY: it has been checked.
        unsafe { self.build_unchecked_with_callback(devices, options, closure) }
    }

    /// Only a program that has been built can have kernels, or be the result of a link.
    #[inline]
    pub(super) fn check_build(
        &self,
        command: Command,
        devices: &[Device],
        options: &str,
    ) -> Result<()> {
        check_options(command, options)?;
        for device in self.devices().unwrap_or_default() {
            let is_built =
                || self.build_status(&device).is_ok_and(|status| status == BuildStatus::SUCCESS);
            if (devices.is_empty() || devices.contains(&device)) && is_built() {
                return Err(invalid(command, "the program has been built already".to_owned()));
            }
        }
        Ok(())
    }

    /// Builds a program from a binary for each device, as [`binaries`](Self::binaries) gave them.
    ///
    /// # Safety
    /// Each binary is one that this device's driver made. A driver need not survive any other.
    #[doc(alias = "clCreateProgramWithBinary")]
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
        // SAFETY: each start has its length, and the program is new; the rest is the caller's promise.
        unsafe {
            let program = context.create_program_with_binary(devices, &lengths, &starts, None)?;
            program.build_unchecked(&[], "").map(|()| program)
        }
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

/// Drivers read on past the end of options that stop short.
#[inline]
pub(super) fn check_options(command: Command, options: &str) -> Result<()> {
    let mut is_quoted = false;
    let mut last = 0;
    for byte in options.bytes() {
        is_quoted ^= byte == b'"' && last != b'\\';
        last = byte;
    }
    if is_quoted || matches!(options.trim_ascii_end().rsplit(' ').next(), Some("-D" | "-I")) {
        return Err(invalid(command, format!("the options `{options}` end too early")));
    }
    Ok(())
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
