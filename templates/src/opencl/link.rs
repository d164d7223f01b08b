//! What is checked before a link.

use super::sys::Command;
use super::{Program, ProgramBinaryType, Result, invalid};

/// Oclgrind follows a null pointer for a program that has not been compiled.
#[inline]
pub(super) fn compiled(command: Command, programs: &[Program]) -> Result<()> {
    for (index, program) in programs.iter().enumerate() {
        let has_binary =
            |device| program.binary_type(device).is_ok_and(|kind| kind != ProgramBinaryType::NONE);
        if !program.devices()?.iter().any(has_binary) {
            return Err(invalid(command, format!("input {index} has not been compiled")));
        }
    }
    Ok(())
}
