//! Reads Khronos's XML registries: cl.xml, gl.xml, egl.xml and their kin.

mod cursor;
mod declarations;
mod depends;
mod document;
mod enumerants;
mod index;
mod providers;
mod relations;

use crate::c::{self, Arena, Error, Warnings};
use crate::ir::{ProviderKind, Registry};
use crate::{Diagnostic, Result, Source};
use cursor::Cursor;
use std::sync::Arc;

/// `base` is the registry that this one adds to, or an empty one.
pub fn read(source: &Arc<Source>, base: &Registry) -> Result<(Registry, Vec<Diagnostic>)> {
    let arena = Arena::new();
    let mut cursor = Cursor::new(&source.text, &arena);
    let document = document::parse(&mut cursor);
    let mut warnings = std::mem::take(&mut cursor.warnings);
    let locate =
        |error: Error| error.locate(|span| Some(source.place(cursor.code.origin(span).range())));
    let registry = document
        .and_then(|document| lower(&document, &cursor, base, &mut warnings))
        .map_err(locate)?;
    Ok((registry, warnings.0.into_iter().map(locate).collect()))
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
    let mut cursor = Cursor::new(&source.text, &arena);
    let document = document::parse(&mut cursor).ok()?;
    let described = document.providers.iter().map(|it| providers::describe(&it.element, &cursor));
    let kinds = Vec::from_iter(described.flatten().map(|it| it.1));
    api_of(kinds.iter()).filter(|_| kinds.iter().all(|it| matches!(it, ProviderKind::Extension(_))))
}

/// The API that the versions or else the extensions belong to.
fn api_of<'k>(providers: impl Iterator<Item = &'k ProviderKind>) -> Option<String> {
    let apis = providers.filter_map(|kind| match kind {
        ProviderKind::Version { api, .. } => Some((0, api)),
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
