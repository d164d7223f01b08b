//! Reads C headers, such as NVIDIA's cuda.h and cudaGL.h, without a compiler.

mod files;
mod versions;

use crate::c::{
    self, Arena, Declared, Error, Items, Macros, Parser, Preprocessor, Scope, Span, Target, Token,
};
use crate::ir::{
    Command, Named, Primitive, Provider, ProviderKind, Registry, Section, Type, TypeKind,
};
use crate::{BUILT_IN, Diagnostic, Map, Result, Set, Source, merge::merge};
use files::Files;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const TARGETS: &[Target] = &[Target::Linux64, Target::Windows64];

/// The types of system headers that are the same everywhere.
const SYSTEM_TYPES: &[(&str, Primitive)] = &[
    ("GLbitfield", Primitive::UInt),
    ("GLenum", Primitive::UInt),
    ("GLint", Primitive::Int),
    ("GLsizei", Primitive::Int),
    ("GLuint", Primitive::UInt),
];

pub struct Header {
    pub registry: Registry,
    pub paths: Vec<PathBuf>,
    pub sources: Vec<Arc<Source>>,
}

pub fn read(source: &Arc<Source>, path: Option<&Path>, defines: &[String]) -> Result<Header> {
    let defines = defines.iter().map(|define| command_line(define)).collect::<Result<Vec<_>>>()?;
    let (arena, sources) = (Arena::new(), typed_arena::Arena::new());
    let mut files = Files::new(&sources);
    let registry = read_all(source, path, defines, &mut files, &arena)
        .map_err(|error| error.locate(|span| files.place(span)))?;
    let paths = files.all.iter().filter_map(|file| file.path.clone()).collect();
    let sources = files.all.iter().map(|file| Arc::clone(file.source)).collect();
    Ok(Header { registry, paths, sources })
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
) -> c::Result<Registry> {
    let root = files.add(Arc::clone(source), path, Span::default())?;
    let defines = defines.into_iter().map(|line| files.add(line, None, Span::default()));
    let defines = defines.collect::<c::Result<Vec<_>>>()?;
    let (mut readings, mut preprocessors, mut tokens) = (Vec::new(), Vec::new(), Vec::new());
    for &target in TARGETS {
        let mut preprocessor = Preprocessor::new(target, arena);
        defines.iter().try_for_each(|line| preprocessor.predefine(line))?;
        tokens.clear();
        preprocessor.run(&root, files, &mut tokens)?;
        readings.push(declare(&tokens, target, &mut preprocessor.macros, files)?);
        preprocessors.push(preprocessor);
    }
    let providers = providers(&readings, files);
    let mut registry = merge(TARGETS, readings)?;
    registry.providers = providers
        .into_iter()
        .map(|(name, mut section)| {
            section.types.retain(|name| registry.declares(name));
            Provider::sorted(name, ProviderKind::Header, vec![section])
        })
        .collect();
    registry.api = api_of(&registry, source);
    versions::add(&mut registry, files, preprocessors)?;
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
            commands.iter().any(tells) || commands.is_empty() && provider.name != file
        })
    };
    if registry.command("cuInit").is_some() && registry.providers.iter().all(is_drivers) {
        return "cuda".into();
    }
    match file.split('.').next().unwrap_or_default().to_lowercase().replace('-', "_") {
        stem if BUILT_IN.iter().any(|it| it.name == stem) => stem + "_h",
        stem => stem,
    }
}

fn declare<'a>(
    tokens: &[Token<'a>],
    target: Target,
    macros: &mut Macros<'a>,
    files: &Files<'a>,
) -> c::Result<Items> {
    let mut scope = Scope::new(target, &[]);
    Parser::new(tokens, Span::default(), &mut scope).whole(Parser::declarations)?;
    drop_redeclarations(&mut scope.items.commands);
    let bound = name_commands(&mut scope.items.commands, macros, files)?;
    c::declare_macros(macros, &mut scope, |name| bound.contains(name))?;
    resolve_system_types(&mut scope.items)?;
    Ok(scope.items)
}

/// C lets a function be declared again, with other names for its parameters.
fn drop_redeclarations(commands: &mut Vec<Declared<Command>>) {
    commands.sort_by(|a, b| a.item.name.cmp(&b.item.name));
    commands.dedup_by(|Declared { item: again, .. }, Declared { item: first, .. }| {
        let is_repeat =
            again.name == first.name && again.signature.types().eq(first.signature.types());
        if is_repeat && again.deprecated.is_some() {
            first.deprecated = again.deprecated.take();
        }
        is_repeat
    });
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
            let symbol = (symbol != name).then(|| symbol.into());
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

/// C has no undeclared types, so what is not built in is an error.
fn resolve_system_types(items: &mut Items) -> c::Result<()> {
    for index in 0..items.types.len() {
        let Declared { item, span } = &items.types[index];
        if item.kind != TypeKind::Foreign {
            continue;
        }
        let Some(&(_, ty)) = SYSTEM_TYPES.iter().find(|(name, _)| *name == item.name) else {
            let known = items.types.iter().filter(|other| other.item.kind != TypeKind::Foreign);
            return Err(Error::new(*span, format!("the type `{}` is not defined", item.name))
                .suggest(&item.name, known.map(|other| other.item.name())));
        };
        items.types[index].item.kind = TypeKind::Alias(Type::Primitive(ty));
    }
    Ok(())
}

/// What each file declares on any target, by the name of its provider.
fn providers(readings: &[Items], files: &Files) -> BTreeMap<String, Section> {
    let mut sections = vec![Section::default(); files.all.len()];
    for items in readings {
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
