//! Bindings for GPU APIs.
