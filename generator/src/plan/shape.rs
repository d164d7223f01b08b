//! Rust's types in the typed layer.

use super::Integer;
use khronogen_registry::ir::Type;
use std::fmt;

/// A generated type or a template's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct TypeRef {
    /// The name that templates know it by. [`Typed::renamed`](super::Typed) may show it as another.
    pub id: String,
    pub argument: Option<TypeArgument>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TypeArgument {
    Element,
    /// With its apostrophe.
    Lifetime(&'static str),
    Len(u64),
    /// It is a trait, and any type that has that will do.
    Impl,
}

/// What one C value is.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Shape {
    /// As in `sys`.
    Plain(Type),
    Bool,
    /// The type parameter `T`.
    Element,
    /// A `void *`, as a pointer to `T`.
    ElementPointer {
        is_const: bool,
    },
    /// A C string that the driver owns, copied.
    Text,
    /// A flag or value type, with the integer inside it.
    Group(TypeRef, Integer),
    /// A struct's twin or a template's type, with `from_raw` and `as_raw`.
    Wrapped(TypeRef),
    /// A handle, or a template's type over one, such as `Buffer<T>`.
    Handle(TypeRef, HandleKind),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum HandleKind {
    /// Nobody owns it: it is `Copy`.
    Plain,
    /// The runtime counts it in a table by its address.
    Counted,
    /// It carries an `OwnedHandle`, which a template defines.
    Owned,
}

/// The type of a parameter or a result.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Ty {
    Of(Shape),
    /// A type that stands for no one C value, such as `str` or `F`.
    Other(TypeRef),
    /// What the request `R` gives.
    Requested,
    Ref {
        to: Box<Ty>,
        is_mut: bool,
    },
    Slice(Box<Ty>),
    Array(Box<Ty>, usize),
    Option(Box<Ty>),
    Vec(Box<Ty>),
}

impl From<&str> for TypeRef {
    /// From a name as the overrides write it: `Image`, `Buffer<T>`, `Source<'_>`.
    fn from(text: &str) -> Self {
        let (id, argument) = match text.split_once('<') {
            Some((id, "T>")) => (id, Some(TypeArgument::Element)),
            Some((id, _)) => (id, Some(TypeArgument::Lifetime("'_"))),
            None => {
                text.strip_prefix("impl ").map_or((text, None), |id| (id, Some(TypeArgument::Impl)))
            }
        };
        Self { id: id.to_owned(), argument }
    }
}

impl TypeRef {
    pub fn is_generic(&self) -> bool {
        self.argument == Some(TypeArgument::Element)
    }
}

impl Shape {
    pub fn named(&self) -> Option<&TypeRef> {
        match self {
            Self::Group(name, _) | Self::Wrapped(name) | Self::Handle(name, _) => Some(name),
            _ => None,
        }
    }

    /// The same with this lifetime, if it has one.
    pub fn living(mut self, lifetime: &'static str) -> Self {
        if let Self::Wrapped(TypeRef { argument: Some(TypeArgument::Lifetime(it)), .. }) = &mut self
        {
            *it = lifetime;
        }
        self
    }

    pub fn handle(&self) -> Option<HandleKind> {
        if let Self::Handle(_, kind) = self { Some(*kind) } else { None }
    }

    /// Whether it is passed by reference.
    pub fn is_lent(&self) -> bool {
        self.handle().is_some_and(|kind| kind != HandleKind::Plain)
    }

    /// Whether its Rust type mentions `T`.
    pub fn is_generic(&self) -> bool {
        matches!(self, Self::Element | Self::ElementPointer { .. })
            || self.named().is_some_and(TypeRef::is_generic)
    }

    pub fn ty(&self) -> Ty {
        Ty::Of(self.clone())
    }

    /// Its type as a parameter.
    pub fn input(&self) -> Ty {
        if self.is_lent() { self.ty().borrowed(false) } else { self.ty() }
    }
}

impl Ty {
    pub fn borrowed(self, is_mut: bool) -> Self {
        Self::Ref { to: self.into(), is_mut }
    }

    pub fn slice(self, is_mut: bool) -> Self {
        Self::Slice(self.into()).borrowed(is_mut)
    }

    pub fn optional_if(self, is_optional: bool) -> Self {
        if is_optional { Self::Option(self.into()) } else { self }
    }

    pub fn text() -> Self {
        Self::Other("str".into()).borrowed(false)
    }

    /// The shape at its core.
    pub fn shape(&self) -> Option<&Shape> {
        match self {
            Self::Of(shape) => Some(shape),
            Self::Other(_) | Self::Requested => None,
            Self::Ref { to: ty, .. } | Self::Slice(ty) | Self::Array(ty, _) => ty.shape(),
            Self::Option(ty) | Self::Vec(ty) => ty.shape(),
        }
    }
}

/// As templates declare the parameters of their hooks: Rust's types around C's.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Of(Shape::Plain(ty)) => ty.fmt(f),
            Self::Of(Shape::Group(name, _) | Shape::Wrapped(name) | Shape::Handle(name, _))
            | Self::Other(name) => f.write_str(&name.id),
            Self::Of(other) => write!(f, "{other:?}"),
            Self::Requested => f.write_str("R::Output"),
            Self::Ref { to, is_mut } => write!(f, "&{}{to}", if *is_mut { "mut " } else { "" }),
            Self::Slice(item) => write!(f, "[{item}]"),
            Self::Array(item, len) => write!(f, "[{item}; {len}]"),
            Self::Option(inner) => write!(f, "Option<{inner}>"),
            Self::Vec(item) => write!(f, "Vec<{item}>"),
        }
    }
}
