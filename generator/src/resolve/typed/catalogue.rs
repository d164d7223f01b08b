//! For a registry in vk.xml's manner: other names of items, and the tables that its runtime reads.

use super::{Kind, Planner};
use crate::plan::{FieldTy, Form, Shape, Synonym};
use crate::resolve::names::Scope;
use khronogen_registry::ir::{ProviderKind, Type, Value};

impl<'a> Planner<'_, 'a> {
    /// A type keeps the name that it had in an extension, when that is promoted. Numbers and macros
    /// lose their prefix, so that a program needs nothing of `sys`.
    pub(super) fn resolve_synonyms(&mut self) {
        let model = self.model;
        let mut wanted = Vec::new();
        for definition in
            model.definitions.iter().filter(|it| it.predicate.is_none() && model.has_typed_enums)
        {
            let (c_name, Form::Alias(ty)) = (&*definition.ir.name, &definition.form) else {
                continue;
            };
            let name = self.type_name(c_name);
            let of = self.shape_by_type(&Type::Named(c_name.into())).named().cloned();
            let is_number =
                name != c_name && model.types.number(ty).is_some() && self.has_builders();
            // Bits and their flags are one type.
            if !self.ids.contains_key(&(c_name, Kind::Itself))
                && !name.contains("FlagBits")
                && (of.is_some() || is_number)
            {
                wanted.extend(name.starts_with(char::is_uppercase).then_some((name, c_name, of)));
            }
        }
        if self.has_builders() {
            let constants =
                model.constants.iter().filter(|it| it.groups.is_empty()).map(|it| it.ir);
            let numbers = constants.filter(|it| {
                !matches!(it.value, Value::Text(_))
                    && it.condition.is_none()
                    && !it.name.ends_with("_SPEC_VERSION")
            });
            let bare = |name: &str| model.namer.without_prefix(name).to_owned();
            wanted.extend(numbers.map(|it| (bare(&it.name), &*it.name, None)));
            wanted.extend(
                model.macros.iter().map(|it| (bare(&it.0.name).to_lowercase(), &*it.0.name, None)),
            );
        }
        for (name, c_name, of) in wanted {
            if self.type_names.claim_alone(c_name, &name).is_ok() {
                self.plan.synonyms.push(Synonym { name, c_name, of, topic: model.topic(c_name) });
            }
        }
    }

    pub(super) fn resolve_catalogue(&mut self) {
        if !self.has_builders() {
            return;
        }
        let (model, mut names) = (self.model, Scope::default());
        for provider in &model.spec.registry.providers {
            match &provider.kind {
                ProviderKind::Version { number, .. } => {
                    _ = self.plan.catalogue.versions.insert(&provider.name, *number)
                }
                ProviderKind::Extension(it)
                    if it.level.is_some() && !model.unselected.contains(&*provider.name) =>
                {
                    let short = model
                        .namer
                        .chosen(&provider.name)
                        .unwrap_or(model.namer.without_prefix(&provider.name).into());
                    let claimed = names.claim(
                        &provider.name,
                        [short.to_uppercase(), provider.name.to_uppercase()],
                    );
                    let name = self.claim(&provider.name, claimed);
                    self.plan.catalogue.extensions.push((provider, it, name));
                }
                _ => {}
            }
        }
        let formats = model.spec.registry.formats.iter().filter_map(|format| {
            let planes = format.planes.iter().map(|it| self.value_of(&it.compatible));
            Some((self.value_of(&format.name)?, format, planes.collect::<Option<_>>()?))
        });
        let mut formats = Vec::from_iter(formats);
        formats.sort_by_key(|it| it.0);
        let is_switch = |ty: &FieldTy| match ty {
            FieldTy::Of(Shape::Wrapped(name)) => name.id == "Bool32",
            other => matches!(other, FieldTy::Tag | FieldTy::Link),
        };
        let builders = self.plan.builders.iter().enumerate();
        let switches = builders
            .filter(|it| !it.1.ir.is_returned && it.1.fields.iter().all(|it| is_switch(&it.ty)));
        (self.plan.catalogue.switches, self.plan.catalogue.formats) =
            (switches.map(|it| it.0).collect(), formats);
    }

    /// That of a member of an enum, whether it is selected or not.
    pub(super) fn value_of(&self, constant: &str) -> Option<i128> {
        match self.model.spec.registry.constant(constant)?.value {
            Value::Int(value @ 0..=0x7FFF_FFFF) => Some(value),
            _ => None,
        }
    }
}
