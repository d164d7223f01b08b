//! Structs, unions and enums.

use super::attributes::Attributes;
use super::declarator::Shape;
use super::specifiers::{Specifiers, can_name_type, taken_name};
use super::{Declared, Error, Kind, Parser, Result, Span, Token, literal};
use crate::ir::{Constant, Field, Primitive, Record, Type, TypeDef, TypeKind, Value};

impl<'a> Parser<'_, 'a> {
    /// `struct`, `union` or `enum`, with a tag, a body or both.
    pub(super) fn tagged(&mut self, is_typedef: bool) -> Result<Type> {
        let keyword = self.text(0);
        self.advance();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let tag = self.name().map(own_name).transpose()?;
        if self.text(0) != "{" {
            let tag = tag.ok_or_else(|| self.expected("a tag or `{`"))?;
            let kind = if keyword == "enum" { TypeKind::Foreign } else { TypeKind::Opaque };
            self.scope.mention(tag.text, kind, tag.span);
            return Ok(Type::Named(tag.text.into()));
        }
        let open = self.span();
        self.advance();
        let mut members = Vec::new();
        let mut kind = match keyword {
            "enum" => TypeKind::Enum(self.enumerators(&mut members, open)?),
            _ => TypeKind::Record(self.fields(keyword == "union", open)?),
        };
        self.attributes(&mut attributes)?;
        match &mut kind {
            TypeKind::Record(record) => record.align = attributes.align,
            _ if attributes.align.is_some() => {
                return Err(Error::mismatch(open, "an aligned enum is not supported"));
            }
            _ => {}
        }
        // `typedef struct tag { … } name;` is known by `name`.
        let names_body = is_typedef && matches!(self.text(1), ";" | ",");
        let name = self.peek(0).filter(|name| names_body && name.kind == Kind::Word);
        let name = name.map(own_name).transpose()?.or(tag);
        let ty = match (name, kind) {
            (Some(name), kind) => {
                let deprecated = attributes.deprecation();
                let definition = TypeDef { deprecated, ..TypeDef::new(name.text, kind) };
                self.scope.define(name.text, definition, name.span)?;
                let ty = Type::Named(name.text.into());
                if let Some(tag) = tag.filter(|tag| tag.text != name.text) {
                    let alias = TypeDef::new(tag.text, TypeKind::Alias(ty.clone()));
                    self.scope.define(tag.text, alias, tag.span)?;
                }
                ty
            }
            (None, TypeKind::Record(record)) => Type::Record(Box::new(record)),
            (None, TypeKind::Enum(primitive)) => Type::Primitive(primitive),
            (None, _) => unreachable!("a body is a record's or an enum's"),
        };
        self.declare_enumerators(members, &ty);
        Ok(ty)
    }

    fn fields(&mut self, is_union: bool, open: Span) -> Result<Record> {
        let mut fields = Vec::new();
        while !self.eat("}") {
            if self.peek(0).is_none() {
                return Err(Error::new(open, "this `{` is never closed"));
            }
            let start = self.span();
            let specifiers = self.specifiers()?;
            loop {
                let field = self.field(specifiers.clone())?;
                let is_anonymous = matches!(field.ty, Type::Record(_));
                if field.name.is_none() && field.bits.is_none() && !is_anonymous {
                    return Err(self.expected("the field's name"));
                }
                fields.push(field);
                if self.text(0) != "," {
                    break;
                }
                self.scope.count_copy(specifiers.base.weight(), start)?;
                self.advance();
            }
            self.expect(";")?;
        }
        Ok(Record { is_union, fields, align: None })
    }

    fn field(&mut self, specifiers: Specifiers) -> Result<Field> {
        let start = self.span();
        let mut declarator = self.declarator(specifiers)?;
        let bits = if self.eat(":") { Some(self.integer::<u8>("a width")?.into()) } else { None };
        self.attributes(&mut declarator.attributes)?;
        let ty = match declarator.shape {
            Shape::OpenArray(element) => Type::Array(Box::new(element), 0),
            shape => shape.into_object(start)?,
        };
        let name = declarator.name.map(|name| name.text.into());
        Ok(Field { name, ty, align: declarator.attributes.align, bits, facts: Default::default() })
    }

    /// Reads an enum's body into `members`, and returns the type that gcc gives the enum.
    fn enumerators(&mut self, members: &mut Vec<Member<'a>>, open: Span) -> Result<Primitive> {
        use Primitive::*;
        let target = self.scope.target;
        let (mut next, mut least, mut most) = (0, 0, 0);
        while !self.eat("}") {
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
            (next, least, most) = (value + 1, least.min(value), most.max(value));
            if !self.eat(",") && self.text(0) != "}" {
                return Err(self.expected("`,` or `}`"));
            }
        }
        [UInt, Int, ULongLong, LongLong]
            .into_iter()
            .find(|&ty| target.class_of(ty).holds(least) && target.class_of(ty).holds(most))
            .ok_or_else(|| Error::new(open, "no integer type holds all the values of this enum"))
    }

    fn declare_enumerators(&mut self, members: Vec<Member<'a>>, enum_type: &Type) {
        for Member { name, value, attributes } in members {
            let Some(operand) = self.scope.enumerators.get_mut(name.text) else { continue };
            let mut groups = Vec::new();
            if let Type::Named(group) = enum_type {
                operand.ty = enum_type.clone();
                groups.push(group.clone());
            }
            let constant = Constant::new(name.text, Value::Int(value), operand.ty.clone());
            let item = Constant { groups, deprecated: attributes.deprecation(), ..constant };
            self.scope.items.constants.push(Declared { item, span: name.span });
        }
    }
}

fn own_name<'t, 'a>(name: &'t Token<'a>) -> Result<&'t Token<'a>> {
    if can_name_type(name.text) { Ok(name) } else { Err(taken_name(name)) }
}

struct Member<'a> {
    name: Token<'a>,
    value: i128,
    attributes: Attributes,
}
