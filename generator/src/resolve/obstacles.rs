//! What keeps an item from being bound, and the warnings that name each cause once.

use super::Model;
use crate::plan::Bare;
use crate::prose::{counted, list};
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{Primitive, Record, Signature, Type, TypeKind};
use khronogen_registry::overrides::matches;
use std::collections::BTreeMap;

/// With more than this, a warning counts what a type takes with it and does not name it.
const NAMED: usize = 3;

pub(super) enum Obstacle<'a> {
    /// It needs a value of this type, which is opaque.
    Opaque(&'a str),
    Own(String),
}

/// An item that was selected, and cannot be emitted as it is.
pub(super) struct Dropped<'a> {
    pub name: &'a str,
    pub reason: String,
    /// The types that it comes down to. None where the cause is its own.
    roots: Vec<&'a str>,
}

impl<'a> Model<'a> {
    pub fn signature_obstacles(&self, signature: &Signature) -> Vec<Obstacle<'a>> {
        let returns = Some(&signature.returns).filter(|ty| !self.types.is(ty, Primitive::Void));
        let mut obstacles = Vec::new();
        for ty in signature.params.iter().map(|param| &param.ty).chain(returns) {
            obstacles.extend(self.value_obstacles(ty));
            if self.types.names_of(ty).any(|def| self.types.passed_otherwise.contains(&*def.name)) {
                obstacles.push(Obstacle::Own(format!(
                    "it takes `{ty}` by value, which Rust would pass in other registers"
                )));
            }
        }
        obstacles
    }

    pub fn value_obstacles(&self, ty: &Type) -> Vec<Obstacle<'a>> {
        match (self.types.bare(ty), self.types.names_of(ty).last()) {
            (Bare::Opaque, Some(def)) => vec![Obstacle::Opaque(&def.name)],
            (Bare::Opaque | Bare::Primitive(Primitive::Void), _) => {
                vec![Obstacle::Own(format!("it takes `{ty}` by value, which has no size"))]
            }
            _ => self.inner_obstacles(ty),
        }
    }

    pub fn inner_obstacles(&self, ty: &Type) -> Vec<Obstacle<'a>> {
        match ty {
            Type::Primitive(_) | Type::Named(_) => Vec::new(),
            Type::Pointer { to, .. } => self.inner_obstacles(to),
            Type::Array(item, _) => self.value_obstacles(item),
            Type::Function(signature) => self.signature_obstacles(signature),
            Type::Record(_) => {
                vec![Obstacle::Own("it uses a struct or union that has no name".into())]
            }
        }
    }

    pub fn record_obstacles(&self, record: &Record) -> Vec<Obstacle<'a>> {
        if record.fields.is_empty() {
            return vec![Obstacle::Own("it has no fields".into())];
        }
        let types = &self.types;
        let of_fields = record.fields.iter().flat_map(|field| match field.ty.array_item() {
            ty if field.bits.is_some()
                && types.integer(ty).is_none()
                && !matches!(types.bare(ty), Bare::Primitive(Primitive::Bool) | Bare::Opaque) =>
            {
                vec![Obstacle::Own(format!(
                    "it has a bit-field of `{ty}`, which is not one integer type on all targets"
                ))]
            }
            Type::Record(inner) => self.record_obstacles(inner),
            item => self.value_obstacles(item),
        });
        of_fields.collect()
    }

    /// Leaves `name` out, if there are any `obstacles`.
    pub fn is_stopped_by(&mut self, name: &'a str, obstacles: Vec<Obstacle<'a>>) -> bool {
        let (mut roots, mut own) = (Vec::new(), None);
        for obstacle in obstacles {
            match obstacle {
                Obstacle::Own(reason) => own = own.or(Some(reason)),
                Obstacle::Opaque(ty) => match self.dropped_at.get(ty) {
                    Some(&index) if !self.dropped[index].roots.is_empty() => {
                        roots.extend_from_slice(&self.dropped[index].roots)
                    }
                    _ => roots.push(ty),
                },
            }
        }
        roots.sort_unstable();
        roots.dedup();
        roots.retain(|_| own.is_none());
        let needs = || {
            let needs = roots.iter().map(|root| format!("`{root}`, which {}", self.state_of(root)));
            (!roots.is_empty())
                .then(|| format!("it needs {}", Vec::from_iter(needs).join(", and ")))
        };
        let Some(reason) = own.or_else(needs) else { return false };
        let as_type = if self.types.def(name).is_some() { "opaque, as " } else { "" };
        self.dropped_at.insert(name, self.dropped.len());
        self.dropped.push(Dropped { name, reason: format!("{as_type}{reason}"), roots });
        true
    }

    /// Whether `[types]` can give it a definition.
    fn is_undefined(&self, name: &str) -> bool {
        self.types.def(name).is_some_and(|def| def.kind == TypeKind::Foreign)
            && !self.types.left_out.contains(name)
    }

    fn state_of(&self, root: &str) -> &'static str {
        if self.is_undefined(root) { "has no definition" } else { "is opaque" }
    }

    pub fn warnings_of_dropped(&self) -> Vec<Diagnostic> {
        let mut by_root = BTreeMap::<_, Vec<_>>::new();
        for Dropped { name, roots, .. } in &self.dropped {
            roots.iter().for_each(|&root| by_root.entry(root).or_default().push(*name));
        }
        let mut warnings = Vec::new();
        for (pattern, file) in &self.api.other_files {
            let is_its = |root: &&str| matches(pattern, root) && self.is_undefined(root);
            let count = self.definitions.iter().filter(|it| is_its(&&*it.name)).count();
            let mut names = Vec::from_iter(
                by_root.iter().filter(|it| is_its(it.0)).flat_map(|it| it.1.clone()),
            );
            by_root.retain(|root, _| !is_its(root));
            names.sort_unstable();
            names.dedup();
            let also = (!names.is_empty()).then(|| format!(", and {}", self.are_left_out(&names)));
            let message = format!(
                "without {file}, `{pattern}` ({}) is opaque{}",
                counted(count, "type"),
                also.unwrap_or_default()
            );
            warnings.extend(
                (count > 0).then(|| {
                    Diagnostic::warning(message).help(format!("give {file} as a spec too"))
                }),
            );
        }
        for Dropped { name, reason, .. } in self.dropped.iter().filter(|it| it.roots.is_empty()) {
            let others = by_root.remove(name).map(|it| format!("; so {}", self.are_left_out(&it)));
            let others = others.unwrap_or_default();
            warnings.push(Diagnostic::warning(format!("`{name}` is left out: {reason}{others}")));
        }
        for (root, names) in by_root {
            let (state, names) = (self.state_of(root), self.are_left_out(&names));
            let warning = Diagnostic::warning(format!("`{root}` {state}, so {names}"));
            warnings.push(match self.is_undefined(root) {
                true => warning.help(format!(
                    "give its C type, or a Rust path, in an overrides file:\n[types]\n{root} = \"<C type>\""
                )),
                false => warning,
            });
        }
        warnings
    }

    /// `62 commands and 3 types are left out`
    fn are_left_out(&self, names: &[&str]) -> String {
        let mut counts = BTreeMap::<_, usize>::new();
        for name in names {
            let kind = match self.types.def(name) {
                Some(_) => "type",
                None if self.spec.registry.command(name).is_some() => "command",
                None => "constant",
            };
            *counts.entry(kind).or_default() += 1;
        }
        let parts: Vec<_> = match names.len() {
            0..=NAMED => names.iter().map(|name| format!("`{name}`")).collect(),
            _ => counts.into_iter().map(|(kind, count)| counted(count, kind)).collect(),
        };
        format!("{} {} left out", list(&parts), if names.len() == 1 { "is" } else { "are" })
    }
}
