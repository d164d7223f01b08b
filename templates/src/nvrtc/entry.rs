//! What is checked before a command reaches the library, and how its failure is read.

use super::sys::{self, Command, Commands};
use super::{CallError, Error, ErrorKind, Result, Runtime, failure, is_exported, process, refusal};

/// No handle matters to a call.
pub(super) trait Object {}

/// A command that the library has.
pub(crate) struct Call {
    pub(super) command: Command,
}

impl Runtime for Call {
    type Status = sys::nvrtcResult;
    const SUCCESS: Error = Error::SUCCESS;

    #[inline]
    fn enter(command: Command, _: &[&dyn Object]) -> Result<Self> {
        if is_exported(command)? {
            return Ok(Self { command });
        }
        Err(refusal(command, ErrorKind::Unsupported, "this version of NVRTC lacks it".to_owned()))
    }

    #[inline]
    fn outcome(&self, status: sys::nvrtcResult) -> Result<()> {
        Error::from_raw(status).result().map_err(|code| failure(self.command, code))
    }

    #[inline]
    fn null_error(&self) -> CallError {
        refusal(self.command, ErrorKind::BadAnswer, "it gave null".to_owned())
    }

    #[inline]
    fn admit_waiting(&self) -> Result<()> {
        Ok(())
    }
}

impl std::ops::Deref for Call {
    type Target = Commands;

    #[inline]
    fn deref(&self) -> &Commands {
        &process::TABLE
    }
}
