//! An input of any kind, read into the IR.

use crate::ir::Registry;
use crate::{
    Diagnostic, HeaderOptions, Place, Result, Source, c, header, snapshot, validate::validate, xml,
};
use memchr::memmem;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A registry, a header with what it includes, or a snapshot.
#[derive(Debug, Clone)]
pub struct Spec {
    /// What it declares.
    pub registry: Registry,
    /// What was left out or looks wrong.
    pub warnings: Vec<Diagnostic>,
    /// All the files that were read.
    pub files: Vec<PathBuf>,
    /// The other APIs that its XML has definitions of their own for, which have not been read.
    pub(crate) unread_apis: Vec<String>,
    pub(crate) format: Format,
    pub(crate) sources: Vec<Arc<Source>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Xml,
    Header,
    Snapshot,
}

impl Spec {
    /// Reads the file at `path`, whose content tells its kind. Each of `defines` is `NAME` or
    /// `NAME=VALUE`, as for a C compiler's `-D`; only headers take notice of them.
    pub fn read(path: &Path, defines: &[String]) -> Result<Self> {
        Self::read_with(path, &HeaderOptions { defines: defines.into(), folders: Vec::new() })
    }

    /// The same, with all that a C compiler would be told.
    pub fn read_with(path: &Path, options: &HeaderOptions) -> Result<Self> {
        Self::of(&Source::read(path)?, Some(path), options)
    }

    /// Reads text that is in no file. A header can then include only the system's.
    pub fn parse(source: &Arc<Source>) -> Result<Self> {
        Self::of(source, None, &HeaderOptions::default())
    }

    fn of(source: &Arc<Source>, path: Option<&Path>, options: &HeaderOptions) -> Result<Self> {
        let format = Format::of(source)?;
        let mut spec = Self {
            registry: Registry::default(),
            warnings: Vec::new(),
            files: path.map(Path::to_owned).into_iter().collect(),
            unread_apis: Vec::new(),
            format,
            sources: vec![Arc::clone(source)],
        };
        match format {
            Format::Xml => {
                let read = xml::read(source, &spec.registry, None)?;
                (spec.registry, spec.warnings) = (read.registry, read.warnings);
                spec.unread_apis = read.other_apis;
            }
            Format::Snapshot => spec.registry = snapshot::read(source)?,
            Format::Header => {
                let header = header::read(source, path, options)?;
                spec.warnings = header.warnings;
                (spec.registry, spec.files, spec.sources) =
                    (header.registry, header.paths, header.sources);
            }
        }
        spec.validate()?;
        let Registry { types, constants, commands, macros, .. } = &spec.registry;
        if types.is_empty() && constants.is_empty() && commands.is_empty() && macros.is_empty() {
            return Err(Diagnostic::error(format!("{} declares nothing", source.name)));
        }
        Ok(spec)
    }

    /// Reads what the registry's other APIs define in their own ways, so that a snapshot has it.
    pub fn read_variants(&mut self) -> Result<()> {
        for api in std::mem::take(&mut self.unread_apis) {
            let whole = self.read_for(&api)?;
            self.registry.add_variant(&api, whole);
        }
        Ok(())
    }

    /// Whether [`become_of`](Self::become_of) may change anything.
    pub fn varies_in(&self, api: &str) -> bool {
        self.unread_apis
            .iter()
            .chain(self.registry.variants.iter().map(|it| &it.api))
            .any(|it| it == api)
    }

    /// Gives each item the definition that it has in `api`, such as `vulkansc`.
    pub fn become_of(&mut self, api: &str) -> Result<()> {
        if std::mem::take(&mut self.unread_apis).iter().any(|it| it == api) {
            let whole = self.read_for(api)?;
            self.registry.add_variant(api, whole);
        }
        self.registry.take_variant(api);
        self.validate()
    }

    /// The first source may be a snapshot, with XML added to it.
    fn read_for(&self, api: &str) -> Result<Registry> {
        let (first, added) = self.sources.split_first().expect("a spec has a source");
        let mut whole = match self.format {
            Format::Xml => xml::read(first, &Registry::default(), Some(api))?.registry,
            _ => Self::parse(first)?.registry,
        };
        whole.take_variant(api);
        for source in added {
            let more = xml::read(source, &whole, Some(api))?.registry;
            whole.absorb(more);
        }
        Ok(whole)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        validate(&self.registry).map_err(|flaw| {
            Diagnostic::error(format!("`{}` {}", flaw.name, flaw.message))
                .at(self.place_of(flaw.name))
        })
    }

    /// Whether it was read from a C header, so that `defines` had their effect.
    pub fn is_header(&self) -> bool {
        self.format == Format::Header
    }

    /// Where `c_name` is defined, or else first named. It searches the text, so it is for errors.
    pub fn place_of(&self, c_name: &str) -> Option<Place> {
        let find = if self.is_header() { first_token } else { best_mention };
        self.sources.iter().find_map(|source| find(source, c_name))
    }
}

pub(crate) fn best_mention(source: &Arc<Source>, c_name: &str) -> Option<Place> {
    let lead_ins = ["<name>", "name=\"", "name='", "\"name\":\"", ""];
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mentions = source.text.match_indices(c_name).filter_map(|(start, _)| {
        let (before, after) = (&source.text[..start], &source.text[start + c_name.len()..]);
        let rank = lead_ins.iter().position(|lead_in| before.trim_ascii_end().ends_with(lead_in));
        (!before.ends_with(is_word) && !after.starts_with(is_word)).then_some((rank, start))
    });
    mentions.min().map(|(_, start)| source.place(start..start + c_name.len()))
}

fn first_token(source: &Arc<Source>, text: &str) -> Option<Place> {
    let mut tokens = Vec::new();
    c::lex(&source.text, 0, &mut tokens).ok()?;
    tokens.iter().find(|token| token.text == text).map(|token| source.place(token.span.range()))
}

impl Format {
    fn of(source: &Arc<Source>) -> Result<Self> {
        refuse_conflict_markers(source)?;
        let text = source.text.trim_ascii_start();
        let start = source.text.len() - text.len();
        let starts_with = |mark: &str| {
            text.get(..mark.len()).is_some_and(|found| found.eq_ignore_ascii_case(mark))
        };
        if text.is_empty() {
            Err(Diagnostic::error(format!("{} is empty", source.name)))
        } else if starts_with("<!doctype html") || starts_with("<html") {
            Err(Diagnostic::error("this is a web page, not a spec")
                .at(source.place(start..start + 1))
                .help("download the raw file, not the page that shows it"))
        } else if text.bytes().take(1024).any(|byte| byte == 0) {
            Err(Diagnostic::error(format!("{} is not text", source.name))
                .help("if it is an archive, unpack it; if it is UTF-16, give it a byte-order mark"))
        } else if starts_with("<") {
            Ok(Self::Xml)
        } else if starts_with("{") {
            Ok(Self::Snapshot)
        } else {
            Ok(Self::Header)
        }
    }
}

/// Inside a comment or a tag, the two sides of a conflict could otherwise both be read.
pub(crate) fn refuse_conflict_markers(source: &Arc<Source>) -> Result<()> {
    const MARKER: &str = "<<<<<<< ";
    let mut found = memmem::find_iter(source.text.as_bytes(), MARKER);
    match found.find(|&at| at == 0 || source.text[..at].ends_with('\n')) {
        Some(at) => Err(Diagnostic::error("this file has an unresolved merge conflict")
            .at(source.place(at..at + MARKER.len() - 1))
            .help("keep one side, and remove the markers")),
        None => Ok(()),
    }
}
