//! The closure that stands for each C callback, and what it is given.

use super::roles::Params;
use super::{HandleKind, Shape, Typed};
use crate::resolve::types::Bare;
use khronogen_registry::Result;
use khronogen_registry::ir::{Param, Primitive, Signature, Type};
use khronogen_registry::overrides::{CallbackFacts, ParamFacts};

pub(crate) struct Callback<'a> {
    pub name: &'a str,
    /// The typedef of its C type, if that has one.
    pub c_name: Option<&'a str>,
    pub facts: &'a CallbackFacts,
    pub signature: &'a Signature,
    /// One for each C parameter.
    pub arguments: Vec<Argument>,
    /// What the closure returns, with the constant for when it cannot.
    pub returns: Option<(Shape, &'a str)>,
    /// The commands or the constant that take it.
    pub taken_by: Vec<&'a str>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Argument {
    Value {
        shape: Shape,
        nullable: bool,
    },
    Text {
        count: Option<usize>,
    },
    Slice {
        item: Shape,
        count: usize,
    },
    /// One struct, unless the pointer is null.
    Reference(Type),
    /// The `user_data`.
    Token,
    /// A count, or something that the closure must not get.
    Unused,
}

impl Argument {
    /// The index of the parameter that gives its length.
    pub fn count(&self) -> Option<usize> {
        match *self {
            Self::Text { count } => count,
            Self::Slice { count, .. } => Some(count),
            _ => None,
        }
    }
}

impl<'a> Typed<'a> {
    pub(super) fn resolve_callbacks(&mut self) -> Result<()> {
        let model = self.model;
        for entry in model.overrides.callbacks.entries() {
            let (name, facts) = (entry.key.as_str(), &entry.facts);
            let mut takers = Vec::new();
            if let (Some(ty), Some(taker)) = (&facts.ty, &facts.taken_by)
                && (model.constant(taker).is_some() || model.command(taker).is_some())
                && model.types.has_all(&ty.0)
            {
                takers.push((&**taker, &ty.0));
            }
            for command in &model.commands {
                let params = command.ir.signature.params.iter().zip(&command.params);
                let marked = params.filter(|(_, facts)| facts.callback.as_deref() == Some(name));
                takers.extend(marked.map(|(param, _)| (command.ir.name.as_str(), &param.ty)));
            }
            takers.sort_by_key(|(taker, _)| model.rank(taker));
            let Some(Bare::Function(signature)) =
                takers.first().map(|(_, ty)| model.types.bare(ty))
            else {
                continue;
            };
            let Some(arguments) = self.arguments(name, signature) else { continue };
            let returns = match facts
                .otherwise
                .as_deref()
                .filter(|constant| model.constant(constant).is_some())
            {
                _ if model.types.is(&signature.returns, Primitive::Void) => None,
                Some(constant) => Some((self.shape(&signature.returns, None, None), constant)),
                None => continue,
            };
            self.claim_type(name, name.to_owned())?;
            let c_name = model.types.names_of(takers[0].1).next().map(|def| def.name.as_str());
            let taken_by = takers.into_iter().map(|(taker, _)| taker).collect();
            self.callbacks.push(Callback {
                name,
                c_name,
                facts,
                signature,
                arguments,
                returns,
                taken_by,
            });
        }
        Ok(())
    }

    /// `None` if there is no `user_data`, by which to find the closure.
    fn arguments(&self, name: &str, signature: &Signature) -> Option<Vec<Argument>> {
        let (facts, _) = self.model.param_facts(name, signature);
        let params = Params { all: &signature.params, facts: &facts };
        let mut arguments: Vec<_> =
            (0..params.all.len()).map(|index| self.argument(params, index)).collect();
        for index in 0..arguments.len() {
            if let Some(count) = arguments[index].count() {
                arguments[count] = Argument::Unused;
            }
        }
        let is_untyped = |argument: &Argument| match argument {
            Argument::Value { shape: Shape::Plain(ty), .. } => self.model.types.is_void_pointer(ty),
            _ => false,
        };
        *arguments.iter_mut().rfind(|argument| is_untyped(argument))? = Argument::Token;
        Some(arguments)
    }

    fn argument(&self, params: Params, index: usize) -> Argument {
        let (param, facts) = (&params.all[index], &params.facts[index]);
        let types = &self.model.types;
        // A callback is given no owner, which a held handle would need.
        let unheld = |shape: Shape, ty: &Type| {
            if self.handle_kind(&shape) == Some(HandleKind::Held) {
                Shape::Plain(ty.clone())
            } else {
                shape
            }
        };
        let count = self.count_of(params, index, true).map(|(count, _)| count);
        match (&param.ty, count) {
            _ if facts.hidden == Some(true) => Argument::Unused,
            (Type::Pointer { to, .. }, _) if types.is(to, Primitive::Char) => {
                Argument::Text { count }
            }
            (Type::Pointer { to, .. }, Some(count)) if types.is(to, Primitive::Void) => {
                Argument::Slice { item: Shape::Plain(Type::Primitive(Primitive::U8)), count }
            }
            (Type::Pointer { to, .. }, Some(count)) => {
                Argument::Slice { item: unheld(self.shape_in_memory(to, None, None), to), count }
            }
            (Type::Pointer { to, .. }, None) if matches!(types.bare(to), Bare::Record(_)) => {
                Argument::Reference((**to).clone())
            }
            (ty, _) => Argument::Value {
                shape: unheld(self.shape(ty, facts.ty.as_deref(), None), ty),
                nullable: facts.nullable == Some(true),
            },
        }
    }

    /// The closure type of `param`, if it has one and still has that one's signature.
    pub(super) fn callback_for(&self, param: &Param, facts: &ParamFacts) -> Option<usize> {
        let name = facts.callback.as_deref()?;
        let Bare::Function(signature) = self.model.types.bare(&param.ty) else { return None };
        self.callbacks.iter().position(|callback| {
            callback.name == name && callback.signature.types().eq(signature.types())
        })
    }
}
