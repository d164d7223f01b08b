//! Lays the modules out as a crate, or as one file.

use super::Api;
use super::code::comment_line;
use super::module::{Exposure, Module};
use crate::manifest::{Dependency, Manifest, Role};
use crate::{
    mark::first_line,
    plan::{SUPPORT, TRACE},
};
use khronogen_templates::{Template, support, trace};
use std::collections::BTreeMap;

fn add_file(files: &mut BTreeMap<String, String>, path: String, text: &str) {
    let text = first_line(if path.ends_with(".rs") { "//" } else { "#" }, Some(&path)) + text;
    files.insert(path, text);
}

pub(crate) fn crate_files(apis: &[Api]) -> BTreeMap<String, String> {
    let mut files = BTreeMap::new();
    let mut root = crate_docs(apis) + &without_std(apis);
    let support = support_module(apis, true);
    let modules =
        apis.iter().map(|api| (&api.module, gate([api]))).chain([(&support, String::new())]);
    for (module, gate) in modules {
        // The generator's printer has formatted it.
        root += &format!("\n{gate}#[rustfmt::skip]\n{}", declaration(module, "", ";"));
        add_files(module, "", &mut files);
    }
    add_file(&mut files, "lib.rs".to_owned(), &(root + &trace_at_root(apis)));
    for api in apis {
        add_file(&mut files, format!("{}/left-out.txt", api.module.name), &api.report);
    }
    files
}

fn add_files(module: &Module, folder: &str, files: &mut BTreeMap<String, String>) {
    let Module { name, text, children, .. } = module;
    if children.is_empty() {
        return add_file(files, format!("{folder}{name}.rs"), text);
    }
    let mut text = format!("{text}\n");
    for child in children {
        let gate = child.only_if.as_ref().map_or(String::new(), |(features, is_on)| {
            let predicate = any_of(features.iter());
            if *is_on {
                format!("#[cfg({predicate})]\n")
            } else {
                format!("#[cfg(not({predicate}))]\n")
            }
        });
        text += &declaration(child, &gate, ";");
        add_files(child, &format!("{folder}{name}/"), files);
    }
    add_file(files, format!("{folder}{name}/mod.rs"), &text);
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
    let modules = apis.iter().map(|api| &api.module).chain([&support]);
    let text = modules.fold(first_line("//", None), |text, module| {
        text + "\n#[allow(dead_code, unexpected_cfgs)]\n"
            + &inline(module).replace("#[allow(dead_code)]\n", "")
    });
    // All themes are on.
    let themes =
        apis.iter().flat_map(|api| &api.themes).map(|it| format!("feature = \"{}\"", it.0));
    let themes = Vec::from_iter(themes);
    let is_kept =
        |line: &&str| !line.starts_with("#[cfg") || !themes.iter().any(|it| line.contains(it));
    String::from_iter(text.split_inclusive('\n').filter(is_kept)).replace("```no_run", "```ignore")
}

fn declaration(module: &Module, gate: &str, body: &str) -> String {
    let Module { name, attributes, .. } = module;
    match module.exposure {
        Exposure::Public => format!("{attributes}pub mod {name}{body}\n"),
        Exposure::Private => format!("{gate}{attributes}mod {name}{body}\n"),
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
    format!("#[cfg({})]\n", any_of(apis.into_iter().flat_map(|api| &api.switches)))
}

pub(super) fn any_of(features: impl Iterator<Item = impl std::fmt::Display>) -> String {
    match Vec::from_iter(features.map(|it| format!("feature = \"{it}\""))).as_slice() {
        [one] => one.clone(),
        many => format!("any({})", many.join(", ")),
    }
}

fn uses(api: &Api, template: &Template) -> bool {
    api.support.iter().any(|used| used.name == template.name)
}

fn support_module(apis: &[Api], is_gated: bool) -> Module {
    // The trace prints flags as their types do.
    let templates = apis.iter().flat_map(|api| api.support.iter().copied()).chain(&support::GROUPS);
    let templates = BTreeMap::from_iter(templates.map(|template| (template.name, template)));
    let mut module = Module::public(SUPPORT, "What the APIs have in common.");
    let all = features(apis).join(", ");
    module.attributes = "#[allow(unused_imports)]\n".to_owned();
    if is_gated {
        // Each API uses a part of it.
        module.attributes += &format!("#[cfg_attr(not(all({all})), allow(dead_code))]\n");
    }
    for template in templates.into_values() {
        let mut child = Module::from_template(template);
        let users = apis
            .iter()
            .filter(|api| uses(api, template))
            .flat_map(|api| &api.switches)
            .map(String::as_str);
        let is_for_trace = support::GROUPS.iter().any(|it| it.name == template.name);
        if is_gated || users.clone().next().is_none() {
            child.attributes =
                format!("#[cfg({})]\n", any_of(users.chain(is_for_trace.then_some(TRACE))));
        }
        module.children.push(child);
    }
    let mut tracing = Module::public(TRACE, trace::INTRODUCTION);
    tracing.attributes = "#[allow(dead_code)]\n".to_owned();
    tracing.children.extend(trace::TEMPLATES.iter().map(Module::from_template));
    module.children.push(tracing.for_trace());
    module
}

/// Unless a unit's module has that name.
fn trace_at_root(apis: &[Api]) -> String {
    match apis.iter().any(|api| api.module.name == TRACE) {
        true => String::new(),
        false => format!(
            "\n#[cfg(feature = \"{TRACE}\")]\n#[doc(inline)]\npub use {SUPPORT}::{TRACE};\n"
        ),
    }
}

fn crate_docs(apis: &[Api]) -> String {
    let mut docs = "\
//! Bindings that find their drivers at run time. Nothing is linked, and no SDK is needed.
//!
//! | API | module | cargo feature |
//! |---|---|---|
"
    .to_owned();
    for Api { title, module, feature, switches, themes, .. } in apis {
        let more = switches.iter().chain(themes.iter().map(|it| &it.0)).filter(|it| *it != feature);
        let more = String::from_iter(more.map(|it| format!(", `{it}`")));
        docs +=
            &format!("//! | {} | `{}` | `{feature}`{more} |\n", comment_line(title), module.name);
    }
    docs + "//!\n//! No feature is on by default. With `trace`, calls can be printed. Search for any C name to find its Rust form.\n"
}

/// A `sys` layer that opens no library needs only `core`.
fn without_std(apis: &[Api]) -> String {
    match Vec::from_iter(apis.iter().filter(|api| !api.support.is_empty())) {
        needing if needing.len() == apis.len() => String::new(),
        needing => {
            let features = needing.iter().flat_map(|api| &api.switches).map(String::as_str);
            format!("\n#![cfg_attr(not({}), no_std)]\n", any_of(features.chain([TRACE])))
        }
    }
}

pub(crate) fn manifest<'a>(apis: &'a [Api], name: Option<&'a str>) -> Manifest<'a> {
    let dependencies = |api: &'a Api| {
        let own = [
            (&support::ELEMENT, "bytemuck", "1.25", Role::Offered(Some("min_const_generics"))),
            (&support::LIBRARY, "libloading", "0.9", Role::OfFeature),
        ];
        let own = own.into_iter().filter(|it| uses(api, it.0)).map(|it| (it.1, it.2, it.3));
        let named = api.dependencies.iter().map(|it| (&*it.0, &*it.1, Role::Always));
        let offered = api.packages.iter().map(|it| (it.0, it.1, Role::Offered(None)));
        own.chain(named).chain(offered).map(|(package, version, role)| Dependency {
            package,
            version,
            role,
        })
    };
    let features = apis
        .iter()
        .flat_map(|api| api.switches.iter().map(move |it| (&**it, dependencies(api).collect())));
    let features = [(TRACE, Vec::new())].into_iter().chain(features);
    Manifest {
        name,
        features: features.collect(),
        themes: apis.iter().flat_map(|api| &api.themes).collect(),
    }
}
