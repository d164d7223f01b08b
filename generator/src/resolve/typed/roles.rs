//! What each parameter of a command becomes: rules first, then the overrides' exceptions.

use super::{Planner, lengths::Measured};
use crate::plan::{Bare, HandleKind, Shape};
use crate::resolve::params::{Params, is_named_like_a_count};
use khronogen_registry::ir::{Length, Param, Primitive, Type};
use khronogen_registry::overrides::{ParamFacts, Passing};

/// Parameters are named by their index.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Role {
    /// Passed by value; a handle by reference.
    Value(Shape),
    /// `&str`. C may get its length too.
    Text {
        count: Option<usize>,
    },
    /// `&[&str]`.
    Texts {
        count: usize,
    },
    /// `&[item]`, or `&[[item; stride]]`.
    Slice {
        item: Shape,
        count: usize,
        in_bytes: bool,
        stride: Option<usize>,
        of_references: bool,
    },
    /// `&[item; len]`.
    Array {
        item: Shape,
        len: usize,
    },
    /// `&item`. C may get its size too.
    Reference {
        item: Shape,
        size: Option<usize>,
    },
    /// A property list, by its index among the lists.
    List(usize),
    /// A closure, by its index among the callbacks.
    Closure {
        callback: usize,
        user_data: usize,
    },
    /// One value that is returned.
    Out(Shape),
    /// A result that is returned only if the caller asks, through the trait of this name.
    Request(String),
    /// An array that is asked for twice, for its length and for its items, and is returned.
    Fill {
        item: Shape,
        room: usize,
        total: usize,
    },
    /// Where the answer to the query in another parameter goes.
    Answer {
        query: usize,
        room: usize,
        total: usize,
    },
    /// A few numbers of this Rust type, which are returned in the form that the caller chooses.
    Asked {
        number: &'static str,
        query: Option<usize>,
        room: Option<usize>,
    },
    /// An array that is asked for with more and more room, and is returned; text if of no numbers.
    Grown {
        number: Option<Type>,
        room: usize,
        written: usize,
    },
    /// The one value of an array, which is given or returned.
    Single {
        item: Shape,
        count: usize,
        is_returned: bool,
    },
    Measured(Measured),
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
            Self::Measured(it) => it.input(),
            _ => None,
        }
    }

    /// The parameters that follow from this one.
    fn derived(&self) -> Vec<usize> {
        match *self {
            Self::Text { count } | Self::Reference { size: count, .. } => Vec::from_iter(count),
            Self::Texts { count }
            | Self::Slice { count, .. }
            | Self::Single { count, .. }
            | Self::Closure { user_data: count, .. } => vec![count],
            Self::Fill { room, total, .. } | Self::Answer { room, total, .. } => vec![room, total],
            Self::Grown { room, written, .. } => vec![room, written],
            Self::Asked { room, .. } => Vec::from_iter(room),
            Self::Measured(ref it) => it.derived(),
            _ => Vec::new(),
        }
    }

    fn is_fetched(&self) -> bool {
        matches!(self, Self::Asked { .. } | Self::Grown { .. })
    }

    /// Whether a call can have `self` where it has `first` already.
    fn goes_with(&self, first: &Self) -> bool {
        let only_counts = |role: &Self| {
            matches!(
                role,
                Self::Text { .. }
                    | Self::Texts { .. }
                    | Self::Slice { .. }
                    | Self::Measured(Measured::Slices { .. })
            )
        };
        let shares = self.derived().iter().any(|index| first.derived().contains(index));
        let is_single = matches!(self, Self::Closure { .. } | Self::Request(_) | Self::Status);
        match (first, self) {
            (
                Self::Measured(Measured::Listed { total, .. }),
                Self::Measured(other @ Measured::Listed { .. }),
            ) => other.derived() == [*total],
            _ if shares => only_counts(self) && only_counts(first),
            (Self::Asked { query: Some(query), .. }, _) if self.derived().contains(query) => false,
            _ if first.is_fetched() => !self.is_fetched() && !is_single,
            (Self::Answer { query, .. }, _) if self.derived().contains(query) => false,
            (Self::Answer { .. }, Self::Out(_)) => false,
            (Self::Fill { .. } | Self::Answer { .. }, Self::Fill { .. } | Self::Answer { .. }) => {
                false
            }
            // The call is made twice.
            (Self::Fill { .. } | Self::Answer { .. }, _) => !is_single,
            _ => !is_single || std::mem::discriminant(self) != std::mem::discriminant(first),
        }
    }
}

impl Planner<'_, '_> {
    /// A role that does not go with those before it is passed over.
    pub(super) fn roles(&self, params: Params, returns_status: bool) -> Vec<Role> {
        let as_in_c = |index: usize| Role::Value(Shape::Plain(params.all[index].ty.clone()));
        let mut roles: Vec<_> = (0..params.all.len()).map(as_in_c).collect();
        let mut wanted = Vec::from_iter(
            (0..roles.len()).filter_map(|it| Some((it, self.role(params, it, returns_status)?))),
        );
        let fills = |role: &Role| {
            role.is_fetched() || matches!(role, Role::Fill { .. } | Role::Answer { .. })
        };
        wanted.sort_by_key(|(_, role)| {
            (!fills(role), !matches!(role, Role::Closure { .. }), role.derived().is_empty())
        });
        let accept = |roles: &mut [Role], index: usize, role: Role| {
            let is_lent_once = params.is_written(index)
                && matches!(role, Role::Slice { .. } | Role::Array { .. } | Role::Reference { .. });
            let is_repeated = |first: &Role| {
                matches!(first, Role::Answer { .. })
                    || first.is_fetched()
                    || fills(first) && params.facts[index].is_nullable()
            };
            let is_free = |other: usize| {
                other != index && matches!(roles[other], Role::Value(_) | Role::Derived)
            };
            if roles[index] != Role::Derived
                && role.derived().into_iter().all(is_free)
                && roles
                    .iter()
                    .all(|first| role.goes_with(first) && !(is_lent_once && is_repeated(first)))
            {
                role.derived().into_iter().for_each(|other| roles[other] = Role::Derived);
                roles[index] = role;
            }
        };
        wanted.into_iter().for_each(|(index, role)| accept(&mut roles, index, role));

        // A count that nothing accounts for may mean that a pointer is to more than one value.
        if !self.has_builders()
            && !params
                .all
                .iter()
                .zip(&roles)
                .any(|it| matches!(it.1, Role::Value(_)) && is_named_like_a_count(it.0))
        {
            for index in (0..roles.len()).filter(|&it| params.facts[it].passing != Passing::Raw) {
                if matches!(roles[index], Role::Value(Shape::Plain(_)))
                    && let Some(single) =
                        self.single_by_rule(&params.all[index], &params.facts[index])
                {
                    accept(&mut roles, index, single);
                }
            }
        }
        roles
    }

    pub(super) fn role(&self, params: Params, index: usize, returns_status: bool) -> Option<Role> {
        let (param, facts, types) = (&params.all[index], &params.facts[index], &self.model.types);
        match (&facts.passing, &param.ty, types.bare(&param.ty)) {
            (Passing::Raw, ..) => None,
            (Passing::Hidden, ..) => Some(Role::Hidden),
            (Passing::Closure(name), _, Bare::Function(signature)) => {
                let mut callbacks = self.plan.callbacks.iter();
                let callback = callbacks.position(|it| {
                    *it.id == **name && it.signature.types().eq(signature.types())
                })?;
                // The nearest `void *`, after it if there is one.
                let mut others = (index + 1..params.all.len()).chain((0..index).rev());
                let user_data =
                    others.find(|&other| types.is_void_pointer(&params.all[other].ty))?;
                Some(Role::Closure { callback, user_data })
            }
            (_, Type::Pointer { to, is_const }, _) if types.bare(to) != Bare::Opaque => {
                let measured =
                    self.has_builders().then(|| self.measured_role(params, index, to, *is_const));
                measured
                    .flatten()
                    .or_else(|| self.pointer_role(params, index, to, *is_const, returns_status))
            }
            (_, Type::Pointer { .. }, _) => None,
            (_, ty, _) if facts.ty.as_deref().is_some_and(|it| self.takes_any(it, ty)) => {
                Some(Role::Value(Shape::Wrapped(facts.ty.as_deref()?.into())))
            }
            (_, ty, _) => {
                let is_value = |it: &Shape| *it != Shape::Text && self.builder(it).is_none();
                Some(self.shape(ty, facts)).filter(is_value).map(Role::Value)
            }
        }
    }

    fn pointer_role(
        &self,
        params: Params,
        index: usize,
        to: &Type,
        is_const: bool,
        returns_status: bool,
    ) -> Option<Role> {
        let (types, facts) = (&self.model.types, &params.facts[index]);
        let is_void = types.is(to, Primitive::Void);
        // The template's type stands for the pointer, as there is nothing behind it to stand for.
        if let Some(name) = facts.ty.as_deref().filter(|_| is_void)
            && self
                .wrapped_by(name)
                .is_some_and(|it| it == "void *" || it == "const void *" && is_const)
        {
            return Some(Role::Value(Shape::Wrapped(name.into())));
        }
        let item = match self.shape_in_memory(to, facts) {
            Shape::Plain(ty) if types.is(&ty, Primitive::Void) => Shape::Element,
            Shape::Plain(ty) if types.is(&ty, Primitive::Char) => {
                Shape::Plain(Type::Primitive(Primitive::U8))
            }
            Shape::Bool if is_void => return None,
            item => item,
        };
        let count = self.model.count_of(params, index, is_const);
        match &facts.passing {
            // The forms of other runtimes, and text that has to be copied.
            _ if self.has_builders()
                && (types.is(to, Primitive::Char)
                    || types.is_pointer(to) && item.handle().is_none()) =>
            {
                return None;
            }
            _ if self.has_builders() => {}
            Passing::Single => return self.single_role(params, index, to, count?),
            _ if is_const => {}
            Passing::Asked(query) => return self.asked_role(params, to, query.as_deref(), count),
            Passing::Grown(written) => return self.grown_role(params, to, count?, written),
            Passing::Status if self.is_status(to) => return Some(Role::Status),
            Passing::Request(name)
                if self.unit.templates.hooks.contains(&&*format!(
                    "request {}({})",
                    &**name,
                    item.ty()
                )) =>
            {
                return Some(Role::Request(name.to_string())).filter(|_| !is_void);
            }
            Passing::Filled { total, query } => {
                return self
                    .fill_role(params, index, params.index(total)?, query.as_deref(), item)
                    .filter(|_| returns_status);
            }
            Passing::Out if !is_void && count.is_none() => return self.out_role(to, facts),
            _ => {}
        }
        let has_keys = |group: usize| matches!(&item, Shape::Group(it, _) if it.id == self.plan.groups[group].id);
        if let Some(list) = self.plan.lists.iter().position(|list| has_keys(list.group)) {
            return Some(Role::List(list));
        }
        if is_const && types.is(to, Primitive::Char) {
            return Some(Role::Text { count: count.map(|(count, _)| count) });
        }
        if let Some((count, stride)) = count {
            if matches!(to, Type::Pointer { to, is_const: true } if types.is(to, Primitive::Char)) {
                return Some(Role::Texts { count });
            }
            let is_more_than_c = item.handle() == Some(HandleKind::Owned)
                || self.handle(&item).is_some_and(|it| it.state.is_some());
            let of_references = is_more_than_c || item.handle().is_some() && facts.is_borrowed();
            // The driver would overwrite handles that somebody owns.
            let is_unfit = item.handle().is_some()
                && (params.is_written(index) || stride.is_some() || is_void);
            return (!is_unfit).then_some(Role::Slice {
                item,
                count,
                in_bytes: is_void,
                stride,
                of_references,
            });
        }
        match (&facts.passing, &facts.len) {
            _ if item.handle().is_some() => None,
            (Passing::SizedBy(size), _) => {
                let size =
                    params.index(size).filter(|&it| types.integer(&params.all[it].ty).is_some())?;
                Some(Role::Reference { item, size: Some(size) })
            }
            (_, Some(Length::Fixed(1))) if !is_void => Some(Role::Reference { item, size: None }),
            (_, Some(Length::Fixed(len))) if !is_void => Some(Role::Array { item, len: *len }),
            _ => (item == Shape::Element && facts.ty.as_deref() == Some("T"))
                .then_some(Role::Value(Shape::ElementPointer { is_const })),
        }
    }

    /// It starts as zero, which Rust must be able to write.
    fn out_role(&self, to: &Type, facts: &ParamFacts) -> Option<Role> {
        let has_zero = !matches!(self.model.types.bare(to), Bare::Array(_) | Bare::Varying);
        has_zero.then(|| Role::Out(self.shape(to, facts)))
    }

    fn fill_role(
        &self,
        params: Params,
        index: usize,
        total: usize,
        query: Option<&str>,
        item: Shape,
    ) -> Option<Role> {
        let (types, target) = (&self.model.types, &params.all[index].ty);
        let Some(Length::Counted(room, None)) = &params.facts[index].len else { return None };
        let room = params.index(room)?;
        let Type::Pointer { to: count, is_const: false } = &params.all[total].ty else {
            return None;
        };
        if types.integer(count).is_none()
            || (room != total && types.bare(count) != types.bare(&params.all[room].ty))
        {
            return None;
        }
        let Some(query) = query else {
            let Role::Out(_) = self.out_role(target.parts().next()?, &params.facts[index])? else {
                return None;
            };
            return (!types.is_void_pointer(target)).then_some(Role::Fill { item, room, total });
        };
        let query = params.index(query).filter(|&it| {
            let (ty, shape) =
                (&params.all[it].ty, self.shape(&params.all[it].ty, &params.facts[it]));
            it != room
                && types.integer(ty).is_some()
                && matches!(shape, Shape::Plain(_) | Shape::Group(..))
        })?;
        let is_usual =
            room != total && types.is(count, Primitive::Size) && types.is_void_pointer(target);
        (is_usual && self.offers.contains("Answer")).then_some(Role::Answer { query, room, total })
    }

    /// A `const` pointer to a struct is a reference; in some APIs any other pointer is a result.
    fn single_by_rule(&self, param: &Param, facts: &ParamFacts) -> Option<Role> {
        let Type::Pointer { to, is_const } = &param.ty else { return None };
        let are_results = self.model.overrides.typed.as_ref()?.pointers_are_results;
        match self.model.types.bare(to) {
            Bare::Record(_) if *is_const => {
                Some(Role::Reference { item: self.shape_in_memory(to, facts), size: None })
            }
            Bare::Opaque | Bare::Primitive(Primitive::Void | Primitive::Char) => None,
            _ if *is_const
                || !are_results
                || facts.passing == Passing::In
                || facts.len.is_some() =>
            {
                None
            }
            _ => self.out_role(to, facts),
        }
    }
}
