//! Errors and warnings that point into a file.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use std::{fmt, ops::Range, sync::Arc};

/// The result of reading or generating.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// The decoded text of an input, under the name that messages call it by.
#[derive(Debug, PartialEq, Eq)]
pub struct Source {
    /// The path as the user gave it, or a built-in file's name.
    pub name: String,
    /// The whole text.
    pub text: String,
}

impl Source {
    /// Wraps `text`, to be shared by the places that point into it.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into() })
    }

    /// The place of the bytes `span` of this text.
    pub fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        let boundary = |at: usize| {
            (0..=at.min(self.text.len()))
                .rev()
                .find(|&at| self.text.is_char_boundary(at))
                .unwrap_or(0)
        };
        Place {
            source: Arc::clone(self),
            span: boundary(span.start)..boundary(span.end.max(span.start)),
        }
    }
}

/// A range of bytes in a [`Source`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    /// The text pointed into.
    pub source: Arc<Source>,
    /// Byte offsets, on character boundaries.
    pub span: Range<usize>,
}

impl Place {
    /// The line on which the place starts, from 1.
    pub fn line(&self) -> usize {
        memchr::memchr_iter(b'\n', &self.source.text.as_bytes()[..self.span.start]).count() + 1
    }
}

/// An error or a warning, printed in rustc's manner.
#[derive(Clone, PartialEq, Eq)]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq, Eq)]
struct Parts {
    is_warning: bool,
    message: String,
    place: Option<Place>,
    help: Option<String>,
}

impl Diagnostic {
    /// An error whose cause is `message`.
    pub fn error(message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            is_warning: false,
            message: message.into(),
            place: None,
            help: None,
        }))
    }

    /// Something that was left out or looks wrong, and does not stop the work.
    pub fn warning(message: impl Into<String>) -> Self {
        let mut warning = Self::error(message);
        warning.0.is_warning = true;
        warning
    }

    /// Points at `place`.
    #[must_use]
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.0.place = place.into();
        self
    }

    /// Adds the likely fix.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Suggests the one of `candidates` that `name` may be a misspelling of.
    #[must_use]
    pub fn suggest<'a>(self, name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, candidates) {
            Some(candidate) => self.help(format!("did you mean `{candidate}`?")),
            None => self,
        }
    }

    /// The cause, without place or help.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the cause is, if it is in a file.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// The whole message, with ANSI colours if `styled`.
    pub fn render(&self, styled: bool) -> String {
        let parts = &*self.0;
        let level = if parts.is_warning { Level::WARNING } else { Level::ERROR };
        let mut group = Group::with_title(level.primary_title(&parts.message));
        if let Some(place @ Place { source, span }) = &parts.place {
            // The renderer works through all the text that it is given.
            let start = source.text[..span.start].rfind('\n').map_or(0, |at| at + 1);
            let end = source.text[span.end..]
                .find('\n')
                .map_or(source.text.len(), |at| span.end + at + 1);
            let mark = AnnotationKind::Primary.span(span.start - start..span.end - start);
            let lines = Snippet::source(&source.text[start..end]).line_start(place.line());
            group = group.element(lines.path(&source.name).annotation(mark));
        }
        if let Some(help) = &parts.help {
            group = group.element(Level::HELP.message(help));
        }
        let renderer = if styled { Renderer::styled() } else { Renderer::plain() };
        // The renderer defuses only the controls of ASCII, and terminals obey these too.
        renderer.render(&[group]).replace(|c| matches!(c, '\u{80}'..='\u{9f}'), "\u{fffd}")
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(false))
    }
}

// A build script that returns or unwraps the error prints it through `Debug`.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// The cause alone, for a reader that knows a better place.
impl From<Diagnostic> for String {
    fn from(diagnostic: Diagnostic) -> Self {
        diagnostic.0.message
    }
}

/// The candidate closest to `name`, if any is close enough to be worth suggesting.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(name.len()) <= name.len().div_ceil(2))
        .map(|candidate| (strsim::damerau_levenshtein(&name, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= name.len().div_ceil(2))
        .min()
        .map(|(_, candidate)| candidate)
}
