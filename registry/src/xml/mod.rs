//! Reads Khronos's XML registries: cl.xml, gl.xml, vk.xml and their kin.

mod cursor;
mod declarations;
mod depends;
mod document;
mod enumerants;
mod enums;
mod formats;
mod index;
mod providers;
mod relations;
mod types;
mod versions;

use crate::c::{self, Arena, Error, Warnings};
use crate::ir::{ProviderKind, Registry};
use crate::{Diagnostic, Result, Source};
use cursor::Cursor;
use std::sync::Arc;

pub struct Read {
    pub registry: Registry,
    pub warnings: Vec<Diagnostic>,
    /// Those that some definitions name, and that it was not read for.
    pub other_apis: Vec<String>,
}

/// `base` is the registry that this one adds to, or an empty one. Where its APIs define a name
/// differently, that of `api` is taken, or else the main one's.
pub fn read(source: &Arc<Source>, base: &Registry, api: Option<&str>) -> Result<Read> {
    let arena = Arena::new();
    let mut cursor = Cursor::new(&source.text, &arena, api);
    let document = document::parse(&mut cursor);
    if let (None, Some(guess), Ok(document)) = (api, cursor.lens.api, &document)
        && let Some(main) = api_of(kinds(document, &cursor).iter()).filter(|main| main != guess)
    {
        return read(source, base, Some(&main));
    }
    let mut warnings = std::mem::take(&mut cursor.warnings);
    let locate =
        |error: Error| error.locate(|span| Some(source.place(cursor.code.origin(span).range())));
    let registry = document
        .and_then(|document| lower(&document, &cursor, base, &mut warnings))
        .map_err(locate)?;
    let others = cursor.lens.named.iter().filter(|it| cursor.lens.api != Some(it));
    let other_apis = others.map(|it| it.to_string()).collect();
    Ok(Read { registry, warnings: warnings.0.into_iter().map(locate).collect(), other_apis })
}

fn kinds<'a>(document: &document::Document<'a>, cursor: &Cursor<'a>) -> Vec<ProviderKind> {
    let described = document.providers.iter().map(|it| providers::describe(&it.element, cursor));
    described.flatten().map(|it| it.1).collect()
}

fn lower<'a>(
    document: &document::Document<'a>,
    cursor: &Cursor<'a>,
    base: &Registry,
    warnings: &mut Warnings,
) -> c::Result<Registry> {
    let (mut registry, names) = declarations::read(document, &cursor.code, base, warnings)?;
    relations::borrow_from(base, &mut registry, document);
    let index = index::Index::of(&registry);
    relations::add_blocks_and_groups(&mut registry, &index, document)?;
    relations::add_type_facts(&mut registry, document);
    enums::add_members(&mut registry, base, &index, document)?;
    relations::add_formats(&mut registry, document)?;
    providers::add(&mut registry, &index, document, cursor, warnings)?;
    relations::date_deprecations(&mut registry, document, &names);
    relations::add_fallbacks(&mut registry, &index, document, &names, warnings)?;
    for constant in &mut registry.constants {
        constant.groups.sort_unstable();
        constant.groups.dedup();
    }
    let kinds = registry.providers.iter().map(|provider| &provider.kind);
    registry.api = api_of(kinds).unwrap_or_else(|| usual_name(registry.prefix()));
    Ok(registry)
}

/// The API of a registry that has extensions and no version. Its C is not read.
pub fn api_added_to(source: &Source) -> Option<String> {
    let arena = Arena::new();
    let mut cursor = Cursor::new(&source.text, &arena, None);
    let document = document::parse(&mut cursor).ok()?;
    let kinds = kinds(&document, &cursor);
    api_of(kinds.iter()).filter(|_| kinds.iter().all(|it| matches!(it, ProviderKind::Extension(_))))
}

/// The API that the versions or else the extensions belong to.
fn api_of<'k>(providers: impl Iterator<Item = &'k ProviderKind>) -> Option<String> {
    let apis = providers.filter_map(|kind| match kind {
        ProviderKind::Version { apis, .. } => Some((0, apis.iter().min()?)),
        ProviderKind::Extension(extension) => {
            extension.supported.iter().find(|&api| api != "disabled").map(|api| (1, api))
        }
        ProviderKind::Header => None,
    });
    apis.min().map(|(_, api)| usual_name(api.to_ascii_lowercase()))
}

fn usual_name(api: String) -> String {
    match api.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "cl" => "opencl".into(),
        "glcore" | "gles" | "glsc" => "gl".into(),
        _ => api,
    }
}
