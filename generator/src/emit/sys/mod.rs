//! The `sys` layer: the API under its C names.

mod commands;
mod constants;
mod loader;
mod macros;
mod providers;
mod types;

use super::docs::Documenter;
use super::module::{Jobs, Module};
use super::rust_type::{FFI_TYPES, Speller};
use crate::resolve::Model;
use khronogen_registry::ir::ProviderKind;
use khronogen_templates::{Template, per_api};

/// What every emitter of this layer works from.
#[derive(Clone, Copy)]
struct Sys<'a> {
    model: &'a Model<'a>,
    docs: &'a Documenter<'a>,
    speller: Speller<'a>,
}

/// Whether the generated code has its own use for `name` in `sys`.
pub(crate) fn is_taken_in_sys(name: &str) -> bool {
    #[rustfmt::skip]
    return matches!(name,
        "Command" | "Commands" | "Copy" | "Clone" | "Default" | "Option" | "None" | "Some" | "Ok"
        | "Err" | "COUNT" | "SYMBOLS" | "TITLE" | "LIBRARIES" | "INSTALL" | "std" | "str" | "bool"
        | "i8" | "i16" | "i32" | "i64" | "isize" | "u8" | "u16" | "u32" | "u64" | "usize" | "f32"
        | "f64" | "c_char" | "c_schar" | "c_uchar" | "c_short" | "c_ushort" | "c_int" | "c_uint"
        | "c_long" | "c_ulong" | "c_longlong" | "c_ulonglong" | "c_void" | "types" | "constants"
        | "commands" | "macros" | "names" | "table" | "open" | "extensions" | "address" | "command"
        | "all" | "empty" | "fill" | "fill_all" | "function" | "has" | "line_in" | "load_with"
        | "name" | "open_path" | "symbol" | "symbols" | "each" | "at" | "cut"
        | "Symbols");
}

/// Whether `sys` can find the system's library by itself.
pub(super) fn has_loader(model: &Model) -> bool {
    !model.commands.is_empty() && !model.api.libraries.is_empty()
}

pub(super) fn module<'a>(
    model: &'a Model<'a>,
    docs: &'a Documenter<'a>,
    templates: &[&Template],
    jobs: &mut Jobs<'a>,
) -> Module {
    let sys = Sys { model, docs, speller: Speller { types: &model.types, outside_sys: false } };
    let title = model.title();
    let mut module = Module::public(
        "sys",
        &format!("{title} as it is in C: its types, its constants, and a table of its commands."),
    );
    module.attributes = ALLOWED.to_owned();

    // A registry has few types, and they belong to many providers each.
    let is_from_header =
        |name: &str| model.home(name).is_some_and(|home| home.kind == ProviderKind::Header);
    let topic =
        |name: &str| if is_from_header(name) { model.topic(name) } else { "other".to_owned() };
    let defs = model.selected.types.iter().map(|&def| (topic(&def.name), def));
    let mut types =
        Module::flattened("types", "Types.").by_topic(jobs, defs, move |defs| sys.types(defs));
    types.text += &format!("\n{}\n", FFI_TYPES.replace("use ", "pub(super) use "));
    module.children.push(types.with(jobs.add(move || sys.alignments())));

    let constants =
        model.constants.iter().map(|constant| (model.topic(&constant.ir.name), constant));
    module.children.push(Module::flattened("constants", "Constants.").by_topic(
        jobs,
        constants,
        move |list| sys.constants(list),
    ));
    if !model.macros.is_empty() {
        module.children.push(
            Module::flattened("macros", "Function-like macros.")
                .with(jobs.add(move || sys.macros())),
        );
    }

    if !model.commands.is_empty() {
        let commands =
            model.commands.iter().map(|command| (model.topic(&command.ir.name), command.ir));
        module.children.push(Module::private("commands", "A method for each command.").by_topic(
            jobs,
            commands,
            move |list| sys.commands(list),
        ));
        module.children.push(
            Module::flattened("names", "What the table of commands is filled from.")
                .with(jobs.add(move || sys.loader())),
        );
        module.children.push(Module::from_template(&per_api::TABLE));
    }
    if has_loader(model) {
        module.children.push(Module::from_template(&per_api::OPEN));
    }
    if model
        .selected
        .providers
        .iter()
        .any(|provider| matches!(provider.kind, ProviderKind::Extension(_)))
    {
        let mut extensions = Module::public(
            "extensions",
            "What each extension adds. These modules are documentation only.",
        );
        extensions.attributes = "#[cfg(doc)]\n".to_owned();
        module.children.push(extensions.with(jobs.add(move || sys.extensions())));
    }
    module.children.extend(templates.iter().map(|template| Module::from_template(template)));
    module
}

const ALLOWED: &str = "#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals)]
#[allow(clippy::approx_constant, clippy::manual_dangling_ptr, clippy::zero_ptr)]
#[allow(clippy::enum_variant_names, clippy::upper_case_acronyms)]
";
