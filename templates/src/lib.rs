//! The hand-written Rust that khronogen copies into generated crates, as text.
//!
//! `support/` is shared by all APIs, and is compiled and tested here. `per_api/` is copied into
//! each API's module, and each API's own folder into its module alone: those rest on generated
//! code, so they are compiled and tested as part of `gpu-bindings`.

mod cuda;
mod egl;
mod gl;
mod opencl;
mod scan;
#[cfg(test)]
mod tests;

/// One Rust file, which becomes a module.
#[derive(Debug)]
pub struct Template {
    /// The module's name.
    pub name: &'static str,
    /// The file.
    pub text: &'static str,
    /// The commands and queries that it calls, and what else not every selection has.
    pub needs: &'static [&'static str],
}

/// The templates of one API.
#[derive(Debug)]
pub struct ApiTemplates {
    /// The start of the typed layer's documentation.
    pub introduction: &'static str,
    /// Additions to `sys`. Each is left out where the selection lacks what it needs.
    pub sys: &'static [Template],
    /// What generated commands rest on. What these need is added to any selection.
    pub runtime: &'static [Template],
    /// Conveniences. Each is left out where the selection lacks what it needs.
    pub extras: &'static [Template],
    /// The shared templates that the others use, beside [`support::GROUPS`].
    pub support: &'static [Template],
}

/// The templates of `api`; none for an API that this crate does not know.
pub fn of_api(api: &str) -> &'static ApiTemplates {
    match api {
        "cuda" => &cuda::TEMPLATES,
        "egl" => &egl::TEMPLATES,
        "gl" => &gl::TEMPLATES,
        "opencl" => &opencl::TEMPLATES,
        _ => &ApiTemplates { introduction: "", sys: &[], runtime: &[], extras: &[], support: &[] },
    }
}

/// The template in `folder/name.rs`, relative to the file that says so, with what it needs.
macro_rules! template {
    ($folder:literal, $name:ident $(: $($needs:ident)*)?) => {
        $crate::Template {
            name: stringify!($name),
            text: include_str!(concat!($folder, "/", stringify!($name), ".rs")),
            needs: &[$($(stringify!($needs)),*)?],
        }
    };
}

use template;

/// The templates of the module that all APIs share.
#[allow(missing_docs)]
pub mod support {
    use super::Template;

    /// Flag and value types.
    pub const GROUPS: &[Template] =
        &[template!("support", group), template!("support", flags), template!("support", value)];
    pub const CLOSURES: Template = template!("support", closures);
    pub const CONVERT: Template = template!("support", convert);
    pub const ELEMENT: Template = template!("support", element);
    pub const ERROR: Template = template!("support", error);
    pub const LIBRARY: Template = template!("support", library);
    pub const PROPERTIES: Template = template!("support", properties);
    pub const TEXT_FIELD: Template = template!("support", text_field);
    pub const WATCHER: Template = template!("support", watcher);
}

/// The templates that each API gets a copy of.
pub mod per_api {
    use super::Template;

    /// `sys::Commands`.
    pub const TABLE: Template = template!("per_api", table);
    /// Filling that from a library.
    pub const OPEN: Template = template!("per_api", open);
    /// The table of the process.
    pub const PROCESS: Template = template!("per_api", process);
    /// Errors and arguments of typed calls.
    pub const CALL: Template = template!("per_api", call);
}
