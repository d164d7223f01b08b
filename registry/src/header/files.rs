//! The files of one reading: each is loaded and split into tokens once, for all targets.

use crate::c::{self, Error, Includes, Name, Result, Span, Token};
use crate::spec::refuse_conflict_markers;
use crate::{Map, Place, Source, limits};
use std::path::{Component, Path, PathBuf};
use std::{rc::Rc, sync::Arc};
use typed_arena::Arena;

pub struct File<'a> {
    pub source: &'a Arc<Source>,
    pub path: Option<PathBuf>,
    pub tokens: Rc<Vec<Token<'a>>>,
    /// The offset of its first byte among those of all files.
    base: usize,
}

pub struct Files<'a> {
    sources: &'a Arena<Arc<Source>>,
    /// Those of `-I`.
    folders: &'a [PathBuf],
    pub all: Vec<File<'a>>,
    by_path: Map<PathBuf, usize>,
    token_count: usize,
}

impl<'a> Files<'a> {
    pub fn new(sources: &'a Arena<Arc<Source>>, folders: &'a [PathBuf]) -> Self {
        Self { sources, folders, all: Vec::new(), by_path: Map::default(), token_count: 0 }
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
        self.by_path.extend(path.map(|path| (tidy(path), self.all.len())));
        self.all.push(File {
            source,
            path: path.map(Path::to_owned),
            tokens: Rc::clone(&tokens),
            base,
        });
        lexed.map(|()| tokens)
    }

    pub fn load(&mut self, path: &Path, cause: Span) -> Result<Rc<Vec<Token<'a>>>> {
        if let Some(&index) = self.by_path.get(&tidy(path)) {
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

    /// Where an `#include` at `span` may find `name`, in order. None is outside the folders given.
    fn candidates(&self, name: &Name, span: Span) -> Vec<PathBuf> {
        let beside =
            [self.index_of(span), 0].map(|index| self.all[index].path.as_deref()?.parent());
        let given = self.folders.iter().map(PathBuf::as_path);
        let roots = Vec::from_iter(given.clone().chain(beside[1]).map(tidy));
        let mut folders = Vec::from_iter(given);
        let place = if name.is_angled { folders.len() } else { 0 };
        folders.splice(place..place, beside.into_iter().flatten());
        let is_within = |path: &PathBuf| {
            let path = tidy(path);
            roots.iter().any(|root| path.starts_with(root))
        };
        folders.iter().map(|folder| folder.join(&name.path)).filter(is_within).collect()
    }

    fn exists(&self, path: &Path) -> bool {
        self.by_path.contains_key(&tidy(path)) || path.is_file()
    }
}

/// `path` in full, without `.` and `..`, so that a file has one name.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in std::path::absolute(Path::new(".").join(path)).unwrap_or_default().components() {
        if part == Component::ParentDir {
            tidied.pop();
        } else {
            tidied.push(part);
        }
    }
    tidied
}

impl<'a> Includes<'a> for Files<'a> {
    fn open(&mut self, name: &Name, span: Span) -> Result<Option<Rc<Vec<Token<'a>>>>> {
        let paths = self.candidates(name, span);
        if let Some(path) = paths.iter().find(|path| self.exists(path)) {
            return self.load(path, span).map(Some);
        }
        let message = match paths.is_empty() && self.all[0].path.is_some() {
            true => {
                "only files in or below the header's folder, or one of `-I`, can be included".into()
            }
            false => format!("`{}` is not beside this header", name.path.escape_debug()),
        };
        Err(Error::new(span, message).help("give its folder with `-I`"))
    }

    fn has(&self, name: &Name, span: Span) -> bool {
        self.candidates(name, span).iter().any(|path| self.exists(path))
    }
}
