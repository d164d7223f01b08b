//! From the names of specs to bindings on disk: what the command line and build scripts share.

use crate::{
    Bindings, Layers, TodoKind, Unit, generate,
    manifest::{check_name, crate_name},
    naming::Naming,
    request::Request,
    specs::read_units,
    write::{Plan, Summary},
};
use khronogen_registry::overrides::is_identifier;
use khronogen_registry::{Diagnostic, HeaderOptions, Overrides, Result, Source, Unmatched};
use std::{
    collections::BTreeSet,
    env,
    path::{Path, PathBuf},
    sync::Arc,
};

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
    crate_name: Option<String>,
    is_raw: bool,
    request: Request,
}

/// Bindings in memory, with what they were made from.
pub struct Output {
    units: Vec<Unit>,
    bindings: Bindings,
    warnings: Vec<Diagnostic>,
    files_read: BTreeSet<PathBuf>,
    crate_name: Option<String>,
}

impl Builder {
    /// A builder with no spec yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an API: a spec's file, or the name of a built-in one, such as `opencl`.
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

    /// Names the package that [`Output::write_crate`] writes. The default is `gpu-bindings`.
    pub fn crate_name(self, name: impl Into<String>) -> Self {
        Self { crate_name: Some(name.into()), ..self }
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
        self.crate_name.as_deref().map_or(Ok(()), check_name)?;
        let units = read_units(&self.specs, &self.headers)?;
        let HeaderOptions { defines, folders } = &self.headers;
        if defines.len() + folders.len() > 0 && !units.iter().any(|unit| unit.spec.is_header()) {
            let option = if defines.is_empty() { "-I" } else { "-D" };
            return Err(Diagnostic::error(format!(
                "`{option}` has no effect, since no spec is a C header"
            ))
            .help("a snapshot was read without it; give the path of cuda.h or cudaGL.h"));
        }
        self.generate_from(units, &self.request)
    }

    /// What changes for a program when the spec `new` takes the place of `old`, beside those that
    /// were added here. A version or an extension may be selected that only one of the two has.
    #[cfg(feature = "cli")]
    pub fn diff(&self, old: &Path, new: &Path) -> Result<crate::diff::Diff> {
        use crate::{diff::Side, specs::side_by_side};
        let read =
            |spec: &Path| read_units(&[&self.specs[..], &[spec.into()]].concat(), &self.headers);
        let mut sides = side_by_side(vec![old, new], read)?;
        let (mut after, mut before) = (sides.remove(1), sides.remove(0));
        if let ([before], [after]) = (&mut before[..], &mut after[..]) {
            before.follow(after)?;
            after.follow(before)?;
        }
        let requests =
            [self.request.as_far_as(&before, &after), self.request.as_far_as(&after, &before)];
        let outputs = side_by_side([before, after].into_iter().zip(requests).collect(), |it| {
            let output = self.generate_from(it.0, &it.1)?;
            Ok((output.bindings.source_files(), output))
        })?;
        let [before, after] = [0, 1].map(|it| Vec::from_iter(outputs[it].1.apis()).join(" with "));
        if before != after {
            return Err(Diagnostic::error(format!("can't compare two APIs: {before} and {after}")));
        }
        let side = |it: usize| Side { units: &outputs[it].1.units, files: &outputs[it].0 };
        crate::diff::Diff::between(side(0), side(1))
    }

    fn generate_from(&self, mut units: Vec<Unit>, request: &Request) -> Result<Output> {
        self.naming.apply(&mut units)?;
        request.share_out(&mut units)?;
        for unit in &mut units {
            unit.in_its_api()?.into_iter().for_each(|varied| *unit = varied);
        }
        for path in &self.overrides {
            add_overrides(&Source::read(path)?, &mut units)?;
        }
        let bindings = generate(&units, if self.is_raw { Layers::Raw } else { Layers::Typed })?;
        let warnings = units.iter().flat_map(|unit| &unit.spec.warnings).chain(&bindings.warnings);
        let warnings = warnings.cloned().chain(unused_facts(&bindings, &units)).collect();
        let files = units.iter().flat_map(|unit| &unit.spec.files).chain(&self.overrides);
        let files_read = files.cloned().collect();
        units.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Output { units, bindings, warnings, files_read, crate_name: self.crate_name.clone() })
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

    /// Writes a crate of its own. Only files that khronogen wrote are replaced or removed, and the
    /// manifest keeps its edits.
    pub fn write_crate(&self, folder: impl AsRef<Path>) -> Result<Summary> {
        let (folder, mut files) = (folder.as_ref(), self.bindings.source_files());
        let (needs, mut plan) =
            (self.bindings.needs(self.crate_name.as_deref()), Plan::in_turn(folder)?);
        plan.manifest(folder, |old| {
            let text = old.map_or_else(|| Ok(needs.fresh()), |path| needs.merged_into(path))?;
            // The examples in the documentation use that name.
            if let Some(name) =
                crate_name(&text).filter(|it| it != "gpu_bindings" && is_identifier(it))
            {
                files
                    .values_mut()
                    .for_each(|it| *it = it.replace("gpu_bindings::", &format!("{name}::")));
            }
            Ok(text)
        })?;
        plan.generated_tree(&folder.join("src"), files)?;
        plan.apply()
    }

    /// Writes one file to `include!`. Only a file that khronogen wrote is replaced.
    pub fn write_file(&self, path: impl Into<PathBuf>) -> Result<Summary> {
        let path = path.into();
        let mut plan = Plan::in_turn(path.parent().unwrap_or(&path))?;
        plan.generated_file(path, self.bindings.single_file())?;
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
            TodoKind::LapsedSafety => Diagnostic::warning(format!(
                "`{}` stays `unsafe`",
                todo.name
            ))
            .help(format!("for its parameters as they are, the line is:\n[safe]\n{}", todo.line)),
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
