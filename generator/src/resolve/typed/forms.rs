//! The second function that a command may have, which takes and gives values where C has pointers.

use super::functions::Outline;
use super::roles::Role;
use super::{Planner, call::Draft};
use crate::plan::{Argument, Fetching, Output, Shape, Source, Step, Ty};
use crate::resolve::model::Command;
use crate::resolve::params::Params;
use khronogen_registry::ir::{Primitive, Type};

/// The numbers that the runtime can read an answer in.
const NUMBERS: [&str; 7] = ["u8", "i32", "u32", "i64", "u64", "f32", "f64"];

type Count = (usize, Option<usize>);

impl<'a> Command<'a> {
    /// The same with the facts of its second function, if any parameter has such.
    pub(super) fn other_form(&self) -> Option<Self> {
        self.params.iter().any(|it| it.other.is_some()).then(|| Self {
            params: self
                .params
                .iter()
                .map(|it| it.other.as_deref().unwrap_or(it).clone())
                .collect(),
            facts: self.facts.clone(),
            returns: self.returns.clone(),
            ..*self
        })
    }
}

impl Planner<'_, '_> {
    pub(super) fn single_role(
        &self,
        params: Params,
        index: usize,
        to: &Type,
        count: Count,
    ) -> Option<Role> {
        let (item, is_returned) = (Shape::Plain(to.clone()), params.is_written(index));
        let fits = count.1.is_none() && self.model.types.integer(to).is_some();
        fits.then_some(Role::Single { item, count: count.0, is_returned })
    }

    pub(super) fn asked_role(
        &self,
        params: Params,
        to: &Type,
        query: Option<&str>,
        count: Option<Count>,
    ) -> Option<Role> {
        let number = self.model.types.number(to).filter(|it| NUMBERS.contains(it))?;
        let is_a_name = |&index: &usize| {
            let role = self.role(params, index, false);
            let Some(Role::Value(Shape::Group(name, _))) = role else { return false };
            let group = self.group_by_id(&name.id).map(|it| &self.model.groups[it]);
            group.is_some_and(|it| !it.is_flags && self.model.types.number(&it.raw) == Some("u32"))
        };
        let query = match query {
            Some(name) => Some(
                params
                    .index(name)
                    .filter(|&it| self.model.types.integer(&params.all[it].ty).is_some())
                    .filter(is_a_name)?,
            ),
            None => None,
        };
        let room = count.map(|it| it.0);
        let fits = count.is_none_or(|it| it.1.is_none()) && (room.is_none() || room != query);
        (fits && self.offers.contains("ask")).then_some(Role::Asked { number, query, room })
    }

    pub(super) fn grown_role(
        &self,
        params: Params,
        to: &Type,
        count: Count,
        written: &str,
    ) -> Option<Role> {
        let (types, written) = (&self.model.types, params.index(written)?);
        let Type::Pointer { to: length, is_const: false } = &params.all[written].ty else {
            return None;
        };
        let number = (!types.is(to, Primitive::Char)).then(|| to.clone());
        let fits = count.1.is_none()
            && types.number(length) == Some("i32")
            && number
                .as_ref()
                .is_none_or(|it| types.number(it).is_some_and(|it| NUMBERS.contains(&it)));
        (fits && self.offers.contains("grow")).then_some(Role::Grown {
            number,
            room: count.0,
            written,
        })
    }

    /// Its names, best first. Each is that of a command which C might have had, and has not.
    pub(super) fn other_names(&self, outline: &Outline) -> Vec<String> {
        let (model, c_name) = (self.model, outline.command.ir.name.as_str());
        let stem = c_name.trim_end_matches(|c: char| c.is_ascii_uppercase());
        let (vendor, prefix) =
            (&c_name[stem.len()..], c_name.len() - model.namer.without_prefix(c_name).len());
        let has = |test: fn(&Role) -> bool| outline.roles.iter().any(test);
        let (wanted, else_also) = if has(|role| matches!(role, Role::Single { .. })) {
            let singular = stem.strip_suffix("ies").map(|stem| format!("{stem}y"));
            (singular.unwrap_or(stem.trim_end_matches('s').to_owned()), "one")
        } else if let Some(stem) = stem.strip_suffix('v') {
            let is_asked = has(|role| matches!(role, Role::Asked { .. }));
            (stem.trim_end_matches('_').to_owned(), if is_asked { "value" } else { "array" })
        } else {
            (stem.replacen(&format!("{}Get", &c_name[..prefix]), &c_name[..prefix], 1), "of")
        };
        let is_taken = model.spec.registry.command(&format!("{wanted}{vendor}")).is_some();
        let name = model.namer.snake(&format!(
            "{wanted}{}{vendor}",
            if is_taken { format!("_{else_also}") } else { String::new() }
        ));
        vec![name, format!("{}_{else_also}", model.namer.snake(c_name))]
    }
}

impl<'a> Draft<'a> {
    /// Adds the result that the parameter at `index` gives, if it has one of this file's roles.
    pub(super) fn fetch_output(&mut self, role: &Role, index: usize, c_type: &'a Type) {
        let (local, shape) = (self.names[index].clone(), Shape::Plain(c_type.clone()));
        let (source, ty) = match role {
            Role::Single { is_returned: true, .. } => (Source::Written(local), shape.ty()),
            Role::Asked { .. } => (Source::Fetched(local), Ty::Other("A".into())),
            Role::Grown { number: None, .. } => (Source::Fetched(local), Shape::Text.ty()),
            Role::Grown { .. } => (Source::Fetched(local), Ty::Vec(shape.ty().into())),
            _ => return,
        };
        self.function.signature.results.push(ty);
        self.function.outputs.push(Output {
            source,
            shape,
            c_type,
            is_nullable: false,
            is_borrowed: false,
            released_by: None,
            keeps_parents: false,
        });
    }

    /// Gives C the parameter at `index`, and those that follow from it.
    pub(super) fn fetch_arguments(&mut self, role: &Role, index: usize, c_type: &Type) {
        let (function, names) = (&mut self.function, &self.names);
        let (items, local) =
            (names[index].clone(), |it: Option<usize>| it.map(|it| names[it].clone()));
        let as_it_is = |it: usize| Argument::Value(names[it].clone(), Shape::Element);
        let (by, query, room, written) = match *role {
            Role::Single { ref item, count, is_returned } => {
                function.arguments[count] = Argument::One;
                function.steps.extend(
                    c_type
                        .parts()
                        .filter(|_| is_returned)
                        .map(|to| Step::Zeroed(items.clone(), to.clone())),
                );
                self.types[index] = (!is_returned).then(|| item.ty());
                return function.arguments[index] =
                    if is_returned { Argument::Out(items) } else { Argument::Lent(items) };
            }
            Role::Asked { number, query, room } => {
                function.signature.generics.push(("A", Some(format!("Answer<{number}>"))));
                (if query.is_some() { "ask_for" } else { "ask" }, query, room, None)
            }
            Role::Grown { ref number, room, written } => {
                function.arguments[written] = as_it_is(written);
                (
                    if number.is_some() { "grow" } else { "grow_text" },
                    None,
                    Some(room),
                    Some(written),
                )
            }
            _ => return,
        };
        function.arguments[index] = as_it_is(index);
        room.inspect(|&room| function.arguments[room] = Argument::Count(names[room].clone()));
        let locals =
            (query.into_iter().map(Some).chain([room]).chain(written.map(Some))).map(local);
        let locals = locals.chain([Some(items.clone())]).collect();
        function.fetching = Some(Fetching { by, query: local(query), locals, items });
    }
}
