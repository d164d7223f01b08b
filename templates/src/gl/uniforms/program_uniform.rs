//! Uniforms of a program that need not be in use.

use super::support::convert::count;
use super::sys::Command;
use super::{Gl, Uniform};
use std::{ffi::c_void, slice};

/// A [`Uniform`] that can be set in any program.
///
/// # Safety
/// As for that.
pub unsafe trait ProgramUniform: Uniform {
    #[doc(hidden)]
    const SET_IN: Command;
}

macro_rules! program_uniforms {
    ($($value:ty => $command:expr),* $(,)?) => {$(
        // SAFETY: each is listed with its own command.
        unsafe impl ProgramUniform for $value {
            const SET_IN: Command = $command;
        }
    )*};
}

pub(super) use program_uniforms;

program_uniforms! {
    f32 => Command::glProgramUniform1fv,
    [f32; 2] => Command::glProgramUniform2fv,
    [f32; 3] => Command::glProgramUniform3fv,
    [f32; 4] => Command::glProgramUniform4fv,
    i32 => Command::glProgramUniform1iv,
    [i32; 2] => Command::glProgramUniform2iv,
    [i32; 3] => Command::glProgramUniform3iv,
    [i32; 4] => Command::glProgramUniform4iv,
    u32 => Command::glProgramUniform1uiv,
    [u32; 2] => Command::glProgramUniform2uiv,
    [u32; 3] => Command::glProgramUniform3uiv,
    [u32; 4] => Command::glProgramUniform4uiv,
    [[f32; 2]; 2] => Command::glProgramUniformMatrix2fv,
    [[f32; 3]; 2] => Command::glProgramUniformMatrix2x3fv,
    [[f32; 4]; 2] => Command::glProgramUniformMatrix2x4fv,
    [[f32; 2]; 3] => Command::glProgramUniformMatrix3x2fv,
    [[f32; 3]; 3] => Command::glProgramUniformMatrix3fv,
    [[f32; 4]; 3] => Command::glProgramUniformMatrix3x4fv,
    [[f32; 2]; 4] => Command::glProgramUniformMatrix4x2fv,
    [[f32; 3]; 4] => Command::glProgramUniformMatrix4x3fv,
    [[f32; 4]; 4] => Command::glProgramUniformMatrix4fv,
}

impl Gl {
    /// Sets a uniform of `program`, by the command for the type of `value`.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn program_uniform<U: ProgramUniform>(&self, program: u32, location: i32, value: U) {
        // SAFETY: the caller's promise.
        unsafe { self.program_uniform_array(program, location, slice::from_ref(&value)) }
    }

    /// The same for an array in the shader.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn program_uniform_array<U: ProgramUniform>(
        &self,
        program: u32,
        location: i32,
        values: &[U],
    ) {
        let (len, values) = (count::<i32>(values.len()), values.as_ptr().cast::<c_void>());
        // SAFETY: the caller's promise; those are the types of the two kinds of command.
        unsafe {
            if U::IS_MATRIX {
                self.table.call5(U::SET_IN, program, location, len, 0u8, values)
            } else {
                self.table.call4(U::SET_IN, program, location, len, values)
            }
        }
    }
}
