//! Structs and unions, and the tags that they share with enums.

use super::attributes::Attributes;
use super::declarator::Shape;
use super::specifiers::{Specifiers, can_name_type, taken_name};
use super::stand_ins::NOT_BUILT_IN;
use super::{Class, Error, Kind, Parser, Result, Span, Token};
use super::{pragma::PACK, system::is_system_tag};
use crate::ir::{Condition, Field, Record, Type, TypeDef, TypeKind};

impl<'a> Parser<'_, 'a> {
    /// `struct`, `union` or `enum`, with a tag, a body or both.
    pub(super) fn tagged(&mut self, is_typedef: bool) -> Result<Type> {
        let keyword = self.text(0);
        self.advance();
        // What is wrong inside a body concerns that type alone.
        let outer = self.obstacle.take();
        let mut attributes = Attributes::default();
        self.attributes(&mut attributes)?;
        let written = self.name().map(own_name).transpose()?;
        let tag =
            written.map(|tag| Token { text: self.scope.names.tag(keyword, tag.text), ..*tag });
        let has_base = keyword == "enum" && self.text(0) == ":" && self.starts_type(1);
        let base = has_base.then(|| self.enum_base()).transpose()?;
        if self.text(0) != "{" {
            let tag = tag.ok_or_else(|| self.expected("a tag or `{`"))?;
            let kind = if keyword == "enum" { TypeKind::Foreign } else { TypeKind::Opaque };
            if self.scope.is_header
                && is_system_tag(tag.text)
                && self.scope.type_def(tag.text).is_none()
            {
                self.scope.leave_out(tag.text, NOT_BUILT_IN, tag.span);
            }
            self.scope.mention(tag.text, kind, tag.span);
            self.obstacle = outer;
            return Ok(Type::Named(tag.text.into()));
        }
        let open = self.span();
        self.advance();
        let mut members = Vec::new();
        let fields = match keyword {
            "enum" => self.enumerators(&mut members).map(|()| Vec::new())?,
            _ => self.fields(open, attributes.pack)?,
        };
        self.attributes(&mut attributes)?;
        let Attributes { align, is_packed, pack, .. } = attributes;
        let kind = if keyword == "enum" {
            if align.is_some() {
                self.note_obstacle(open, "an alignment, and is an enum");
            }
            TypeKind::Enum(self.enum_type(&members, base, is_packed, open)?)
        } else {
            if fields.is_empty() && self.scope.is_header {
                self.note_obstacle(open, "no fields, so compilers disagree on its size");
            }
            TypeKind::Record(Record {
                is_union: keyword == "union",
                fields,
                align,
                is_packed,
                pack,
            })
        };
        // `typedef struct tag { … } name;` is known by `name`, unless that is known already.
        let names_body = is_typedef && matches!(self.text(1), ";" | ",");
        let name = self.peek(0).filter(|name| names_body && name.kind == Kind::Word);
        let name = name.filter(|name| !self.scope.is_header || can_name_type(name.text));
        let name = name.map(own_name).transpose()?;
        if let Some(name) = name.filter(|name| tag.is_none_or(|tag| tag.text != name.text)) {
            let was_new = !self.scope.is_header || self.scope.type_def(name.text).is_none();
            self.scope.names.typedef(name.text, false);
            if was_new || tag.is_none() {
                let ty = self.define_body(Some(*name), kind, attributes, outer)?;
                if let Some(tag) = tag {
                    let alias = TypeDef::new(tag.text, TypeKind::Alias(ty.clone()));
                    self.scope.define(tag.text, alias, tag.span)?;
                    self.scope.tag_aliases.insert(name.text, tag.text);
                }
                self.declare_enumerators(members, &ty);
                return Ok(ty);
            }
        }
        let ty = self.define_body(tag, kind, attributes, outer)?;
        self.declare_enumerators(members, &ty);
        Ok(ty)
    }

    /// `outer` is the obstacle of the declaration that the body stands in.
    fn define_body(
        &mut self,
        name: Option<Token<'a>>,
        kind: TypeKind,
        attributes: Attributes,
        outer: Option<Error>,
    ) -> Result<Type> {
        let Some(name) = name else {
            self.obstacle = outer.or(self.obstacle.take());
            return Ok(match kind {
                TypeKind::Record(record) => Type::Record(Box::new(record)),
                TypeKind::Enum(primitive) => Type::Primitive(primitive),
                _ => unreachable!("a body is a record's or an enum's"),
            });
        };
        let obstacle = self.take_obstacle()?;
        self.obstacle = outer;
        if let Some(reason) = obstacle {
            return Ok(self.scope.leave_out(name.text, &reason, name.span));
        }
        let deprecated = attributes.deprecation();
        let definition = TypeDef { deprecated, ..TypeDef::new(name.text, kind) };
        self.scope.define(name.text, definition, name.span)?;
        Ok(Type::Named(name.text.into()))
    }

    fn fields(&mut self, open: Span, pack: Option<u32>) -> Result<Vec<Field>> {
        let mut fields = Vec::new();
        loop {
            if let Some(at_end) = self.end_of_body()? {
                if at_end != pack && self.scope.is_header {
                    self.note_obstacle(
                        open,
                        "a change of packing inside, on which compilers disagree",
                    );
                }
                break;
            }
            if self.peek(0).is_none() {
                return Err(Error::new(open, "this `{` is never closed"));
            }
            if self.skip_what_declares_nothing()? {
                continue;
            }
            let (start, first) = (self.span(), self.text(0));
            let specifiers = self.specifiers()?;
            let is_anonymous = matches!(specifiers.base, Shape::Object(Type::Record(_)));
            if self.scope.is_header && !is_anonymous && self.eat(";") {
                // C takes it for no field, and the compilers of Windows for an anonymous one.
                if first != "enum" && self.scope.target.meets(Condition::WINDOWS) {
                    self.note_obstacle(
                        start,
                        "a field without a name, on which compilers disagree",
                    );
                }
                continue;
            }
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
        Ok(fields)
    }

    /// Takes a `}` if one comes next, and gives the packing there.
    pub(super) fn end_of_body(&mut self) -> Result<Option<Option<u32>>> {
        let mut mark = Attributes::default();
        if self.text(0) == PACK {
            self.attributes(&mut mark)?;
        }
        Ok(self.eat("}").then_some(mark.pack))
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
        let Attributes { align, is_packed, vector_size, .. } = declarator.attributes;
        if vector_size.is_some() {
            self.note_obstacle(start, "a vector without a typedef");
        }
        if let (Some(width), Class::Int { bits, .. }) = (bits, self.scope.class_of(&ty))
            && (width > bits || width == 0 && name.is_some())
            && self.scope.is_header
        {
            return Err(Error::new(start, format!("this `{ty}` cannot have {width} bits")));
        }
        Ok(Field { name, ty, align, is_packed, bits, facts: Default::default() })
    }
}

fn own_name<'t, 'a>(name: &'t Token<'a>) -> Result<&'t Token<'a>> {
    if can_name_type(name.text) { Ok(name) } else { Err(taken_name(name)) }
}
