//! Uniforms from Rust's numbers and arrays.

use super::Gl;
use super::support::convert::count;
use super::sys::Command;
use std::{ffi::c_void, slice};

/// The value of a uniform: `f32`, `i32`, `u32` or `f64`; an array of two to four for a vector; an
/// array of columns for a matrix. `[[f32; 3]; 2]` is a `mat2x3`. A sampler or a `bool` is an `i32`.
///
/// # Safety
/// It has the layout of one element of the array that its command reads.
pub unsafe trait Uniform {
    #[doc(hidden)]
    const SET: Command;
    #[doc(hidden)]
    const IS_MATRIX: bool;
}

macro_rules! uniforms {
    ($is_matrix:literal: $($value:ty => $command:expr),* $(,)?) => {$(
        // SAFETY: each is listed with its own command.
        unsafe impl Uniform for $value {
            const SET: Command = $command;
            const IS_MATRIX: bool = $is_matrix;
        }
    )*};
}

pub(super) use uniforms;

uniforms! { false:
    f32 => Command::glUniform1fv, [f32; 2] => Command::glUniform2fv,
    [f32; 3] => Command::glUniform3fv, [f32; 4] => Command::glUniform4fv,
    i32 => Command::glUniform1iv, [i32; 2] => Command::glUniform2iv,
    [i32; 3] => Command::glUniform3iv, [i32; 4] => Command::glUniform4iv,
}

uniforms! { true:
    [[f32; 2]; 2] => Command::glUniformMatrix2fv,
    [[f32; 3]; 3] => Command::glUniformMatrix3fv,
    [[f32; 4]; 4] => Command::glUniformMatrix4fv,
}

impl Gl {
    /// Sets a uniform of the program in use, by the command for the type of `value`.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn uniform<U: Uniform>(&self, location: i32, value: U) {
        // SAFETY: the caller's promise.
        unsafe { self.uniform_array(location, slice::from_ref(&value)) }
    }

    /// The same for an array in the shader.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn uniform_array<U: Uniform>(&self, location: i32, values: &[U]) {
        let (len, values) = (count::<i32>(values.len()), values.as_ptr().cast::<c_void>());
        // SAFETY: the caller's promise; those are the types of the two kinds of command.
        unsafe {
            if U::IS_MATRIX {
                self.table.call4(U::SET, location, len, 0u8, values)
            } else {
                self.table.call3(U::SET, location, len, values)
            }
        }
    }
}
