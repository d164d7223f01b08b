//! The data of each API that the library carries.

/// An API's checked-in snapshot and overrides.
#[derive(Debug, Clone, Copy)]
pub struct BuiltIn {
    /// The API's name, as in [`Registry::api`](crate::ir::Registry::api).
    pub name: &'static str,
    /// The text of its snapshot.
    pub snapshot: &'static str,
    /// The text of its overrides.
    pub overrides: &'static str,
}

macro_rules! built_in {
    ($($name:literal),*) => {
        &[$(BuiltIn {
            name: $name,
            snapshot: include_str!(concat!("../", $name, "/snapshot.jsonl")),
            overrides: include_str!(concat!("../", $name, "/overrides.toml")),
        }),*]
    };
}

/// Every API that can be named in place of a file.
pub const BUILT_IN: &[BuiltIn] = built_in!("opencl", "cuda", "gl", "egl");
