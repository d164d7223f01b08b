//! Joins a file of additions, such as a vendor's extensions, to the registry that it adds to.

use crate::equivalence::same_signature;
use crate::ir::{Command, Constant, Named, ProviderKind, Registry, TypeDef, TypeKind, entries};
use crate::{Diagnostic, Result, Source, Spec, xml};
use std::{path::Path, sync::Arc};

/// A registry that has extensions and no version, so may add to another of its API.
#[derive(Debug, Clone)]
pub struct Supplement {
    /// That API.
    pub api: String,
    source: Arc<Source>,
}

impl Supplement {
    /// The file at `path`, if it is one. `alone` is what came of reading it by itself, which fails
    /// if it uses a constant or a command of the other.
    pub fn of(path: &Path, alone: Option<&Spec>) -> Option<Self> {
        let Some(spec) = alone else {
            let source = Source::read(path).ok()?;
            return Some(Self { api: xml::api_added_to(&source)?, source });
        };
        let mut kinds = spec.registry.providers.iter().map(|provider| &provider.kind);
        (spec.format == crate::spec::Format::Xml
            && kinds.all(|kind| matches!(kind, ProviderKind::Extension(_))))
        .then(|| Self { api: spec.registry.api.clone(), source: Arc::clone(&spec.sources[0]) })
    }
}

impl Spec {
    /// Adds all that `more` declares, which was read from `path`.
    ///
    /// # Errors
    /// If it cannot be read, or the two define one name differently.
    pub fn absorb(&mut self, more: &Supplement, path: &Path) -> Result<()> {
        let read = xml::read(&more.source, &self.registry, None)?;
        let clash = self.registry.absorb(read.registry);
        if let Some(name) = clash {
            let first = self.place_of(&name).map(|at| format!("{}:{}", at.source.name, at.line()));
            let error = Diagnostic::error(format!("`{name}` is defined differently in two files"));
            let help = format!("the other definition is at {}", first.unwrap_or_default());
            return Err(error.at(crate::spec::best_mention(&more.source, &name)).help(help));
        }
        self.warnings.extend(read.warnings);
        self.unread_apis.extend(read.other_apis);
        self.unread_apis.sort();
        self.unread_apis.dedup();
        self.files.push(path.to_owned());
        self.sources.push(Arc::clone(&more.source));
        self.validate()
    }
}

impl Registry {
    /// Adds the items of `theirs`. Returns a name that the two define differently.
    pub(crate) fn absorb(&mut self, mut theirs: Self) -> Option<String> {
        theirs.types.retain(|def| def.kind != TypeKind::Foreign || !self.declares(&def.name));
        self.types.retain(|def| def.kind != TypeKind::Foreign || !theirs.declares(&def.name));
        let is_same_type =
            |a: &mut TypeDef, b: &TypeDef| b.kind == a.kind || b.kind == TypeKind::Opaque;
        let clash = join(&mut self.types, theirs.types, is_same_type);
        let types = Self { types: std::mem::take(&mut self.types), ..Self::default() };
        let clash = clash
            .or(join(&mut self.constants, theirs.constants, unite_constants))
            .or(join(&mut self.macros, theirs.macros, |a, b| a == b))
            .or(join(&mut self.commands, theirs.commands, |a, b| unite_commands(&types, a, b)))
            .or(join(&mut self.formats, theirs.formats, |a, b| a == b))
            .or(join(&mut self.providers, theirs.providers, |a, b| a == b));
        join(&mut self.skipped, theirs.skipped, |_, _| true);
        self.types = types.types;
        clash
    }
}

fn unite_constants(ours: &mut Constant, theirs: &Constant) -> bool {
    let is_same = ours.value == theirs.value;
    if is_same {
        ours.groups.extend_from_slice(&theirs.groups);
        ours.groups.sort_unstable();
        ours.groups.dedup();
    }
    is_same
}

fn unite_commands(types: &Registry, ours: &mut Command, theirs: &Command) -> bool {
    let more = Vec::from_iter(theirs.fallbacks.iter().filter(|it| !ours.fallbacks.contains(it)));
    ours.fallbacks.extend(more.into_iter().cloned());
    same_signature(types, &ours.signature, &theirs.signature)
}

/// Returns a name that both have, with different meanings. `unite` tells whether two agree.
fn join<T: Named>(
    ours: &mut Vec<T>,
    theirs: Vec<T>,
    unite: impl Fn(&mut T, &T) -> bool,
) -> Option<String> {
    let (mut new, mut clash) = (Vec::new(), None);
    for item in theirs {
        let known = entries(ours, item.name());
        if known.is_empty() {
            new.push(item);
        } else if !ours[known].iter_mut().any(|known| unite(known, &item)) {
            clash = clash.or(Some(item.name().to_owned()));
        }
    }
    ours.extend(new);
    ours.sort_by(|a, b| a.name().cmp(b.name()));
    clash
}
