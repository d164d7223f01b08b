//! The part of a unit that its feature `<unit>-core` has: the line `core` of `[features]`.
//!
//! Only functions are left out of it, so that a value of any type can still be named and printed.

use super::Model;
use crate::Unit;
use crate::plan::{Core, Gate, Typed};
use crate::select::{Selected, names_in};
use foldhash::HashSet;
use khronogen_registry::overrides::matches;

pub(super) const CORE: &str = "core";

impl<'a> Model<'a> {
    /// Its `patterns` choose extensions; those after a `!` take commands out again.
    pub(super) fn resolve_core(
        &mut self,
        unit: &'a Unit,
        selected: &Selected<'a>,
        patterns: &[String],
    ) {
        let providers = selected.choice.narrowed(patterns.iter().filter(|it| !it.starts_with('!')));
        let sections = providers
            .iter()
            .flat_map(|it| &it.sections)
            .filter(|it| !it.removes && selected.choice.applies(it));
        let is_taken_out = |name: &&str| {
            self.spec.registry.command(name).is_some()
                && patterns.iter().filter_map(|it| it.strip_prefix('!')).any(|it| matches(it, name))
        };
        let mut within =
            HashSet::from_iter(sections.flat_map(names_in).filter(|name| !is_taken_out(name)));
        within.extend(providers.iter().map(|it| &*it.name));
        for name in
            unit.templates.sys.iter().chain(&unit.templates.runtime).flat_map(|it| it.needs())
        {
            within.insert(name);
            // Its method may be one of its extension's value.
            within.extend(
                self.home(name)
                    .filter(|_| self.spec.registry.command(name).is_some())
                    .map(|it| &*it.name),
            );
        }

        let commands =
            selected.commands.iter().map(|it| &*it.name).filter(|name| !within.contains(name));
        for name in commands.clone() {
            let topic = self.gated_topic(&self.topic(name), &unit.name);
            self.sys.gated.insert(name, topic);
        }
        let others = selected
            .choice
            .providers
            .iter()
            .map(|it| &*it.name)
            .chain(selected.constants.iter().map(|it| &*it.name));
        let beyond = others.filter(|name| !within.contains(name)).chain(commands).collect();
        let feature = format!("{}-{CORE}", unit.name);
        self.sys.features = vec![(unit.name.clone(), vec![feature.clone()])];
        self.sys.core = Some(Core { feature, whole: &unit.name, beyond });
    }

    fn gated_topic(&mut self, plain: &str, feature: &str) -> String {
        let topic = format!("in_all_{plain}");
        self.sys
            .gates
            .insert(topic.clone(), Gate { features: vec![feature.to_owned()], platforms: None });
        topic
    }

    /// A helper or a query is in the core if all that it needs is.
    pub(super) fn divide_by_core(&mut self, unit: &'a Unit, typed: &mut Typed<'a>) {
        let Some(mut core) = self.sys.core.take() else { return };
        for query in &mut typed.queries {
            if [query.name.c_name, query.by.c_name].iter().any(|name| core.beyond.contains(name)) {
                query.topic = self.gated_topic(&query.topic, core.whole);
            }
        }
        let is_command_or_provider = |name: &&str| {
            self.command(name).is_some() || self.spec.registry.provider(name).is_some()
        };
        while let Some(extra) = unit.templates.extras.iter().find(|it| {
            let mut needs =
                it.needs().filter(is_command_or_provider).chain(it.fellows.iter().copied());
            !core.beyond.contains(it.name) && needs.any(|name| core.beyond.contains(name))
        }) {
            core.beyond.insert(extra.name);
        }
        self.sys.core = Some(core);
    }
}
