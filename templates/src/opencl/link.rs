//! Compiling and linking as steps of their own.

use super::sys::Command;
use super::{BuildCallback, Context, Device, LinkCallback, Program, ProgramBinaryType, Result};
use super::{check_options, invalid};

impl Program {
    /// Compiles the program for `devices`, or for all of its own if there are none. `#include`
    /// finds each of `headers` by its place in `names`.
    ///
    /// # Errors
    /// As for [`build`](Self::build).
    #[doc(alias = "clCompileProgram")]
    #[inline]
    pub fn compile(
        &self,
        devices: &[Device],
        options: &str,
        headers: &[Self],
        names: &[&str],
    ) -> Result<()> {
        self.check_compile(devices, options, headers)?;
        // SAFETY: it has been checked.
        unsafe { self.compile_unchecked(devices, options, headers, names) }
    }

    /// As [`compile`](Self::compile), but it may return early. `closure` runs when that has ended.
    pub fn compile_with_callback<F: BuildCallback>(
        &self,
        devices: &[Device],
        options: &str,
        headers: &[Self],
        names: &[&str],
        closure: F,
    ) -> Result<()> {
        self.check_compile(devices, options, headers)?;
        // SAFETY: it has been checked.
        unsafe { self.compile_unchecked_with_callback(devices, options, headers, names, closure) }
    }

    #[inline]
    fn check_compile(&self, devices: &[Device], options: &str, headers: &[Self]) -> Result<()> {
        for (index, header) in headers.iter().enumerate() {
            if header.source()?.is_empty() {
                return Err(invalid(
                    Command::clCompileProgram,
                    format!("header {index} has no source"),
                ));
            }
        }
        self.check_build(Command::clCompileProgram, devices, options)
    }
}

impl Context {
    /// Links compiled `programs` for `devices`, or for all of the context's if there are none.
    ///
    /// # Errors
    /// If the link fails, the error has the linker's log where the driver gives one.
    #[doc(alias = "clLinkProgram")]
    #[inline]
    pub fn link_program(
        &self,
        devices: &[Device],
        options: &str,
        programs: &[Program],
    ) -> Result<Program> {
        check_link(options, programs)?;
        // SAFETY: it has been checked.
        unsafe { self.link_program_unchecked(devices, options, programs) }
    }

    /// As [`link_program`](Self::link_program), but it may return early. `closure` runs when the
    /// link has ended.
    pub fn link_program_with_callback<F: LinkCallback>(
        &self,
        devices: &[Device],
        options: &str,
        programs: &[Program],
        closure: F,
    ) -> Result<Program> {
        check_link(options, programs)?;
        // SAFETY: it has been checked.
        unsafe { self.link_program_unchecked_with_callback(devices, options, programs, closure) }
    }
}

#[inline]
fn check_link(options: &str, programs: &[Program]) -> Result<()> {
    for (index, program) in programs.iter().enumerate() {
        let lacks_binary = |device: &Device| {
            program.binary_type(device).is_ok_and(|kind| kind == ProgramBinaryType::NONE)
        };
        if program.devices().is_ok_and(|devices| devices.iter().all(lacks_binary)) {
            return Err(invalid(
                Command::clLinkProgram,
                format!("input {index} has not been compiled"),
            ));
        }
    }
    check_options(Command::clLinkProgram, options)
}
