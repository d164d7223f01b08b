//! Reads C headers, such as NVIDIA's cuda.h and cudaGL.h, without a compiler.

mod files;
mod targets;
mod versions;

use crate::c::{
    self, Arena, Declared, Error, Macros, Preprocessor, Scope, Span, Target, Token, Warnings,
};
use crate::ir::{Command, Condition, Named, Provider, ProviderKind, Registry, Section, TypeKind};
use crate::merge::{Reading, merge};
use crate::{BUILT_IN, Diagnostic, Map, Result, Set, Source};
use files::Files;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a C compiler would be told. Only headers take notice of it.
#[derive(Debug, Clone, Default)]
pub struct HeaderOptions {
    /// Each is `NAME` or `NAME=VALUE`, as for `-D`.
    pub defines: Vec<String>,
    /// Where `#include` looks, as for `-I`.
    pub folders: Vec<PathBuf>,
}

pub struct Header {
    pub registry: Registry,
    pub paths: Vec<PathBuf>,
    pub sources: Vec<Arc<Source>>,
    pub warnings: Vec<Diagnostic>,
}

pub fn read(source: &Arc<Source>, path: Option<&Path>, options: &HeaderOptions) -> Result<Header> {
    let defines = options.defines.iter().map(|it| command_line(it)).collect::<Result<Vec<_>>>()?;
    if let Some(folder) = options.folders.iter().find(|folder| !folder.is_dir()) {
        return Err(Diagnostic::error(format!("`-I {}` is not a folder", folder.display())));
    }
    let (arena, sources) = (Arena::new(), typed_arena::Arena::new());
    let (mut files, mut warnings) = (Files::new(&sources, &options.folders), Warnings::default());
    let registry = read_all(source, path, defines, &mut files, &arena, &mut warnings);
    let locate = |error: Error| error.locate(|span| files.place(span));
    Ok(Header {
        registry: registry.map_err(locate)?,
        paths: files.all.iter().filter_map(|file| file.path.clone()).collect(),
        sources: files.all.iter().map(|file| Arc::clone(file.source)).collect(),
        warnings: warnings.0.into_iter().map(locate).collect(),
    })
}

/// What would follow `#define` for a `-D`.
fn command_line(define: &str) -> Result<Arc<Source>> {
    let (head, value) = define.split_once('=').unwrap_or((define, "1"));
    if !c::is_identifier(head.split('(').next().unwrap_or(head)) {
        let message = format!("`-D {}` does not start with a macro's name", define.escape_debug());
        return Err(Diagnostic::error(message).help("write `-D NAME` or `-D NAME=VALUE`"));
    }
    Ok(Source::new("-D", format!("{head} {value}")))
}

fn read_all<'a>(
    source: &Arc<Source>,
    path: Option<&Path>,
    defines: Vec<Arc<Source>>,
    files: &mut Files<'a>,
    arena: &'a Arena,
    warnings: &mut Warnings,
) -> c::Result<Registry> {
    let root = files.add(Arc::clone(source), path, Span::default())?;
    let defines = defines.into_iter().map(|line| files.add(line, None, Span::default()));
    let defines = defines.collect::<c::Result<Vec<_>>>()?;
    let found = targets::read(&root, &defines, files, arena, warnings)?;
    let providers = providers(&found.readings, files);
    let not_on = Condition::cover(|target| !found.supported.contains(&target));
    let mut registry = Registry { not_on, ..merge(found.readings)? };
    registry.providers = providers
        .into_iter()
        .map(|(name, mut section)| {
            section.types.retain(|name| registry.declares(name));
            Provider::sorted(name, ProviderKind::Header, vec![section])
        })
        .collect();
    registry.api = api_of(&registry, source);
    if let Some(preprocessor) = found.on_windows {
        versions::add(&mut registry, files, preprocessor)?;
    }
    Ok(registry)
}

/// The prefix of the names. Where that would be CUDA's, and the header is not the driver API's own,
/// it is the name of the file.
fn api_of(registry: &Registry, root: &Source) -> String {
    let prefix = registry.prefix();
    if !["cu", "cuda"].contains(&&*prefix) && registry.constant("CUDA_VERSION").is_none() {
        return prefix;
    }
    // cuda.h, a header for sharing with another API, or the profiler's.
    let tells = |name: &String| {
        ["cuInit", "cuGraphics", "cuProfiler"].iter().any(|it| name.starts_with(it))
    };
    let file = Provider::header_name(&root.name);
    let is_drivers = |provider: &Provider| {
        provider.sections.iter().all(|Section { commands, .. }| {
            commands.iter().any(tells)
                || commands.is_empty()
                    && (provider.name != file
                        || file.starts_with("cuda") && file.ends_with("Typedefs.h"))
        })
    };
    if registry.command("cuInit").is_some() && registry.providers.iter().all(is_drivers) {
        return "cuda".into();
    }
    match file
        .split('.')
        .next()
        .unwrap_or_default()
        .to_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    {
        stem if !c::is_identifier(&stem) => format!("h_{stem}"),
        stem if BUILT_IN.iter().any(|it| it.name == stem) => stem + "_h",
        stem => stem,
    }
}

fn declare<'a>(
    tokens: &[Token<'a>],
    target: Target,
    preprocessor: &mut Preprocessor<'a>,
    files: &Files<'a>,
    arena: &'a Arena,
) -> c::Result<Scope<'a>> {
    let mut scope = Scope::of_header(tokens, target, arena)?;
    if preprocessor.has_unknown_types {
        scope.assume_system_types();
    }
    drop_redeclarations(&mut scope);
    let macros = &mut preprocessor.macros;
    let bound = name_commands(&mut scope.items.commands, macros, files)?;
    c::declare_macros(macros, &mut scope, |name| bound.contains(name))?;
    if let Some(Declared { item, span }) = scope.undefined_types().next() {
        let known = scope.items.types.iter().filter(|other| other.item.kind != TypeKind::Foreign);
        return Err(Error::new(*span, format!("the type `{}` is not defined", item.name))
            .suggest(&item.name, known.map(|other| other.item.name())));
    }
    Ok(scope)
}

/// C lets a function be declared again, with other names for its parameters or with none listed.
fn drop_redeclarations(scope: &mut Scope) {
    let mut commands = std::mem::take(&mut scope.items.commands);
    commands.sort_by(|a, b| {
        let key = |it: &Declared<Command>| it.item.signature.params.is_empty();
        a.item.name.cmp(&b.item.name).then(key(a).cmp(&key(b)))
    });
    commands.dedup_by(|Declared { item: again, .. }, Declared { item: first, .. }| {
        let (ours, theirs) = (&again.signature, &first.signature);
        let is_repeat = again.name == first.name
            && [0, theirs.params.len()].contains(&ours.params.len())
            && ours.types().zip(theirs.types()).all(|(a, b)| scope.is_same(a, b));
        if is_repeat && again.deprecated.is_some() {
            first.deprecated = again.deprecated.take();
        }
        is_repeat
    });
    scope.items.commands = commands;
}

/// Gives each function the name that C programs call it by, where a macro turns that name into
/// the symbol, and returns those names.
fn name_commands<'a>(
    commands: &mut Vec<Declared<Command>>,
    macros: &mut Macros<'a>,
    files: &Files<'a>,
) -> c::Result<Set<&'a str>> {
    let by_symbol: Map<&str, &Declared<Command>> =
        commands.iter().map(|entry| (entry.item.name.as_str(), entry)).collect();
    let (mut renamed, mut bound) = (Vec::new(), Set::default());
    for (name, symbol) in c::renames(macros)? {
        if let Some(declared) = by_symbol.get(symbol) {
            let symbol = declared.item.symbol.clone().or((symbol != name).then(|| symbol.into()));
            let item = Command { name: name.into(), symbol, ..declared.item.clone() };
            renamed.push(Declared { item, span: declared.span });
            bound.insert(name);
        }
    }
    // A symbol is a command of its own only if the header declares it under that name.
    commands.retain(|entry| {
        !bound.contains(entry.item.name.as_str()) && !bound.contains(files.text(entry.span))
    });
    commands.append(&mut renamed);
    Ok(bound)
}

/// What each file declares on any target, by the name of its provider.
fn providers(readings: &[Reading], files: &Files) -> BTreeMap<String, Section> {
    let mut sections = vec![Section::default(); files.all.len()];
    for Reading { items, .. } in readings {
        let mut list = |span, name: &str, list: fn(&mut Section) -> &mut Vec<String>| {
            list(&mut sections[files.index_of(span)]).push(name.into());
        };
        items
            .types
            .iter()
            .for_each(|it| list(it.span, it.item.name(), |section| &mut section.types));
        items
            .macros
            .iter()
            .for_each(|it| list(it.span, it.item.name(), |section| &mut section.types));
        items
            .constants
            .iter()
            .for_each(|it| list(it.span, it.item.name(), |section| &mut section.constants));
        items
            .commands
            .iter()
            .for_each(|it| list(it.span, it.item.name(), |section| &mut section.commands));
    }
    let mut providers: BTreeMap<String, Section> = BTreeMap::new();
    for (file, mut found) in
        files.all.iter().zip(sections).filter(|(_, found)| *found != Section::default())
    {
        let section = providers.entry(Provider::header_name(&file.source.name)).or_default();
        section.types.append(&mut found.types);
        section.constants.append(&mut found.constants);
        section.commands.append(&mut found.commands);
    }
    providers
}
