//! Uniforms of doubles, in a program that need not be in use.

use super::{ProgramUniform, program_uniform::program_uniforms, sys::Command};

program_uniforms! {
    f64 => Command::glProgramUniform1dv,
    [f64; 2] => Command::glProgramUniform2dv,
    [f64; 3] => Command::glProgramUniform3dv,
    [f64; 4] => Command::glProgramUniform4dv,
    [[f64; 2]; 2] => Command::glProgramUniformMatrix2dv,
    [[f64; 3]; 2] => Command::glProgramUniformMatrix2x3dv,
    [[f64; 4]; 2] => Command::glProgramUniformMatrix2x4dv,
    [[f64; 2]; 3] => Command::glProgramUniformMatrix3x2dv,
    [[f64; 3]; 3] => Command::glProgramUniformMatrix3dv,
    [[f64; 4]; 3] => Command::glProgramUniformMatrix3x4dv,
    [[f64; 2]; 4] => Command::glProgramUniformMatrix4x2dv,
    [[f64; 3]; 4] => Command::glProgramUniformMatrix4x3dv,
    [[f64; 4]; 4] => Command::glProgramUniformMatrix4dv,
}
