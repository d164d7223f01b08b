//! Which of an API's templates fit the spec and the selection.

use super::Model;
use crate::plan::Bare;
use foldhash::HashSet;
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{Signature, Type};
use khronogen_templates::{ApiTemplates, Template};

/// Why a template cannot be used.
#[derive(Clone, Copy)]
enum UnmetNeed<'a> {
    /// The spec has this name, and the selection does not.
    Unselected(&'a str),
    /// The spec lacks this name, or it cannot be bound.
    Missing(&'a str),
    /// This constant is in no group, so has no typed form.
    Ungrouped(&'a str),
    /// This command no longer has the parameters that the template was written for.
    Changed(&'a str),
}

/// The names that come with any selection.
pub(super) fn always_needed(
    templates: &'static ApiTemplates,
    is_typed: bool,
) -> HashSet<&'static str> {
    let needs = templates.runtime.iter().flat_map(Template::needs);
    needs.chain(templates.always.split_whitespace()).filter(|_| is_typed).collect()
}

pub(super) fn is_as_recorded(signature: &Signature, recorded: &str) -> bool {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    squeezed(recorded) == squeezed(&signature.declare_params())
}

/// The error for an override that changes what templates rest on.
pub(super) fn changed_under_templates(name: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "this changes `{name}`, which the typed layer's own code uses as it is"
    ))
    .help("it may be renamed, but not reshaped; `sys` has it as it is in C")
}

impl Model<'_> {
    /// The runtime and the extras that fit, or nothing if the runtime does not.
    pub fn choose_templates(
        &self,
        templates: &'static ApiTemplates,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<&'static Template> {
        let unmet = templates.runtime.iter().find_map(|template| self.unmet_need(template));
        warnings.push(
            match unmet.or_else(|| self.odd_counting_command().map(UnmetNeed::Changed)) {
                _ if templates.runtime.is_empty() => {
                    self.left_out("typed commands", "there are no templates for them")
                }
                Some(unmet) => self.explain("typed commands", unmet),
                None => {
                    let runtime = Vec::from_iter(&templates.runtime);
                    let is_wanted = |template: &&Template| {
                        templates.of_header.iter().all(|it| it.0 != template.name || self.has(it.1))
                    };
                    let extras =
                        self.fitting(templates.extras.iter().filter(is_wanted), &runtime, warnings);
                    return [runtime, extras].concat();
                }
            },
        );
        Vec::new()
    }

    /// Those of `templates` that fit, and whose fellows are among them or in `others`. Each of the
    /// rest gets a warning, unless what it is for was not selected.
    pub fn fitting(
        &self,
        templates: impl Iterator<Item = &'static Template>,
        others: &[&Template],
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<&'static Template> {
        let (mut fitting, mut unselected) = (Vec::new(), Vec::new());
        let helpers = |template: &Template| format!("`{}` helpers", template.name);
        for template in templates {
            match self.unmet_need(template) {
                None => fitting.push(template),
                Some(UnmetNeed::Unselected(_)) => unselected.push(template.name),
                Some(unmet) => warnings.push(self.explain(&helpers(template), unmet)),
            }
        }
        while let Some((index, fellow)) = fitting.iter().enumerate().find_map(|(index, it)| {
            let is_gone = |name: &&&str| fitting.iter().chain(others).all(|it| it.name != **name);
            Some((index, it.fellows.iter().find(is_gone)?))
        }) {
            let template = fitting.remove(index);
            if unselected.contains(fellow) {
                unselected.push(template.name);
            } else {
                let reason = format!("they use the `{fellow}` helpers");
                warnings.push(self.left_out(&helpers(template), &reason));
            }
        }
        fitting
    }

    fn unmet_need(&self, template: &'static Template) -> Option<UnmetNeed<'static>> {
        let missing = Vec::from_iter(template.needs().filter(|name| !self.has(name)));
        let is_ungrouped = |name: &&str| self.constant(name).is_some_and(|it| it.groups.is_empty());
        (missing.iter().copied().find(|name| self.unselected.contains(name)))
            .map(UnmetNeed::Unselected)
            .or(missing.first().copied().map(UnmetNeed::Missing))
            .or_else(|| template.typed.iter().copied().find(is_ungrouped).map(UnmetNeed::Ungrouped))
            .or_else(|| {
                template.needs().find(|name| self.has_changed(name)).map(UnmetNeed::Changed)
            })
    }

    fn explain(&self, what: &str, unmet: UnmetNeed) -> Diagnostic {
        let command = match unmet {
            UnmetNeed::Missing(name) | UnmetNeed::Unselected(name) => {
                return self.left_out(what, &format!("they use `{name}`, which the bindings lack"));
            }
            UnmetNeed::Ungrouped(name) => {
                let help = format!("in an overrides file:\n[members]\n{name} = \"<group>\"");
                let reason = format!("they use `{name}`, which is in no group");
                return self.left_out(what, &reason).help(help);
            }
            UnmetNeed::Changed(command) => command,
        };
        let now = self.command(command).map(|command| command.signature.declare_params());
        let help = format!(
            "if they still fit, record it under `[safe]` or `[relied_on]`:\n{command} = \"{}\"",
            now.unwrap_or_default()
        );
        self.left_out(what, &format!("they were written for another `{command}`"))
            .at(self.spec.place_of(command))
            .help(help)
    }

    pub fn left_out(&self, what: &str, reason: &str) -> Diagnostic {
        Diagnostic::warning(format!("{}'s {what} are left out: {reason}", self.title))
    }

    /// A command behind `Clone` or `Drop` that the runtime cannot call as it calls the others: with
    /// the handle alone, for a status.
    fn odd_counting_command(&self) -> Option<&str> {
        let handles =
            self.overrides.handles.latest().flat_map(|it| [&it.facts.retain, &it.facts.release]);
        let results = self.overrides.params.entries().iter().map(|entry| &entry.facts.release);
        let status = self.overrides.typed.as_ref()?.status.as_deref();
        let is_odd = |Signature { params, returns, .. }: &Signature| {
            !matches!(&params[..], [param] if matches!(self.types.bare(&param.ty), Bare::Pointer { .. }))
                || !matches!(returns, Type::Named(name) if status == Some(name))
        };
        // A template that has one on record calls it in its own way.
        handles.chain(results).flatten().map(|name| &**name).find(|name| {
            match self.overrides.relied_on.get(name) {
                Some(_) => self.has_changed(name),
                None => self.command(name).is_some_and(|command| is_odd(&command.signature)),
            }
        })
    }

    /// The name for which `templates` would not compile with this `sys`, though they do with `base`.
    pub fn changed_under<'t>(
        &self,
        templates: impl Iterator<Item = &'t Template>,
        base: &Model,
    ) -> Option<String> {
        let layout = |model: &Model| {
            Vec::from_iter(model.tables.iter().map(|it| (it.name.to_owned(), it.commands.len())))
        };
        if layout(self) != layout(base) {
            return Some("Commands".to_owned());
        }
        let (mut names, mut seen) =
            (Vec::from_iter(templates.flat_map(Template::needs)), HashSet::default());
        while let Some(name) = names.pop() {
            let constants =
                [self.constant(name), base.constant(name)].map(|it| it.map(|it| &it.ty));
            let is_same_number = |ours, theirs| {
                self.types.number(ours).is_some_and(|it| base.types.number(theirs) == Some(it))
            };
            let named = Type::Named(name.to_owned());
            let is_same = match constants {
                [Some(ours), Some(theirs)] => {
                    self.types.bare(ours) == base.types.bare(theirs) || is_same_number(ours, theirs)
                }
                _ => self.forms_of(name).eq(base.forms_of(name)) || is_same_number(&named, &named),
            };
            if !is_same {
                return Some(name.to_owned());
            }
            let signature = base.command(name).into_iter().flat_map(|it| it.signature.types());
            for ty in signature.chain(base.forms_of(name).flat_map(|it| it.1.parts())) {
                ty.visit_names(&mut |name| names.extend(seen.insert(name).then_some(name)));
            }
        }
        None
    }

    fn has(&self, name: &str) -> bool {
        self.command(name).is_some()
            || self.constant(name).is_some()
            || self.types.def(name).is_some()
            || self.group_id(name).is_some()
            || self.macros.iter().any(|it| it.0.name == name)
            || self.origins.providers.iter().any(|it| it.name == name)
            || self.overrides.callbacks.get(name).is_some()
    }

    pub fn has_changed(&self, name: &str) -> bool {
        let recorded = self.overrides.safe.get(name).or(self.overrides.relied_on.get(name));
        self.command(name)
            .zip(recorded)
            .is_some_and(|(command, recorded)| !is_as_recorded(&command.signature, recorded))
    }
}
