//! The typed layer.

mod arguments;
mod builders;
mod callbacks;
mod catalogue;
mod commands;
mod convert;
mod groups;
mod handles;
mod properties;
mod providers;
mod queries;
mod setters;
mod structs;

use super::docs::Documenter;
use super::module::{Exposure, Jobs, Module};
use super::rust_type::Speller;
use crate::plan::{Sys, Typed};

const PRELUDE: &str = "use super::*;";
const NESTED_PRELUDE: &str = "use super::super::*;";

const COMMON_IMPORTS: &str = "\
pub use support::Element;
use std::ffi::{c_char, c_long, c_ulong, c_void};
use std::{mem, mem::ManuallyDrop, ptr};
use support::convert;
use sys::Command;
";

const BUILDERS_IMPORTS: &str = "\
pub use support::{ErrorKind, TextField};
use std::{ffi::CStr, fmt, marker::PhantomData};
";

/// What every emitter of this layer works from.
#[derive(Clone, Copy)]
struct Layer<'a> {
    sys: &'a Sys<'a>,
    typed: &'a Typed<'a>,
    docs: &'a Documenter<'a>,
    speller: Speller<'a>,
}

pub(super) fn add_to<'a>(
    module: &mut Module,
    sys: &'a Sys<'a>,
    typed: &'a Typed<'a>,
    docs: &'a Documenter<'a>,
    jobs: &mut Jobs<'a>,
) {
    let layer =
        Layer { sys, typed, docs, speller: Speller { types: &sys.types, outside_sys: true } };
    module.text += "pub use support::ParseError;\n";
    let groups = typed.groups.iter().map(|group| &*group.topic).zip(0..);
    module.children.extend([
        Module::flattened("groups", "Flag and value types.")
            .by_topic(jobs, groups, move |it| layer.groups(it)),
        markers(layer, jobs),
    ]);
    let members = typed
        .groups
        .iter()
        .enumerate()
        .flat_map(|(index, it)| it.members.iter().map(move |it| (index, it)));
    let members = members.filter_map(|it| Some((layer.topic_apart(it.0, it.1)?, it)));
    let synonyms = typed.synonyms.iter().map(|it| (&*it.topic, it));
    let optional = [
        Module::private("members", "The members that are behind more features than their types.")
            .by_topic(jobs, members, move |it| layer.members_apart(it)),
        Module::flattened("synonyms", "Other names of types.").by_topic(
            jobs,
            synonyms,
            move |it| layer.synonyms(it),
        ),
    ];
    module.children.extend(optional.into_iter().filter(|it| !it.children.is_empty()));
    if typed.templates.is_empty() {
        return;
    }

    module.text += COMMON_IMPORTS;
    module
        .text
        .extend(typed.aliases.iter().map(|id| format!("use self::{} as {id};\n", typed.shown(id))));
    // First, so that a type's page begins with the methods that most programs want.
    for template in &typed.templates {
        let bridged = typed.bridges.iter().filter(|it| it.0 == template.name);
        let mut child =
            bridged.fold(Module::from_template(template), |it, to| it.only_if(&[to.1], true));
        child.attributes.extend(
            sys.core
                .iter()
                .filter(|it| it.beyond.contains(template.name))
                .map(|it| format!("#[cfg(feature = \"{}\")]\n", it.whole)),
        );
        module.children.push(child);
    }
    let about_extensions = "The values whose methods are extensions' commands.";
    let (beyond, within): (Vec<_>, Vec<_>) = typed.extensions.iter().partition(|it| {
        sys.core.as_ref().is_some_and(|core| core.beyond.contains(&*it.provider.name))
    });
    let whole = sys.core.as_ref().map(|it| it.whole);
    for (name, values, feature) in
        [("extensions", within, None), ("extensions_in_all", beyond, whole)]
    {
        if !values.is_empty() {
            let child = Module::flattened(name, about_extensions)
                .with(jobs.add(move || layer.extensions(&values)));
            module
                .children
                .push(feature.into_iter().fold(child, |it, feature| it.only_if(&[feature], true)));
        }
    }
    let mut add = |name: &str, docs: &str, items: usize, emit: fn(Layer<'a>) -> String| {
        module.children.extend(
            (items > 0).then(|| Module::flattened(name, docs).with(jobs.add(move || emit(layer)))),
        );
    };
    add("structs", "Structs with typed fields.", typed.structs.len(), Layer::structs);
    let generic =
        Vec::from_iter(typed.handles.iter().filter_map(|it| Some((&*it.generic.as_ref()?.0, it))));
    add("handles", "Handles.", typed.handles.len() - generic.len(), Layer::handles);
    add("catalogue", "Extensions, formats and switches.", typed.builders.len(), Layer::catalogue);
    add("lists", "Property lists.", typed.lists.len(), Layer::lists);
    let about_callbacks = "Closure types, and the functions that drivers call them through.";
    add("callbacks", about_callbacks, typed.callbacks.len(), Layer::callbacks);
    add("providers", "Who provides each command.", typed.lists_providers.into(), Layer::providers);
    add("answers", "The types that queries answer with.", typed.queries.len(), Layer::answers);

    if !typed.builders.is_empty() {
        module.text += BUILDERS_IMPORTS;
        let mut builders = Module::flattened("structs", "Structs and unions.");
        builders.text += "#![allow(missing_docs, clippy::should_implement_trait, clippy::wrong_self_convention)]\n";
        let by_topic = typed.builders.iter().map(|it| (&*it.topic, it));
        module.children.extend([
            Module::flattened("handles", "Handles.")
                .by_topic(jobs, generic, move |it| layer.generic_handles(it)),
            builders.by_topic(jobs, by_topic, move |it| layer.builders(it)),
        ]);
    }

    let functions = typed.functions.iter().map(|function| (&*function.topic, function));
    let methods = Module::flattened("methods", "The typed form of each command.");
    module.children.push(methods.by_topic(jobs, functions, move |it| layer.commands(it)));
    if !typed.queries.is_empty() {
        let queries = typed.queries.iter().map(|query| (&*query.topic, query));
        let parent = Module::flattened("queries", "A method for each query.");
        module.children.push(parent.by_topic(jobs, queries, move |it| layer.queries(it)));
    }
    if typed.has_process_table {
        module.text += "pub use support::ErrorKind;\n";
    }
}

/// Only those that are behind a feature have files of their own.
fn markers<'a>(Layer { sys, typed, .. }: Layer<'a>, jobs: &mut Jobs<'a>) -> Module {
    let handles = typed.handles.iter().filter_map(|it| Some((&*it.generic.as_ref()?.0, &it.id)));
    let all = typed.groups.iter().map(|it| (&*it.topic, &it.id)).chain(handles);
    let (gated, others): (Vec<_>, Vec<_>) = all
        .map(|(topic, id)| (topic, typed.shown(id)))
        .partition(|it| sys.gates.contains_key(it.0));
    let others = Vec::from_iter(others.iter().map(|it| it.1));
    let mut module = Module::flattened("of", "What tells one flag or value type from another.")
        .with(jobs.add(move || Layer::markers("super::support::seal::Sealed", &others)))
        .by_topic(jobs, gated, |names| Layer::markers("super::Sealed", names));
    module.exposure = Exposure::Private;
    module
}
