//! What every call of the typed layer does, whichever way its API reports errors.

use super::support::convert::{CText, CTexts};
use super::support::{self, Element, ErrorKind, element::zeroed_vec};
use super::sys::{Command, Commands};
use super::{Call, Error, Object, process};

/// A failed call: the command's name, and the driver's [`Error`] code or our reason to refuse.
pub type CallError = support::CallError<Error>;

/// The result of a call.
pub type Result<T, E = CallError> = std::result::Result<T, E>;

/// What a runtime owes the generated code. Its `Call` implements this, and is the table to call.
pub(super) trait Runtime: std::ops::Deref<Target = Commands> + Sized {
    /// What commands return to tell of failure.
    type Status;
    /// The code that is no failure.
    const SUCCESS: Error;

    /// Makes every check that comes before a call of `command` with these handles.
    fn enter(command: Command, objects: &[&dyn Object]) -> Result<Self>;

    fn outcome(&self, status: Self::Status) -> Result<()>;

    /// The error for a result of null, where that means failure.
    fn null_error(&self) -> CallError;

    /// Refuses a call that may wait, where waiting is not allowed.
    fn admit_waiting(&self) -> Result<()>;
}

#[inline(always)]
pub(super) fn enter(command: Command, objects: &[&dyn Object]) -> Result<Call> {
    Call::enter(command, objects)
}

impl std::error::Error for Error {}

impl Error {
    /// `Ok` for the code of success, so that `?` works on a status from `sys` or from a callback.
    #[inline]
    pub fn result(self) -> Result<(), Self> {
        if self == Call::SUCCESS { Ok(()) } else { Err(self) }
    }
}

/// An error of ours, not the driver's.
#[cold]
pub(super) fn refusal(command: Command, kind: ErrorKind, explanation: String) -> CallError {
    CallError::new(command.name(), kind, None, explanation)
}

/// The driver's error.
#[cold]
pub(super) fn failure(command: Command, code: Error) -> CallError {
    CallError::new(command.name(), ErrorKind::Driver, Some(code), String::new())
}

/// Loads the library if need be, and says whether the process's table has `command`.
pub(super) fn is_exported(command: Command) -> Result<bool> {
    process::find(command).map_err(|error| refusal(command, ErrorKind::NoLibrary, error.0))
}

/// The error for an argument that the driver must not get.
#[cold]
pub(super) fn invalid(command: Command, explanation: String) -> CallError {
    refusal(command, ErrorKind::InvalidArgument, explanation)
}

/// `len` elements on the host, all zero, for `command` to use.
#[allow(dead_code, reason = "not every API has buffers")]
pub(super) fn zeros<T: Element>(command: Command, len: usize) -> Result<Vec<T>> {
    zeroed_vec(len)
        .ok_or_else(|| invalid(command, format!("the host has no memory for {len} elements")))
}

#[allow(dead_code, reason = "not every API has a parameter of each kind")]
impl Call {
    #[inline(always)]
    pub(super) fn check(&self, status: <Self as Runtime>::Status) -> Result<()> {
        self.outcome(status)
    }

    #[inline]
    pub(super) fn check_not_null(&self, is_null: bool) -> Result<()> {
        if is_null { Err(self.null_error()) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn may_block(&self) -> Result<()> {
        self.admit_waiting()
    }

    #[inline]
    pub(super) fn text(&self, text: &str) -> Result<CText> {
        CText::new(text).map_err(|error| invalid(self.command, error.to_string()))
    }

    #[inline]
    pub(super) fn optional_text(&self, text: Option<&str>) -> Result<CText> {
        text.map_or(Ok(CText::NULL), |text| self.text(text))
    }

    #[inline]
    pub(super) fn texts(&self, texts: &[&str]) -> Result<CTexts> {
        CTexts::new(texts).map_err(|error| invalid(self.command, error.to_string()))
    }

    #[inline]
    pub(super) fn same_len(&self, name: &str, found: usize, len: usize) -> Result<()> {
        same_len(self.command, name, found, len)
    }

    #[inline]
    pub(super) fn refuse(&self, flaw: Option<String>) -> Result<()> {
        flaw.map_or(Ok(()), |flaw| Err(invalid(self.command, flaw)))
    }

    #[inline]
    pub(super) fn bytes<T>(&self, elements: usize) -> Result<usize> {
        size_of_elements::<T>(self.command, elements)
    }
}

/// Checks that the slice called `name` has `len` elements, as another that shares its count.
#[inline]
pub(super) fn same_len(command: Command, name: &str, found: usize, len: usize) -> Result<()> {
    if found == len {
        return Ok(());
    }
    Err(invalid(command, format!("`{name}` has {found} elements, but must have {len}")))
}

/// `elements` of `T`, in bytes. Two results add up without overflow, which drivers assume.
#[inline]
pub(super) fn size_of_elements<T>(command: Command, elements: usize) -> Result<usize> {
    match std::alloc::Layout::array::<T>(elements) {
        Ok(layout) => Ok(layout.size()),
        Err(_) => Err(invalid(command, format!("{elements} elements are more than memory holds"))),
    }
}
