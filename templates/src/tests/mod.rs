//! Tests of the shared templates, compiled as a generated crate has them.

#[allow(dead_code, unused_imports)]
#[path = "../support"]
mod support {
    pub(crate) mod closures;
    pub(crate) mod convert;
    pub(crate) mod element;
    pub(crate) mod error;
    pub(crate) mod flags;
    pub(crate) mod group;
    pub(crate) mod library;
    pub(crate) mod properties;
    pub(crate) mod seal;
    pub(crate) mod text_field;
    pub(crate) mod value;
    pub use {element::*, error::*, flags::*, group::*, properties::*, text_field::*, value::*};
}

mod closures;
mod convert;
mod groups;
mod properties;
