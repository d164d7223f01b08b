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

pub fn read(source: &Arc<Source>) -> Result<(Registry, Vec<Diagnostic>)> {
    let arena = Arena::new();
    let mut cursor = Cursor::new(&source.text, &arena);
    let document = document::parse(&mut cursor);
    let mut warnings = std::mem::take(&mut cursor.warnings);
    let locate =
        |error: Error| error.locate(|span| Some(source.place(cursor.code.origin(span).range())));
    let registry =
        document.and_then(|document| lower(&document, &cursor, &mut warnings)).map_err(locate)?;
    Ok((registry, warnings.0.into_iter().map(locate).collect()))
}

fn lower<'a>(
    document: &document::Document<'a>,
    cursor: &Cursor<'a>,
    warnings: &mut Warnings,
) -> c::Result<Registry> {
    let (mut registry, names) = declarations::read(document, &cursor.code, warnings)?;
    let index = index::Index::of(&registry);
    relations::add_blocks_and_groups(&mut registry, &index, document)?;
    relations::add_type_facts(&mut registry, document);
    providers::add(&mut registry, &index, document, cursor, warnings)?;
    relations::date_deprecations(&mut registry, document, &names);
    relations::add_fallbacks(&mut registry, &index, document, &names)?;
    for constant in &mut registry.constants {
        constant.groups.sort_unstable();
        constant.groups.dedup();
    }
    registry.api = api_of(&registry);
    Ok(registry)
}

/// The API that the versions or else the extensions belong to, or else the prefix of the names.
fn api_of(registry: &Registry) -> String {
    let apis = registry.providers.iter().filter_map(|provider| match &provider.kind {
        ProviderKind::Version { api, .. } => Some((0, api)),
        ProviderKind::Extension(extension) => {
            extension.supported.iter().find(|&api| api != "disabled").map(|api| (1, api))
        }
        ProviderKind::Header => None,
    });
    let api = apis.min().map_or_else(|| registry.prefix(), |(_, api)| api.to_ascii_lowercase());
    match api.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "cl" => "opencl".into(),
        "glcore" | "gles" | "glsc" => "gl".into(),
        _ => api,
    }
}
