//! What a declaration starts with: a type, its qualifiers and its storage class.

use super::attributes::{Attributes, starts_attribute};
use super::declarator::Shape;
use super::{Error, Kind, Parser, Result, Token};
use crate::ir::{Primitive, Type, TypeKind};

#[derive(Clone)]
pub struct Specifiers {
    pub base: Shape,
    pub is_const: bool,
    pub is_typedef: bool,
    pub is_static: bool,
    pub attributes: Attributes,
}

/// The types that C's standard headers and Microsoft's compiler give a name.
pub(super) fn standard_type(name: &str) -> Option<Primitive> {
    use Primitive::*;
    Some(match name {
        "bool" => Bool,
        "int8_t" => I8,
        "uint8_t" => U8,
        "int16_t" => I16,
        "uint16_t" => U16,
        "int32_t" => I32,
        "uint32_t" => U32,
        "int64_t" => I64,
        "uint64_t" => U64,
        "size_t" => Size,
        "ptrdiff_t" | "ssize_t" => PtrDiff,
        "intptr_t" => IntPtr,
        "uintptr_t" => UIntPtr,
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Const,
    /// A qualifier that the IR does not keep.
    Qualifier,
    Typedef,
    Static,
    /// A storage class or function specifier that changes nothing here.
    Storage,
    Sign,
    Long,
    Short,
    Basic,
    Tag,
    Attribute,
    /// A keyword that no declaration has.
    Statement,
}

pub(super) fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "const" | "__const" => Keyword::Const,
        "volatile" | "restrict" | "__restrict" | "__restrict__" => Keyword::Qualifier,
        "typedef" => Keyword::Typedef,
        "static" => Keyword::Static,
        "extern" | "register" | "inline" | "__inline" | "__inline__" | "__forceinline"
        | "_Noreturn" | "__extension__" => Keyword::Storage,
        "signed" | "unsigned" => Keyword::Sign,
        "long" => Keyword::Long,
        "short" => Keyword::Short,
        "void" | "char" | "int" | "float" | "double" | "_Bool" | "__int8" | "__int16"
        | "__int32" | "__int64" => Keyword::Basic,
        "struct" | "union" | "enum" => Keyword::Tag,
        "break" | "case" | "continue" | "default" | "do" | "else" | "for" | "goto" | "if"
        | "return" | "sizeof" | "switch" | "while" => Keyword::Statement,
        _ if starts_attribute(word) => Keyword::Attribute,
        _ => return None,
    })
}

/// Whether `name` is an identifier that C gives no meaning of its own.
pub fn can_name_type(name: &str) -> bool {
    super::is_identifier(name) && keyword(name).is_none() && standard_type(name).is_none()
}

pub(super) fn taken_name(name: &Token) -> Error {
    Error::new(name.span, format!("`{}` already has another meaning in C", name.text))
}

/// The keywords of an arithmetic type, which C takes in any order.
#[derive(Default, PartialEq)]
struct Spelling<'a> {
    sign: Option<&'a str>,
    basic: Option<&'a str>,
    longs: usize,
    shorts: usize,
}

impl Spelling<'_> {
    fn primitive(&self) -> Option<Primitive> {
        use Primitive::*;
        let (signed, unsigned) = match (self.basic.unwrap_or("int"), self.longs, self.shorts) {
            ("void", 0, 0) if self.sign.is_none() => return Some(Void),
            ("_Bool", 0, 0) if self.sign.is_none() => return Some(Bool),
            ("char", 0, 0) if self.sign.is_none() => return Some(Char),
            ("float", 0, 0) if self.sign.is_none() => return Some(Float),
            ("double", 0, 0) if self.sign.is_none() => return Some(Double),
            ("char", 0, 0) => (SChar, UChar),
            ("int", 0, 1) => (Short, UShort),
            ("int", 0, 0) => (Int, UInt),
            ("int", 1, 0) => (Long, ULong),
            ("int", 2, 0) => (LongLong, ULongLong),
            ("__int8", 0, 0) => (I8, U8),
            ("__int16", 0, 0) => (I16, U16),
            ("__int32", 0, 0) => (I32, U32),
            ("__int64", 0, 0) => (I64, U64),
            _ => return None,
        };
        Some(if self.sign == Some("unsigned") { unsigned } else { signed })
    }
}

impl<'p, 'a> Parser<'p, 'a> {
    /// Whether a type starts at a coming token, where an expression might too.
    pub(super) fn starts_type(&self, ahead: usize) -> bool {
        let word = self.text(ahead);
        keyword(word).is_some_and(|keyword| keyword != Keyword::Statement)
            || standard_type(word).is_some()
            || self.scope.type_def(word).is_some()
            || self.scope.function_types.contains_key(word)
    }

    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let start = self.span();
        let (mut base, mut spelling) = (None, Spelling::default());
        let (mut is_const, mut is_typedef, mut is_static) = (false, false, false);
        let mut attributes = Attributes::default();
        while let Some(token) = self.peek(0).filter(|token| token.kind == Kind::Word) {
            let has_type = base.is_some() || spelling != Spelling::default();
            match keyword(token.text) {
                Some(Keyword::Attribute) => {
                    self.attributes(&mut attributes)?;
                    continue;
                }
                Some(Keyword::Tag) if !has_type => {
                    base = Some(Shape::Object(self.nested(|parser| parser.tagged(is_typedef))?));
                    continue;
                }
                Some(Keyword::Const) => is_const = true,
                Some(Keyword::Typedef) => is_typedef = true,
                Some(Keyword::Static) => is_static = true,
                Some(Keyword::Qualifier | Keyword::Storage) => {}
                None if !has_type => base = Some(self.named(token)?),
                _ if base.is_some() => break,
                Some(Keyword::Long) => spelling.longs += 1,
                Some(Keyword::Short) => spelling.shorts += 1,
                Some(Keyword::Sign) if spelling.sign.is_none() => spelling.sign = Some(token.text),
                Some(Keyword::Basic) if spelling.basic.is_none() => {
                    spelling.basic = Some(token.text);
                }
                _ => break,
            }
            self.advance();
        }
        let base = match base {
            Some(base) => base,
            None if spelling == Spelling::default() => return Err(self.expected("a type")),
            None => Shape::Object(Type::Primitive(spelling.primitive().ok_or_else(|| {
                Error::mismatch(start, "these keywords make no type that Rust has")
            })?)),
        };
        Ok(Specifiers { base, is_const, is_typedef, is_static, attributes })
    }

    fn named(&mut self, name: &Token<'a>) -> Result<Shape> {
        if let Some(primitive) = standard_type(name.text) {
            return Ok(Shape::Object(Type::Primitive(primitive)));
        }
        if let Some(signature) = self.scope.function_types.get(name.text) {
            let copy = Shape::Function(Box::new(signature.clone()));
            return self.scope.count_copy(copy.weight(), name.span).map(|()| copy);
        }
        self.scope.mention(name.text, TypeKind::Foreign, name.span);
        Ok(Shape::Object(Type::Named(name.text.into())))
    }

    /// A name of the input's own choosing, if one comes next.
    pub(super) fn name(&mut self) -> Option<&'p Token<'a>> {
        if keyword(self.text(0)).is_some() { None } else { self.eat_kind(Kind::Word) }
    }
}
