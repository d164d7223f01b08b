//! The way from specs to source text.

use crate::Todo;
use crate::emit::{self, Api};
use crate::resolve::typed::{Safety, Typed};
use crate::resolve::{Model, names::is_keyword, stale_overrides};
use crate::select::{Selected, Selection};
use khronogen_registry::{Diagnostic, Overrides, Result, Spec};
use khronogen_templates::{ApiTemplates, Template};
use std::collections::BTreeMap;

/// One API to generate.
pub struct Input {
    /// What its spec says.
    pub spec: Spec,
    /// What its spec leaves out.
    pub overrides: Overrides,
    /// Which part of it is wanted.
    pub selection: Selection,
}

/// How much to generate for each API.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layers {
    /// `sys` alone.
    Raw,
    /// `sys`, and the typed layer over it where the overrides describe one.
    Typed,
}

/// Generated code, in memory.
pub struct Bindings {
    /// What was asked for and left out.
    pub warnings: Vec<Diagnostic>,
    /// Where the overrides lag behind the spec.
    pub todo: Vec<Todo>,
    apis: Vec<Api>,
}

/// Generates one module for each of `inputs`, whatever their order.
///
/// # Errors
/// If a selection names what its spec lacks, a constant does not fit its type, two C names become
/// one Rust name, or two inputs are the same API.
pub fn generate(inputs: &[Input], layers: Layers) -> Result<Bindings> {
    let mut inputs: Vec<_> = inputs.iter().collect();
    inputs.sort_by_key(|input| &input.spec.registry.api);
    let mut bindings = Bindings { warnings: Vec::new(), todo: Vec::new(), apis: Vec::new() };
    for input in inputs {
        bindings.add(input, layers)?;
    }
    Ok(bindings)
}

impl Bindings {
    /// The files of a crate, by their paths below `src/`. Each API is behind a feature.
    pub fn source_files(&self) -> BTreeMap<String, String> {
        emit::crate_files(&self.apis)
    }

    /// The `Cargo.toml` of a crate called `package` with those files.
    pub fn manifest(&self, package: &str) -> String {
        emit::manifest(&self.apis, package)
    }

    /// All the modules in one file, to `include!`. No API is behind a feature.
    pub fn single_file(&self) -> String {
        emit::single_file(&self.apis)
    }

    fn add(&mut self, Input { spec, overrides, selection }: &Input, layers: Layers) -> Result<()> {
        let registry = &spec.registry;
        let templates = khronogen_templates::of_api(&registry.api);
        let typed_facts = overrides.typed.as_ref().filter(|_| layers == Layers::Typed);
        let runtime = templates.runtime.iter().filter(|_| typed_facts.is_some());
        let needed: Vec<_> = runtime.flat_map(|template| template.needs).copied().collect();

        let model =
            Model::new(spec, overrides, Selected::new(registry, overrides, selection, &needed)?)?;
        let module = model.module();
        if is_keyword(module)
            || [emit::SUPPORT, "lib", "std", "core", "libloading", "bytemuck", "default"]
                .contains(&module)
        {
            let error =
                Diagnostic::error(format!("this API cannot have a module called `{module}`"));
            return Err(error.help("give it another in an overrides file: `[api] module = \"…\"`"));
        }
        if self.apis.iter().any(|api| api.module.name == module || api.feature == registry.api) {
            return Err(Diagnostic::error(format!(
                "two specs would both become the module `{module}`"
            ))
            .help("give one spec for each API"));
        }
        for left_out in &model.left_out {
            let message = format!("`{}` is left out: {}", left_out.name, left_out.reason);
            self.warnings.push(Diagnostic::warning(message));
        }

        let mut chosen = Chosen {
            sys: available(templates.sys, &model),
            typed: Vec::new(),
            support: Vec::new(),
        };
        let mut typed = None;
        if let Some(facts) = typed_facts {
            let offered =
                [templates.runtime, templates.extras].map(|list| available(list, &model)).concat();
            let names: Vec<_> = offered.iter().flat_map(|template| template.names()).collect();
            let mut layer = Typed::with_groups(&model, facts, names.clone())?;
            layer.add_commands()?;
            match missing_for_runtime(templates, &layer) {
                None => {
                    let is_sound = |template: &&Template| {
                        !template.needs.iter().any(|name| has_lapsed(&layer, name))
                    };
                    chosen.typed = offered.into_iter().filter(is_sound).collect();
                    chosen.support = templates.support.iter().collect();
                    self.todo.append(&mut layer.todo);
                }
                Some(reason) => {
                    let message = format!(
                        "{} gets flag and value types, but no typed commands: {reason}",
                        model.title()
                    );
                    self.warnings.push(Diagnostic::warning(message));
                    self.todo.append(&mut layer.todo);
                    layer = Typed::with_groups(&model, facts, Vec::new())?;
                }
            }
            typed = Some(layer);
        }
        self.todo.extend(stale_overrides(registry, overrides));
        self.apis.push(emit::api(&model, typed.as_ref(), &chosen));
        Ok(())
    }
}

/// The templates that go into one API's module.
pub(crate) struct Chosen {
    pub sys: Vec<&'static Template>,
    pub typed: Vec<&'static Template>,
    pub support: Vec<&'static Template>,
}

fn available(templates: &'static [Template], model: &Model) -> Vec<&'static Template> {
    templates.iter().filter(|template| template.needs.iter().all(|name| has(model, name))).collect()
}

fn has(model: &Model, name: &str) -> bool {
    model.command(name).is_some()
        || model.constant(name).is_some()
        || model.types.def(name).is_some()
}

/// A template was written against the signature that the command was judged on.
fn has_lapsed(typed: &Typed, name: &str) -> bool {
    typed
        .functions
        .iter()
        .any(|function| function.command.ir.name == name && function.safety == Safety::Lapsed)
}

fn missing_for_runtime(templates: &ApiTemplates, typed: &Typed) -> Option<String> {
    if templates.runtime.is_empty() {
        return Some("there are no templates for it".to_owned());
    }
    let mut needs = templates.runtime.iter().flat_map(|template| template.needs);
    let name = needs.find(|name| !has(typed.model, name) || has_lapsed(typed, name))?;
    Some(format!("they rest on `{name}`, which the spec lacks or has changed"))
}
