//! One fact of several uniforms.

use super::support::convert::count;
use super::{Gl, UniformPName};

impl Gl {
    /// What `pname` is for each of the uniforms with these `indices`.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn get_active_uniformsi(
        &self,
        program: u32,
        indices: &[u32],
        pname: UniformPName,
    ) -> Vec<i32> {
        let (mut facts, len) = (vec![0; indices.len()], count(indices.len()));
        // SAFETY: the caller's promise; it writes one number for each index.
        unsafe {
            self.table.glGetActiveUniformsiv(
                program,
                len,
                indices.as_ptr(),
                pname.0,
                facts.as_mut_ptr(),
            )
        };
        facts
    }
}
