//! Why a call failed.

use std::fmt;

/// A failed call: which one, and why. `C` is the API's type of error codes.
///
/// # Example
/// ```no_run
/// # #[cfg(feature = "opencl")] {
/// use gpu_bindings::cl::{self, Error};
///
/// fn checked(status: cl::sys::cl_int) -> cl::Result<()> {
///     Ok(Error::from_raw(status).result()?)
/// }
/// assert_eq!(checked(-30).unwrap_err().code(), Some(Error::INVALID_VALUE));
/// # }
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct CallError<C>(Box<Details<C>>);

#[derive(Clone, PartialEq, Eq)]
struct Details<C> {
    command: &'static str,
    kind: ErrorKind,
    code: Option<C>,
    explanation: String,
    log: Option<String>,
}

/// Who stopped a call, and for what kind of reason.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The driver reported a failure, as a rule with a [`code`](CallError::code).
    Driver,
    /// There is no library to call.
    NoLibrary,
    /// The driver lacks the command, the version or the extension.
    Unsupported,
    /// An argument would have made the call unsound, so the driver was not called.
    InvalidArgument,
    /// The call is not allowed inside a callback.
    InCallback,
    /// The driver's answer does not have the size or the form that the specification gives.
    BadAnswer,
}

impl<C> CallError<C> {
    pub(crate) fn new(
        command: &'static str,
        kind: ErrorKind,
        code: Option<C>,
        explanation: String,
    ) -> Self {
        Self(Box::new(Details { command, kind, code, explanation, log: None }))
    }

    pub(crate) fn explained(mut self, explanation: &str) -> Self {
        self.0.explanation = explanation.to_owned();
        self
    }

    /// Says what the call was about, before any explanation.
    pub(crate) fn about(mut self, subject: &str) -> Self {
        let Details { explanation, .. } = &mut *self.0;
        *explanation = if explanation.is_empty() {
            subject.to_owned()
        } else {
            format!("{subject}: {explanation}")
        };
        self
    }

    pub(crate) fn with_log(mut self, log: String) -> Self {
        self.0.log = Some(log);
        self
    }

    /// The same error where codes have another type, so with its code as text.
    pub(crate) fn of_another_api<D>(self) -> CallError<D>
    where
        C: fmt::Display,
    {
        let Details { command, kind, code, explanation, log } = *self.0;
        let error = CallError(Box::new(Details { command, kind, code: None, explanation, log }));
        match code {
            Some(code) => error.about(&code.to_string()),
            None => error,
        }
    }

    /// The C name of the command that failed, or of the extension that is missing.
    pub fn command(&self) -> &'static str {
        self.0.command
    }

    /// The kind of failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The driver's error code, if the call got as far as the driver.
    pub fn code(&self) -> Option<C>
    where
        C: Copy,
    {
        self.0.code
    }

    /// What the compiler said, if the call was to build a program.
    pub fn build_log(&self) -> Option<&str> {
        self.0.log.as_deref()
    }
}

/// So that `?` works on a code that did not come from a call of the typed layer.
impl<C> From<C> for CallError<C> {
    fn from(code: C) -> Self {
        Self::new("a call", ErrorKind::Driver, Some(code), String::new())
    }
}

impl<C: fmt::Display> fmt::Display for CallError<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { command, code, explanation, log, .. } = &*self.0;
        f.write_str(command)?;
        if let Some(code) = code {
            write!(f, " failed with {code}")?;
        }
        if !explanation.is_empty() {
            write!(f, ": {explanation}")?;
        }
        match log {
            Some(log) => write!(f, "\n{}", log.trim_ascii_end()),
            None => Ok(()),
        }
    }
}

// `main` prints the error that it returns through `Debug`, and so does `unwrap`.
impl<C: fmt::Display> fmt::Debug for CallError<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl<C: fmt::Display> std::error::Error for CallError<C> {}
