//! From the names of specs to bindings on disk: what the command line and build scripts share.

use crate::{
    Bindings, Layers, TodoKind, Unit, generate,
    naming::Naming,
    request::Request,
    specs::read_units,
    write::{Plan, Summary},
};
use khronogen_registry::{Diagnostic, HeaderOptions, Overrides, Result, Source, Unmatched};
use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

/// The package name of a generated crate. It is fixed, so that the folder changes no byte.
const PACKAGE: &str = "gpu-bindings";

/// Says what to generate. Each method is an argument of `khronogen generate`.
///
/// ```no_run
/// // In build.rs:
/// khronogen::Builder::new()
///     .spec("opencl")
///     .api_version("1.2")
///     .extensions(["cl_khr_gl_sharing"])
///     .write_to_out_dir("bindings.rs")?;
/// # Ok::<(), khronogen::Diagnostic>(())
/// ```
///
/// With several specs, each part of the selection goes to those that have what it names.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Builder {
    specs: Vec<PathBuf>,
    overrides: Vec<PathBuf>,
    headers: HeaderOptions,
    naming: Naming,
    is_raw: bool,
    request: Request,
}

/// Bindings in memory, with what they were made from.
pub struct Output {
    units: Vec<Unit>,
    bindings: Bindings,
    warnings: Vec<Diagnostic>,
    files_read: BTreeSet<PathBuf>,
}

impl Builder {
    /// A builder with no spec yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an API: a spec's file, or a built-in one (`opencl`, `cuda`, `gl`, `gles`, `egl` or `nvrtc`).
    pub fn spec(mut self, spec: impl Into<PathBuf>) -> Self {
        self.specs.push(spec.into());
        self
    }

    /// Adds a file of your own facts to the built-in ones.
    pub fn overrides(mut self, path: impl Into<PathBuf>) -> Self {
        self.overrides.push(path.into());
        self
    }

    /// Defines a macro for C headers: `NAME` or `NAME=VALUE`.
    pub fn define(mut self, definition: impl Into<String>) -> Self {
        self.headers.defines.push(definition.into());
        self
    }

    /// Adds a folder in which `#include` looks, as `-I` does.
    pub fn include(mut self, folder: impl Into<PathBuf>) -> Self {
        self.headers.folders.push(folder.into());
        self
    }

    /// Names the module and the feature of the only spec, or of the only one that is not built in.
    pub fn module(mut self, name: impl Into<String>) -> Self {
        self.naming.module = Some(name.into());
        self
    }

    /// Adds a library for that module's `sys::Commands::open` to try: a file's name, or a bare
    /// one such as `cublas`, which each system spells in its way.
    pub fn library(mut self, name: impl Into<String>) -> Self {
        self.naming.libraries.push(name.into());
        self
    }

    /// Leaves the typed layer out.
    pub fn raw(self) -> Self {
        Self { is_raw: true, ..self }
    }

    /// Chooses one of the APIs that a registry describes, such as `gles2`.
    pub fn api(mut self, name: impl Into<String>) -> Self {
        self.request.api = Some(name.into());
        self
    }

    /// Leaves out the versions after this one, such as `1.2`.
    pub fn api_version(mut self, version: impl Into<String>) -> Self {
        self.request.version = Some(version.into());
        self
    }

    /// Chooses a profile, such as `core`.
    pub fn profile(mut self, name: impl Into<String>) -> Self {
        self.request.profile = Some(name.into());
        self
    }

    /// Takes only these extensions, and what they depend on. In a name, `*` is any text; `none`
    /// is no extension.
    pub fn extensions(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().trim().to_owned());
        let names = names.filter(|name| !name.is_empty() && name != "none");
        self.request.extensions.get_or_insert_default().extend(names);
        self
    }

    /// Reads the specs and generates, in memory.
    pub fn generate(&self) -> Result<Output> {
        if self.specs.is_empty() {
            return Err(Diagnostic::error("no spec was given"));
        }
        let mut units = read_units(&self.specs, &self.headers)?;
        let HeaderOptions { defines, folders } = &self.headers;
        if defines.len() + folders.len() > 0 && !units.iter().any(|unit| unit.spec.is_header()) {
            let option = if defines.is_empty() { "-I" } else { "-D" };
            return Err(Diagnostic::error(format!(
                "`{option}` has no effect, since no spec is a C header"
            ))
            .help("a snapshot was read without it; give the path of cuda.h or cudaGL.h"));
        }
        self.naming.apply(&mut units)?;
        self.request.share_out(&mut units)?;
        for path in &self.overrides {
            add_overrides(&Source::read(path)?, &mut units)?;
        }
        let bindings = generate(&units, if self.is_raw { Layers::Raw } else { Layers::Typed })?;
        let warnings = units.iter().flat_map(|unit| &unit.spec.warnings).chain(&bindings.warnings);
        let warnings = warnings.cloned().chain(unused_facts(&bindings, &units)).collect();
        let files = units.iter().flat_map(|unit| &unit.spec.files).chain(&self.overrides);
        let files_read = files.cloned().collect();
        units.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Output { units, bindings, warnings, files_read })
    }

    /// For a build script: generates the file `name` in `OUT_DIR`, for `include!`, and tells cargo
    /// the warnings and which files were read.
    pub fn write_to_out_dir(&self, name: impl AsRef<Path>) -> Result<()> {
        let out_dir = env::var_os("OUT_DIR").ok_or_else(|| {
            Diagnostic::error("`OUT_DIR` is not set").help("call this from a build script")
        })?;
        let output = self.generate()?;
        output.write_file(Path::new(&out_dir).join(name))?;

        for warning in &output.warnings {
            warning.to_string().lines().for_each(|line| println!("cargo::warning={line}"));
        }
        for file in &output.files_read {
            println!("cargo::rerun-if-changed={}", file.display());
        }
        // Told of no file, cargo would run the script again after any edit to the package.
        println!("cargo::rerun-if-env-changed=OUT_DIR");
        Ok(())
    }
}

impl Output {
    /// The APIs that it binds, by the names of their cargo features.
    pub fn apis(&self) -> impl Iterator<Item = &str> {
        self.units.iter().map(|unit| unit.name.as_str())
    }

    /// What was left out or looks wrong.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// The generated code.
    pub fn bindings(&self) -> &Bindings {
        &self.bindings
    }

    /// Writes a crate of its own. Only files that khronogen wrote are replaced or removed.
    pub fn write_crate(&self, folder: impl AsRef<Path>) -> Result<Summary> {
        let folder = folder.as_ref();
        let mut plan = Plan::default();
        plan.generated_file(folder.join("Cargo.toml"), self.bindings.manifest(PACKAGE))?;
        plan.generated_tree(&folder.join("src"), self.bindings.source_files())?;
        plan.apply()
    }

    /// Writes one file to `include!`. Only a file that khronogen wrote is replaced.
    pub fn write_file(&self, path: impl Into<PathBuf>) -> Result<Summary> {
        let mut plan = Plan::default();
        plan.generated_file(path.into(), self.bindings.single_file())?;
        plan.apply()
    }
}

/// Gives a file of overrides to the unit that it names, or else to all.
fn add_overrides(source: &Arc<Source>, units: &mut [Unit]) -> Result<()> {
    let only = Overrides::parse(source, Unmatched::Report)?.unit;
    if let Some(name) =
        only.as_ref().filter(|name| units.iter().all(|it| it.name != *name.get_ref()))
    {
        let error =
            Diagnostic::error(format!("no spec is called `{name}`")).at(source.place(name.span()));
        return Err(error.suggest(name.get_ref(), units.iter().map(|unit| &*unit.name)));
    }
    let chosen =
        units.iter_mut().filter(|it| only.as_ref().is_none_or(|name| it.name == *name.get_ref()));
    chosen.for_each(|unit| unit.users_overrides.push(Arc::clone(source)));
    Ok(())
}

/// A warning for each line of the user's own overrides that has no effect on any of the APIs.
fn unused_facts(bindings: &Bindings, units: &[Unit]) -> impl Iterator<Item = Diagnostic> {
    bindings.todo.iter().filter_map(move |todo| {
        let place = todo.place.clone()?;
        let warning = match todo.kind {
            TodoKind::LapsedSafety => {
                Diagnostic::warning(format!("`{}` stays `unsafe`", todo.name))
                    .help(format!("for its parameters as they are, the line is {}", todo.line))
            }
            TodoKind::StaleOverride => {
                let same_line = bindings.todo.iter().filter(|other| other.place == todo.place);
                let apis =
                    units.iter().filter(|it| it.users_overrides.contains(&place.source)).count();
                let last =
                    same_line.filter(|other| other.kind == todo.kind).nth(apis.checked_sub(1)?)?;
                (last.api == todo.api)
                    .then(|| Diagnostic::warning(format!("`{}` matches nothing", todo.name)))?
            }
            _ => return None,
        };
        Some(warning.at(place))
    })
}
