//! Which of an API's templates fit the spec and the selection.

use super::{Model, is_as_recorded, recorded_form};
use khronogen_registry::Diagnostic;
use khronogen_templates::Template;

/// Why a template cannot be used.
#[derive(Clone, Copy)]
pub(crate) enum Misfit {
    /// The selection lacks this name.
    Missing(&'static str),
    /// This command no longer has the parameters that the template was written for.
    Changed(&'static str),
}

impl Model<'_> {
    pub fn misfit(&self, template: &Template) -> Option<Misfit> {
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
                let message = format!(
                    "{}'s `{}` helpers are left out: they were written for another `{name}`",
                    self.title(),
                    template.name
                );
                let now = self.command(name).map(|command| recorded_form(&command.ir.signature));
                let help = format!("it now takes `{}`", now.unwrap_or_default());
                warnings.push(Diagnostic::warning(message).help(help));
                false
            }
            misfit => misfit.is_none(),
        };
        templates.iter().filter(&mut fits).collect()
    }

    fn has(&self, name: &str) -> bool {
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
