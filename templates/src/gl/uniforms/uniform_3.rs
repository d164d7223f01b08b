//! The uniforms that came with version 3.0: unsigned ones, and matrices that are not square.

use super::{Uniform, sys::Command, uniform::uniforms};

uniforms! { false:
    u32 => Command::glUniform1uiv,
    [u32; 2] => Command::glUniform2uiv,
    [u32; 3] => Command::glUniform3uiv,
    [u32; 4] => Command::glUniform4uiv,
}

uniforms! { true:
    [[f32; 3]; 2] => Command::glUniformMatrix2x3fv,
    [[f32; 4]; 2] => Command::glUniformMatrix2x4fv,
    [[f32; 2]; 3] => Command::glUniformMatrix3x2fv,
    [[f32; 4]; 3] => Command::glUniformMatrix3x4fv,
    [[f32; 2]; 4] => Command::glUniformMatrix4x2fv,
    [[f32; 3]; 4] => Command::glUniformMatrix4x3fv,
}
