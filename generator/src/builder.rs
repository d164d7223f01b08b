//! From the names of specs to bindings on disk: what the command line and build scripts share.

use crate::{
    Bindings, Input, Layers, TodoKind, generate,
    request::Request,
    specs::{built_in_overrides, one_per_api, read_specs},
    write::{Plan, Summary},
};
use khronogen_registry::{Diagnostic, Overrides, Result, Source, Spec, Unmatched};
use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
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
    defines: Vec<String>,
    is_raw: bool,
    request: Request,
}

/// Bindings in memory, with what they were made from.
pub struct Output {
    inputs: Vec<Input>,
    bindings: Bindings,
    warnings: Vec<Diagnostic>,
    files_read: BTreeSet<PathBuf>,
}

impl Builder {
    /// A builder with no spec yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an API: a spec's file, or a built-in snapshot (`opencl`, `cuda`, `gl` or `egl`).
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
        self.defines.push(definition.into());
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
        let specs = one_per_api(&self.specs, read_specs(&self.specs, &self.defines)?)?;
        if !self.defines.is_empty() && !specs.iter().any(Spec::is_header) {
            return Err(Diagnostic::error("`-D` has no effect, since no spec is a C header")
                .help("a snapshot was read without it; give the path of cuda.h or cudaGL.h"));
        }
        let selections = self.request.share_out(specs.iter().map(|spec| &spec.registry))?;
        let mut own_overrides = Overrides::default();
        for path in &self.overrides {
            own_overrides.extend(Overrides::parse(&Source::read(path)?, Unmatched::Report)?);
        }

        let mut files_read = BTreeSet::from_iter(self.overrides.iter().cloned());
        let mut warnings = Vec::new();
        let mut inputs = Vec::new();
        for (mut spec, selection) in specs.into_iter().zip(selections) {
            files_read.extend(spec.files.iter().cloned());
            warnings.append(&mut spec.warnings);
            let mut overrides = built_in_overrides(&spec.registry.api)?;
            overrides.extend(own_overrides.clone());
            inputs.push(Input { spec, overrides, selection });
        }

        let bindings = generate(&inputs, if self.is_raw { Layers::Raw } else { Layers::Typed })?;
        warnings.extend(bindings.warnings.iter().cloned());
        warnings.extend(unused_facts(&bindings, inputs.len()));
        Ok(Output { inputs, bindings, warnings, files_read })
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
        self.inputs.iter().map(|input| input.spec.registry.api.as_str())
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

/// A warning for each line of the user's own overrides that has no effect on any of the APIs.
fn unused_facts(bindings: &Bindings, apis: usize) -> impl Iterator<Item = Diagnostic> {
    bindings.todo.iter().filter_map(move |todo| {
        let place = todo.place.clone()?;
        let warning = match todo.kind {
            TodoKind::LapsedSafety => {
                Diagnostic::warning(format!("`{}` stays `unsafe`", todo.name))
                    .help(format!("for its parameters as they are, the line is {}", todo.line))
            }
            TodoKind::StaleOverride => {
                let same_line = bindings.todo.iter().filter(|other| other.place == todo.place);
                let last = same_line.filter(|other| other.kind == todo.kind).nth(apis - 1)?;
                (last.api == todo.api)
                    .then(|| Diagnostic::warning(format!("`{}` matches nothing", todo.name)))?
            }
            _ => return None,
        };
        Some(warning.at(place))
    })
}
