//! From the roles of a command's parameters to the plan of its call.

use super::Planner;
use super::functions::Outline;
use super::roles::{Params, Role};
use crate::plan::{
    Answers, Argument, Dispatch, Failure, Filling, Function, HandleKind, Local, Name,
};
use crate::plan::{Object, Output, Safety, Shape, Signature, Source, Step, Ty};
use crate::resolve::names::locals;
use khronogen_registry::ir::{Primitive, Type};
use khronogen_registry::overrides::{Null, Ownership, ParamFacts, Passing};

/// A function while it is being planned.
pub(super) struct Draft<'a> {
    pub function: Function<'a>,
    /// Whether a hook that the overrides name for it is missing.
    pub lacks_guard: bool,
    /// The local of each C parameter.
    names: Vec<Local>,
    /// The type of each that the caller gives.
    types: Vec<Option<Ty>>,
    /// For each count, the slice that set it.
    counted: Vec<Option<Local>>,
}

impl<'a> Draft<'a> {
    pub fn of(
        planner: &mut Planner<'_, 'a>,
        outline: &Outline<'_, 'a>,
        name: Name<'a>,
        with_closure: bool,
    ) -> Self {
        let Outline { command, roles, dispatch, owner, receiver } = outline;
        let mut names = locals(&command.ir.signature.params);
        receiver.inspect(|&index| names[index] = "self".to_owned());
        let function = Function {
            topic: planner.model.topic(name.c_name),
            name,
            command: command.ir,
            signature: Signature {
                owner: owner.clone(),
                receiver: owner.as_ref().map(|_| false),
                ..Signature::default()
            },
            safety: Safety::Unsafe(None),
            dispatch: *dispatch,
            objects: Vec::new(),
            steps: Vec::new(),
            arguments: vec![Argument::Zero; roles.len()],
            failure: Failure::Never,
            filling: None,
            outputs: Vec::new(),
            parents: Vec::new(),
            on_error: None,
            on_made: None,
            until: None,
        };
        let (types, counted) = (vec![None; roles.len()], vec![None; roles.len()]);
        let mut draft = Self { function, lacks_guard: false, names, types, counted };
        if let (Some(owner), None, Dispatch::Process) = (owner, receiver, dispatch) {
            let kind = planner.plan.handles.iter().find(|it| it.id == owner.id).map(|it| it.kind);
            draft.involve(
                planner,
                "self",
                &Shape::Handle(owner.clone(), kind.unwrap_or(HandleKind::Plain))
                    .ty()
                    .borrowed(false),
                false,
            );
        }
        draft.plan_outputs(planner, outline);
        let returned = draft.function.outputs.iter().map(|output| &output.shape);
        let generic = Vec::from_iter(
            roles.iter().filter_map(Role::input).chain(returned).filter(|it| it.is_generic()),
        );
        let in_elements = |&index: &usize| {
            command.params[index].is_in_elements
                && *dispatch != Dispatch::Table
                && matches!(&roles[index], Role::Value(Shape::Plain(ty)) if planner.model.types.is(ty, Primitive::Size))
        };
        let in_elements =
            Vec::from_iter((0..roles.len()).filter(in_elements).filter(|_| !generic.is_empty()));
        if !generic.is_empty() && !owner.as_ref().is_some_and(|owner| owner.is_generic()) {
            // What a raw pointer points to may be anything.
            let is_element = !in_elements.is_empty()
                || generic.iter().any(|it| !matches!(it, Shape::ElementPointer { .. }));
            draft.function.signature.generics.push(("T", is_element.then(|| "Element".to_owned())));
        }
        // Where slices share a count, one that cannot be left out sets it.
        let mut order = Vec::from_iter(0..roles.len());
        order.sort_by_key(|&it| {
            matches!(roles[it], Role::Slice { .. }) && command.params[it].is_nullable()
        });
        for index in order {
            draft.add(planner, outline, index, with_closure);
            draft.function.steps.extend(
                in_elements.contains(&index).then(|| Step::ToBytes(draft.names[index].clone())),
            );
        }
        draft.finish(planner, outline, with_closure);
        draft
    }

    /// Tells the runtime of an argument, if that has handles which it knows.
    fn involve(&mut self, planner: &Planner, local: &str, ty: &Ty, is_parent: bool) {
        let is_known = |name: &str| planner.unit.templates.objects.contains(&name);
        let is_object = match ty.shape() {
            Some(Shape::Handle(name, kind)) => *kind == HandleKind::Owned || is_known(&name.id),
            Some(Shape::Wrapped(name)) => is_known(&name.id),
            _ => false,
        };
        if is_object {
            let is_slice = matches!(ty, Ty::Ref { to, .. } if matches!(**to, Ty::Slice(_)));
            let object = Object {
                local: local.to_owned(),
                is_reference: matches!(ty, Ty::Ref { .. }),
                is_slice,
            };
            self.function.parents.extend(is_parent.then(|| object.clone()));
            let objects = &mut self.function.objects;
            objects.insert(if local == "self" { 0 } else { objects.len() }, object);
        }
    }

    fn add(
        &mut self,
        planner: &mut Planner<'_, 'a>,
        outline: &Outline<'_, 'a>,
        index: usize,
        with_closure: bool,
    ) {
        let (role, facts) = (&outline.roles[index], &outline.command.params[index]);
        let params =
            Params { all: &outline.command.ir.signature.params, facts: &outline.command.params };
        let (of, c_type) = (self.names[index].clone(), &params.all[index].ty);
        let (mut is_optional, is_mut) = (facts.is_nullable(), params.is_written(index));
        let (can_refuse, first_step) =
            (outline.dispatch != Dispatch::Table, self.function.steps.len());
        let steps = &mut self.function.steps;
        let (ty, argument) = match role {
            Role::Value(shape) => {
                is_optional &= shape.handle().is_some() && planner.model.types.is_pointer(c_type);
                steps.extend(
                    (can_refuse && facts.blocks == Some(true) && *shape == Shape::Bool)
                        .then(|| Step::MayBlock(Some(of.clone()))),
                );
                let is_mut = facts.mutates == Some(true) && shape.is_lent() && !is_optional;
                let ty = if shape.is_lent() || of == "self" {
                    shape.ty().borrowed(is_mut)
                } else {
                    shape.ty()
                };
                self.function.signature.receiver =
                    if of == "self" { Some(is_mut) } else { self.function.signature.receiver };
                (
                    ty,
                    match planner
                        .handle(shape)
                        .filter(|it| facts.is_inert && it.kind != HandleKind::Plain)
                    {
                        _ if is_optional => Argument::OptionalHandle(of),
                        Some(handle) => Argument::InertHandle(of, handle.kind),
                        None => Argument::Value(of, shape.clone()),
                    },
                )
            }
            Role::Slice { item, count, in_bytes, stride, of_references } => {
                let item = stride.map_or(item.ty(), |len| Ty::Array(item.ty().into(), len));
                steps.extend(of_references.then(|| Step::ToRawHandles(of.clone())));
                // A slice with a count of its own is null when it is empty.
                is_optional &= !of_references && self.counted[*count].is_some();
                self.count(*count, &of, *in_bytes, is_optional);
                match of_references {
                    true => (item.borrowed(false).slice(false), Argument::RawHandles(of)),
                    false => (
                        item.slice(is_mut),
                        Argument::Items {
                            of,
                            is_optional,
                            is_mut,
                            never_null: facts.null == Null::Never,
                        },
                    ),
                }
            }
            Role::Text { count } => {
                is_optional &= can_refuse;
                steps.push(Step::ToText(
                    of.clone(),
                    if is_optional { "optional_text" } else { "text" },
                ));
                count.inspect(|&count| self.count(count, &of, false, false));
                (Ty::text(), Argument::Text(of))
            }
            Role::Texts { count } => {
                is_optional = false;
                steps.push(Step::ToText(of.clone(), "texts"));
                self.count(*count, &of, false, false);
                (Ty::text().slice(false), Argument::Text(of))
            }
            Role::Array { item, len } => {
                let is_number =
                    matches!(item, Shape::Plain(ty) if planner.model.types.integer(ty).is_some());
                let room = facts
                    .padded_to
                    .filter(|room| room > len && is_number && !is_optional && !is_mut);
                steps.extend(room.map(|room| Step::PadTo(of.clone(), room)));
                (
                    Ty::Array(item.ty().into(), *len).borrowed(is_mut),
                    Argument::Address { of, is_optional, is_mut },
                )
            }
            Role::Reference { item, size } => {
                size.inspect(|&size| {
                    self.function.arguments[size] = Argument::SizeOf(item.clone())
                });
                (item.ty().borrowed(is_mut), Argument::Address { of, is_optional, is_mut })
            }
            Role::List(list) => {
                let (keys, list) =
                    (&planner.plan.lists[*list].keys, planner.plan.lists[*list].id.as_str());
                steps.extend(
                    (can_refuse && keys.iter().any(|key| key.is_list))
                        .then(|| Step::RefuseFlaw { list: of.clone(), is_optional }),
                );
                let never_null = facts.padded_to.is_some();
                (
                    Shape::Wrapped(list.into()).ty().borrowed(false),
                    Argument::List { of, list: list.into(), is_optional, never_null },
                )
            }
            Role::Request(request) => {
                is_optional = false;
                self.function.signature.generics.push(("R", Some(request.clone())));
                (Ty::Other("R".into()), Argument::Request(of))
            }
            Role::Closure { callback, user_data } if with_closure => {
                let callback = &planner.plan.callbacks[*callback];
                self.function.signature.generics.push(("F", Some(callback.id.to_owned())));
                steps.push(Step::Register { runs_once: callback.runs_once });
                self.function.arguments[index] = Argument::Trampoline(callback.id.to_owned());
                return self.function.arguments[*user_data] = Argument::Token;
            }
            Role::Out(_) | Role::Status => {
                steps.extend(c_type.parts().map(|to| Step::Zeroed(of.clone(), to.clone())));
                return self.function.arguments[index] = Argument::Out(of);
            }
            Role::Fill { room, total, .. } | Role::Answer { room, total, .. } => {
                for index in [index, *room, *total] {
                    self.function.arguments[index] =
                        Argument::Value(self.names[index].clone(), Shape::Element);
                }
                let answers = if let Role::Answer { query, .. } = *role {
                    Some(Answers { selector: query, types: Vec::new() })
                } else {
                    None
                };
                let (room, total) = (
                    (room != total).then(|| self.names[*room].clone()),
                    self.names[*total].clone(),
                );
                return self.function.filling = Some(Filling { room, items: of, total, answers });
            }
            Role::Closure { .. } | Role::Hidden | Role::Derived => return,
        };
        let (ty, local) = (ty.optional_if(is_optional), self.names[index].clone());
        if let Some(check) = facts.check.as_deref().filter(|_| role.input().is_some()) {
            // A hook only looks.
            let seen =
                if let Ty::Ref { to, .. } = &ty { to.clone().borrowed(false) } else { ty.clone() };
            let fits = planner.has_hook("check", check, [&seen], self.function.name.c_name);
            self.function.steps.splice(
                first_step..first_step,
                fits.then(|| Step::Check(check.to_owned(), vec![local.clone()])),
            );
            self.lacks_guard |= !fits;
        }
        self.involve(planner, &local, &ty, facts.is_parent);
        (self.types[index], self.function.arguments[index]) = (Some(ty), argument);
    }

    /// Sets the count at `index` to the length of `of`, or checks that against what has set it.
    fn count(&mut self, index: usize, of: &Local, in_bytes: bool, is_optional: bool) {
        let (count, first) = (self.names[index].clone(), self.counted[index].clone());
        self.counted[index].get_or_insert_with(|| of.clone());
        self.function.arguments[index] = Argument::Count(count.clone());
        self.function.steps.push(Step::Count {
            count,
            of: of.clone(),
            in_bytes,
            first,
            is_optional,
        });
    }

    /// How the call fails, and what it gives.
    fn plan_outputs(&mut self, planner: &Planner<'_, 'a>, outline: &Outline<'_, 'a>) {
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
            if codes.len() < 2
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
            self.function.failure = Failure::Returned(codes);
        } else if !model.types.is(returns, Primitive::Void) {
            let shape = if facts.passing == Passing::Raw {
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
            let (source, shape): (fn(_) -> _, _) = match role {
                Role::Out(shape) => (Source::Written, shape),
                Role::Fill { item, .. } => (Source::Filled, item),
                Role::Request(_) => (Source::Requested, &Shape::Bool),
                _ => continue,
            };
            let c_type = param.ty.parts().next().unwrap_or(&param.ty);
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

    /// Adds what depends on all the parameters: the signature, and the hooks of the command.
    fn finish(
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

#[cfg(test)]
mod tests {
    use crate::plan::{Argument, Dispatch, Failure, Step};
    use crate::{Layers, Unit, resolve};

    #[test]
    fn the_plan_of_create_buffer() {
        let unit = Unit::built_in("opencl").unwrap();
        let typed =
            resolve::unit(&unit, &unit.overrides, Layers::Typed, &[]).unwrap().plan.typed.unwrap();
        let plan = typed.functions.iter().find(|it| it.name.c_name == "clCreateBuffer").unwrap();
        assert_eq!((&*plan.name.rust, plan.dispatch), ("create_buffer", Dispatch::Process));
        assert_eq!(plan.signature.results[0].to_string(), "Buffer");
        assert!(matches!(&plan.failure, Failure::Written(status) if status == "errcode_ret"));
        assert!(
            matches!(&plan.steps[..], [Step::ToBytes(size), Step::Zeroed(..)] if size == "size")
        );
        assert!(
            matches!(&plan.arguments[..], [Argument::Value(this, _), .., Argument::Out(_)] if this == "self")
        );
    }
}
