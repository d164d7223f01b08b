//! The roles of pointers where a registry gives the length of every array, as vk.xml does.

use super::functions::Outline;
use super::roles::Role;
use super::{Planner, call::Draft};
use crate::plan::{Amount, Argument, Bare, Output, Shape, Source, Step, Ty, Undo};
use crate::resolve::params::{Params, is_named_like_a_count};
use khronogen_registry::ir::{Length, Primitive, Type};
use khronogen_registry::overrides::Passing;

/// Parameters are named by their index.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Measured {
    /// `&CStr`.
    Text,
    /// `&[item]`, whose length a field of another parameter has, or only a formula.
    Slice { item: Shape, within: Option<(usize, String)> },
    /// `&[item]`, with a parameter for the size of one.
    Strided { item: Shape, count: usize, stride: usize },
    /// `&[&[item]]`.
    Slices { item: Shape, count: usize },
    /// One value that is returned.
    One(Shape),
    /// An array that is returned, as long as a count says, or a field of that parameter.
    Made { item: Shape, by: usize, field: Option<String> },
    /// An array that is asked for twice, for its length and for its items, and is returned.
    Listed { item: Shape, total: usize },
    /// The same in the caller's room, so that the length is returned.
    Into { item: Shape, total: usize },
}

impl Measured {
    pub fn derived(&self) -> Vec<usize> {
        match *self {
            Self::Strided { count, stride, .. } => vec![count, stride],
            Self::Slices { count, .. } => vec![count],
            Self::Listed { total, .. } | Self::Into { total, .. } => vec![total],
            _ => Vec::new(),
        }
    }

    pub fn input(&self) -> Option<&Shape> {
        match self {
            Self::Slice { item, .. } | Self::Strided { item, .. } => Some(item),
            Self::Slices { item, .. } | Self::Into { item, .. } => Some(item),
            _ => None,
        }
    }

    pub fn is_listed(&self) -> bool {
        matches!(self, Self::Listed { .. })
    }
}

impl<'a> Planner<'_, 'a> {
    /// `None` leaves it to the rules of all APIs.
    pub(super) fn measured_role(
        &self,
        params: Params,
        index: usize,
        to: &Type,
        is_const: bool,
    ) -> Option<Role> {
        let (types, facts) = (&self.model.types, &params.facts[index]);
        let is_void = types.is(to, Primitive::Void);
        let item = if is_void { Shape::Element } else { self.shape_in_memory(to, facts) };
        // The caller has something to say in it, or chooses its type.
        let is_prepared = is_void || self.has_lifetime(&item) || facts.passing == Passing::In;
        let integer = |name: &str| {
            params.index(name).filter(|&it| types.integer(&params.all[it].ty).is_some())
        };
        let measured = match (&facts.len, is_const) {
            (Some(Length::Terminated), true) if types.is(to, Primitive::Char) => Measured::Text,
            (Some(Length::Counted(name, None)), true) => match (to, &facts.passing) {
                (Type::Pointer { to, is_const: true }, _)
                    if !matches!(
                        types.bare(to),
                        Bare::Opaque | Bare::Primitive(Primitive::Void | Primitive::Char)
                    ) =>
                {
                    Measured::Slices {
                        item: self.shape_in_memory(to, facts),
                        count: integer(name)?,
                    }
                }
                (_, Passing::SizedBy(stride)) if !is_void => {
                    let (count, stride) = (integer(name)?, integer(stride)?);
                    (count != stride).then_some(Measured::Strided { item, count, stride })?
                }
                _ => return None,
            },
            (Some(Length::Counted(name, None)), false) => match &params.all[params.index(name)?].ty
            {
                Type::Pointer { to, is_const: false }
                    if matches!(types.number(to), Some("u32" | "usize")) =>
                {
                    let (total, byte) =
                        (params.index(name)?, Shape::Plain(Type::Primitive(Primitive::U8)));
                    let item = if is_void { byte } else { item };
                    match facts.passing {
                        Passing::In => Measured::Into { item, total },
                        _ => Measured::Listed { item: item.living("'static"), total },
                    }
                }
                _ if is_prepared => return None,
                _ => Measured::Made { item, by: integer(name)?, field: None },
            },
            (Some(Length::Within(param, field)), _) if !is_void => {
                let within = params
                    .index(param)
                    .and_then(|it| Some((it, self.count_in(params, it, field)?)));
                match within {
                    Some((by, field)) if !is_const && !is_prepared => {
                        Measured::Made { item, by, field: Some(field) }
                    }
                    within => Measured::Slice { item, within },
                }
            }
            (Some(Length::Formula(_)), _) if !is_void => Measured::Slice { item, within: None },
            (Some(_), _) => return None,
            (None, _)
                if is_void || types.is(to, Primitive::Char) || types.bare(to) == Bare::Varying =>
            {
                return None;
            }
            (None, _)
                if is_const
                    || is_prepared
                    || facts.is_nullable()
                    || is_named_like_a_count(&params.all[index]) =>
            {
                return Some(Role::Reference { item, size: None });
            }
            (None, _)
                if self.shape(to, facts) == Shape::Bool
                    || types.is_pointer(to) && item.handle().is_none() =>
            {
                return Some(Role::Out(self.shape(to, facts)));
            }
            (None, _) => Measured::One(item),
        };
        let is_returned =
            matches!(measured, Measured::One(_) | Measured::Made { .. } | Measured::Listed { .. });
        (!is_returned || is_void || self.has_default(to)).then_some(Role::Measured(measured))
    }

    fn has_default(&self, ty: &Type) -> bool {
        match self.model.types.bare(ty) {
            Bare::Primitive(_) => true,
            Bare::Pointer { .. } => self.shape_by_type(ty).handle().is_some(),
            Bare::Record(_) => self.shape_by_type(ty).named().is_some(),
            _ => false,
        }
    }

    /// The Rust name of an integer field of the struct that the parameter at `index` refers to.
    fn count_in(&self, params: Params, index: usize, c_name: &str) -> Option<String> {
        let Type::Pointer { to, is_const: true } = &params.all[index].ty else { return None };
        let facts = &params.facts[index];
        let is_reference =
            facts.len.is_none() && facts.passing == Passing::ByRule && !facts.is_nullable();
        let shape = self.shape_in_memory(to, facts);
        let builder = self.builder(&shape).filter(|it| is_reference && !it.record.is_union)?;
        let field =
            &builder.fields[builder.record.fields.iter().position(|it| it.name == c_name)?];
        matches!(&field.ty, crate::plan::FieldTy::Of(Shape::Plain(ty)) if self.model.types.integer(ty).is_some())
            .then(|| field.name.clone())
    }

    /// The roles of a second function, in which the caller gives the items their chains.
    pub(super) fn roles_with_room(&self, roles: &[Role]) -> Option<Vec<Role>> {
        let is_listed = |role: &&Role| matches!(role, Role::Measured(it) if it.is_listed());
        let [Role::Measured(Measured::Listed { item, total })] =
            Vec::from_iter(roles.iter().filter(is_listed))[..]
        else {
            return None;
        };
        self.builder(item).filter(|it| it.chain.is_some())?;
        let into =
            Role::Measured(Measured::Into { item: item.clone().living("'_"), total: *total });
        Some(roles.iter().map(|role| if is_listed(&role) { &into } else { role }.clone()).collect())
    }
}

impl<'a> Draft<'a> {
    /// Adds the result that the parameter at `index` gives, if it gives one.
    pub(super) fn measured_output(
        &mut self,
        role: &Measured,
        index: usize,
        outline: &Outline<'_, 'a>,
    ) {
        let params = &outline.command.ir.signature.params;
        let (local, ty) = match role {
            Measured::One(item) => (index, item.ty()),
            Measured::Made { item, .. } | Measured::Listed { item, .. } => {
                (index, Ty::Vec(item.ty().into()))
            }
            Measured::Into { total, .. } => {
                (*total, Shape::Plain(Type::Primitive(Primitive::Size)).ty())
            }
            _ => return,
        };
        let (name, c_type) = (self.names[local].clone(), &params[local].ty);
        self.function.signature.results.push(ty);
        self.function.outputs.push(Output {
            source: if local == index { Source::Fetched(name) } else { Source::Length(name) },
            shape: Shape::Plain(c_type.clone()),
            c_type,
            is_nullable: false,
            is_borrowed: false,
            released_by: None,
            keeps_parents: false,
        });
    }

    /// Gives C the parameter at `index`. Returns its type, if the caller gives it.
    pub(super) fn measured_argument(
        &mut self,
        planner: &Planner<'_, 'a>,
        role: &Measured,
        index: usize,
        outline: &Outline<'_, 'a>,
    ) -> Option<Ty> {
        let (facts, of) = (&outline.command.params[index], self.names[index].clone());
        let params =
            Params { all: &outline.command.ir.signature.params, facts: &outline.command.params };
        let (is_optional, is_mut) = (facts.is_nullable(), params.is_written(index));
        let items = |is_optional| Argument::Items {
            of: of.clone(),
            is_optional,
            is_mut,
            never_null: false,
        };
        let (ty, argument) = match role {
            Measured::Text => {
                let ty = Ty::Other("CStr".into()).borrowed(false).optional_if(is_optional);
                (Some(ty), Argument::CStr { of, is_optional })
            }
            Measured::Slice { item, within } => {
                self.function.steps.extend(within.clone().map(|(param, field)| Step::Expect {
                    of: of.clone(),
                    amount: Amount::Field(self.names[param].clone(), field),
                    is_optional,
                }));
                (Some(item.ty().slice(is_mut).optional_if(is_optional)), items(is_optional))
            }
            Measured::Strided { item, count, stride } => {
                self.count(*count, &of, false, false);
                self.function.arguments[*stride] = Argument::SizeOf(item.clone());
                (Some(item.ty().slice(false)), items(false))
            }
            Measured::Slices { item, count } => {
                self.count(*count, &of, false, false);
                self.function.steps.push(Step::ToStarts(of.clone()));
                (Some(item.ty().slice(false).slice(false)), Argument::RawHandles(of))
            }
            Measured::One(item) => {
                self.function.steps.push(Step::Blank(of.clone(), item.clone(), None));
                (None, Argument::Place { of, is_vec: false })
            }
            Measured::Made { item, by, field } => {
                let by = self.names[*by].clone();
                let amount =
                    field.clone().map_or(Amount::Count(by.clone()), |it| Amount::Field(by, it));
                self.function.steps.push(Step::Blank(of.clone(), item.clone(), Some(amount)));
                self.function.undo = facts
                    .undo
                    .as_deref()
                    .and_then(|by| planner.undo(by, params, index, &of, outline));
                (None, Argument::Place { of, is_vec: true })
            }
            Measured::Listed { item, total } => {
                self.function.arguments[*total] = Argument::Cast(self.names[*total].clone());
                let listing =
                    self.function.listing.get_or_insert((self.names[*total].clone(), Vec::new()));
                listing.1.push((of.clone(), item.clone()));
                (None, Argument::Cast(of))
            }
            Measured::Into { item, total } => {
                let count = self.names[*total].clone();
                self.function.arguments[*total] = Argument::Out(count.clone());
                self.function.steps.push(Step::Room { count, of: of.clone() });
                (Some(item.ty().slice(true)), items(false))
            }
        };
        self.function.arguments[index] = argument;
        ty
    }
}

impl<'a> Planner<'_, 'a> {
    /// The call of `by` for each handle of the parameter at `index`, if this call has its other arguments.
    fn undo(
        &self,
        by: &str,
        params: Params,
        index: usize,
        made: &str,
        outline: &Outline,
    ) -> Option<Undo<'a>> {
        let (model, own) = (self.model, &outline.command.ir.name);
        let table = |name: &str| model.table_of(name).map(|it| it.name);
        let is_there =
            model.gated.get(by).is_none_or(|topic| model.gated.get(&**own) == Some(topic));
        let command = model
            .command(by)
            .filter(|it| is_there && table(by) == table(own) && it.condition.is_none())?;
        let handle = params.all[index]
            .ty
            .parts()
            .next()
            .filter(|it| self.shape_by_type(it).handle().is_some())?;
        let is_given = |other: &usize| {
            matches!(outline.roles[*other], Role::Value(_) | Role::Reference { .. })
                && !params.is_written(*other)
        };
        let arguments = command.signature.params.iter().map(|param| match param.ty == *handle {
            true => Some(None),
            false => params.all.iter().position(|it| it.ty == param.ty).filter(is_given).map(Some),
        });
        Some(Undo { made: made.to_owned(), command, arguments: arguments.collect::<Option<_>>()? })
    }
}
