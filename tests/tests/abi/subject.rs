//! Generated crates, and what rustc makes of claims about them.

use crate::claim::{Claim, PRELUDE};
use khronogen::{Bindings, Layers, Selection, Unit};
use khronogen_registry::{BUILT_IN, Overrides, Source, Spec, Unmatched};
use khronogen_tests::{Need, compile, paths, process};
use serde_json::Value;
use std::{collections::BTreeMap, fs, path::PathBuf, process::Command};

/// A target of rustc, and the toolchain that has it.
#[derive(Debug, Clone, Copy)]
pub enum Target {
    Host,
    /// [`Need::CrossRust`] has its standard library.
    Installed(&'static str),
    /// [`Need::CrossRust`] builds its standard library.
    FromSource(&'static str),
}

/// One API of a generated crate.
pub struct Subject {
    /// Names the packages, which share a target folder.
    name: String,
    api: String,
    /// The folder of the crate's Cargo.toml, and the package's name there.
    package: (PathBuf, String),
}

impl Subject {
    /// gpu-bindings, as it is checked in.
    pub fn checked_in(name: &str, api: &str) -> Self {
        let package = (paths::workspace().join("generated"), "gpu-bindings".into());
        Self { name: name.into(), api: api.into(), package }
    }

    /// A crate generated now, with the built-in overrides.
    pub fn generate(name: &str, spec: Spec, selection: Selection, layers: Layers) -> Self {
        let api = spec.registry.api.clone();
        let overrides = Source::new("overrides.toml", built_in(&api).overrides);
        let overrides = Overrides::parse(&overrides, Unmatched::Ignore).unwrap();
        let bindings =
            khronogen::generate(&[Unit { selection, ..Unit::new(spec, overrides) }], layers);
        Self::of(name, &api, &bindings.unwrap_or_else(|error| panic!("{}", error.render(false))))
    }

    /// The module `api` of `bindings`.
    pub fn of(name: &str, api: &str, bindings: &Bindings) -> Self {
        let package = format!("bindings-{name}");
        let folder = new_folder(&package);
        compile::write_files(&folder.join("src"), bindings.source_files());
        compile::write_files(&folder, [("Cargo.toml", bindings.manifest(&package))]);
        Self { name: name.into(), api: api.into(), package: (folder, package) }
    }

    /// rustc's objection to each claim that it rejects, by the claim's key.
    ///
    /// Panics if the crate itself doesn't compile, or has warnings.
    pub fn objections(&self, claims: &[Claim], target: Target) -> BTreeMap<String, String> {
        let mut source = format!("{PRELUDE}use gpu_bindings::{}::sys;\n", self.module());
        let first_line = source.lines().count() + 1;
        source.extend(claims.iter().map(|c| format!("const _: () = unsafe {{ {}; }};\n", c.code)));
        let mut cargo = self.cargo("check", "lib.rs", &source, target);
        let output = process::output(cargo.arg("--message-format=json"));

        let mut objections = BTreeMap::new();
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            let event: Value = serde_json::from_str(line).unwrap();
            let Some(text) = event["message"]["rendered"].as_str() else { continue };
            let Some(mut span) = event["message"]["spans"]
                .as_array()
                .unwrap()
                .iter()
                .find(|s| s["is_primary"] == true)
            else {
                continue;
            };
            while span["expansion"].is_object() {
                span = &span["expansion"]["span"];
            }
            let line = span["line_start"].as_u64().unwrap() as usize;
            assert!(span["file_name"] == "src/lib.rs" && line >= first_line, "{text}");
            objections.entry(claims[line - first_line].key.clone()).or_insert(text.into());
        }
        assert_eq!(
            objections.is_empty(),
            output.status.success(),
            "{}",
            process::describe(&output)
        );
        objections
    }

    /// What `main` prints, given this body.
    pub fn run(&self, body: &str) -> String {
        let source = format!("use gpu_bindings::{}::sys;\nfn main() {{ {body} }}", self.module());
        process::succeed(&mut self.cargo("run", "main.rs", &source, Target::Host))
    }

    /// Sets up a package that depends on this crate, and has `source` as its only file.
    pub fn cargo(&self, verb: &str, file: &str, source: &str, target: Target) -> Command {
        let Self { name, api, package: (path, package) } = self;
        let folder = new_folder(&format!("judge-{name}"));
        let api = if api == "vulkan" { "vulkan-all" } else { api };
        let manifest = format!(
            "[workspace]\n[package]\nname = 'judge-{name}'\nedition = '2024'\n[dependencies]\n\
             gpu-bindings = {{ path = {path:?}, package = '{package}', features = ['{api}'] }}\n"
        );
        // The workspace's lock file spares a look at the registry.
        let lock = fs::read_to_string(paths::workspace().join("Cargo.lock")).unwrap();
        compile::write_files(&folder, [("Cargo.toml", manifest), ("Cargo.lock", lock)]);
        compile::write_files(&folder.join("src"), [(file, source)]);

        let mut cargo = match target {
            Target::Host => compile::cargo(&folder),
            _ => compile::cargo_of(Need::CrossRust, &folder),
        };
        cargo.args([verb, "--quiet"]).env("CARGO_INCREMENTAL", "0");
        match target {
            Target::Host => &mut cargo,
            Target::Installed(triple) => cargo.args(["--target", triple]),
            Target::FromSource(triple) => {
                cargo.args(["--target", triple, "-Zbuild-std=std"]).env("RUSTC_BOOTSTRAP", "1")
            }
        };
        cargo
    }

    fn module(&self) -> &str {
        match &*self.api {
            "opencl" => "cl",
            "vulkan" => "vk",
            api => api,
        }
    }
}

/// The snapshot that the checked-in crate was generated from.
pub fn snapshot(api: &str) -> Spec {
    Spec::parse(&Source::new("snapshot.jsonl", built_in(api).snapshot)).unwrap()
}

fn built_in(api: &str) -> &'static khronogen_registry::BuiltIn {
    BUILT_IN.iter().find(|built_in| built_in.name == api).unwrap()
}

/// An empty folder. Its path is the same in every run, so cargo's output doesn't pile up.
fn new_folder(name: &str) -> PathBuf {
    let folder = paths::target().join("tests/abi").join(name);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    folder
}
