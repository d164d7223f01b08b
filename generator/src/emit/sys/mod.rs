//! The `sys` layer: the API under its C names.

mod commands;
mod constants;
mod loader;
mod macros;
mod providers;
mod records;
mod trace;
mod types;

use super::docs::Documenter;
use super::module::{Jobs, Module};
use super::rust_type::{FFI_TYPES, Speller};
use crate::plan::Sys;
use khronogen_registry::ir::ProviderKind;
use khronogen_templates::per_api;
use std::collections::BTreeMap;

/// What every emitter of this layer works from.
#[derive(Clone, Copy)]
struct Printer<'a> {
    sys: &'a Sys<'a>,
    docs: &'a Documenter<'a>,
    speller: Speller<'a>,
}

pub(super) fn module<'a>(
    sys: &'a Sys<'a>,
    docs: &'a Documenter<'a>,
    jobs: &mut Jobs<'a>,
) -> Module {
    let printer = Printer { sys, docs, speller: Speller { types: &sys.types, outside_sys: false } };
    let docs = format!(
        "{} as it is in C: its types, its constants, and a table of its commands.",
        sys.title
    );
    let mut module = Module::public("sys", &docs);
    module.attributes = ALLOWED.to_owned();

    let own =
        sys.definitions.iter().filter(|it| it.defined_by.is_none()).map(|it| (&*it.topic, it));
    let mut types =
        Module::flattened("types", "Types.").by_topic(jobs, own, move |it| printer.types(it));
    types.text += &format!("\n{}\n", FFI_TYPES.replace("use ", "pub(super) use "));
    let mut fields = sys.definitions.iter().flat_map(|it| it.form.fields());
    if fields.any(|field| !field.bit_fields().is_empty()) {
        let mut bit_fields = Module::private(per_api::BIT_FIELDS.name, "");
        bit_fields.text = per_api::BIT_FIELDS.text.to_owned();
        types.children.push(bit_fields);
    }
    let mut shared = BTreeMap::<_, Vec<_>>::new();
    for definition in &sys.definitions {
        definition
            .defined_by
            .as_ref()
            .inspect(|(features, _)| shared.entry(features).or_default().push(definition));
    }
    for (features, definitions) in shared {
        let feature = &features[0];
        let stand_ins = definitions.clone();
        let with = Module::flattened(&format!("with_{feature}"), "")
            .with(jobs.add(move || printer.imports(&definitions)));
        let without = Module::flattened(&format!("without_{feature}"), "")
            .with(jobs.add(move || printer.types(&stand_ins)));
        types.children.extend([with.only_if(features, true), without.only_if(features, false)]);
    }
    module.children.push(types.with(jobs.add(move || printer.alignments())));

    let constants = sys.constants.iter().map(|constant| (&*constant.topic, constant));
    module.children.push(Module::flattened("constants", "Constants.").by_topic(
        jobs,
        constants,
        move |it| printer.constants(it),
    ));
    if !sys.macros.is_empty() {
        module.children.push(
            Module::flattened("macros", "Function-like macros.")
                .with(jobs.add(move || printer.macros())),
        );
    }
    if !sys.commands.is_empty() {
        let commands = sys.commands.iter().map(|(command, topic)| (&**topic, *command));
        module.children.extend([
            Module::private("commands", "A method for each command.").by_topic(
                jobs,
                commands,
                move |it| printer.commands(it),
            ),
            Module::flattened("names", "What the table of commands is filled from.")
                .with(jobs.add(move || printer.loader())),
            Module::from_template(&per_api::TABLE),
            Module::private("traced_calls", "What the feature `trace` knows of the commands.")
                .with(jobs.add(move || printer.trace()))
                .for_trace(),
        ]);
    }
    let (has_library, has_tables) = (sys.library.is_some(), !sys.tables.is_empty());
    let loaders = [
        (&per_api::LEVELS, has_tables),
        (&per_api::SYSTEM_LIBRARY, has_library),
        (&per_api::OPEN, has_library && !has_tables),
    ];
    module
        .children
        .extend(loaders.into_iter().filter(|it| it.1).map(|it| Module::from_template(it.0)));
    if sys
        .origins
        .providers
        .iter()
        .any(|provider| matches!(provider.kind, ProviderKind::Extension(_)))
    {
        let mut extensions = Module::public(
            "extensions",
            "What each extension adds. These modules are documentation only.",
        );
        extensions.attributes = "#[cfg(doc)]\n".to_owned();
        module.children.push(extensions.with(jobs.add(move || printer.extensions())));
    }
    module.children.extend(sys.templates.iter().map(|template| Module::from_template(template)));
    module
}

const ALLOWED: &str = "#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
#[allow(clippy::approx_constant, clippy::manual_dangling_ptr, clippy::zero_ptr)]
#[allow(clippy::enum_variant_names, clippy::upper_case_acronyms)]
";
