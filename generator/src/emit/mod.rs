//! Prints plans as Rust. No file here knows the name of any API, or makes a decision.

mod code;
mod docs;
mod layout;
mod module;
mod rust_type;
mod sys;
mod typed;

pub(crate) use layout::{crate_files, manifest, single_file};

use crate::plan;
use docs::Documenter;
use khronogen_templates::Template;
use module::{Jobs, Module};

/// All that is generated for one unit.
pub(crate) struct Api {
    /// The cargo feature that turns it on.
    feature: String,
    /// That one, and any smaller one.
    switches: Vec<String>,
    /// Its further features, each with those that it turns on.
    themes: Vec<(String, Vec<String>)>,
    title: String,
    module: Module,
    /// The shared templates that it uses.
    support: Vec<&'static Template>,
    /// The crates whose types it names, each with its version.
    dependencies: Vec<(String, String)>,
    /// The crates that it uses if the feature of their name is on.
    packages: Vec<(&'static str, &'static str)>,
    /// The list of the spec's names that are not emitted.
    report: String,
}

pub(crate) fn api(plan: &plan::Api) -> Api {
    let (sys, typed) = (&plan.sys, plan.typed.as_ref());
    let documenter = Documenter::new(sys, typed);
    let mut jobs = Jobs::new(&sys.gates);
    let mut module = Module::public(plan.module, &introduction(plan));
    module.attributes = ALLOWED.to_owned();
    // A part of it uses a part of the code that it rests on.
    if let Some(core) = &sys.core {
        module.attributes +=
            &format!("#[cfg_attr(not(feature = \"{}\"), allow(dead_code))]\n", core.whole);
    } else if !sys.gates.is_empty() {
        module.attributes += "#[allow(dead_code)]\n";
    }
    if !plan.support.is_empty() {
        module.text += "\nuse super::support;\n";
    }
    if sys.library.is_some() {
        module.text += "pub use support::LoadError;\n";
    }
    if sys.is_64_bit_only {
        let message = format!("{} is available on 64-bit targets only", sys.title);
        module.text += &format!(
            "\n#[cfg(not(target_pointer_width = \"64\"))]\ncompile_error!({message:?});\n"
        );
    }
    for condition in &sys.not_on {
        let message = format!("{} has no bindings for this target: {condition}", sys.title);
        module.text +=
            &format!("\n#[cfg({})]\ncompile_error!({message:?});\n", condition.predicate());
    }
    module.children.push(sys::module(sys, &documenter, &mut jobs));
    typed.inspect(|typed| typed::add_to(&mut module, sys, typed, &documenter, &mut jobs));
    module.fill(&mut jobs.run());

    let mut report =
        format!("# The names in the {} spec that are not emitted, by reason.\n", sys.title);
    for (reason, names) in &sys.left_out {
        report.extend(["\n", &reason.replace(char::is_control, " "), ":\n"]);
        names.iter().for_each(|name| report.extend(["  ", name, "\n"]));
    }
    let dependencies = sys.dependencies.iter().map(|it| (it.0.to_string(), it.1.to_string()));
    let (feature, title, support) =
        (plan.feature.to_owned(), sys.title.clone(), plan.support.clone());
    Api {
        feature,
        switches: plan.features(),
        themes: sys.features.clone(),
        packages: typed.map_or(Vec::new(), |it| it.packages.clone()),
        title,
        module,
        support,
        dependencies: dependencies.collect(),
        report,
    }
}

/// The lints that the spec's shape, or a smaller selection of it, would set off.
const ALLOWED: &str = "#[allow(deprecated, unused_imports)]
#[allow(clippy::redundant_closure, clippy::too_many_arguments, clippy::type_complexity)]
";

fn introduction(plan: &plan::Api) -> String {
    let mut docs = format!("{}.\n\n", plan.sys.title);
    if let Some(typed) = &plan.typed {
        docs.extend([
            typed.introduction,
            "Each item here can be found by searching for its C name. ",
        ]);
    }
    docs += "[`sys`] has the API as it is in C.";
    docs.extend(plan.sys.pages.reference.map(|reference| format!("\n\nReference: <{reference}>")));
    docs
}
