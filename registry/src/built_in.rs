//! The units that the library carries.

/// A module that can be named in place of a file, with its checked-in data.
#[derive(Debug, Clone, Copy)]
pub struct BuiltIn {
    /// Its SPEC, and its cargo feature.
    pub name: &'static str,
    /// The registry that it reads, as in [`Registry::api`](crate::ir::Registry::api). It has that
    /// one's overrides and templates.
    pub registry: &'static str,
    /// The text of the registry's snapshot.
    pub snapshot: &'static str,
    /// The text of the registry's overrides.
    pub overrides: &'static str,
    /// For a second unit of a registry: the API that it selects, and the overrides that it adds.
    pub variant: Option<(&'static str, &'static str)>,
}

macro_rules! unit {
    ($name:literal) => {
        BuiltIn {
            name: $name,
            registry: $name,
            snapshot: include_str!(concat!("../", $name, "/snapshot.jsonl")),
            overrides: include_str!(concat!("../", $name, "/overrides.toml")),
            variant: None,
        }
    };
}

static GL: BuiltIn = unit!("gl");

/// Every built-in unit. Where two define one type, the earlier has the definition.
pub static BUILT_IN: &[BuiltIn] = &[
    unit!("opencl"),
    unit!("cuda"),
    GL,
    unit!("egl"),
    unit!("nvrtc"),
    BuiltIn { name: "gles", variant: Some(("gles2", include_str!("../gl/gles.toml"))), ..GL },
    unit!("glx"),
    unit!("wgl"),
    unit!("vulkan"),
];
