//! Who provides each name: versions, extensions and headers.

use crate::{Diagnostic, Result};
use std::{fmt, str::FromStr};

/// A version of an API, an extension, or a header file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Provider {
    /// `CL_VERSION_1_2`, `cl_khr_gl_sharing`; for a header, its file name, `cudaGL.h`.
    pub name: String,
    /// Which of the three it is.
    pub kind: ProviderKind,
    /// What it adds and removes: one section for each combination of conditions, sorted, with
    /// removals first.
    pub sections: Vec<Section>,
}

impl Provider {
    /// What a header is called that is at `path`: safe in paths and in prose.
    pub(crate) fn header_name(path: &str) -> String {
        let file_name =
            std::path::Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let is_safe = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-');
        let name: String = file_name.chars().map(|c| if is_safe(c) { c } else { '_' }).collect();
        if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("h{name}") }
    }

    /// Puts `sections` and their names in order, without repeats or empty sections.
    pub(crate) fn sorted(name: String, kind: ProviderKind, mut sections: Vec<Section>) -> Self {
        sections.retain_mut(|section| {
            let mut lists = [&mut section.types, &mut section.constants, &mut section.commands];
            for names in &mut lists {
                names.sort_unstable();
                names.dedup();
            }
            lists.iter().any(|names| !names.is_empty())
        });
        sections.sort_by(|a, b| {
            (b.removes, &a.api, &a.profile, &a.depends)
                .cmp(&(a.removes, &b.api, &b.profile, &b.depends))
        });
        Self { name, kind, sections }
    }
}

/// What a [`Provider`] is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ProviderKind {
    /// A `<feature>`.
    Version {
        /// The APIs of the registry that it is a version of: `opencl`, `gl`, `gles2`, …
        apis: Vec<String>,
        /// Its number.
        number: Version,
        /// The version that it is built on, where that has a higher number, or the same.
        base: Option<String>,
    },
    /// An `<extension>`.
    Extension(Extension),
    /// A C header.
    Header,
}

/// What a registry says of an extension.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Extension {
    /// The APIs that support it, sorted: `gl`, `glcore`, `gles2`, …, or `disabled`.
    pub supported: Vec<String>,
    /// Its revision.
    pub revision: Option<Version>,
    /// Whether its ABI may change between revisions.
    pub experimental: bool,
    /// What it needs: any one of these lists of versions and extensions, whole.
    pub depends: Vec<Vec<String>>,
    /// The version or extension that took it over.
    pub promoted_to: Option<String>,
    /// The version or extension that replaces it.
    pub obsoleted_by: Option<String>,
    /// What it is enabled on: `instance` or `device`.
    pub level: Option<String>,
    /// The registry's name for the only platform that has it.
    pub platform: Option<String>,
}

/// The `<require>` or `<remove>` elements of a provider that hold under the same conditions.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Section {
    /// Whether the names are taken away, not added.
    pub removes: bool,
    /// The only API in which it holds.
    pub api: Option<String>,
    /// The only profile in which it holds.
    pub profile: Option<String>,
    /// What else must be there for it to hold, as in [`Extension::depends`].
    pub depends: Vec<Vec<String>>,
    /// Names of types and macros, sorted.
    pub types: Vec<String>,
    /// Names of constants, sorted.
    pub constants: Vec<String>,
    /// Names of commands, sorted.
    pub commands: Vec<String>,
}

/// `major.minor`, or `major.minor.patch`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
    pub patch: Option<u16>,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.patch.map_or(Ok(()), |patch| write!(f, ".{patch}"))
    }
}

impl FromStr for Version {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let numbers: Result<Vec<u16>, _> = text.split('.').map(str::parse).collect();
        match numbers.as_deref() {
            Ok(&[major, minor]) => Ok(Self { major, minor, patch: None }),
            Ok(&[major, minor, patch]) => Ok(Self { major, minor, patch: Some(patch) }),
            _ => Err(Diagnostic::error(format!(
                "`{text}` is not a version such as `1.2` or `0.9.8`"
            ))),
        }
    }
}
