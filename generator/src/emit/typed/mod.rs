//! The typed layer.

mod arguments;
mod callbacks;
mod commands;
mod convert;
mod extensions;
mod groups;
mod handles;
mod properties;
mod queries;
mod structs;

use super::docs::Documenter;
use super::module::{Jobs, Module};
use super::rust_type::Speller;
use crate::resolve::typed::Typed;
use crate::resolve::{GroupId, Model};
use heck::ToSnakeCase;
use khronogen_templates::{Template, per_api};

/// The names of types that the generated code uses, beside those of the API's templates.
#[rustfmt::skip]
pub(crate) const TAKEN_IN_TYPED: &[&str] = &[
    "CallError", "Clone", "Command", "Copy", "Default", "Drop", "Element", "ErrorKind", "F",
    "Flags", "Fn", "FnOnce", "Group", "Keys", "LoadError", "ManuallyDrop", "None", "Ok", "Option",
    "ParseError", "Properties", "R", "Result", "Send", "Some", "String", "Sync", "T", "TextField",
    "Value", "Vec",
];

const PRELUDE: &str = "use super::*;";
const NESTED_PRELUDE: &str = "use super::super::*;";

const COMMON_IMPORTS: &str = "\
pub use support::Element;
use std::ffi::{c_char, c_long, c_ulong, c_void};
use std::{mem, mem::ManuallyDrop, ptr};
use support::convert;
use sys::Command;
";

/// What every emitter of this layer works from.
#[derive(Clone, Copy)]
struct Layer<'a> {
    model: &'a Model<'a>,
    typed: &'a Typed<'a>,
    docs: &'a Documenter<'a>,
    speller: Speller<'a>,
}

pub(super) fn add_to<'a>(
    module: &mut Module,
    typed: &'a Typed<'a>,
    docs: &'a Documenter<'a>,
    templates: &[&Template],
    jobs: &mut Jobs<'a>,
) {
    let model = typed.model;
    let layer =
        Layer { model, typed, docs, speller: Speller { types: &model.types, outside_sys: true } };
    module.text += "pub use support::ParseError;\n";
    let groups = typed
        .groups
        .iter()
        .enumerate()
        .map(|(index, group)| (model.namer.topic(&group.name).to_owned(), GroupId(index)));
    module.children.push(Module::flattened("groups", "Flag and value types.").by_topic(
        jobs,
        groups,
        move |ids| layer.groups(ids),
    ));
    if templates.is_empty() {
        return;
    }

    module.text += COMMON_IMPORTS;
    // First, so that a type's page begins with the methods that most programs want.
    module.children.extend(templates.iter().map(|template| Module::from_template(template)));
    let mut add = |name: &str, docs: &str, is_wanted: bool, emit: fn(Layer<'a>) -> String| {
        if is_wanted {
            module.children.push(Module::flattened(name, docs).with(jobs.add(move || emit(layer))));
        }
    };
    add("structs", "Structs with typed fields.", !typed.structs.is_empty(), Layer::structs);
    add("handles", "Handles.", !typed.handles.is_empty(), Layer::handles);
    add(
        "lists",
        "Property lists.",
        typed.groups.iter().any(|group| group.list.is_some()),
        Layer::lists,
    );
    add(
        "callbacks",
        "Closure types, and the functions that drivers call them through.",
        !typed.callbacks.is_empty(),
        Layer::callbacks,
    );
    add(
        "extensions",
        "The values whose methods are extensions' commands.",
        !typed.extensions.is_empty(),
        Layer::extensions,
    );
    add("providers", "Who provides each command.", true, Layer::providers);
    add(
        "answers",
        "The types that queries answer with.",
        typed.functions.iter().any(|function| !function.queries.is_empty()),
        Layer::answers,
    );

    let functions =
        typed.functions.iter().map(|function| (model.topic(&function.command.ir.name), function));
    module.children.push(Module::flattened("methods", "The typed form of each command.").by_topic(
        jobs,
        functions,
        move |list| layer.commands(list),
    ));
    let answering = typed.functions.iter().filter(|function| !function.queries.is_empty());
    let answering: Vec<_> = answering
        .map(|function| (format!("of_{}", function.owner.name().to_snake_case()), function))
        .collect();
    if !answering.is_empty() {
        module.children.push(Module::flattened("queries", "A method for each query.").by_topic(
            jobs,
            answering,
            move |list| layer.queries(list),
        ));
    }

    if typed.is_fallible() {
        module.text += "pub use support::ErrorKind;\n";
        module.children.extend([&per_api::CALL, &per_api::PROCESS].map(Module::from_template));
    }
}
