//! A generated crate's `Cargo.toml`, which is its user's to edit.

use crate::{GENERATED_MARK, mark::after_mark, write::failed};
use khronogen_registry::{Diagnostic, Result, Source};
use std::{collections::BTreeMap, fs, ops::Range, path::Path};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

/// The package's name where none is given. It is fixed, so that the folder changes no byte.
const PACKAGE: &str = "gpu-bindings";

/// What the code needs of its manifest.
#[derive(Default)]
pub(crate) struct Manifest<'a> {
    pub name: Option<&'a str>,
    /// Each feature, with the packages that its code uses.
    pub features: BTreeMap<&'a str, Vec<Dependency<'a>>>,
    /// The further features, each with those that it turns on.
    pub themes: Vec<&'a (String, Vec<String>)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Dependency<'a> {
    pub package: &'a str,
    pub version: &'a str,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Always,
    /// The feature turns it on.
    OfFeature,
    /// The code does without it. It is a feature of its own, and has this one on.
    Offered(Option<&'static str>),
}

/// Refuses what cargo would, and what the code could not be compiled under.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let crate_name = name.replace('-', "_");
    let taken = ["alloc", "bytemuck", "core", "libloading", "proc_macro", "std", "test"];
    if !khronogen_registry::overrides::is_identifier(&crate_name)
        || name.starts_with('-')
        || crate::plan::is_keyword(&crate_name)
        || taken.contains(&&*crate_name)
    {
        let message = format!("`{}` cannot be a crate's name", name.escape_debug());
        return Err(Diagnostic::error(message)
            .help("use letters, digits, `-` and `_`, and no name that Rust or a dependency has"));
    }
    Ok(())
}

/// The name by which code knows the crate of this manifest.
pub(crate) fn crate_name(manifest: &str) -> Option<String> {
    let document: DocumentMut = manifest.parse().ok()?;
    let name_in = |table| document.get(table)?.get("name")?.as_str();
    Some(name_in("lib").or(name_in("package"))?.replace('-', "_"))
}

impl Manifest<'_> {
    pub fn fresh(&self) -> String {
        let mut document: DocumentMut = format!(
            "[package]\nname = \"{PACKAGE}\"\nversion = \"0.1.0\"\nedition = \"2024\"\nrust-version = \"{}\"\n\n\
            [features]\n\n\
            # The examples are written for the whole API, under its usual names.\n[lib]\ndoctest = false\n\n\
            [dependencies]\n\n\
            # A part of an API uses a part of the code that it rests on.\n[lints.rust]\ndead_code = \"allow\"\n",
            env!("CARGO_PKG_RUST_VERSION")
        )
        .parse()
        .expect("this is TOML");
        self.add_to(&mut document).expect("it has the usual tables");
        let body = document.to_string();
        format!("# {GENERATED_MARK}{}\n{body}", signature(&body))
    }

    /// The manifest at `path` with what it lacks; a fresh one if nobody has edited it.
    pub fn merged_into(&self, path: &Path) -> Result<String> {
        let original = fs::read_to_string(path).map_err(failed("read", path))?;
        let text = original.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let body = text.split_once('\n').map_or("", |lines| lines.1);
        if after_mark(text.as_bytes()) == Some(&signature(body)) {
            return Ok(self.fresh());
        }
        let error = |message: &str, span: Option<Range<usize>>| {
            let source = Source::new(path.display().to_string(), &*text);
            Diagnostic::error(message)
                .at(source.place(span.unwrap_or_default()))
                .help("mend it, or delete the file to get a new one")
        };
        let parsed = toml_edit::Document::parse(&*text);
        let parsed = parsed.map_err(|it| error(it.message(), it.span()))?;
        let mut document = parsed.clone().into_mut();
        self.add_to(&mut document).map_err(|(keys, kind)| {
            let item = keys.iter().try_fold(parsed.as_item(), |item, key| item.get(key));
            error(&format!("`{}` must be {kind}", keys.join(".")), item.and_then(Item::span))
        })?;
        Ok(match document.to_string() {
            merged if merged == parsed.into_mut().to_string() => original,
            merged if original.contains("\r\n") => merged.replace('\n', "\r\n"),
            merged => merged,
        })
    }

    fn add_to(&self, document: &mut DocumentMut) -> Result<(), Misfit<'_>> {
        let package = table(document, "package")?;
        let name = package.entry("name").or_insert(PACKAGE.into());
        if let Some(wanted) = self.name.filter(|it| name.as_str() != Some(it)) {
            let decor = name.as_value().map(|it| it.decor().clone()).unwrap_or_default();
            let mut value = toml_edit::Value::from(wanted);
            *value.decor_mut() = decor;
            *name = value.into();
        }
        package.entry("edition").or_insert("2024".into());

        for (&feature, dependencies) in &self.features {
            let mut switches = Vec::new();
            for dependency @ Dependency { package, role, .. } in dependencies {
                let all = table(document, "dependencies")?;
                let entry = all.entry(package).or_insert_with(|| dependency.entry());
                let is_optional = entry.get("optional").and_then(Item::as_bool) == Some(true);
                switches.extend((is_optional && *role == Role::OfFeature).then_some(*package));
            }
            let list = table(document, "features")?.entry(feature).or_insert(Array::new().into());
            let list = list.as_array_mut().ok_or((vec!["features", feature], "a list"))?;
            for package in switches {
                let names = list.iter().filter_map(|name| name.as_str()?.split('/').next());
                if !{ names }.any(|name| name.trim_start_matches("dep:") == package) {
                    list.push(format!("dep:{package}"));
                }
            }
        }
        for (feature, implied) in &self.themes {
            let list = table(document, "features")?.entry(feature).or_insert(Array::new().into());
            let list = list.as_array_mut().ok_or((vec!["features", feature], "a list"))?;
            for name in implied {
                if list.iter().all(|it| it.as_str() != Some(name)) {
                    list.push(name);
                }
            }
        }
        Ok(())
    }
}

impl Dependency<'_> {
    fn entry(&self) -> Item {
        let (version, features) = (
            self.version,
            match self.role {
                Role::Always => return self.version.into(),
                Role::OfFeature | Role::Offered(None) => String::new(),
                Role::Offered(Some(feature)) => format!(", features = [{feature:?}]"),
            },
        );
        format!("{{ version = {version:?}, optional = true{features} }}").parse().expect("TOML")
    }
}

/// The keys of a value, and what it would have to be.
type Misfit<'a> = (Vec<&'a str>, &'static str);

fn table<'d>(
    document: &'d mut DocumentMut,
    key: &'static str,
) -> Result<&'d mut dyn TableLike, Misfit<'static>> {
    let item = document.entry(key).or_insert(Table::new().into());
    item.as_table_like_mut().ok_or((vec![key], "a table"))
}

/// The end of the first line. Its number, the FNV-1a hash of the rest, tells whether that is edited.
fn signature(body: &str) -> String {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    format!(" ({:08x}), and yours to edit.", body.bytes().fold(0x811c_9dc5, step))
}
