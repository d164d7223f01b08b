//! Generates Rust bindings from an API's IR.
