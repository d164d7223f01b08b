//! The members and the types of enums.

use super::{
    Declared, Error, Parser, Result, Span, Token, attributes::Attributes, literal, pragma::PACK,
};
use crate::ir::{Constant, Primitive, Type, TypeKind, Value};

pub(super) struct Member<'a> {
    name: Token<'a>,
    value: i128,
    attributes: Attributes,
}

impl<'a> Parser<'_, 'a> {
    /// What follows the `:` in `enum name : type`.
    pub(super) fn enum_base(&mut self) -> Result<Primitive> {
        self.advance();
        let start = self.span();
        let base = self.specifiers()?.base.into_object(start)?;
        match self.scope.underlying(&base) {
            Type::Primitive(it) if self.scope.class_of(&base).range().is_some() => Ok(*it),
            _ => Err(Error::new(start, "an enum's type must be an integer")),
        }
    }

    pub(super) fn enumerators(&mut self, members: &mut Vec<Member<'a>>) -> Result<()> {
        use Primitive::*;
        let target = self.scope.target;
        let mut next = 0;
        while self.end_of_body()?.is_none() {
            let name = self.name().ok_or_else(|| self.expected("an enumerator or `}`"))?;
            let mut attributes = Attributes::default();
            self.attributes(&mut attributes)?;
            let value = if self.eat("=") { self.integer("an enumerator")? } else { next };
            let operand = literal::integer(value, &[Int, UInt, LongLong, ULongLong], target)
                .ok_or_else(|| Error::new(name.span, "this is too large for any integer type"))?;
            if self.scope.enumerators.insert(name.text, operand).is_some() {
                return Err(Error::new(name.span, format!("`{}` is defined twice", name.text)));
            }
            members.push(Member { name: *name, value, attributes });
            next = value + 1;
            if !self.eat(",") && !matches!(self.text(0), "}" | PACK) {
                return Err(self.expected("`,` or `}`"));
            }
        }
        Ok(())
    }

    /// The type that gcc gives the enum.
    pub(super) fn enum_type(
        &self,
        members: &[Member],
        base: Option<Primitive>,
        is_packed: bool,
        open: Span,
    ) -> Result<Primitive> {
        use Primitive::*;
        let all = [UChar, SChar, UShort, Short, UInt, Int, ULongLong, LongLong];
        let candidates =
            if base.is_some() { base.as_slice() } else { &all[if is_packed { 0 } else { 4 }..] };
        let holds = |ty| members.iter().all(|it| self.scope.target.class_of(ty).holds(it.value));
        candidates
            .iter()
            .copied()
            .find(|&ty| holds(ty))
            .ok_or_else(|| Error::new(open, "no integer type holds all the values of this enum"))
    }

    pub(super) fn declare_enumerators(&mut self, members: Vec<Member<'a>>, enum_type: &Type) {
        let is_enum = matches!(self.scope.kind_of(enum_type), Some(TypeKind::Enum(_)));
        for Member { name, value, attributes } in members {
            let Some(operand) = self.scope.enumerators.get_mut(name.text) else { continue };
            let mut groups = Vec::new();
            if let (Type::Named(group), true) = (enum_type, is_enum) {
                operand.ty = enum_type.clone();
                groups.push(group.clone());
            }
            let constant = Constant::new(name.text, Value::Int(value), operand.ty.clone());
            let item = Constant { groups, deprecated: attributes.deprecation(), ..constant };
            self.scope.items.constants.push(Declared { item, span: name.span });
        }
    }
}
