//! Which of an API's templates fit the spec and the selection.

use super::{Model, is_as_recorded, types::Bare};
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{Signature, Type};
use khronogen_templates::Template;

/// Why a template cannot be used.
#[derive(Clone, Copy)]
pub(crate) enum Misfit<'a> {
    /// The selection lacks this name.
    Missing(&'a str),
    /// This command no longer has the parameters that the template was written for.
    Changed(&'a str),
}

impl Model<'_> {
    pub fn misfit(&self, template: &Template) -> Option<Misfit<'static>> {
        let needs = || template.needs.iter().copied();
        let missing = needs().find(|name| !self.has(name)).map(Misfit::Missing);
        missing.or_else(|| needs().find(|name| self.has_changed(name)).map(Misfit::Changed))
    }

    /// Those of `templates` that fit. A smaller selection is no cause for a warning; a change is.
    pub fn fitting(
        &self,
        templates: &'static [Template],
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<&'static Template> {
        let mut fits = |template: &&Template| match self.misfit(template) {
            Some(Misfit::Changed(name)) => {
                warnings.push(self.changed(&format!("`{}` helpers", template.name), name));
                false
            }
            misfit => misfit.is_none(),
        };
        templates.iter().filter(&mut fits).collect()
    }

    /// The warning that `what` is left out because `command` has changed.
    pub fn changed(&self, what: &str, command: &str) -> Diagnostic {
        let now = self.command(command).map(|command| command.ir.signature.declare_params());
        let help = format!(
            "if they still fit, record it under `[safe]` or `[relied_on]`: {command} = \"{}\"",
            now.unwrap_or_default()
        );
        self.left_out_warning(what, &format!("they were written for another `{command}`"))
            .at(self.spec.place_of(command))
            .help(help)
    }

    pub fn left_out_warning(&self, what: &str, reason: &str) -> Diagnostic {
        Diagnostic::warning(format!("{}'s {what} are left out: {reason}", self.title()))
    }

    /// A command behind `Clone` or `Drop` that the runtime cannot call as it calls the others: with
    /// the handle alone, for a status.
    pub fn odd_counting_command(&self, status: Option<&str>) -> Option<&str> {
        let of_handles = self
            .overrides
            .handles
            .entries()
            .iter()
            .flat_map(|entry| [&entry.facts.retain, &entry.facts.release]);
        let of_results = self.overrides.params.entries().iter().map(|entry| &entry.facts.release);
        let is_odd = |signature: &Signature| {
            let takes_a_handle = matches!(&signature.params[..], [param] if matches!(self.types.bare(&param.ty), Bare::Pointer { .. }));
            !takes_a_handle
                || !matches!(&signature.returns, Type::Named(name) if status == Some(name))
        };
        // A template that has one on record calls it in its own way.
        of_handles.chain(of_results).flatten().map(|name| &**name).find(|name| {
            match self.overrides.relied_on.get(name) {
                Some(_) => self.has_changed(name),
                None => self.command(name).is_some_and(|command| is_odd(&command.ir.signature)),
            }
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.command(name).is_some()
            || self.constant(name).is_some()
            || self.types.def(name).is_some()
            || self.groups.id(name).is_some()
    }

    fn has_changed(&self, name: &str) -> bool {
        let recorded = self.overrides.safe.get(name).or(self.overrides.relied_on.get(name));
        self.command(name)
            .zip(recorded)
            .is_some_and(|(command, recorded)| !is_as_recorded(&command.ir.signature, recorded))
    }
}
