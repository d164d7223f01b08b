//! What is known of a parameter or a field, beside its type.

use serde::Deserialize;
use std::fmt;

/// The attributes that a registry puts on a parameter or a field.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    /// The group of constants that it takes.
    pub group: Option<String>,
    /// How many elements it points to.
    pub len: Option<Length>,
    /// Whether it may be null.
    pub is_optional: bool,
}

/// How many elements a pointer points to. A registry and an override say it in the same words.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "Written")]
pub enum Length {
    /// `3`
    Fixed(usize),
    /// `count` or `count*4`: as many as another parameter or field says, times a stride.
    Counted(String, Option<usize>),
    /// Anything else, such as `COMPSIZE(pname)`.
    Formula(String),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a number, or the name of a parameter")]
enum Written {
    Number(usize),
    Text(String),
}

impl From<Written> for Length {
    fn from(written: Written) -> Self {
        match written {
            Written::Number(len) => Self::Fixed(len),
            Written::Text(text) => text.as_str().into(),
        }
    }
}

impl From<&str> for Length {
    fn from(text: &str) -> Self {
        let (by, stride) = text.split_once('*').map_or((text, None), |(by, n)| (by, Some(n)));
        match (text.parse(), stride.map(|stride| stride.trim().parse()).transpose()) {
            (Ok(len), _) => Self::Fixed(len),
            (_, Ok(stride)) if crate::c::is_identifier(by.trim()) => {
                Self::Counted(by.trim().to_owned(), stride)
            }
            _ => Self::Formula(text.to_owned()),
        }
    }
}

impl fmt::Display for Length {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(len) => len.fmt(f),
            Self::Counted(by, Some(stride)) => write!(f, "{by}*{stride}"),
            Self::Counted(text, None) | Self::Formula(text) => f.write_str(text),
        }
    }
}
