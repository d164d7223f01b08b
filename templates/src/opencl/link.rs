//! Compiling and linking as steps of their own.

use super::sys::Command;
use super::{BuildCallback, Context, Device, LinkCallback, Program, Result};
use super::{Building, CLOSURES, Error, Fault, check_options, invalid, with_arg_info};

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
        let (_building, options) = self.start_compile(devices, options, headers)?;
        // SAFETY: it has been checked.
        unsafe { self.compile_unchecked(devices, &options, headers, names) }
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
        let (building, options) = self.start_compile(devices, options, headers)?;
        let closure = self.after(&building, closure);
        if !self.driver().has(Fault::OmitsCallbacks) {
            // SAFETY: it has been checked.
            return unsafe {
                self.compile_unchecked_with_callback(devices, &options, headers, names, closure)
            };
        }
        // SAFETY: it has been checked.
        let outcome = unsafe {
            self.compile_unchecked_with_callback(devices, &options, headers, names, |_: &Self| {})
        };
        self.call_back(outcome, Error::COMPILE_PROGRAM_FAILURE, closure)
    }

    #[inline]
    fn start_compile(
        &self,
        devices: &[Device],
        options: &str,
        headers: &[Self],
    ) -> Result<(Building, String)> {
        // PoCL crashes on such a header.
        for (index, header) in headers.iter().enumerate() {
            if header.source()?.is_empty() {
                return Err(invalid(
                    Command::clCompileProgram,
                    format!("header {index} has no source"),
                ));
            }
        }
        self.start_build(Command::clCompileProgram, devices, options)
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
        let options = &self.link_options(options, programs)?;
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
        let options = &self.link_options(options, programs)?;
        // SAFETY: it has been checked.
        unsafe { self.link_program_unchecked_with_callback(devices, options, programs, closure) }
    }

    /// Checks a link, and gives the options for it.
    #[inline]
    fn link_options(&self, options: &str, programs: &[Program]) -> Result<String> {
        let (command, driver) = (Command::clLinkProgram, self.driver());
        // Oclgrind does not check it.
        if let Some(index) = programs.iter().position(Program::lacks_binaries) {
            return Err(invalid(command, format!("input {index} has not been compiled")));
        }
        check_options(command, driver, options)?;
        // It is a compiler's option, which other linkers refuse.
        Ok(match driver.has(Fault::LinkerDropsArgInfo) {
            true => with_arg_info(options, self.devices()),
            false => options.to_owned(),
        })
    }
}
