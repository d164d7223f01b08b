//! Uniforms of doubles.

use super::{Uniform, sys::Command, uniform::uniforms};

uniforms! { false:
    f64 => Command::glUniform1dv,
    [f64; 2] => Command::glUniform2dv,
    [f64; 3] => Command::glUniform3dv,
    [f64; 4] => Command::glUniform4dv,
}

uniforms! { true:
    [[f64; 2]; 2] => Command::glUniformMatrix2dv,
    [[f64; 3]; 2] => Command::glUniformMatrix2x3dv,
    [[f64; 4]; 2] => Command::glUniformMatrix2x4dv,
    [[f64; 2]; 3] => Command::glUniformMatrix3x2dv,
    [[f64; 3]; 3] => Command::glUniformMatrix3dv,
    [[f64; 4]; 3] => Command::glUniformMatrix3x4dv,
    [[f64; 2]; 4] => Command::glUniformMatrix4x2dv,
    [[f64; 3]; 4] => Command::glUniformMatrix4x3dv,
    [[f64; 4]; 4] => Command::glUniformMatrix4dv,
}
