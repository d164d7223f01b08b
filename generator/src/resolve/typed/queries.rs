//! A method for each query whose result type is known.

use super::{Function, HandleKind, Role, Shape, Typed};
use crate::TodoKind;
use crate::resolve::names::without_leading_words;
use khronogen_registry::Result;
use khronogen_registry::ir::{Primitive, Type};
use khronogen_registry::overrides::{Count, DataType, QueryFacts};

pub(crate) struct Query {
    pub method: String,
    /// An index of the model's constants.
    pub constant: usize,
    pub answer: Answer,
    pub input: Input,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Answer {
    Text,
    /// An array of pointers to C strings.
    Texts,
    /// An array of pointers to buffers that the caller provides, which a template does.
    Buffers,
    Items(Shape, Count),
}

/// What a query takes in the command's `input` parameter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Input {
    Nothing,
    One,
    Slice,
}

impl<'a> Typed<'a> {
    pub(super) fn resolve_queries(&mut self) -> Result<()> {
        let mut functions = std::mem::take(&mut self.functions);
        for function in &mut functions {
            function.queries = self.queries(function)?;
        }
        self.functions = functions;
        Ok(())
    }

    fn queries(&mut self, function: &Function<'a>) -> Result<Vec<Query>> {
        let model = self.model;
        let group = function.selector().and_then(|index| match function.roles[index] {
            Role::Value(Shape::Group(id)) => Some(&model.groups[id]),
            _ => None,
        });
        let words = self.receiver_words(function);
        let mut queries = Vec::new();
        for &constant in group.map_or(&[][..], |group| &group.members) {
            let c_name = model.constants[constant].ir.name.as_str();
            let (answer, input) = match model.overrides.queries.get(c_name) {
                Some(QueryFacts::Plain(answer)) => (answer, Input::Nothing),
                Some(QueryFacts::WithInput { answer, input }) => {
                    (answer, if input.count == Count::One { Input::One } else { Input::Slice })
                }
                None => {
                    self.add_todo(
                        TodoKind::QueryWithoutType,
                        c_name,
                        format!("[queries] {c_name} = \"<C type>\""),
                    );
                    continue;
                }
            };
            let Some(answer) = self.answer(answer) else { continue };
            let long = model.namer.without_prefix(c_name);
            let short = words
                .iter()
                .map(|word| without_leading_words(long, word))
                .min_by_key(|name| name.len());
            let names = [short.unwrap_or(long), long].map(str::to_lowercase);
            let method = self.claim_method(function.owner.name(), c_name, names.into())?;
            queries.push(Query { method, constant, answer, input });
        }
        Ok(queries)
    }

    fn answer(&self, data: &DataType) -> Option<Answer> {
        let is = |ty: &Type, primitive| self.model.types.is(ty, primitive);
        Some(match (&data.item, data.count) {
            (item, Count::Any) if is(item, Primitive::Char) => Answer::Text,
            (Type::Pointer { to, .. }, Count::Any) if is(to, Primitive::Char) => Answer::Texts,
            (Type::Pointer { to, .. }, Count::Any) if is(to, Primitive::UChar) => Answer::Buffers,
            (item, count) => {
                let shape = self.shape_of_data(item, count != Count::One)?;
                // A query must not give a second owner to what may have only one.
                let cannot_share = |id: super::HandleId| {
                    self.handles[id.0].facts.exclusive
                        || self.handles[id.0].kind == HandleKind::Held
                };
                Answer::Items(
                    if shape.handle().is_some_and(cannot_share) {
                        Shape::Plain(item.clone())
                    } else {
                        shape
                    },
                    count,
                )
            }
        })
    }
}
