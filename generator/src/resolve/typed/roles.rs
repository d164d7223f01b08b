//! What each parameter of a command becomes: rules first, then the overrides' exceptions.

use super::{HandleKind, Shape, Typed};
use crate::resolve::GroupId;
use crate::resolve::types::Bare;
use khronogen_registry::ir::{Param, Primitive, Type};
use khronogen_registry::overrides::{Len, ParamFacts};

/// Parameters are named by their index.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Role {
    /// Passed by value; a handle by reference.
    Value(Shape),
    /// `&str`. C may get its length too.
    Text { count: Option<usize> },
    /// `&[&str]`.
    Texts { count: usize },
    /// `&[item]`, or `&[[item; stride]]`.
    Slice { item: Shape, count: usize, in_bytes: bool, stride: Option<usize>, of_references: bool },
    /// `&[item; len]`.
    Array { item: Shape, len: usize },
    /// `&item`. C may get its size too.
    Reference { item: Shape, size: Option<usize> },
    /// A property list.
    List(GroupId),
    /// A closure, by its index among the callbacks.
    Closure(usize),
    /// One value that is returned.
    Out(Shape),
    /// A result that is returned only if the caller asks, through the trait of this name.
    Request(String),
    /// An array that is asked for twice, for its length and for its items, and is returned.
    Fill { item: Shape, room: usize, total: usize },
    /// Where the answer to the query in another parameter goes.
    Answer { query: usize, room: usize, total: usize },
    /// Where the call's status goes.
    Status,
    /// Zero or null.
    Hidden,
    /// A count, a size or a `user_data`, which follows from another parameter.
    Derived,
}

impl Role {
    /// The shape of what the caller gives.
    pub fn input(&self) -> Option<&Shape> {
        match self {
            Self::Value(item)
            | Self::Slice { item, .. }
            | Self::Array { item, .. }
            | Self::Reference { item, .. } => Some(item),
            _ => None,
        }
    }

    /// The parameters that follow from this one.
    fn derived(&self) -> [Option<usize>; 2] {
        match *self {
            Self::Text { count } | Self::Reference { size: count, .. } => [count, None],
            Self::Texts { count } | Self::Slice { count, .. } => [Some(count), None],
            Self::Fill { room, total, .. } | Self::Answer { room, total, .. } => {
                [Some(room), Some(total)]
            }
            _ => [None, None],
        }
    }
}

/// The parameters of one command or callback, with their facts.
#[derive(Clone, Copy)]
pub(super) struct Params<'p> {
    pub all: &'p [Param],
    pub facts: &'p [ParamFacts],
}

impl Params<'_> {
    fn index(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|param| param.name == name)
    }
}

fn is_named_like_a_count(param: &Param) -> bool {
    let name = param.name.to_lowercase();
    name == "n"
        || ["num", "nb"].iter().any(|start| name.starts_with(start))
        || name.ends_with("count")
}

impl Typed<'_> {
    pub(super) fn roles(&self, params: Params) -> Vec<Role> {
        let mut roles: Vec<_> =
            (0..params.all.len()).map(|index| self.role(params, index)).collect();
        for index in 0..roles.len() {
            roles[index]
                .derived()
                .into_iter()
                .flatten()
                .for_each(|other| roles[other] = Role::Derived);
            if matches!(roles[index], Role::Closure(_)) {
                match self.user_data(params.all, index) {
                    Some(user_data) => roles[user_data] = Role::Derived,
                    None => roles[index] = Role::Value(Shape::Plain(params.all[index].ty.clone())),
                }
            }
        }

        // A count that nothing accounts for may mean that a pointer is to more than one value.
        let is_loose = |(param, role): (&Param, &Role)| {
            matches!(role, Role::Value(_)) && is_named_like_a_count(param)
        };
        let has_loose_count = params.all.iter().zip(&roles).any(is_loose);
        for ((param, facts), role) in params.all.iter().zip(params.facts).zip(&mut roles) {
            let is_untouched =
                matches!(role, Role::Value(Shape::Plain(_))) && facts.raw != Some(true);
            if let Some(single) =
                self.single_by_rule(param, facts).filter(|_| is_untouched && !has_loose_count)
            {
                *role = single;
            }
        }
        roles
    }

    /// The `user_data` that goes with the callback at `index`: the nearest `void *`, after it if any.
    pub(crate) fn user_data(&self, params: &[Param], index: usize) -> Option<usize> {
        let mut candidates = (index + 1..params.len()).chain((0..index).rev());
        candidates.find(|&other| self.model.types.is_void_pointer(&params[other].ty))
    }

    fn role(&self, params: Params, index: usize) -> Role {
        let (param, facts) = (&params.all[index], &params.facts[index]);
        let as_in_c = || Role::Value(Shape::Plain(param.ty.clone()));
        if facts.raw == Some(true) {
            return as_in_c();
        }
        if facts.hidden == Some(true) {
            return Role::Hidden;
        }
        if let Some(callback) = self.callback_for(param, facts) {
            return Role::Closure(callback);
        }
        match &param.ty {
            Type::Pointer { to, is_const } => {
                self.pointer_role(params, index, to, *is_const).unwrap_or_else(as_in_c)
            }
            ty => Role::Value(self.shape(ty, facts.ty.as_deref(), param.group.as_deref())),
        }
    }

    fn pointer_role(
        &self,
        params: Params,
        index: usize,
        to: &Type,
        is_const: bool,
    ) -> Option<Role> {
        let types = &self.model.types;
        let (param, facts) = (&params.all[index], &params.facts[index]);
        let (given, group) = (facts.ty.as_deref(), param.group.as_deref());
        if types.bare(to) == Bare::Opaque {
            return None;
        }
        let is_void = types.is(to, Primitive::Void);
        let item = match self.shape_in_memory(to, given, group) {
            Shape::Plain(ty) if types.is(&ty, Primitive::Void) => Shape::Element,
            Shape::Plain(ty) if types.is(&ty, Primitive::Char) => {
                Shape::Plain(Type::Primitive(Primitive::U8))
            }
            // The template's type stands for the pointer, as there is nothing behind it to stand for.
            Shape::Wrapped(name) if is_void => return Some(Role::Value(Shape::Wrapped(name))),
            item => item,
        };
        let count = self.count_of(params, index, is_const);

        if !is_const {
            if facts.status == Some(true) && self.is_status(to) {
                return Some(Role::Status);
            }
            if let Some(request) = facts
                .request
                .as_ref()
                .filter(|request| item.handle().is_some() && self.is_in_templates(request))
            {
                return Some(Role::Request(request.to_string()));
            }
            if let Some(total) = &facts.total {
                return self.fill_role(params, facts, params.index(total)?, item);
            }
            if facts.out == Some(true) && !is_void && count.is_none() {
                return Some(Role::Out(self.shape(to, given, group)));
            }
        }
        if let Shape::Group(id) = item
            && self.groups[id.0].list.is_some()
        {
            return Some(Role::List(id));
        }
        if is_const && types.is(to, Primitive::Char) {
            return Some(Role::Text { count: count.map(|(count, _)| count) });
        }
        if let Some((count, stride)) = count {
            if matches!(to, Type::Pointer { to, is_const: true } if types.is(to, Primitive::Char)) {
                return Some(Role::Texts { count });
            }
            let is_held = self.handle_kind(&item) == Some(HandleKind::Held);
            let of_references =
                item.handle().is_some() && (is_held || facts.borrowed == Some(true));
            // The driver would overwrite handles that somebody owns.
            let is_overwritten =
                !is_const && facts.mutates != Some(false) && item.handle().is_some();
            return (!is_overwritten).then_some(Role::Slice {
                item,
                count,
                in_bytes: is_void,
                stride,
                of_references,
            });
        }
        match (&facts.len, &facts.size) {
            _ if item.handle().is_some() => None,
            (_, Some(size)) => Some(Role::Reference { item, size: Some(params.index(size)?) }),
            (Some(Len::Fixed(1)), _) if !is_void => Some(Role::Reference { item, size: None }),
            (Some(Len::Fixed(len)), _) if !is_void => Some(Role::Array { item, len: *len }),
            _ => (item == Shape::Element && given == Some("T"))
                .then_some(Role::Value(Shape::ElementPointer { is_const })),
        }
    }

    fn fill_role(
        &self,
        params: Params,
        facts: &ParamFacts,
        total: usize,
        item: Shape,
    ) -> Option<Role> {
        let Some(Len::Param(room)) = &facts.len else { return None };
        let room = params.index(room)?;
        let Type::Pointer { to: count, is_const: false } = &params.all[total].ty else {
            return None;
        };
        let bare = |ty| self.model.types.bare(ty);
        if !self.is_fallible()
            || self.model.types.integer(count).is_none()
            || (room != total && bare(count) != bare(&params.all[room].ty))
        {
            return None;
        }
        match &facts.query {
            Some(query) => Some(Role::Answer { query: params.index(query)?, room, total }),
            None => (item != Shape::Element).then_some(Role::Fill { item, room, total }),
        }
    }

    /// The parameter that counts what the pointer at `index` points to, and the stride in `count*4`.
    pub(super) fn count_of(
        &self,
        params: Params,
        index: usize,
        is_const: bool,
    ) -> Option<(usize, Option<usize>)> {
        let (count, stride) = match (&params.facts[index].len, &params.all[index].len) {
            (Some(Len::Param(name)), _) => (params.index(name)?, None),
            (Some(Len::Fixed(_)), _) => return None,
            (None, Some(len)) => match len.split_once('*') {
                Some((name, stride)) => (
                    params.index(name.trim())?,
                    Some(stride.trim().parse().ok()?).filter(|&stride| stride != 1),
                ),
                None => (params.index(len)?, None),
            },
            (None, None) => {
                let before = index
                    .checked_sub(1)
                    .filter(|&before| is_const && params.all[before].name.starts_with("num"))?;
                (before, None)
            }
        };
        let is_count = self.model.types.integer(&params.all[count].ty).is_some()
            && params.facts[count].raw != Some(true);
        is_count.then_some((count, stride))
    }

    /// A `const` pointer to a struct is a reference; in some APIs any other pointer is a result.
    fn single_by_rule(&self, param: &Param, facts: &ParamFacts) -> Option<Role> {
        let Type::Pointer { to, is_const } = &param.ty else { return None };
        let (given, group) = (facts.ty.as_deref(), param.group.as_deref());
        match self.model.types.bare(to) {
            Bare::Record(_) if *is_const => {
                Some(Role::Reference { item: self.shape_in_memory(to, given, group), size: None })
            }
            Bare::Opaque | Bare::Primitive(Primitive::Void | Primitive::Char) => None,
            _ if *is_const
                || !self.facts.pointers_are_results
                || facts.out == Some(false)
                || facts.len.is_some() =>
            {
                None
            }
            _ => Some(Role::Out(self.shape(to, given, group))),
        }
    }
}
