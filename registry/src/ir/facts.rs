//! What is known of a parameter or a field, beside its type.

use serde::Deserialize;
use std::fmt;

const TERMINATED: &str = "null-terminated";

/// The attributes that a registry puts on a parameter or a field.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Facts {
    /// The group of constants that it takes.
    pub group: Option<String>,
    /// How many elements it points to.
    pub len: Option<Length>,
    /// Whether it may be null.
    pub is_optional: bool,
    /// Whether other fields decide if it is read at all.
    pub is_conditional: bool,
    /// The constant that it always holds, which tells its struct from others.
    pub value: Option<String>,
}

/// How many elements a pointer points to. A registry and an override say it in the same words.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(from = "Written")]
pub enum Length {
    /// `3`
    Fixed(usize),
    /// `count` or `count*4`: as many as another parameter or field says, times a stride.
    Counted(String, Option<usize>),
    /// `info.count`: as many as a field of another parameter says.
    Within(String, String),
    /// `null-terminated`: it is a C string.
    Terminated,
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
        if text == TERMINATED {
            return Self::Terminated;
        }
        if let Some((param, field)) = text.split_once('.')
            && [param, field].into_iter().all(crate::c::is_identifier)
        {
            return Self::Within(param.to_owned(), field.to_owned());
        }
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
            Self::Within(param, field) => write!(f, "{param}.{field}"),
            Self::Terminated => f.write_str(TERMINATED),
            Self::Counted(by, Some(stride)) => write!(f, "{by}*{stride}"),
            Self::Counted(text, None) | Self::Formula(text) => f.write_str(text),
        }
    }
}
