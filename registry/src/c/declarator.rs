//! Declarators: the pointers, arrays and parameter lists around a name.

use super::attributes::Attributes;
use super::specifiers::{Keyword, Specifiers, keyword};
use super::{Cause, Error, Kind, Parser, Result, Span, Token};
use crate::ir::{Param, Primitive, Record, Signature, Type, TypeDef, TypeKind};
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
    pub is_const: bool,
    /// Whether it is a function with `...`.
    pub is_variadic: bool,
    /// Those of the specifiers too.
    pub attributes: Attributes,
}

/// One way in which a declarator wraps a type.
enum Step {
    Pointer {
        is_const: bool,
    },
    Array(Option<u64>),
    /// An array whose length is another parameter.
    VariableArray,
    Function {
        params: Vec<Param>,
        is_variadic: bool,
    },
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
        let start = self.span();
        let Declarator { name, shape, is_const, is_variadic, attributes } =
            self.declaration_of_one()?;
        if attributes.vector_size.is_some() {
            self.note_obstacle(start, "a vector as a parameter");
        }
        let ty = match shape {
            Shape::Function(signature) => self.function_pointer(signature, is_variadic, start),
            Shape::Object(ty @ Type::Named(_)) if self.scope.holds_vector(&ty) => {
                self.note_obstacle(start, "a vector as a parameter");
                Type::Primitive(Primitive::Int)
            }
            Shape::Object(Type::Record(record)) => self.name_record(*record, name, start)?,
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
        // C has no other way to name it, and the IR has records without names only as fields.
        if steps.iter().any(|step| !matches!(step, Step::Array(_)))
            && let Shape::Object(Type::Record(record)) = shape
        {
            shape = Shape::Object(self.name_record(*record, name, start)?);
        }
        let (mut is_variadic, mut steps) = (false, steps.into_iter().peekable());
        while let Some(step) = steps.next() {
            let was_variadic = std::mem::take(&mut is_variadic);
            shape = match (step, shape) {
                (Step::Pointer { is_const: pointer_is_const }, shape) => {
                    let is_const = std::mem::replace(&mut is_const, pointer_is_const);
                    Shape::Object(match shape {
                        Shape::Function(signature) => {
                            self.function_pointer(signature, was_variadic, start)
                        }
                        Shape::OpenArray(item) => {
                            Type::Pointer { to: Box::new(Type::Array(Box::new(item), 0)), is_const }
                        }
                        shape => {
                            Type::Pointer { to: Box::new(shape.into_object(start)?), is_const }
                        }
                    })
                }
                (Step::VariableArray, shape) if steps.peek().is_some() => {
                    self.note_obstacle(start, "an array whose rows have a variable length");
                    shape
                }
                (Step::Array(None) | Step::VariableArray, shape) => {
                    Shape::OpenArray(shape.into_object(start)?)
                }
                (Step::Array(Some(length)), shape) => {
                    let element = shape.into_object(start)?;
                    let size =
                        self.scope.layout_of(&element).map_or(1, |layout| layout.size.max(1));
                    if size.saturating_mul(length) > limits::ARRAY_BYTES {
                        return Err(Error::new(start, "this array is larger than 2 GiB"));
                    }
                    Shape::Object(Type::Array(Box::new(element), length))
                }
                (Step::Function { params, is_variadic: has_dots }, shape) => {
                    let returns = shape.into_object(start)?;
                    if self.scope.holds_vector(&returns) {
                        self.note_obstacle(start, "a vector as its result");
                    }
                    is_variadic = has_dots;
                    self.scope.without_stdcall += 1;
                    Shape::Function(Box::new(Signature { returns, returns_group: None, params }))
                }
            };
        }
        if shape.depth() > limits::NESTING {
            return Err(Error::too_deep(start, "types"));
        }
        if is_variadic && !self.scope.is_header {
            self.note_obstacle(start, "variable arguments");
        }
        Ok(Declarator { name, shape, is_const, is_variadic, attributes })
    }

    fn function_pointer(
        &mut self,
        signature: Box<Signature>,
        is_variadic: bool,
        span: Span,
    ) -> Type {
        if !is_variadic {
            return Type::Function(signature);
        }
        let to = self.stand_in("variadic_function", "a function with variable arguments", span);
        to.map(|to| Type::Pointer { to: Box::new(to), is_const: false }).unwrap_or_else(|| {
            self.note_obstacle(span, "variable arguments");
            Type::Function(signature)
        })
    }

    /// In a header, defines a record that has no name as `<user>_struct`.
    pub(super) fn name_record(
        &mut self,
        record: Record,
        user: Option<Token>,
        span: Span,
    ) -> Result<Type> {
        let keyword = if record.is_union { "union" } else { "struct" };
        let wanted = format!("{}_{keyword}", user.map_or("unnamed", |user| user.text));
        let Some(name) = self.scope.names.invent(&wanted) else {
            return Ok(Type::Record(Box::new(record)));
        };
        self.scope.define(name, TypeDef::new(name, TypeKind::Record(record)), span)?;
        Ok(Type::Named(name.into()))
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
        // At the end of a declaration it can only be the name, though that is known as a type's.
        let is_wrapped_name = [0, 2, 3].map(|ahead| self.text(ahead)) == ["(", ")", ";"];
        let name = if is_wrapped_name || self.starts_inner_declarator() {
            self.advance();
            let name = self.nested(|parser| parser.steps(steps, found))?;
            self.expect(")")?;
            name
        } else {
            self.name().copied()
        };
        while steps.len() <= limits::NESTING {
            let suffix = if self.eat("[") {
                self.array_suffix(found)?
            } else if self.eat("(") {
                self.nested(Self::parameters)?
            } else {
                break;
            };
            steps.insert(suffixes_at, suffix);
        }
        self.attributes(found)?;
        Ok(name)
    }

    /// What follows `[`.
    fn array_suffix(&mut self, found: &mut Attributes) -> Result<Step> {
        self.qualifiers(found)?;
        self.eat("static");
        self.qualifiers(found)?;
        if self.eat("]") {
            return Ok(Step::Array(None));
        }
        match self.attempt(|parser| parser.integer("an array's length")) {
            Ok(length) => self.expect("]").map(|()| Step::Array(Some(length))),
            Err(error) if error.cause == Cause::Mismatch && self.scope.is_header => {
                self.skip_rest_of_group("[", "]", error.span)?;
                if self.prototypes > 0 {
                    return Ok(Step::VariableArray);
                }
                self.note_obstacle(
                    error.span,
                    &format!("an array of unknown length: {}", error.message()),
                );
                Ok(Step::Array(Some(1)))
            }
            Err(error) => Err(error),
        }
    }

    /// Skips qualifiers, and tells whether `const` was among them.
    fn qualifiers(&mut self, found: &mut Attributes) -> Result<bool> {
        let mut is_const = false;
        loop {
            self.attributes(found)?;
            match keyword(self.text(0)) {
                Some(Keyword::Const) => is_const = true,
                Some(Keyword::Qualifier) => {}
                Some(Keyword::Exotic) if self.text(0) == "_Atomic" => {
                    self.note_obstacle(self.span(), "an atomic type")
                }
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
            Kind::Word if self.scope.is_header => {
                !self.starts_type(1) && matches!(self.text(2), ")" | "(" | "[")
            }
            // A type may be unknown as yet, but `(name)` is followed by more of a declarator.
            Kind::Word => {
                !self.starts_type(1) && self.text(2) == ")" && matches!(self.text(3), "(" | "[")
            }
            _ => matches!(next.text, "*" | "("),
        }
    }

    fn parameters(&mut self) -> Result<Step> {
        let (mut params, mut is_variadic) = (Vec::new(), false);
        self.prototypes += 1;
        while !self.eat(")") {
            if !params.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            if self.eat("...") {
                is_variadic = true;
                self.expect(")")?;
                break;
            }
            params.push(self.parameter(params.len())?);
        }
        if matches!(&params[..], [only] if *self.scope.underlying(&only.ty) == VOID) {
            params.clear();
        }
        self.prototypes -= 1;
        // A name that was made up may be one of the header's too.
        for index in (0..params.len()).filter(|_| self.scope.is_header) {
            while params[index].name.starts_with("arg")
                && params[..index].iter().any(|it| it.name == params[index].name)
            {
                params[index].name.push('_');
            }
        }
        Ok(Step::Function { params, is_variadic })
    }
}

const VOID: Type = Type::Primitive(Primitive::Void);
