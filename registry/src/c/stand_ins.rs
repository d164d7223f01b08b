//! The types that stand in for the system's, for vectors, and for what Rust lacks.

use super::system::{SystemType, system_type};
use super::{Declared, Scope, Span};
use crate::ir::{Field, Primitive, Record, Type, TypeDef, TypeKind};

pub(super) const NOT_BUILT_IN: &str = "a type of the system whose layout is not built in";

impl<'a> Scope<'a> {
    /// Declares a type that can only be pointed to, and says why.
    pub(super) fn leave_out(&mut self, name: &'a str, reason: &str, span: Span) -> Type {
        self.insert(name, TypeDef::new(name, TypeKind::Foreign), span);
        self.types.entry(name).and_modify(|entry| entry.is_left_out = true);
        self.skip(name, reason, span);
        Type::Named(name.into())
    }

    /// The same, for a type that has been defined.
    pub(super) fn leave_out_again(&mut self, name: &str, reason: &str) {
        if let Some((&name, entry)) = self.types.get_key_value(name) {
            self.leave_out(name, reason, self.items.types[entry.index].span);
        }
    }

    /// Whether the type `name` is more than mentioned.
    pub(super) fn is_settled(&self, name: &str) -> bool {
        self.types.get(name).is_some_and(|entry| {
            entry.is_left_out || self.items.types[entry.index].item.kind != TypeKind::Foreign
        })
    }

    /// Takes each type that is used, never declared, and named as POSIX's are, for one of those.
    pub fn assume_system_types(&mut self) {
        let unknown = self.undefined_types().map(|it| it.item.name.clone());
        for name in Vec::from_iter(unknown.filter(|name| name.ends_with("_t"))) {
            self.leave_out_again(&name, NOT_BUILT_IN);
        }
    }

    /// The types that are used and never declared.
    pub fn undefined_types(&self) -> impl Iterator<Item = &Declared<TypeDef>> {
        self.items.types.iter().filter(|entry| !self.is_settled(&entry.item.name))
    }

    /// The type of the system's headers that `name` is, unless the input has defined that.
    pub(super) fn system_type(&self, name: &str) -> Option<SystemType> {
        system_type(name, self.target).filter(|_| self.is_header && !self.types.contains_key(name))
    }

    /// Notes that the typedef `name` is used.
    pub(super) fn mention_typedef(&mut self, name: &'a str, span: Span) {
        let alias = |ty| TypeDef::new(name, TypeKind::Alias(ty));
        let definition = match self.system_type(name) {
            None => return self.mention(name, TypeKind::Foreign, span),
            Some(SystemType::Unknown) => {
                return drop(self.leave_out(name, NOT_BUILT_IN, span));
            }
            Some(SystemType::Opaque) => TypeDef::new(name, TypeKind::Opaque),
            Some(SystemType::Number(number)) => alias(Type::Primitive(number)),
            Some(SystemType::Address) => alias(Type::Pointer {
                to: Box::new(Type::Primitive(Primitive::Void)),
                is_const: false,
            }),
            Some(SystemType::Vector(lane, bytes)) => {
                self.vector(name, Type::Primitive(lane), bytes).expect("these are of usual sizes")
            }
        };
        self.insert(name, definition, span);
    }

    /// A vector as a struct with its layout. The alignment of larger ones depends on options.
    pub(super) fn vector(&mut self, name: &str, lane: Type, bytes: u64) -> Option<TypeDef> {
        let size = self
            .layout_of(&lane)
            .filter(|it| matches!(bytes, 8 | 16) && it.size.is_power_of_two())?
            .size;
        let (ty, facts) = (Type::Array(Box::new(lane), bytes / size), Default::default());
        let lanes = Field {
            name: Some("lanes".into()),
            ty,
            align: None,
            is_packed: false,
            bits: None,
            facts,
        };
        let align = Some(bytes as u32);
        let record =
            Record { is_union: false, fields: vec![lanes], align, is_packed: false, pack: None };
        self.vectors.insert(name.into());
        Some(TypeDef::new(name, TypeKind::Record(record)))
    }

    pub(super) fn holds_vector(&self, ty: &Type) -> bool {
        match ty.array_item() {
            Type::Named(name) => {
                self.vectors.contains(name)
                    || matches!(self.underlying(ty), Type::Named(name) if self.vectors.contains(name))
            }
            record @ Type::Record(_) => record.parts().any(|ty| self.holds_vector(ty)),
            _ => false,
        }
    }
}
