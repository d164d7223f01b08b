//! What a declaration starts with: a type, its qualifiers and its storage class.

use super::attributes::{Attributes, starts_attribute};
use super::declarator::Shape;
use super::{Error, Kind, Parser, Result, Span, Token};
use crate::ir::{Primitive, Type};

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
    /// It makes a type that Rust lacks.
    Exotic,
    TypeOf,
    Tag,
    Attribute,
    /// A keyword that no declaration has.
    Statement,
}

pub(super) fn keyword(word: &str) -> Option<Keyword> {
    Some(match word {
        "const" | "__const" | "__const__" => Keyword::Const,
        "volatile" | "restrict" | "__restrict" | "__restrict__" | "__volatile__"
        | "__unaligned" | "__w64" | "_Nonnull" | "_Nullable" => Keyword::Qualifier,
        "typedef" => Keyword::Typedef,
        "static" => Keyword::Static,
        "extern" | "register" | "inline" | "__inline" | "__inline__" | "__forceinline"
        | "_Noreturn" | "__extension__" | "_Thread_local" | "__thread" => Keyword::Storage,
        "signed" | "__signed__" | "unsigned" => Keyword::Sign,
        "_Complex" | "__complex__" | "__int128" | "_Atomic" => Keyword::Exotic,
        "__typeof__" | "__typeof" => Keyword::TypeOf,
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
    exotic: Option<&'a str>,
}

impl Spelling<'_> {
    /// A name for it, if it is a type of C that Rust lacks.
    fn lacking(&self) -> Option<String> {
        let is_long_double = (self.basic, self.longs) == (Some("double"), 1);
        let exotic = self.exotic.map(|word| word.trim_matches('_'));
        let long = is_long_double.then_some("long");
        let words = Vec::from_iter([exotic, self.sign, long, self.basic].into_iter().flatten());
        (is_long_double || exotic.is_some()).then(|| words.join("_").to_lowercase())
    }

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
            || self.scope.type_def(word).is_some() && !self.scope.names.is_only_a_tag(word)
            || self.scope.system_type(word).is_some()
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
                Some(Keyword::TypeOf) if !has_type => {
                    base = Some(Shape::Object(self.nested(Self::type_of)?));
                    continue;
                }
                Some(Keyword::Exotic) if token.text == "_Atomic" => {
                    self.note_obstacle(token.span, "an atomic type");
                    if self.text(1) == "(" && !has_type {
                        base = Some(Shape::Object(self.nested(Self::type_of)?));
                        continue;
                    }
                }
                Some(Keyword::Exotic) if base.is_none() => spelling.exotic = Some(token.text),
                Some(Keyword::Const) => is_const = true,
                Some(Keyword::Typedef) => is_typedef = true,
                Some(Keyword::Static) => is_static = true,
                Some(Keyword::Qualifier | Keyword::Storage) => {}
                None if !has_type => {
                    is_const |= self.scope.const_types.contains(token.text);
                    base = Some(self.named(token)?);
                }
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
            None => Shape::Object(
                match spelling.lacking() {
                    Some(name) if name.contains("128") => {
                        self.stand_in(&name, "a type that not every target has", start)
                    }
                    Some(name) => self.stand_in(&name, "a type that Rust lacks", start),
                    None => spelling.primitive().map(Type::Primitive),
                }
                .ok_or_else(|| {
                    Error::mismatch(start, "these keywords make no type that Rust has")
                })?,
            ),
        };
        Ok(Specifiers { base, is_const, is_typedef, is_static, attributes })
    }

    /// In a header, a type that can only be pointed to, under a name that C keeps for itself.
    pub(super) fn stand_in(&mut self, name: &str, reason: &str, span: Span) -> Option<Type> {
        let name = format!("__{name}_t");
        if self.scope.type_def(&name).is_some() {
            return Some(Type::Named(name));
        }
        let name = self.scope.names.invent(&name)?;
        Some(self.scope.leave_out(name, reason, span))
    }

    /// A keyword, and then a type or an expression in parentheses.
    fn type_of(&mut self) -> Result<Type> {
        self.advance();
        if self.starts_type(1) {
            return self.type_in_parentheses();
        }
        self.note_obstacle(self.span(), "the type of an expression");
        self.skip_group("(", ")")?;
        Ok(Type::Primitive(Primitive::Int))
    }

    fn named(&mut self, name: &Token<'a>) -> Result<Shape> {
        if let Some(primitive) = standard_type(name.text) {
            let own = self.scope.own_standard_types.get(name.text).cloned();
            return Ok(Shape::Object(own.unwrap_or(Type::Primitive(primitive))));
        }
        if let Some(signature) = self.scope.function_types.get(name.text) {
            let copy = Shape::Function(Box::new(signature.clone()));
            return self.scope.count_copy(copy.weight(), name.span).map(|()| copy);
        }
        self.scope.mention_typedef(name.text, name.span);
        Ok(Shape::Object(Type::Named(name.text.into())))
    }

    /// A name of the input's own choosing, if one comes next.
    pub(super) fn name(&mut self) -> Option<&'p Token<'a>> {
        if keyword(self.text(0)).is_some() { None } else { self.eat_kind(Kind::Word) }
    }
}
