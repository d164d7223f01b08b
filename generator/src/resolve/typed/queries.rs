//! A method for each query whose result type is known.

use super::Planner;
use super::functions::Outline;
use super::roles::Role;
use crate::TodoKind;
use crate::plan::{
    Bare, Filling, Function, HandleKind, Query, QueryArgument, Safety, Shape, Signature, Ty,
};
use crate::resolve::names::{locals, without_leading_words};
use khronogen_registry::ir::{Primitive, Type};
use khronogen_registry::overrides::{Count, DataType, Passing, QueryFacts};

impl<'a> Planner<'_, 'a> {
    /// Plans the queries that `function` answers, if it does.
    pub(super) fn resolve_queries(&mut self, outline: &Outline, function: &mut Function<'a>) {
        let Some(Filling { answers: Some(answers), .. }) = &mut function.filling else { return };
        let Role::Value(Shape::Group(group, _)) = &outline.roles[answers.selector] else { return };
        let (model, names) = (self.model, locals(&function.command.signature.params));
        let Some(index) = self.group_by_id(&group.id) else { return };
        let input = outline.command.params.iter().position(|it| it.passing == Passing::QueryInput);
        let (owner, mut members) =
            (outline.owner.as_ref(), self.plan.groups[index].members.clone());
        let words = self.receiver_words(owner);
        members.sort_by_key(|member| member.constant);
        for member in members {
            let c_name = member.name.c_name;
            let Some(facts) = model.overrides.queries.get(c_name) else {
                self.add_todo(TodoKind::QueryWithoutType, c_name, "<C type>");
                continue;
            };
            let Some(answer) = self.answer(facts.answer()) else { continue };
            let (mut params, mut arguments) = (Vec::new(), Vec::new());
            for (local, ty) in &function.signature.params {
                let item =
                    ty.shape().map(Shape::ty).filter(|item| *ty == item.clone().slice(false));
                let (argument, ty) =
                    match (item.filter(|_| input.is_some_and(|it| names[it] == *local)), facts) {
                        _ if *local == names[answers.selector] => {
                            (QueryArgument::Selector(group.clone(), member.name.rust.clone()), None)
                        }
                        (Some(_), QueryFacts::Plain(_)) => (QueryArgument::Input(None), None),
                        (Some(item), QueryFacts::WithInput { input, .. })
                            if input.count == Count::One =>
                        {
                            (QueryArgument::Input(Some(local.clone())), Some(item))
                        }
                        _ => (QueryArgument::Passed(local.clone()), Some(ty.clone())),
                    };
                params.extend(ty.map(|ty| (local.clone(), ty)));
                arguments.push(argument);
            }
            let is_simple = function.signature.params.len() == 1 && function.safety == Safety::Safe;
            if is_simple && answers.types.iter().all(|(value, _)| *value != member.value) {
                answers.types.push((member.value, answer.clone()));
            }
            // Nothing could tell what `T` is.
            if !function.signature.generics.is_empty()
                && !params.iter().any(|it| it.1.shape().is_some_and(Shape::is_generic))
            {
                continue;
            }
            let long = model.namer.without_prefix(c_name);
            let short = words
                .iter()
                .map(|word| without_leading_words(long, word))
                .min_by_key(|name| name.len());
            let name = self.claim_method(
                owner,
                c_name,
                [short.unwrap_or(long), long].map(str::to_lowercase).into(),
            );
            let signature =
                Signature { params, results: vec![answer], ..function.signature.clone() };
            let owner = signature.owner.as_ref().map_or("", |owner| self.plan.shown(&owner.id));
            self.plan.queries.push(Query {
                topic: format!("of_{}", heck::ToSnakeCase::to_snake_case(owner)),
                name,
                signature,
                safety: function.safety,
                by: function.name.clone(),
                arguments,
            });
        }
    }

    /// The Rust type of an answer, if the runtime can read one.
    fn answer(&self, DataType { item, count }: &DataType) -> Option<Ty> {
        let types = &self.model.types;
        match (item, count) {
            (_, Count::Any) if types.is(item, Primitive::Char) => return Some(Shape::Text.ty()),
            (Type::Pointer { to, .. }, Count::Any) if types.is(to, Primitive::Char) => {
                return Some(Ty::Vec(Shape::Text.ty().into()));
            }
            // Buffers that the caller provides, which a template does.
            (Type::Pointer { to, .. }, Count::Any) if types.is(to, Primitive::UChar) => {
                return None;
            }
            _ => {}
        }
        let shape = match self.shape_of_data(item, *count != Count::One)? {
            // A query must not give a second owner to what may have only one.
            shape @ Shape::Handle(..)
                if !types.is_pointer(item)
                    || matches!(count, Count::Exactly(_))
                    || self
                        .handle(&shape)
                        .is_none_or(|it| it.is_exclusive || it.kind == HandleKind::Owned) =>
            {
                Shape::Plain(item.clone())
            }
            // One name for each struct, so that it is made readable once.
            Shape::Plain(_) if matches!(types.bare(item), Bare::Record(_)) => {
                Shape::Plain(Type::Named(types.names_of(item).last()?.name.clone()))
            }
            shape => shape,
        };
        let is_unreadable = matches!(
            types.bare(item),
            Bare::Array(_) | Bare::Function(_) | Bare::Varying | Bare::Primitive(Primitive::Bool)
        );
        (!is_unreadable).then(|| match count {
            Count::One => shape.ty(),
            Count::Optional => shape.ty().optional_if(shape.handle().is_some()),
            Count::Any => Ty::Vec(shape.ty().into()),
            Count::Exactly(len) => Ty::Array(shape.ty().into(), *len),
        })
    }
}
