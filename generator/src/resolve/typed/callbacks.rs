//! The closure that stands for each C callback, and what it is given.

use super::{Kind, Planner};
use crate::plan::{Bare, Callback, Given, HandleKind, Shape};
use crate::resolve::names::locals;
use crate::resolve::params::Params;
use heck::ToSnakeCase;
use khronogen_registry::ir::{Primitive, Signature, Type};
use khronogen_registry::overrides::{CallbackFacts, Passing, Runs, is_identifier};

impl<'a> Planner<'_, 'a> {
    pub(super) fn resolve_callbacks(&mut self) {
        for entry in self.model.overrides.callbacks.latest().filter(|it| is_identifier(&it.key)) {
            if let Some(callback) = self.callback(&entry.key, &entry.facts) {
                self.claim_type(callback.id, Kind::Callback, entry.key.clone());
                self.claim_exactly(None, callback.id, vec![callback.id.to_snake_case()]);
                self.plan.callbacks.push(callback);
            }
        }
    }

    fn callback(&self, id: &'a str, facts: &'a CallbackFacts) -> Option<Callback<'a>> {
        let (model, types, mut takers) = (self.model, &self.model.types, Vec::new());
        if let (Some(ty), Some(taker)) = (&facts.ty, &facts.taken_by)
            && (model.constant(taker).is_some() || model.command(taker).is_some())
            && types.has_all(&ty.0)
            && self.model.value_obstacles(&ty.0).is_empty()
        {
            takers.push((&**taker, &ty.0));
        }
        for command in &model.described {
            let params = command.ir.signature.params.iter().zip(&command.params);
            let marked =
                params.filter(|it| matches!(&it.1.passing, Passing::Closure(it) if **it == *id));
            takers.extend(marked.map(|(param, _)| (command.ir.name.as_str(), &param.ty)));
        }
        takers.retain(|(_, ty)| {
            matches!(types.bare(ty), Bare::Function(_)) && self.offers.contains("CLOSURES")
        });
        takers.sort_by_key(|(taker, _)| model.rank(taker));
        let Bare::Function(signature) = types.bare(takers.first()?.1) else { return None };
        let returns = match facts.otherwise.as_deref() {
            _ if types.is(&signature.returns, Primitive::Void) => None,
            Some(name)
                if types.bare(&model.constant(name)?.ty) == types.bare(&signature.returns) =>
            {
                Some((
                    self.for_closure(self.shape_by_type(&signature.returns), &signature.returns),
                    name,
                ))
            }
            _ => return None,
        };
        Some(Callback {
            id,
            c_name: types.names_of(takers[0].1).next().map(|def| def.name.as_str()),
            signature,
            runs_once: facts.runs == Runs::Once,
            when: &facts.when,
            arguments: locals(&signature.params)
                .into_iter()
                .zip(self.arguments(id, signature)?)
                .collect(),
            returns,
            taken_by: takers.into_iter().map(|(taker, _)| taker).collect(),
        })
    }

    /// `None` if there is no `user_data`, by which to find the closure.
    fn arguments(&self, name: &str, signature: &Signature) -> Option<Vec<Given>> {
        let (facts, _) = self.model.signature_facts(name, signature);
        let params = Params { all: &signature.params, facts: &facts };
        let mut arguments: Vec<_> =
            (0..facts.len()).map(|index| self.given(params, index)).collect();
        for index in 0..arguments.len() {
            if let Given::Text { count: Some(count) } | Given::Slice { count, .. } =
                arguments[index]
            {
                arguments[count] = Given::Count;
            }
        }
        let is_untyped = |given: &Given| matches!(given, Given::Value { shape: Shape::Plain(ty), .. } if self.model.types.is_void_pointer(ty));
        *arguments.iter_mut().rfind(|given| is_untyped(given))? = Given::Token;
        Some(arguments)
    }

    fn given(&self, params: Params, index: usize) -> Given {
        let (ty, facts, types) = (&params.all[index].ty, &params.facts[index], &self.model.types);
        match (ty, self.model.count_of(params, index, true).map(|(count, _)| count)) {
            _ if facts.passing == Passing::Hidden => Given::Nothing,
            (Type::Pointer { to, .. }, count) if types.is(to, Primitive::Char) => {
                Given::Text { count }
            }
            (Type::Pointer { to, .. }, Some(count)) if types.is(to, Primitive::Void) => {
                Given::Slice { item: Shape::Plain(Type::Primitive(Primitive::U8)), count }
            }
            (Type::Pointer { to, .. }, Some(count)) if types.bare(to) != Bare::Opaque => {
                let item = self.for_closure(self.shape_in_memory(to, &Default::default()), to);
                let has_state = self.handle(&item).is_some_and(|handle| handle.state.is_some());
                Given::Slice {
                    item: if has_state { Shape::Plain((**to).clone()) } else { item },
                    count,
                }
            }
            (Type::Pointer { to, .. }, None) if matches!(types.bare(to), Bare::Record(_)) => {
                Given::Reference(Shape::Plain((**to).clone()))
            }
            _ => {
                let shape = self.for_closure(self.shape(ty, facts), ty);
                Given::Value { is_nullable: facts.is_nullable() && shape.is_lent(), shape }
            }
        }
    }

    /// A closure has no `T` and no owner, and only a generated handle can be lent to it.
    fn for_closure(&self, shape: Shape, ty: &Type) -> Shape {
        let is_lendable = self.handle(&shape).is_some_and(|it| it.kind != HandleKind::Owned);
        if shape.is_generic() || shape.is_lent() && !is_lendable {
            Shape::Plain(ty.clone())
        } else {
            shape
        }
    }
}
