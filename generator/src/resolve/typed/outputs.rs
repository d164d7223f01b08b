//! How a call fails, and what it gives.

use super::functions::Outline;
use super::{Planner, call::Draft, roles::Role};
use crate::plan::{Dispatch, Failure, HandleKind, Output, Shape, Source, Ty};
use khronogen_registry::ir::{Primitive, Type, Value};
use khronogen_registry::overrides::{Null, Ownership, ParamFacts, Passing};

impl<'a> Draft<'a> {
    pub(super) fn plan_outputs(&mut self, planner: &Planner<'_, 'a>, outline: &Outline<'_, 'a>) {
        let (command, model) = (outline.command, planner.model);
        let (returns, facts) = (&command.ir.signature.returns, &command.returns);
        let status = outline.roles.iter().position(|role| *role == Role::Status);
        let is_number = model.types.is_pointer(returns) || model.types.integer(returns).is_some();
        if planner.is_status(returns) && facts.ty.is_none() && status.is_none() {
            let given = command
                .facts
                .successes
                .as_ref()
                .map(|all| Vec::from_iter(all.iter().map(|it| &**it)));
            let names =
                given.unwrap_or_else(|| command.ir.successes.iter().map(String::as_str).collect());
            let codes = names.iter().filter_map(|name| model.constant(name));
            let mut codes = Vec::from_iter(
                codes.filter(|it| planner.is_error(it, returns)).map(|it| &*it.ir.name),
            );
            if planner.offers.contains("Outcome") {
                let is_listed = outline
                    .roles
                    .iter()
                    .any(|it| matches!(it, Role::Measured(it) if it.is_listed()));
                let retried = model
                    .overrides
                    .typed
                    .as_ref()
                    .and_then(|it| it.incomplete.as_deref())
                    .filter(|_| is_listed);
                let others = names.iter().filter_map(|name| model.spec.registry.constant(name));
                codes = others
                    .filter(|it| Some(&*it.name) != retried && it.value != Value::Int(0))
                    .map(|it| &*it.name)
                    .collect();
            } else if codes.len() < 2
                || outline
                    .roles
                    .iter()
                    .any(|it| matches!(it, Role::Fill { .. } | Role::Answer { .. }))
            {
                codes.clear();
            } else {
                self.output(
                    planner,
                    Source::Returned,
                    &Shape::Wrapped("Error".into()),
                    returns,
                    facts,
                );
            }
            let is_graded = planner.offers.contains("Outcome") && !codes.is_empty();
            self.function.failure =
                if is_graded { Failure::Graded(codes) } else { Failure::Returned(codes) };
        } else if !model.types.is(returns, Primitive::Void) {
            let shape = if facts.passing == Passing::Raw
                || planner.builder(&planner.shape(returns, facts)).is_some()
            {
                Shape::Plain(returns.clone())
            } else {
                planner.shape(returns, facts)
            };
            self.output(planner, Source::Returned, &shape, returns, facts);
            if facts.null == Null::Fails && is_number && outline.dispatch != Dispatch::Table {
                self.function.failure = Failure::Null;
            }
        }
        status
            .inspect(|&index| self.function.failure = Failure::Written(self.names[index].clone()));
        let mut order =
            Vec::from_iter(outline.roles.iter().zip(&command.ir.signature.params).enumerate());
        order.sort_by_key(|(_, (role, _))| matches!(role, Role::Request(_)));
        for (index, (role, param)) in order {
            let c_type = param.ty.parts().next().unwrap_or(&param.ty);
            self.fetch_output(role, index, c_type);
            if let Role::Measured(role) = role {
                self.measured_output(role, index, outline);
            }
            let (source, shape): (fn(_) -> _, _) = match role {
                Role::Out(shape) => (Source::Written, shape),
                Role::Fill { item, .. } => (Source::Filled, item),
                Role::Request(_) => (Source::Requested, &Shape::Bool),
                _ => continue,
            };
            self.output(
                planner,
                source(self.names[index].clone()),
                shape,
                c_type,
                &command.params[index],
            );
        }
    }

    fn output(
        &mut self,
        planner: &Planner,
        source: Source,
        shape: &Shape,
        c_type: &'a Type,
        facts: &ParamFacts,
    ) {
        let can_be_had = match (shape.handle(), &facts.ownership) {
            (Some(HandleKind::Counted), Ownership::Borrowed) => {
                planner.handle(shape).is_some_and(|it| it.retain.is_some() && !it.is_exclusive)
            }
            (Some(HandleKind::Owned), ownership) => {
                planner.offers.contains("Owner::lending")
                    || self.function.dispatch == Dispatch::Carried
                        && *ownership == Ownership::Caller
            }
            _ => true,
        };
        let shape = if can_be_had { shape.clone() } else { Shape::Plain(c_type.clone()) };
        let is_nullable = facts.is_nullable()
            && (shape.handle().is_some() || shape == Shape::Text)
            && planner.model.types.is_pointer(c_type);
        self.function.signature.results.push(
            match (&source, shape.ty().optional_if(is_nullable)) {
                (Source::Filled(_), item) => Ty::Vec(item.into()),
                (Source::Requested(_), _) => Ty::Requested,
                (_, ty) => ty,
            },
        );
        let released_by = if let Ownership::ReleasedBy(by) = &facts.ownership {
            Some(by.to_string())
        } else {
            None
        };
        let (is_borrowed, keeps_parents) =
            (facts.is_borrowed(), planner.offers.contains("Owner::keeping"));
        self.function.outputs.push(Output {
            source,
            shape,
            c_type,
            is_nullable,
            is_borrowed,
            released_by,
            keeps_parents,
        });
    }
}
