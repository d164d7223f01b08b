//! The setters of a builder.

use super::Planner;
use crate::plan::Underscorer;
use crate::plan::{Array, Builder, Count, FieldTy, Item, Role, Setter, SetterKind, Shape, Shown};
use crate::resolve::names::without_p;
use khronogen_registry::ir::{Length, Primitive, Type};
use khronogen_registry::overrides::{ParamFacts, Passing};

/// The methods that a builder has by itself, or through the standard traits.
const TAKEN: [&str; 9] =
    ["as_raw", "clone", "default", "eq", "fmt", "hash", "into", "ne", "push_next"];

impl<'a> Planner<'_, 'a> {
    /// For each field, `counts` has the one that counts it, and `is_needed` whether it must be given.
    pub(super) fn setters(
        &self,
        builder: &Builder,
        facts: &[ParamFacts],
        counts: &[Option<usize>],
        is_needed: &[bool],
    ) -> Vec<Setter> {
        let (fields, in_c) = (&builder.fields, &builder.record.fields);
        if builder.record.is_union {
            return Vec::new();
        }
        let views =
            fields.iter().filter(|it| matches!(it.shown, Shown::Counted(_))).map(|it| &*it.name);
        let (mut names, mut setters) =
            (Underscorer::new(TAKEN.into_iter().chain(views)), Vec::new());
        let is_borrowed = |index: usize| match (&fields[index].ty, &in_c[index].ty) {
            (FieldTy::Pointer { .. }, Type::Pointer { to, .. }) => {
                facts[index].passing != Passing::Raw && self.is_borrowed(to, &facts[index])
            }
            _ => false,
        };
        let counted_by = |count: usize| {
            Vec::from_iter(
                (0..fields.len()).filter(|&it| counts[it] == Some(count) && is_borrowed(it)),
            )
        };
        // The driver fills the others in, as far as there is room.
        let is_needed = |index: usize| {
            is_needed[index] && matches!(in_c[index].ty, Type::Pointer { is_const: true, .. })
        };
        let array = |field: usize| Array {
            field,
            param: without_p(&fields[field].name),
            item: self.item(&in_c[field].ty, &facts[field]),
        };
        for (index, field) in fields.iter().enumerate() {
            let arrays = counted_by(index);
            let (name, kind) = match (&field.ty, &in_c[index].role) {
                (FieldTy::Tag | FieldTy::Link, _) | (_, Role::Padding) => continue,
                (_, Role::Bits(all)) => {
                    setters.extend(all.iter().map(|it| {
                        let name = names.add(self.field_name(&it.getter));
                        names.add(format!("get_{name}"));
                        let shape = Some(self.shape_by_type(&it.ty))
                            .filter(|it| matches!(it, Shape::Group(..)));
                        let (getter, setter) = (it.getter.clone(), it.setter.clone());
                        let shape = shape.unwrap_or(Shape::Plain(it.ty.clone()));
                        Setter { name, kind: SetterKind::Bits { getter, setter, shape } }
                    }));
                    continue;
                }
                _ if arrays.iter().any(|&it| is_needed(it)) => continue,
                _ if !arrays.is_empty() => {
                    (field.name.clone(), SetterKind::Count { field: index, arrays })
                }
                _ if is_borrowed(index) => (
                    without_p(&field.name),
                    match (counts[index], &facts[index].len) {
                        (Some(count), _) => {
                            let (mut together, mut others): (Vec<_>, Vec<_>) = counted_by(count)
                                .into_iter()
                                .partition(|&it| it == index || is_needed(it) && is_needed(index));
                            if together[0] != index {
                                continue;
                            }
                            let arrays = Vec::from_iter(together.drain(..).map(array));
                            let in_bytes = facts[count].is_in_elements
                                || matches!(
                                    arrays[0].item,
                                    Item::Value(FieldTy::Of(Shape::Element))
                                );
                            others.retain(|&it| it != index);
                            let count = Count {
                                field: count,
                                in_bytes,
                                is_optional: !is_needed(index),
                                others,
                            };
                            SetterKind::Arrays { arrays, count: Some(count) }
                        }
                        (None, Some(Length::Terminated)) if self.is_text(&in_c[index].ty) => {
                            SetterKind::Text(index)
                        }
                        (None, Some(_)) => {
                            SetterKind::Arrays { arrays: vec![array(index)], count: None }
                        }
                        (None, None) => SetterKind::Reference(index),
                    },
                ),
                _ if builder.ir.is_returned || matches!(field.shown, Shown::Counted(_)) => continue,
                (FieldTy::Of(Shape::Wrapped(it)), _) if it.id == "Bool32" => {
                    (field.name.clone(), SetterKind::Switch(index))
                }
                (FieldTy::Pointer { .. }, _) => (without_p(&field.name), SetterKind::Value(index)),
                _ => (field.name.clone(), SetterKind::Value(index)),
            };
            let is_second =
                field.name.starts_with("pp_") && setters.iter().any(|it: &Setter| it.name == name);
            setters.push(Setter {
                name: names.add(if is_second { name + "_ptrs" } else { name }),
                kind,
            });
        }
        // A template may have a better one.
        let own = &builder.id;
        setters.retain(|it| !self.offers.contains(&*format!("{own}::{}", it.name)));
        setters
    }

    fn is_text(&self, ty: &Type) -> bool {
        matches!(ty, Type::Pointer { to, is_const: true } if self.model.types.is(to, Primitive::Char))
    }

    /// What the slice for this pointer holds.
    fn item(&self, pointer: &Type, facts: &ParamFacts) -> Item {
        let item = pointer.parts().next().unwrap_or(pointer);
        match item {
            _ if self.model.types.is(item, Primitive::Void) => {
                Item::Value(FieldTy::Of(Shape::Element))
            }
            _ if self.is_text(item) => {
                let given =
                    facts.ty.as_deref().filter(|it| self.wrapped_by(it) == Some("const char *"));
                Item::Value(FieldTy::Of(Shape::Wrapped(given.unwrap_or("Name<'_>").into())))
            }
            Type::Pointer { to, is_const: true }
                if self.is_borrowed(to, &ParamFacts::default()) =>
            {
                Item::Reference(self.field_ty(to, facts, "'_"))
            }
            _ => Item::Value(self.field_ty(item, facts, "'_")),
        }
    }
}
