//! Lays the modules out as a crate, or as one file.

use super::Api;
use super::code::comment_line;
use super::module::{Exposure, Module};
use crate::{GENERATED_MARK, plan::SUPPORT};
use khronogen_templates::{Template, support};
use std::collections::BTreeMap;

fn header(comment: &str) -> String {
    format!(
        "{comment} {GENERATED_MARK}. Change the generator, a template or an override instead.\n"
    )
}

pub(crate) fn crate_files(apis: &[Api]) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut root = header("//") + &crate_docs(apis);
    let support = support_module(apis, true);
    let modules = apis
        .iter()
        .map(|api| (&api.module, gate([api])))
        .chain(support.iter().map(|module| (module, String::new())));
    for (module, gate) in modules {
        // The generator's printer has formatted it.
        root += &format!("\n{gate}#[rustfmt::skip]\n{}", declaration(module, "", ";"));
        add_files(module, "", &mut files);
    }
    files.insert("lib.rs".to_owned(), root);
    for api in apis {
        files.insert(format!("{}/left-out.txt", api.module.name), header("#") + &api.report);
    }
    files
}

fn add_files(module: &Module, folder: &str, files: &mut BTreeMap<String, String>) {
    let Module { name, text, children, .. } = module;
    let mut text = header("//") + text;
    if children.is_empty() {
        files.insert(format!("{folder}{name}.rs"), text);
        return;
    }
    text.push('\n');
    for child in children {
        let gate = child.only_if.as_ref().map_or(String::new(), |(feature, is_on)| match is_on {
            true => format!("#[cfg(feature = \"{feature}\")]\n"),
            false => format!("#[cfg(not(feature = \"{feature}\"))]\n"),
        });
        text += &declaration(child, &gate, ";");
        add_files(child, &format!("{folder}{name}/"), files);
    }
    files.insert(format!("{folder}{name}/mod.rs"), text);
}

pub(crate) fn single_file(apis: &[Api]) -> String {
    fn inline(module: &Module) -> String {
        let children: String = module
            .children
            .iter()
            .filter(|it| it.only_if.as_ref().is_none_or(|it| it.1))
            .map(inline)
            .collect();
        declaration(module, "", &format!(" {{\n{}{children}}}", module.text))
    }
    let support = support_module(apis, false);
    // The including crate need not have the feature that the templates ask about, nor use
    // all that is here.
    let modules = apis.iter().map(|api| &api.module).chain(&support);
    modules
        .fold(header("//"), |text, module| {
            text + "\n#[allow(dead_code, unexpected_cfgs)]\n" + &inline(module)
        })
        .replace("```no_run", "```ignore")
}

fn declaration(module: &Module, gate: &str, body: &str) -> String {
    let Module { name, attributes, .. } = module;
    match module.exposure {
        Exposure::Public => format!("{attributes}pub mod {name}{body}\n"),
        Exposure::Private => format!("{attributes}mod {name}{body}\n"),
        Exposure::Flattened | Exposure::Template => {
            let visibility = if module.exposure == Exposure::Template { "pub(crate) " } else { "" };
            format!(
                "{gate}{attributes}{visibility}mod {name}{body}\n{gate}{attributes}pub use {name}::*;\n"
            )
        }
    }
}

fn features<'a>(apis: impl IntoIterator<Item = &'a Api>) -> Vec<String> {
    apis.into_iter().map(|api| format!("feature = \"{}\"", api.feature)).collect()
}

/// The attribute that compiles an item only for these APIs.
fn gate<'a>(apis: impl IntoIterator<Item = &'a Api>) -> String {
    match features(apis).as_slice() {
        [one] => format!("#[cfg({one})]\n"),
        many => format!("#[cfg(any({}))]\n", many.join(", ")),
    }
}

fn uses(api: &Api, template: &Template) -> bool {
    api.support.iter().any(|used| used.name == template.name)
}

fn support_module(apis: &[Api], is_gated: bool) -> Option<Module> {
    let templates: BTreeMap<_, _> = apis
        .iter()
        .flat_map(|api| &api.support)
        .map(|template| (template.name, template))
        .collect();
    let mut module = Module::public(SUPPORT, "What the APIs have in common.");
    let all = features(apis).join(", ");
    module.attributes = "#[allow(unused_imports)]\n".to_owned();
    if is_gated {
        // Each API uses a part of it.
        module.attributes += &format!("#[cfg_attr(not(all({all})), allow(dead_code))]\n");
    }
    for template in templates.into_values() {
        let mut child = Module::from_template(template);
        if is_gated {
            child.attributes = gate(apis.iter().filter(|api| uses(api, template)));
        }
        module.children.push(child);
    }
    (!module.children.is_empty()).then_some(module)
}

fn crate_docs(apis: &[Api]) -> String {
    let mut docs = "\
//! Bindings that find their drivers at run time. Nothing is linked, and no SDK is needed.
//!
//! | API | module | cargo feature |
//! |---|---|---|
"
    .to_owned();
    for Api { title, module, feature, .. } in apis {
        docs += &format!("//! | {} | `{}` | `{feature}` |\n", comment_line(title), module.name);
    }
    docs + "//!\n//! No feature is on by default. Search for any C name to find its Rust form.\n"
}

pub(crate) fn manifest(apis: &[Api], package: &str) -> String {
    let mut text = header("#");
    text += &format!("[package]\nname = \"{package}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n");
    text += concat!("rust-version = \"", env!("CARGO_PKG_RUST_VERSION"), "\"\n\n[features]\n");
    for api in apis {
        let needs = if uses(api, &support::LIBRARY) { "\"dep:libloading\"" } else { "" };
        text += &format!("{} = [{needs}]\n", api.feature);
    }
    text += "\n# The examples are written for the whole API, under its usual names.\n[lib]\ndoctest = false\n\n[dependencies]\n";
    if apis.iter().any(|api| uses(api, &support::ELEMENT)) {
        text += "bytemuck = { version = \"1.25\", optional = true, features = [\"min_const_generics\"] }\n";
    }
    if apis.iter().any(|api| uses(api, &support::LIBRARY)) {
        text += "libloading = { version = \"0.9\", optional = true }\n";
    }
    let others = BTreeMap::from_iter(apis.iter().flat_map(|api| api.dependencies.clone()));
    text.extend(others.iter().map(|(name, version)| format!("{name} = {version:?}\n")));
    text + "\n# A part of an API uses a part of the code that it rests on.\n[lints.rust]\ndead_code = \"allow\"\n"
}
