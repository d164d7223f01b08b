//! The hand-written Rust that goes into generated crates.
