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

#[derive(Debug)]
pub struct Error {
    pub span: Span,
    /// Whether the text may be good C that merely is not what was looked for. A macro with such
    /// a body is left out, while one with a bad number in it is an error.
    pub is_mismatch: bool,
    diagnostic: Diagnostic,
}

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Self {
        Self::wrap(span, Diagnostic::error(message))
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Self {
        Self::wrap(span, Diagnostic::warning(message))
    }

    /// Places `diagnostic` at `span`, unless it has a place already.
    pub fn wrap(span: Span, diagnostic: Diagnostic) -> Self {
        Self { span, is_mismatch: false, diagnostic }
    }

    pub fn mismatch(span: Span, message: impl Into<String>) -> Self {
        Self { is_mismatch: true, ..Self::new(span, message) }
    }

    pub fn too_deep(span: Span, what: &str) -> Self {
        Self::new(span, format!("{what} nest more than {} deep", limits::NESTING))
    }

    pub fn defined_twice(span: Span, name: &str) -> Self {
        Self::new(span, format!("`{name}` is defined twice, in different ways"))
            .help("remove or rename one of the definitions")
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
