//! Keeps other crates from implementing the traits that generated types have.

pub(crate) use private::Sealed;

mod private {
    pub trait Sealed {}
}
