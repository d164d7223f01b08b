//! The hand-written Rust that khronogen copies into generated crates, as text.
//!
//! `support/` is shared by all APIs, and is compiled and tested here. `per_api/` is copied into
//! each API's module, and each API's own folder into its module alone: those rest on generated
//! code, so they are compiled and tested as part of `gpu-bindings`.

mod cuda;
mod declared;
mod egl;
mod gl;
mod glx;
mod nvrtc;
mod opencl;
#[cfg(test)]
mod tests;
mod vulkan;
mod wgl;

use std::sync::LazyLock;

/// One Rust file, which becomes a module.
#[derive(Debug)]
pub struct Template {
    /// The module's name.
    pub name: &'static str,
    /// The file.
    pub text: &'static str,
    /// The C names that it uses from `sys`.
    pub sys: Vec<&'static str>,
    /// The C names whose typed forms it uses.
    pub typed: Vec<&'static str>,
    /// The API's optional templates that it uses.
    pub fellows: Vec<&'static str>,
    /// The names that it defines, and its methods as `Type::name`. `*` is any type.
    pub offers: Vec<&'static str>,
}

impl Template {
    /// All the C names that it uses.
    pub fn needs(&self) -> impl Iterator<Item = &'static str> {
        self.sys.iter().chain(&self.typed).copied()
    }
}

/// The templates of one API.
#[derive(Debug, Default)]
pub struct ApiTemplates {
    /// The start of the typed layer's documentation.
    pub introduction: &'static str,
    /// Documentation for handles, each part after a line `<!-- Name -->`.
    pub examples: &'static str,
    /// Additions to `sys`. Each is left out where the selection lacks what it needs.
    pub sys: Vec<Template>,
    /// What generated commands rest on. What these need is added to any selection.
    pub runtime: Vec<Template>,
    /// Conveniences. Each is left out where the selection lacks what it needs.
    pub extras: Vec<Template>,
    /// The extras that use another unit's templates too, each with that unit. They are compiled
    /// only with its feature.
    pub bridges: &'static [(&'static str, &'static str)],
    /// The extras that are empty without the feature of a package, each with that and its version.
    pub packages: &'static [(&'static str, &'static str, &'static str)],
    /// The extras that are for one header, each with that. To give another is a choice, as a smaller
    /// selection is.
    pub of_header: &'static [(&'static str, &'static str)],
    /// Whether they are left out, with a warning, where a user gives a type of theirs another
    /// definition. Otherwise that is an error.
    pub give_way: bool,
    /// More C names to add to any selection, for extras that every program wants.
    pub always: &'static str,
    /// The shared templates that the others use, beside [`support::GROUPS`].
    pub support: Vec<&'static Template>,
    /// Whether the runtime reads `PROOFS`: its drivers may list an extension, and not those that it needs.
    pub infers_extensions: bool,
    /// How commands reach the driver.
    pub calls: Calls,
    /// The types that implement the runtime's `Object`, beside the owned handles.
    pub objects: &'static [&'static str],
    /// The types that can stand for a C type, each with that type.
    pub wrappers: &'static [(&'static str, &'static str)],
    /// The functions that overrides may name, each as `key name(types)`.
    pub hooks: &'static [&'static str],
}

/// How an API's commands reach the driver.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Calls {
    /// Through one table, and the `Runtime` trait of `per_api/call.rs`.
    #[default]
    ThroughProcess,
    /// As methods of this type, through its field `table`.
    ThroughTableOf(&'static str),
    /// The same, with a type for each of the tables of `sys`, by that one's name.
    ThroughLevels(&'static [(&'static str, &'static str)]),
}

impl ApiTemplates {
    /// Those of the API's own.
    pub fn all(&self) -> impl Iterator<Item = &Template> {
        self.sys.iter().chain(&self.runtime).chain(&self.extras)
    }

    /// The documentation for the handle called `name`, or nothing.
    pub fn example_of(&self, name: &str) -> &'static str {
        let mut parts = self.examples.split("<!-- ");
        parts
            .find_map(|part| part.strip_prefix(name)?.strip_prefix(" -->"))
            .unwrap_or_default()
            .trim_end()
    }
}

/// The templates of the registry `api`; none for one that this crate does not know.
pub fn of_api(api: &str) -> &'static ApiTemplates {
    static CUDA: LazyLock<ApiTemplates> = LazyLock::new(cuda::templates);
    static EGL: LazyLock<ApiTemplates> = LazyLock::new(egl::templates);
    static GL: LazyLock<ApiTemplates> = LazyLock::new(gl::templates);
    static GLX: LazyLock<ApiTemplates> = LazyLock::new(glx::templates);
    static WGL: LazyLock<ApiTemplates> = LazyLock::new(wgl::templates);
    static NVRTC: LazyLock<ApiTemplates> = LazyLock::new(nvrtc::templates);
    static OPENCL: LazyLock<ApiTemplates> = LazyLock::new(opencl::templates);
    static VULKAN: LazyLock<ApiTemplates> = LazyLock::new(vulkan::templates);
    static NONE: LazyLock<ApiTemplates> = LazyLock::new(ApiTemplates::default);
    match api {
        "cuda" => &CUDA,
        "egl" => &EGL,
        "gl" => &GL,
        "glx" => &GLX,
        "wgl" => &WGL,
        "nvrtc" => &NVRTC,
        "opencl" => &OPENCL,
        "vulkan" => &VULKAN,
        _ => &NONE,
    }
}

/// The template in `folder/name.rs`, relative to the file that says so.
macro_rules! template {
    ($folder:literal, $name:ident) => {
        $crate::Template {
            name: stringify!($name),
            text: include_str!(concat!($folder, "/", stringify!($name), ".rs")),
            sys: Vec::new(),
            typed: Vec::new(),
            fellows: Vec::new(),
            offers: Vec::new(),
        }
    };
}

/// Several, by folder.
macro_rules! templates {
    ($($folder:literal: $($name:ident)*;)*) => {
        vec![$($($crate::template!($folder, $name)),*),*]
    };
}

use {template, templates};

/// The templates of the module that all APIs share.
#[allow(missing_docs)]
pub mod support {
    use super::Template;

    /// Flag and value types.
    pub static GROUPS: [Template; 4] = [
        template!("support", seal),
        template!("support", group),
        template!("support", flags),
        template!("support", value),
    ];
    pub static CLOSURES: Template = template!("support", closures);
    pub static CONVERT: Template = template!("support", convert);
    pub static ELEMENT: Template = template!("support", element);
    pub static ERROR: Template = template!("support", error);
    pub static EXTERNAL: Template = template!("support", external);
    pub static LIBRARY: Template = template!("support", library);
    pub static PROPERTIES: Template = template!("support", properties);
    pub static PROVIDER: Template = template!("support", provider);
    pub static TEXT_FIELD: Template = template!("support", text_field);
    pub static WATCHER: Template = template!("support", watcher);
}

/// The module `support::trace`.
pub mod trace {
    use super::Template;

    /// Its documentation.
    pub const INTRODUCTION: &str = include_str!("trace/introduction.md");
    /// Its parts.
    pub static TEMPLATES: [Template; 7] = [
        template!("trace", call),
        template!("trace", errors),
        template!("trace", line),
        template!("trace", output),
        template!("trace", settings),
        template!("trace", signature),
        template!("trace", totals),
    ];
}

/// The templates that each `sys` gets a copy of.
pub mod per_api {
    use super::Template;

    /// `sys::Commands`.
    pub static TABLE: Template = template!("per_api", table);
    /// What the methods that stand for bit-fields call.
    pub static BIT_FIELDS: Template = template!("per_api", bit_fields);
    /// The tables of handles.
    pub static LEVELS: Template = template!("per_api", levels);
    /// Finding the system's library.
    pub static SYSTEM_LIBRARY: Template = template!("per_api", system_library);
    /// Filling `sys::Commands` from a library.
    pub static OPEN: Template = template!("per_api", open);
}
