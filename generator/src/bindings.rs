//! The way from specs to source text.

use crate::Todo;
use crate::emit::{self, Api};
use crate::resolve::typed::Typed;
use crate::resolve::{Misfit, Model, names::is_keyword, stale_overrides};
use crate::select::{Selected, Selection};
use khronogen_registry::{Diagnostic, Overrides, Result, Spec, overrides::TypedFacts};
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

        let mut chosen =
            Chosen { sys: model.fitting(templates.sys, &mut self.warnings), ..Chosen::default() };
        let mut typed = typed_facts
            .map(|facts| self.typed_layer(&model, facts, templates, &mut chosen))
            .transpose()?;
        self.todo.extend(typed.iter_mut().flat_map(|typed| typed.todo.drain(..)));
        self.todo.extend(stale_overrides(registry, overrides));
        self.apis.push(emit::api(&model, typed.as_ref(), &chosen));
        Ok(())
    }

    /// Adds the templates that the layer uses to `chosen`.
    fn typed_layer<'a>(
        &mut self,
        model: &'a Model<'a>,
        facts: &'a TypedFacts,
        templates: &'static ApiTemplates,
        chosen: &mut Chosen,
    ) -> Result<Typed<'a>> {
        const ALL: &str = "typed commands";
        let misfit = templates.runtime.iter().find_map(|template| model.misfit(template));
        let misfit = misfit
            .or_else(|| model.odd_counting_command(facts.status.as_deref()).map(Misfit::Changed));
        let lack = |what: &str, name: &str| {
            model.left_out_warning(what, &format!("they use `{name}`, which is gone or renamed"))
        };
        let warning = match misfit {
            Some(Misfit::Missing(name)) => lack(ALL, name),
            Some(Misfit::Changed(name)) => model.changed(ALL, name),
            None if templates.runtime.is_empty() => {
                model.left_out_warning(ALL, "there are no templates for them")
            }
            None => {
                let extras = model.fitting(templates.extras, &mut self.warnings);
                let mut usable: Vec<_> = templates.runtime.iter().chain(extras).collect();
                // Leaving one out takes its types away from the others.
                loop {
                    let mut typed = Typed::with_groups(model, facts, &usable)?;
                    typed.add_commands()?;
                    match usable
                        .iter()
                        .enumerate()
                        .find_map(|(index, template)| Some((index, typed.lacks(template)?)))
                    {
                        Some((index, name)) if index < templates.runtime.len() => {
                            break lack(ALL, &name);
                        }
                        Some((index, name)) => self
                            .warnings
                            .push(lack(&format!("`{}` helpers", usable.remove(index).name), &name)),
                        None => {
                            (chosen.typed, chosen.support) =
                                (usable, templates.support.iter().collect());
                            return Ok(typed);
                        }
                    }
                }
            }
        };
        self.warnings.push(warning);
        let mut typed = Typed::with_groups(model, facts, &[])?;
        if let Some(Misfit::Changed(name)) = misfit {
            typed.add_lapse(name);
        }
        Ok(typed)
    }
}

/// The templates that go into one API's module.
#[derive(Default)]
pub(crate) struct Chosen {
    pub sys: Vec<&'static Template>,
    pub typed: Vec<&'static Template>,
    pub support: Vec<&'static Template>,
}
