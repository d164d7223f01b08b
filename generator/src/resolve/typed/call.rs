//! From the roles of a command's parameters to the plan of its call.

use super::Planner;
use super::functions::Outline;
use super::lengths::Measured;
use super::roles::Role;
use crate::plan::{
    Answers, Argument, Dispatch, Failure, Filling, Function, HandleKind, Local, Name,
};
use crate::plan::{Object, Safety, Shape, Signature, Step, Ty};
use crate::resolve::names::{TAKEN_LOCALS, locals, without_p};
use crate::resolve::params::Params;
use khronogen_registry::ir::Primitive;
use khronogen_registry::overrides::Null;

/// A function while it is being planned.
pub(super) struct Draft<'a> {
    pub function: Function<'a>,
    /// Whether a hook that the overrides name for it is missing.
    pub lacks_guard: bool,
    /// The local of each C parameter.
    pub names: Vec<Local>,
    /// The type of each that the caller gives.
    pub types: Vec<Option<Ty>>,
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
        for index in (0..names.len()).filter(|_| planner.has_builders()) {
            let bare = without_p(&names[index]);
            if !names.contains(&bare) && !TAKEN_LOCALS.contains(&&*bare) {
                names[index] = bare;
            }
        }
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
            fetching: None,
            listing: None,
            undo: None,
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
            let is_made = matches!(roles[it], Role::Measured(Measured::Made { .. }));
            (is_made, matches!(roles[it], Role::Slice { .. }) && command.params[it].is_nullable())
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
                // A generic handle has a null of its own.
                is_optional &= shape.handle().is_some()
                    && planner.model.types.is_pointer(c_type)
                    && !planner.has_builders();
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
            Role::Asked { .. } | Role::Grown { .. } | Role::Single { .. } => {
                return self.fetch_arguments(role, index, c_type);
            }
            Role::Measured(role) => {
                return self.types[index] = self.measured_argument(planner, role, index, outline);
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
    pub(super) fn count(&mut self, index: usize, of: &Local, in_bytes: bool, is_optional: bool) {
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
