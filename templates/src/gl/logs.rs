//! Whether a shader compiled or a program linked, and if not, why.

use super::support::convert::count;
use super::sys::{self, Commands, GLchar, GLenum, GLint, GLsizei, GLuint};
use super::{Gl, grow_text};
use std::fmt;

type GetInteger = unsafe fn(&Commands, GLuint, GLenum, *mut GLint);
type GetLog = unsafe fn(&Commands, GLuint, GLsizei, *mut GLsizei, *mut GLchar);

/// Why a shader did not compile, or a program did not link. It dereferences to the text.
#[derive(Clone, PartialEq, Eq)]
pub struct InfoLog(String);

impl std::ops::Deref for InfoLog {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for InfoLog {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `main` prints the error that it returns through `Debug`.
impl fmt::Debug for InfoLog {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for InfoLog {}

impl Gl {
    /// `Ok` if `shader` has compiled, and otherwise its info log.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn compile_result(&self, shader: u32) -> Result<(), InfoLog> {
        // SAFETY: the caller's promise.
        unsafe {
            self.result_of(
                shader,
                sys::GL_COMPILE_STATUS,
                Commands::glGetShaderiv,
                Commands::glGetShaderInfoLog,
            )
        }
    }

    /// `Ok` if `program` has linked, and otherwise its info log.
    ///
    /// # Safety
    /// This table's context is current.
    #[inline]
    pub unsafe fn link_result(&self, program: u32) -> Result<(), InfoLog> {
        // SAFETY: the caller's promise.
        unsafe {
            self.result_of(
                program,
                sys::GL_LINK_STATUS,
                Commands::glGetProgramiv,
                Commands::glGetProgramInfoLog,
            )
        }
    }

    /// # Safety
    /// This table's context is current, and the commands are those for this kind of object.
    #[inline]
    unsafe fn result_of(
        &self,
        object: u32,
        status: GLenum,
        get_integer: GetInteger,
        get_log: GetLog,
    ) -> Result<(), InfoLog> {
        let mut succeeded = 0;
        // SAFETY: the status is one integer, and the log is told its room.
        unsafe {
            get_integer(&self.table, object, status, &mut succeeded);
            if succeeded != 0 {
                return Ok(());
            }
            Err(InfoLog(grow_text(|room, len, log| {
                get_log(&self.table, object, count(room), len, log)
            })))
        }
    }
}
