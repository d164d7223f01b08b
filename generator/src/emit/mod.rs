//! Writes a resolved API down as Rust. No file here knows the name of any API.

mod code;
mod docs;
mod layout;
mod module;
mod report;
mod rust_type;
mod sys;
mod typed;

pub(crate) use layout::{SUPPORT, crate_files, manifest, single_file};
pub(crate) use sys::is_taken_in_sys;
pub(crate) use typed::TAKEN_IN_TYPED;

use crate::bindings::Chosen;
use crate::resolve::Model;
use crate::resolve::typed::Typed;
use docs::Documenter;
use khronogen_templates::{Template, support};
use module::{Jobs, Module};

/// All that is generated for one API.
pub(crate) struct Api {
    /// The cargo feature that turns it on.
    pub feature: String,
    pub title: String,
    pub module: Module,
    /// The shared templates that it uses.
    pub support: Vec<&'static Template>,
    /// The list of the spec's names that are not emitted.
    pub report: String,
}

pub(crate) fn api(model: &Model, typed: Option<&Typed>, templates: &Chosen) -> Api {
    let documenter = Documenter::new(model, typed);
    let mut jobs = Jobs::default();
    let mut module = Module::public(model.module(), &introduction(model, typed.is_some()));
    module.attributes = ALLOWED.to_owned();
    let mut support = templates.support.clone();

    if sys::has_loader(model) {
        support.push(&support::LIBRARY);
    }
    if typed.is_some() {
        support.extend(support::GROUPS);
    }
    if !support.is_empty() {
        module.text += "\nuse super::support;\n";
    }
    if sys::has_loader(model) {
        module.text += "pub use support::LoadError;\n";
    }
    if model.api.only_64_bit {
        let message = format!("{} is available on 64-bit targets only", model.title());
        module.text += &format!(
            "\n#[cfg(not(target_pointer_width = \"64\"))]\ncompile_error!({message:?});\n"
        );
    }
    module.children.push(sys::module(model, &documenter, &templates.sys, &mut jobs));
    if let Some(typed) = typed {
        typed::add_to(&mut module, typed, &documenter, &templates.typed, &mut jobs);
    }

    let report = jobs.add(|| report::report(model));
    let mut texts = jobs.run();
    module.fill(&mut texts);
    let (feature, title) = (model.spec.registry.api.clone(), model.title().to_owned());
    Api { feature, title, module, support, report: texts.take(report) }
}

/// The lints that the spec's shape, or a smaller selection of it, would set off.
const ALLOWED: &str = "#[allow(dead_code, deprecated, unused_imports)]
#[allow(clippy::redundant_closure, clippy::too_many_arguments, clippy::type_complexity)]
";

fn introduction(model: &Model, is_typed: bool) -> String {
    let mut docs = format!("{}.\n\n", model.title());
    if is_typed {
        docs += khronogen_templates::of_api(&model.spec.registry.api).introduction;
        docs += "Each item here can be found by searching for its C name. ";
    }
    docs += "[`sys`] has the API as it is in C.";
    if let Some(reference) = &model.api.reference {
        docs += &format!("\n\nReference: <{reference}>");
    }
    docs
}
