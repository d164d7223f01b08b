//! Declarators: the pointers, arrays and parameter lists around a name.

use super::attributes::Attributes;
use super::specifiers::{Keyword, Specifiers, keyword};
use super::{Error, Kind, Parser, Result, Span, Token};
use crate::ir::{Param, Primitive, Signature, Type};
use crate::limits;

/// A type, or one of the two things that a declarator can say and no value can be.
#[derive(Clone)]
pub enum Shape {
    Object(Type),
    Function(Box<Signature>),
    /// An array without a length.
    OpenArray(Type),
}

impl Shape {
    pub fn weight(&self) -> usize {
        match self {
            Self::Object(ty) | Self::OpenArray(ty) => ty.weight(),
            Self::Function(signature) => signature.types().map(Type::weight).sum(),
        }
    }

    fn depth(&self) -> usize {
        match self {
            Self::Object(ty) => ty.depth(),
            Self::OpenArray(element) => 1 + element.depth(),
            Self::Function(signature) => 1 + signature.types().map(Type::depth).max().unwrap_or(0),
        }
    }

    pub fn into_object(self, span: Span) -> Result<Type> {
        match self {
            Self::Object(ty) => Ok(ty),
            Self::Function(_) => Err(Error::mismatch(span, "a function cannot stand here")),
            Self::OpenArray(_) => Err(Error::mismatch(span, "this array needs a length")),
        }
    }
}

pub struct Declarator<'a> {
    pub name: Option<Token<'a>>,
    pub shape: Shape,
    /// Whether the declared thing is `const`; for an array, its elements.
    is_const: bool,
    /// Those of the specifiers too.
    pub attributes: Attributes,
}

/// One way in which a declarator wraps a type.
enum Step {
    Pointer { is_const: bool },
    Array(Option<u64>),
    Function(Vec<Param>),
}

impl<'a> Parser<'_, 'a> {
    /// A type as it stands in a cast.
    pub fn type_name(&mut self) -> Result<Type> {
        let start = self.span();
        let declarator = self.declaration_of_one()?;
        match declarator.name {
            Some(name) => Err(Error::mismatch(name.span, format!("unexpected `{}`", name.text))),
            None => declarator.shape.into_object(start),
        }
    }

    /// A name and its type, which are those of a function and its result in a `<proto>`.
    pub fn named_type(&mut self) -> Result<(Token<'a>, Type)> {
        let start = self.span();
        let declarator = self.declaration_of_one()?;
        let name = declarator.name.ok_or_else(|| self.expected("a name"))?;
        Ok((name, declarator.shape.into_object(start)?))
    }

    /// The parameter at `position`, with arrays and functions turned into pointers.
    pub fn parameter(&mut self, position: usize) -> Result<Param> {
        if position >= limits::PARAMETERS {
            let message = format!("there are more than {} parameters", limits::PARAMETERS);
            return Err(Error::new(self.span(), message));
        }
        let Declarator { name, shape, is_const, .. } = self.declaration_of_one()?;
        let ty = match shape {
            Shape::Function(signature) => Type::Function(signature),
            Shape::OpenArray(element) => Type::Pointer { to: Box::new(element), is_const },
            Shape::Object(ty) => match self.scope.underlying(&ty) {
                Type::Array(element, _) => {
                    let to = element.clone();
                    self.scope.count_copy(to.weight(), self.span())?;
                    Type::Pointer { to, is_const }
                }
                _ => ty,
            },
        };
        let name = name.map_or_else(|| format!("arg{position}"), |name| name.text.into());
        Ok(Param { name, ty, facts: Default::default() })
    }

    pub(super) fn declaration_of_one(&mut self) -> Result<Declarator<'a>> {
        let specifiers = self.specifiers()?;
        self.declarator(specifiers)
    }

    /// A declarator, with or without a name, applied to the type that `specifiers` give.
    pub(super) fn declarator(&mut self, specifiers: Specifiers) -> Result<Declarator<'a>> {
        let start = self.span();
        let Specifiers { base: mut shape, mut is_const, mut attributes, .. } = specifiers;
        let mut steps = Vec::new();
        let name = self.steps(&mut steps, &mut attributes)?;
        if steps.len() > limits::NESTING {
            return Err(Error::too_deep(start, "types"));
        }
        for step in steps {
            shape = match (step, shape) {
                (Step::Pointer { is_const: pointer_is_const }, shape) => {
                    let is_const = std::mem::replace(&mut is_const, pointer_is_const);
                    Shape::Object(match shape {
                        Shape::Function(signature) => Type::Function(signature),
                        shape => {
                            Type::Pointer { to: Box::new(shape.into_object(start)?), is_const }
                        }
                    })
                }
                (Step::Array(None), shape) => Shape::OpenArray(shape.into_object(start)?),
                (Step::Array(Some(length)), shape) => {
                    let element = shape.into_object(start)?;
                    let size =
                        self.scope.layout_of(&element).map_or(1, |layout| layout.size.max(1));
                    if size.saturating_mul(length) > limits::ARRAY_BYTES {
                        return Err(Error::new(start, "this array is larger than 2 GiB"));
                    }
                    Shape::Object(Type::Array(Box::new(element), length))
                }
                (Step::Function(params), shape) => {
                    let returns = shape.into_object(start)?;
                    Shape::Function(Box::new(Signature { returns, returns_group: None, params }))
                }
            };
        }
        if shape.depth() > limits::NESTING {
            return Err(Error::too_deep(start, "types"));
        }
        Ok(Declarator { name, shape, is_const, attributes })
    }

    /// Appends the steps of a declarator in the order that they apply, and returns its name.
    fn steps(
        &mut self,
        steps: &mut Vec<Step>,
        found: &mut Attributes,
    ) -> Result<Option<Token<'a>>> {
        self.attributes(found)?;
        while self.eat("*") {
            steps.push(Step::Pointer { is_const: self.qualifiers(found)? });
        }
        // What is in parentheses applies last, after the suffixes that follow it.
        let suffixes_at = steps.len();
        let name = if self.starts_inner_declarator() {
            self.advance();
            let name = self.nested(|parser| parser.steps(steps, found))?;
            self.expect(")")?;
            name
        } else {
            self.name().copied()
        };
        while steps.len() <= limits::NESTING {
            let suffix = if self.eat("[") {
                self.qualifiers(found)?;
                let has_length = self.text(0) != "]";
                let length = has_length.then(|| self.integer("an array's length")).transpose()?;
                self.expect("]")?;
                Step::Array(length)
            } else if self.eat("(") {
                Step::Function(self.nested(Self::parameters)?)
            } else {
                break;
            };
            steps.insert(suffixes_at, suffix);
        }
        self.attributes(found)?;
        Ok(name)
    }

    /// Skips qualifiers, and tells whether `const` was among them.
    fn qualifiers(&mut self, found: &mut Attributes) -> Result<bool> {
        let mut is_const = false;
        loop {
            self.attributes(found)?;
            match keyword(self.text(0)) {
                Some(Keyword::Const) => is_const = true,
                Some(Keyword::Qualifier) => {}
                _ => return Ok(is_const),
            }
            self.advance();
        }
    }

    /// Whether a `(` comes next that opens no list of parameters.
    fn starts_inner_declarator(&self) -> bool {
        let Some(next) = self.peek(1).filter(|_| self.text(0) == "(") else { return false };
        match next.kind {
            Kind::Word if keyword(next.text) == Some(Keyword::Attribute) => true,
            // A type may be unknown as yet, but `(name)` is followed by more of a declarator.
            Kind::Word => {
                !self.starts_type(1) && self.text(2) == ")" && matches!(self.text(3), "(" | "[")
            }
            _ => matches!(next.text, "*" | "("),
        }
    }

    fn parameters(&mut self) -> Result<Vec<Param>> {
        let mut params = Vec::new();
        while !self.eat(")") {
            if !params.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            if self.text(0) == "..." {
                self.ellipsis = Some(self.span());
                self.advance();
                self.expect(")")?;
                break;
            }
            params.push(self.parameter(params.len())?);
        }
        if matches!(&params[..], [only] if *self.scope.underlying(&only.ty) == VOID) {
            params.clear();
        }
        Ok(params)
    }
}

const VOID: Type = Type::Primitive(Primitive::Void);
