//! Faults in an input, placed by offsets that only the reader can turn into a file and a line.

use crate::{Diagnostic, Place, limits};
use std::ops::Range;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A range of bytes in all the text of one reading.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The size limit keeps offsets within 32 bits.
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The faults that a reader may get over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The text may be good C that merely is not what was looked for.
    Mismatch,
    /// A bad number, or arithmetic without a result. In a macro, C minds only where it is used.
    Arithmetic,
    Redefinition,
    /// An `#error`.
    Refusal,
    Other,
}

/// Keeps no more than a person would read.
#[derive(Default)]
pub struct Warnings(pub Vec<Error>);

impl Warnings {
    pub fn add(&mut self, span: Span, message: impl Into<String>) {
        if self.0.len() < limits::WARNINGS {
            self.0.push(Error::wrap(span, Diagnostic::warning(message)));
        }
    }
}

#[derive(Debug)]
pub struct Error {
    pub span: Span,
    pub cause: Cause,
    diagnostic: Diagnostic,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self::wrap(span, Diagnostic::error(message))
    }

    /// Places `diagnostic` at `span`, unless it has a place already.
    pub fn wrap(span: Span, diagnostic: Diagnostic) -> Self {
        Self { span, cause: Cause::Other, diagnostic }
    }

    pub fn mismatch(span: Span, message: impl Into<String>) -> Self {
        Self { cause: Cause::Mismatch, ..Self::new(span, message) }
    }

    pub fn arithmetic(span: Span, message: impl Into<String>) -> Self {
        Self { cause: Cause::Arithmetic, ..Self::new(span, message) }
    }

    pub fn refusal(span: Span, message: impl Into<String>) -> Self {
        Self { cause: Cause::Refusal, ..Self::new(span, message) }
    }

    pub fn too_deep(span: Span, what: &str) -> Self {
        Self::new(span, format!("{what} nest more than {} deep", limits::NESTING))
    }

    pub fn defined_twice(span: Span, name: &str) -> Self {
        let error = Self::new(span, format!("`{name}` is defined twice, in different ways"));
        Self { cause: Cause::Redefinition, ..error.help("remove or rename one of the definitions") }
    }

    pub fn too_many_tokens(span: Span) -> Self {
        Self::new(
            span,
            format!("the input has, or expands to, more than {} tokens", limits::TOKENS),
        )
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { diagnostic: self.diagnostic.help(help), ..self }
    }

    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        Self { diagnostic: self.diagnostic.suggest(name, candidates), ..self }
    }

    pub fn message(&self) -> &str {
        self.diagnostic.message()
    }

    pub fn locate(self, place: impl FnOnce(Span) -> Option<Place>) -> Diagnostic {
        if self.diagnostic.place().is_some() {
            self.diagnostic
        } else {
            self.diagnostic.at(place(self.span))
        }
    }
}
