//! Generates Rust bindings from an API's IR.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod terminal;
