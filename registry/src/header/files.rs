//! The files of one reading: each is loaded and split into tokens once, for all targets.

use crate::c::{self, Error, Includes, Result, Span, Token};
use crate::spec::refuse_conflict_markers;
use crate::{Map, Place, Source, limits};
use std::path::{Component, Path, PathBuf};
use std::{rc::Rc, sync::Arc};
use typed_arena::Arena;

/// What bindings need from these is built in, so that nothing depends on the host's copies.
const SYSTEM_HEADERS: &[&str] = &[
    "GL/gl.h",
    "OpenGL/gl.h",
    "assert.h",
    "inttypes.h",
    "limits.h",
    "stdalign.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdlib.h",
    "string.h",
    "sys/types.h",
    "windows.h",
];

pub struct File<'a> {
    pub source: &'a Arc<Source>,
    pub path: Option<PathBuf>,
    pub tokens: Rc<Vec<Token<'a>>>,
    /// The offset of its first byte among those of all files.
    base: usize,
}

pub struct Files<'a> {
    sources: &'a Arena<Arc<Source>>,
    pub all: Vec<File<'a>>,
    by_path: Map<PathBuf, usize>,
    token_count: usize,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a Arena<Arc<Source>>) -> Self {
        Self { sources, all: Vec::new(), by_path: Map::default(), token_count: 0 }
    }

    /// Adds `source`, for which what stands at `cause` asks, and returns its tokens.
    pub fn add(
        &mut self,
        source: Arc<Source>,
        path: Option<&Path>,
        cause: Span,
    ) -> Result<Rc<Vec<Token<'a>>>> {
        let base = self.all.last().map_or(0, |last| last.base + last.source.text.len() + 1);
        if base + source.text.len() > limits::INPUT_BYTES || self.token_count > limits::TOKENS {
            return Err(Error::new(cause, "the header and its includes are too large together"));
        }
        let source = &*self.sources.alloc(source);
        let mut tokens = Vec::new();
        let lexed = c::lex(&source.text, base, &mut tokens);
        self.token_count += tokens.len();
        let tokens = Rc::new(tokens);
        self.by_path.extend(path.map(|path| (path.to_owned(), self.all.len())));
        self.all.push(File {
            source,
            path: path.map(Path::to_owned),
            tokens: Rc::clone(&tokens),
            base,
        });
        lexed.map(|()| tokens)
    }

    pub fn load(&mut self, path: &Path, cause: Span) -> Result<Rc<Vec<Token<'a>>>> {
        if let Some(&index) = self.by_path.get(path) {
            return Ok(Rc::clone(&self.all[index].tokens));
        }
        let source =
            Source::read(path).and_then(|source| refuse_conflict_markers(&source).map(|()| source));
        self.add(source.map_err(|diagnostic| Error::wrap(cause, diagnostic))?, Some(path), cause)
    }

    /// The index of the file in which `span` starts.
    pub fn index_of(&self, span: Span) -> usize {
        self.all.partition_point(|file| file.base <= span.start as usize).saturating_sub(1)
    }

    pub fn place(&self, span: Span) -> Option<Place> {
        let file = self.all.get(self.index_of(span))?;
        let range = span.range();
        Some(file.source.place(range.start - file.base..range.end.saturating_sub(file.base)))
    }

    /// What is written at `span`, before any macro is expanded.
    pub fn text(&self, span: Span) -> &'a str {
        let file = &self.all[self.index_of(span)];
        let range = span.range();
        file.source.text.get(range.start - file.base..range.end - file.base).unwrap_or_default()
    }
}

impl<'a> Includes<'a> for Files<'a> {
    fn open(&mut self, name: &str, span: Span) -> Result<Option<Rc<Vec<Token<'a>>>>> {
        if SYSTEM_HEADERS.contains(&name) {
            return Ok(None);
        }
        let is_below = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        if !is_below {
            return Err(Error::new(
                span,
                "only files in or below the header's folder can be included",
            ));
        }
        let folders =
            [self.index_of(span), 0].map(|index| self.all[index].path.as_deref()?.parent());
        let paths = folders.map(|folder| Some(folder?.join(name)));
        match paths
            .into_iter()
            .flatten()
            .find(|path| self.by_path.contains_key(path) || path.is_file())
        {
            Some(path) => self.load(&path, span).map(Some),
            None => Err(Error::new(
                span,
                format!("`{}` is not beside this header", name.escape_debug()),
            )
            .help("copy it there, or read the header where it is installed")),
        }
    }
}
