//! What every call of the typed layer does, whichever way its API reports errors.

use super::support::convert::{CText, CTexts};
use super::support::{self, Element, ErrorKind, element::zeroed_vec};
use super::sys::Command;
use super::{Call, Error, process};

/// A failed call: the command's name, and the driver's [`Error`] code or our reason to refuse.
pub type CallError = support::CallError<Error>;

/// The result of a call.
pub type Result<T, E = CallError> = std::result::Result<T, E>;

impl std::error::Error for Error {}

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
pub(super) fn zeros<T: Element>(command: Command, len: usize) -> Result<Vec<T>> {
    zeroed_vec(len)
        .ok_or_else(|| invalid(command, format!("the host has no memory for {len} elements")))
}

impl Call {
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
