//! Joins a file of additions, such as a vendor's extensions, to the registry that it adds to.

use crate::ir::{Named, ProviderKind, TypeKind, entries};
use crate::{Diagnostic, Result, Spec};

impl Spec {
    /// Whether it has extensions and no version, so may add to another spec of its API.
    pub fn is_supplement(&self) -> bool {
        let mut providers = self.registry.providers.iter();
        providers.all(|provider| matches!(provider.kind, ProviderKind::Extension(_)))
    }

    /// Adds all that `more` declares.
    ///
    /// # Errors
    /// If the two define one name differently.
    pub fn absorb(&mut self, more: &Self) -> Result<()> {
        let (ours, mut theirs) = (&mut self.registry, more.registry.clone());
        theirs.types.retain(|def| def.kind != TypeKind::Foreign || !ours.declares(&def.name));
        ours.types.retain(|def| def.kind != TypeKind::Foreign || !theirs.declares(&def.name));
        let clash = (join(&mut ours.types, theirs.types))
            .or(join(&mut ours.constants, theirs.constants))
            .or(join(&mut ours.macros, theirs.macros))
            .or(join(&mut ours.commands, theirs.commands))
            .or(join(&mut ours.providers, theirs.providers));
        join(&mut ours.skipped, theirs.skipped);
        if let Some(name) = clash {
            let first = self.place_of(&name).map(|at| format!("{}:{}", at.source.name, at.line()));
            let error = Diagnostic::error(format!("`{name}` is defined differently in two files"));
            let help = format!("the other definition is at {}", first.unwrap_or_default());
            return Err(error.at(more.place_of(&name)).help(help));
        }
        self.warnings.extend_from_slice(&more.warnings);
        self.files.extend_from_slice(&more.files);
        self.sources.extend_from_slice(&more.sources);
        self.validate()
    }
}

/// Returns a name that both have, with different meanings.
fn join<T: Named + PartialEq>(ours: &mut Vec<T>, mut theirs: Vec<T>) -> Option<String> {
    theirs.retain(|item| !ours[entries(ours, item.name())].contains(item));
    let clash = theirs.iter().find(|item| !entries(ours, item.name()).is_empty());
    let clash = clash.map(|item| item.name().to_owned());
    ours.extend(theirs);
    ours.sort_by(|a, b| a.name().cmp(b.name()));
    clash
}
