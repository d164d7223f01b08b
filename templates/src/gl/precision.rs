//! The precision of a shader's numbers.

use super::{Gl, PrecisionType, ShaderType};

impl Gl {
    /// The base-2 logarithms of the least and the greatest magnitude, and of the precision.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn shader_precision_format(
        &self,
        shader: ShaderType,
        kind: PrecisionType,
    ) -> ([i32; 2], i32) {
        let (mut range, mut precision) = ([0; 2], 0);
        // SAFETY: the caller's promise; it writes two numbers and one.
        unsafe {
            self.table.glGetShaderPrecisionFormat(
                shader.0,
                kind.0,
                range.as_mut_ptr(),
                &mut precision,
            )
        };
        (range, precision)
    }
}
