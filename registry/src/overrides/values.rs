//! The kinds of value in an overrides file. Each is checked as it is read, so that a mistake is
//! reported at its line.

use crate::{c::is_identifier, ir::Type};
use serde::Deserialize;
use std::ops::Deref;

macro_rules! checked_text {
    ($(#[$doc:meta])* $name:ident, $is_valid:expr, $expected:literal) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
        #[serde(try_from = "String")]
        pub struct $name(String);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                if $is_valid(&text) { Ok(Self(text)) } else { Err(format!("`{text}` is not {}", $expected)) }
            }
        }

        impl Deref for $name {
            type Target = str;

            fn deref(&self) -> &str {
                &self.0
            }
        }
    };
}

checked_text!(
    /// A name in C or Rust.
    Identifier, is_identifier, "an identifier"
);

checked_text!(
    /// The name of a group or a type, with at most one argument: `bool`, `Buffer<T>`, `Source<'_>`,
    /// `impl Parameter`.
    TypeName, is_type_name, "the name of a type, such as `Image` or `Buffer<T>`"
);

checked_text!(
    /// The path of a Rust type: `libva::VASurfaceID`.
    RustPath, is_rust_path, "a number type of Rust, or a path that starts with a crate's name"
);

fn is_rust_path(text: &str) -> bool {
    const NUMBERS: &str = "i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64";
    let is_part = |part| is_identifier(part) && !["self", "Self", "super", "_"].contains(&part);
    text.contains("::") && text.split("::").all(is_part) || NUMBERS.split(' ').any(|it| it == text)
}

fn is_type_name(text: &str) -> bool {
    let bare =
        text.strip_suffix("<T>").or(text.strip_suffix("<'_>")).or(text.strip_prefix("impl "));
    is_identifier(bare.unwrap_or(text))
}

/// A type in C's syntax.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct CType(pub Type);

impl TryFrom<String> for CType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map(Self).map_err(|_| format!("`{text}` is not a C type"))
    }
}

/// The type of a query's answer or of a property's value: `T`, `T?`, `T[]` or `T[3]`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct DataType {
    /// `T`.
    pub item: Type,
    /// How many of them.
    pub count: Count,
}

/// How many items a [`DataType`] has.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Count {
    /// `T`
    One,
    /// `T?`: a handle that may be null.
    Optional,
    /// `T[]`
    Any,
    /// `T[3]`
    Exactly(usize),
}

impl TryFrom<String> for DataType {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let array = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
        let (item, count) = match (array, text.strip_suffix('?')) {
            (Some((item, "")), _) => (item, Count::Any),
            (Some((item, len)), _) => {
                (item, Count::Exactly(len.parse().map_err(|_| format!("`{len}` is not a length"))?))
            }
            (None, Some(item)) => (item, Count::Optional),
            (None, None) => (text.as_str(), Count::One),
        };
        Ok(Self { item: CType::try_from(item.to_owned())?.0, count })
    }
}

/// One name, or a list of them.
#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "expected a name, or a list of names")]
pub enum Names {
    /// `"a"`
    One(Identifier),
    /// `["a", "b"]`
    Many(Vec<Identifier>),
}

impl Deref for Names {
    type Target = [Identifier];

    fn deref(&self) -> &[Identifier] {
        match self {
            Self::One(name) => std::slice::from_ref(name),
            Self::Many(names) => names,
        }
    }
}
