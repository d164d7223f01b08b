//! `cargo xtask declare`: writes down what each template needs and offers.
//!
//! Needs come from the compiler. In a copy of generated/src each item is deprecated, with its C name
//! as the note, so that every use in a template is a warning.

use crate::workspace::Workspace;
use anyhow::{Context, Result, ensure};
use khronogen::diff::attribute_values;
use khronogen::terminal::{self, Outcome};
use khronogen::{Plan, Unit};
use khronogen_templates::Template;
use khronogen_tests::{compile, golden};
use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use syn::{Attribute, ImplItem, Item, Visibility, parse_quote};

const HEAD: &str =
    "# What each template needs and offers. `cargo xtask declare` writes this file.\n";

/// Names by key, by template.
type Declared = BTreeMap<String, BTreeMap<String, BTreeSet<String>>>;

/// Writes each API's `declared.txt`, or with `check` says whether any is stale.
pub fn run(workspace: &Workspace, check: bool) -> Result<Outcome> {
    let (files, mut plan) = (golden::read_folder(&workspace.generated()), Plan::default());
    let units = workspace.units(&workspace.pins()?)?;
    for unit in units.into_iter().filter(|unit| unit.name == unit.spec.registry.api) {
        let mut declared = needs(&unit, &files).with_context(|| format!("in {}", unit.name))?;
        let mut text = HEAD.to_owned();
        for template in unit.templates.all() {
            let mut lists = declared.remove(template.name).unwrap_or_default();
            lists.insert("offers".to_owned(), offers(template)?);
            write!(text, "\n[{}]\n", template.name)?;
            for (key, names) in lists {
                let mut line = String::new();
                for name in names.iter().chain([&String::new()]) {
                    if !line.is_empty() && (name.is_empty() || line.len() + name.len() > 88) {
                        writeln!(text, "{key}:{}", std::mem::take(&mut line))?;
                    }
                    line.extend([" ", name]);
                }
            }
        }
        let folder = workspace.root.join("templates/src").join(&unit.name);
        plan.data_file(folder.join("declared.txt"), text)?;
    }
    if !check {
        terminal::status(format_args!("Declared: {}", plan.apply()?));
        return Ok(Outcome::Done);
    }
    let stale = plan.stale();
    for file in &stale {
        terminal::status(format_args!(
            "stale: {}; run `cargo xtask declare`",
            workspace.relative(file).display()
        ));
    }
    Ok(if stale.is_empty() { Outcome::Done } else { Outcome::Differences })
}

fn needs(unit: &Unit, files: &BTreeMap<String, String>) -> Result<Declared> {
    let module =
        unit.overrides.api.as_ref().and_then(|api| api.module.as_deref()).unwrap_or(&unit.name);
    let template_at = |path: &str| {
        let name = path.strip_prefix(module)?.strip_suffix(".rs")?;
        let (name, is_sys) =
            name.strip_prefix("/sys/").map_or((name.strip_prefix('/')?, false), |it| (it, true));
        let all = unit
            .templates
            .all()
            .filter(|it| is_sys == unit.templates.sys.iter().any(|sys| sys.name == it.name));
        { all }.find(|template| template.name == name)
    };
    let (folder, mut marker) =
        (tempfile::tempdir()?, Marker { unit, types: BTreeMap::new(), last: String::new() });
    for (path, text) in files.iter().filter(|it| it.0.ends_with(".rs")) {
        let mut text = text.replace("deprecated, unused_imports", "unused_imports");
        if path.starts_with(&format!("{module}/")) && !path.ends_with("mod.rs") {
            let mut file = syn::parse_file(&text)?;
            match template_at(path) {
                Some(it)
                    if unit.templates.runtime.iter().any(|runtime| runtime.name == it.name) => {}
                Some(template) => {
                    file.items.iter_mut().for_each(|item| mark_fellow(item, template))
                }
                None => {
                    file.items
                        .iter_mut()
                        .for_each(|item| marker.item(item, path.contains("/sys/")));
                    file.attrs.push(parse_quote!(#![allow(deprecated)]));
                }
            }
            text = prettyplease::unparse(&file);
        }
        compile::write_files(folder.path(), [(path, text)]);
    }
    let bridged = unit.templates.bridges.iter().map(|bridge| bridge.1);
    let features = Vec::from_iter(bridged.chain([&*unit.name]));
    let mut rustc = compile::rustc(std::path::Path::new("lib.rs"), &features, folder.path());
    rustc.current_dir(folder.path()).args([
        "--crate-type=lib",
        "--emit=metadata",
        "--error-format=short",
    ]);
    let output = rustc.output()?;
    let messages = String::from_utf8_lossy(&output.stderr).replace('\\', "/");
    let errors =
        String::from_iter(messages.split_inclusive('\n').filter(|it| it.contains("error")));
    ensure!(output.status.success(), "generated/src does not compile:\n{errors}");

    let mut declared = Declared::new();
    // A template names a struct by its typedef, whatever version of it has the fields.
    for line in messages.lines().filter(|line| !line.contains("deprecated field")) {
        let Some((template, (_, notes))) =
            line.split(':').next().and_then(template_at).zip(line.split_once(": needs "))
        else {
            continue;
        };
        for (key, name) in notes
            .split(' ')
            .filter_map(|note| note.split_once('='))
            .filter(|it| *it != ("fellows", template.name))
        {
            let lists = declared.entry(template.name.to_owned()).or_default();
            lists.entry(key.to_owned()).or_default().insert(name.to_owned());
        }
    }
    Ok(declared)
}

fn deprecate(attrs: &mut Vec<Attribute>, note: &str) {
    let note = format!("needs {note}");
    attrs.retain(|attr| !attr.path().is_ident("deprecated"));
    attrs.push(parse_quote!(#[deprecated = #note]));
}

/// The attributes and the name of each thing that `item` declares, and whether others can use it.
fn parts(item: &mut Item) -> Vec<(&mut Vec<Attribute>, String, bool)> {
    macro_rules! part {
        ($it:ident $(.$path:ident)*) => {
            (&mut $it.attrs, $it$(.$path)*.ident.to_string(), !matches!($it.vis, Visibility::Inherited))
        };
    }
    match item {
        Item::Const(it) => vec![part!(it)],
        Item::Enum(it) => vec![part!(it)],
        Item::Fn(it) => vec![part!(it.sig)],
        Item::Static(it) => vec![part!(it)],
        Item::Struct(it) => vec![part!(it)],
        Item::Trait(it) => vec![part!(it)],
        Item::Type(it) => vec![part!(it)],
        Item::Union(it) => vec![part!(it)],
        Item::Impl(block) if block.trait_.is_none() => {
            Vec::from_iter(block.items.iter_mut().filter_map(|item| match item {
                ImplItem::Const(it) => Some(part!(it)),
                ImplItem::Fn(it) => Some(part!(it.sig)),
                _ => None,
            }))
        }
        _ => Vec::new(),
    }
}

fn mark_fellow(item: &mut Item, template: &Template) {
    parts(item)
        .into_iter()
        .for_each(|part| deprecate(part.0, &format!("fellows={}", template.name)));
}

/// Marks generated items. Files come in order, so groups come before their lists.
struct Marker<'u> {
    unit: &'u Unit,
    /// The note of each typed type.
    types: BTreeMap<String, String>,
    /// That of the item before, for those that go with it: `info_as`, and a callback's function.
    last: String,
}

impl Marker<'_> {
    fn item(&mut self, item: &mut Item, is_sys: bool) {
        let registry = &self.unit.spec.registry;
        let (is_function, is_trait) = (matches!(item, Item::Fn(_)), matches!(item, Item::Trait(_)));
        let (is_impl, mut list_of) = (matches!(item, Item::Impl(_)), None);
        match item {
            Item::Enum(commands) if is_sys => {
                return commands
                    .variants
                    .iter_mut()
                    .for_each(|it| deprecate(&mut it.attrs, &format!("sys={}", it.ident)));
            }
            Item::Type(it) => {
                list_of = words(it.ty.to_token_stream())
                    .pop()
                    .and_then(|keys| self.types.get(&keys).cloned())
            }
            Item::Enum(_) | Item::Static(_) => return,
            _ => {}
        }
        for (attrs, name, _) in parts(item).into_iter().filter(|part| part.2) {
            let aliases = attribute_values(attrs, "doc", "alias");
            let is_in_spec = registry.command(&name).is_some()
                || registry.constant(&name).is_some()
                || registry.type_def(&name).is_some()
                || registry.macro_def(&name).is_some();
            let note = match aliases.split_first() {
                _ if is_sys && is_in_spec => format!("sys={name}"),
                _ if is_sys => continue,
                _ if is_trait => format!("typed={name}"),
                Some((first, rest)) => {
                    // A handle needs the commands that count it, and a query the one that it is by.
                    let docs = quote::quote!(#(#attrs)*).to_string();
                    let by = docs.split_once("`, by `").and_then(|it| it.1.split('`').next());
                    let commands = rest
                        .iter()
                        .map(String::as_str)
                        .chain(by)
                        .filter(|it| registry.command(it).is_some());
                    commands.fold(format!("typed={first}"), |note, it| format!("{note} sys={it}"))
                }
                None if is_function || name.ends_with("_as") || name.ends_with("_text") => {
                    self.last.clone()
                }
                None if is_impl && !is_in_spec => continue,
                None => list_of.clone().unwrap_or(format!("typed={name}")),
            };
            deprecate(attrs, &note);
            self.types.extend((!is_impl && !is_sys).then(|| (name, note.clone())));
            self.last = note;
        }
    }
}

fn offers(template: &Template) -> Result<BTreeSet<String>> {
    let (mut file, mut offers, mut private) =
        (syn::parse_file(template.text)?, BTreeSet::new(), Vec::new());
    for item in &mut file.items {
        let all = words(item.to_token_stream());
        let owner = match item {
            Item::Impl(it) if it.trait_.is_none() => {
                words(it.self_ty.to_token_stream()).into_iter().next()
            }
            // Any type may get these.
            Item::Trait(_) | Item::Macro(_) => {
                offers.extend(all.windows(2).filter_map(|pair| match &*pair[0] {
                    "fn" if pair[1].starts_with(char::is_lowercase) => {
                        Some(format!("*::{}", pair[1]))
                    }
                    "static" if pair[1].starts_with(char::is_uppercase) => Some(pair[1].clone()),
                    _ => None,
                }));
                None
            }
            _ => None,
        };
        for (_, name, is_visible) in parts(item) {
            match &owner {
                Some(owner) => {
                    offers.extend((!private.contains(owner)).then(|| format!("{owner}::{name}")))
                }
                None if is_visible => offers.extend([name.clone()]),
                None => {}
            }
            // Nothing generated is a method of a type that users cannot name.
            if owner.is_none() && all.windows(3).any(|it| it[0] == "super" && it[2] == name) {
                private.push(name);
            }
        }
    }
    Ok(offers)
}

/// The identifiers in `tokens`, at any depth.
fn words(tokens: TokenStream) -> Vec<String> {
    let of = |token| match token {
        TokenTree::Ident(word) => vec![word.to_string()],
        TokenTree::Group(group) => words(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}
