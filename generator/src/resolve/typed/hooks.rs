//! What depends on all of a call's parameters: its signature, and the hooks of its command.

use super::functions::Outline;
use super::{Planner, call::Draft, roles::Role};
use crate::plan::{Argument, Dispatch, Shape, Source, Step, Ty};

impl<'a> Draft<'a> {
    pub(super) fn finish(
        &mut self,
        planner: &mut Planner<'_, 'a>,
        outline: &Outline<'_, 'a>,
        with_closure: bool,
    ) {
        let (function, roles, overrides) =
            (&mut self.function, &outline.roles, planner.model.overrides);
        let (c_name, facts) = (function.name.c_name, &outline.command.facts);
        let given = self
            .names
            .iter()
            .zip(&self.types)
            .filter_map(|(name, ty)| Some((name.clone(), ty.clone()?)));
        function.signature.params = given.filter(|(name, _)| name != "self").collect();
        let this = outline
            .owner
            .clone()
            .map(|owner| ("self".to_owned(), Ty::Other(owner).borrowed(false)));
        let mut seen =
            Vec::from_iter(this.clone().into_iter().chain(function.signature.params.clone()));
        let request =
            roles.iter().position(|it| matches!(it, Role::Request(_))).map(|it| &self.names[it]);
        seen.retain(|(name, _)| Some(name) != request);

        let mut hook = |kind, name: Option<&str>, types: Option<Vec<&Ty>>| {
            let fits = planner.has_hook(kind, name?, types.into_iter().flatten(), c_name);
            self.lacks_guard |= !fits && ["check", "on_made"].contains(&kind);
            planner.offers.get(name?).copied().filter(|_| fits)
        };
        let check =
            hook("check", facts.check.as_deref(), Some(seen.iter().map(|it| &it.1).collect()));
        let check = check
            .map(|it| Step::Check(it.to_owned(), seen.iter().map(|it| it.0.clone()).collect()));
        let closure =
            roles.iter().position(|role| with_closure && matches!(role, Role::Closure { .. }));
        let is_prevented =
            closure.is_some_and(|it| outline.command.params[it].blocks == Some(false));
        let blocks =
            facts.blocks == Some(true) && !is_prevented && outline.dispatch != Dispatch::Table;
        function
            .steps
            .splice(0..0, blocks.then_some(Step::MayBlock(None)).into_iter().chain(check));
        function.steps.extend(request.cloned().map(Step::Enqueue));

        let subject = match function.outputs.first().filter(|it| it.source == Source::Returned) {
            Some(output) => Some(("result".to_owned(), Shape::Plain(output.c_type.clone()).ty())),
            None => this.clone().filter(|_| outline.receiver.is_some()),
        };
        let on_error =
            hook("on_error", facts.on_error.as_deref(), subject.as_ref().map(|it| vec![&it.1]));
        function.on_error = on_error.map(|it| (it, subject.map(|it| it.0)));
        let made = function.signature.results.first();
        let parents =
            function.parents.iter().flat_map(|parent| seen.iter().find(|it| it.0 == parent.local));
        function.on_made = hook(
            "on_made",
            facts.on_made.as_deref(),
            made.map(|it| [it].into_iter().chain(parents.map(|it| &it.1)).collect()),
        );
        if let Some(Argument::Trampoline(id)) = closure.map(|index| &function.arguments[index]) {
            let until = overrides.callbacks.get(id).and_then(|facts| facts.until.as_deref());
            function.until = Some(hook(
                "until",
                until,
                made.or(this.as_ref().map(|it| &it.1)).map(|it| vec![it]),
            ));
            // It goes last, where a closure reads best.
            function.signature.params.push(("closure".to_owned(), Ty::Other("F".into())));
        }
    }
}
