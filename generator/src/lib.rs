//! Generates Rust bindings from an API's IR.

#[cfg(feature = "cli")]
pub mod diff;
mod specs;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod terminal;

pub use specs::read_specs;
