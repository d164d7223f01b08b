//! A linked program as bytes.

use super::{Gl, sys};

impl Gl {
    /// The format and the bytes that [`program_binary`](Self::program_binary) takes.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn program_binary_of(&self, program: u32) -> (u32, Vec<u8>) {
        let (mut room, mut len, mut format) = (0, 0, 0);
        // SAFETY: the caller's promise; the bytes get the room that is asked for.
        unsafe {
            self.table.glGetProgramiv(program, sys::GL_PROGRAM_BINARY_LENGTH, &mut room);
            let mut bytes = vec![0u8; usize::try_from(room).unwrap_or(0)];
            self.table.glGetProgramBinary(
                program,
                room,
                &mut len,
                &mut format,
                bytes.as_mut_ptr().cast(),
            );
            bytes.truncate(usize::try_from(len).unwrap_or(0));
            (format, bytes)
        }
    }
}
