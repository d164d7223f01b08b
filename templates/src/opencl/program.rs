//! Building programs, and getting their logs and binaries.

use super::support::convert::{start, start_mut};
use super::sys::{self, Command};
use super::{BuildCallback, Building, CallError, Context, Device, Program, Result, Version};
use super::{CLOSURES, Error, Fault, check_options, enter, without_builds, zeros};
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
        let (_building, options) = self.start_build(Command::clBuildProgram, devices, options)?;
        // SAFETY: it has been checked, and a build that fails leaves no kernels.
        let build = |options: &str| unsafe { self.build_unchecked(devices, options) };
        if !self.driver().has(Fault::ArgInfoBreaksEmptyKernels) {
            return build(&options);
        }
        match build(&with_arg_info(&options, self.devices())) {
            Err(error) if error.build_log().is_some_and(|log| log.contains("ptxas")) => {
                build(&options)
            }
            outcome => outcome,
        }
    }

    /// As [`build`](Self::build), but it may return early, and may be called inside a callback.
    /// `closure` runs when the build has ended.
    pub fn build_with_callback<F: BuildCallback>(
        &self,
        devices: &[Device],
        options: &str,
        closure: F,
    ) -> Result<()> {
        let (building, options) = self.start_build(Command::clBuildProgram, devices, options)?;
        let closure = self.after(&building, closure);
        if !self.driver().has(Fault::OmitsBuildCallback) {
            // SAFETY: it has been checked.
            return unsafe { self.build_unchecked_with_callback(devices, &options, closure) };
        }
        // SAFETY: it has been checked.
        let outcome =
            unsafe { self.build_unchecked_with_callback(devices, &options, |_: &Self| {}) };
        self.call_back(outcome, Error::BUILD_PROGRAM_FAILURE, closure)
    }

    /// A driver that calls no callback has done the work within the call, unless it refused to start.
    pub(super) fn call_back(
        &self,
        outcome: Result<()>,
        failure: Error,
        closure: impl BuildCallback,
    ) -> Result<()> {
        if outcome.as_ref().err().is_none_or(|error| error.code() == Some(failure)) {
            CLOSURES.run_now(|| closure(self));
        }
        outcome
    }

    /// Checks a build, and gives the options for it.
    #[inline]
    pub(super) fn start_build(
        &self,
        command: Command,
        devices: &[Device],
        options: &str,
    ) -> Result<(Building, String)> {
        let driver = self.driver();
        check_options(command, driver, options)?;
        let options = match driver.has(Fault::ArgInfoBreaksEmptyKernels) {
            // Only `build` can try again without it.
            true => options.to_owned(),
            false => with_arg_info(options, self.devices()),
        };
        Ok((Building::start(command, self, devices)?, options))
    }

    /// `closure`, with the program kept alive for it, and free to be asked for its binaries.
    pub(super) fn after<F: BuildCallback>(
        &self,
        building: &Building,
        closure: F,
    ) -> impl BuildCallback + use<F> {
        let (program, building) = (self.clone(), building.twin());
        move |_: &Self| {
            drop(building);
            closure(&program);
        }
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
        // SAFETY: each start has its length; the rest is the caller's promise.
        unsafe {
            let program = context.create_program_with_binary(devices, &lengths, &starts, None)?;
            program.build(&[], "").map(|()| program)
        }
    }

    /// `CL_PROGRAM_BINARIES`: one for each of its [`devices`](Self::devices), empty if not built.
    ///
    /// # Errors
    /// If the program is being built.
    #[doc(alias = "CL_PROGRAM_BINARIES")]
    #[inline]
    pub fn binaries(&self) -> Result<Vec<Vec<u8>>> {
        without_builds(self, || match self.lacks_binaries() {
            true => Ok(vec![Vec::new(); self.devices()?.len()]),
            false => self.fetch_binaries(),
        })
    }

    /// No build starts meanwhile.
    #[inline]
    fn fetch_binaries(&self) -> Result<Vec<Vec<u8>>> {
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

/// `options`, and the one that makes a driver describe kernels' parameters, if all `devices` have it.
#[inline]
pub(super) fn with_arg_info(options: &str, devices: Result<Vec<Device>>) -> String {
    const OPTION: &str = "-cl-kernel-arg-info";
    let has_it = |device: &Device| {
        let text = device.version().unwrap_or_default();
        Version::reported_in(&text) >= Some(Version::new(1, 2, 0))
    };
    if options.contains(OPTION) || !devices.is_ok_and(|devices| devices.iter().all(has_it)) {
        return options.to_owned();
    }
    format!("{options} {OPTION}").trim_ascii_start().to_owned()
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
