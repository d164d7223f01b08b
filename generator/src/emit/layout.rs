//! Lays the modules out as a crate, or as one file.

use super::Api;
use super::module::{Exposure, Module};
use crate::GENERATED_MARK;
use khronogen_templates::{Template, support};
use std::collections::BTreeMap;

/// The module that the APIs share.
pub(crate) const SUPPORT: &str = "support";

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
        root += &format!("\n{gate}#[rustfmt::skip]\n{}", declaration(module, ";"));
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
        text += &declaration(child, ";");
        add_files(child, &format!("{folder}{name}/"), files);
    }
    files.insert(format!("{folder}{name}/mod.rs"), text);
}

pub(crate) fn single_file(apis: &[Api]) -> String {
    fn inline(module: &Module) -> String {
        let children: String = module.children.iter().map(inline).collect();
        declaration(module, &format!(" {{\n{}{children}}}", module.text))
    }
    let support = support_module(apis, false);
    // The including crate need not have the feature that the templates ask about.
    let modules = apis.iter().map(|api| &api.module).chain(&support);
    modules
        .fold(header("//"), |text, module| text + "\n#[allow(unexpected_cfgs)]\n" + &inline(module))
}

fn declaration(module: &Module, body: &str) -> String {
    let Module { name, attributes, .. } = module;
    match module.exposure {
        Exposure::Public => format!("{attributes}pub mod {name}{body}\n"),
        Exposure::Private => format!("{attributes}mod {name}{body}\n"),
        Exposure::Flattened | Exposure::Template => {
            let visibility = if module.exposure == Exposure::Template { "pub(crate) " } else { "" };
            let gate = if attributes.starts_with("#[cfg") { attributes.as_str() } else { "" };
            format!("{attributes}{visibility}mod {name}{body}\n{gate}pub use {name}::*;\n")
        }
    }
}

/// The attribute that compiles an item only for these APIs.
fn gate<'a>(apis: impl IntoIterator<Item = &'a Api>) -> String {
    let features: Vec<_> =
        apis.into_iter().map(|api| format!("feature = \"{}\"", api.feature)).collect();
    match features.as_slice() {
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
    module.attributes = "#[allow(dead_code, unused_imports)]\n".to_owned();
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
        docs += &format!("//! | {title} | `{}` | `{feature}` |\n", module.name);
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
    text += "\n[dependencies]\n";
    if apis.iter().any(|api| uses(api, &support::ELEMENT)) {
        text += "bytemuck = { version = \"1.25\", optional = true, features = [\"min_const_generics\"] }\n";
    }
    if apis.iter().any(|api| uses(api, &support::LIBRARY)) {
        text += "libloading = { version = \"0.9\", optional = true }\n";
    }
    text
}
