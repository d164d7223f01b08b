//! The list of facts to add or remove.

use crate::workspace::Workspace;
use khronogen::{Todo, TodoKind, Unit};
use std::{collections::HashSet, path::Path};

/// Whether it is about a line of an overrides file that no longer holds.
pub fn is_stale(todo: &Todo) -> bool {
    matches!(todo.kind, TodoKind::LapsedSafety | TodoKind::StaleOverride)
}

/// Two units of one registry have one overrides file, and so one list.
pub fn by_registry(all: &[Todo], units: &[Unit]) -> Vec<Todo> {
    let mut seen = HashSet::new();
    let all = all.iter().filter_map(|todo| {
        let api = &units.iter().find(|unit| unit.name == todo.api)?.spec.registry.api;
        let is_new = seen.insert((api, todo.kind, todo.section, &todo.name));
        is_new.then(|| Todo { api: api.clone(), ..todo.clone() })
    });
    all.collect()
}

/// The list for each API as a TOML document, with what to remove in comments.
pub fn render<'a>(workspace: &Workspace, list: impl Iterator<Item = &'a Todo>) -> String {
    let mut list = Vec::from_iter(list);
    let section = |todo: &Todo| (todo.kind != TodoKind::StaleOverride).then_some(todo.section);
    list.sort_by_key(|it| {
        (&it.api, section(it), it.kind, it.place.as_ref().map(|it| it.span.start))
    });
    let (mut out, mut last) = (String::new(), None::<&Todo>);
    for todo in list {
        if last.is_none_or(|last| last.api != todo.api) {
            out += &format!("\n# To do in registry/{}/overrides.toml\n", todo.api);
            last = None;
        }
        if let Some(name) = section(todo).filter(|_| last.and_then(section) != section(todo)) {
            out += &format!("[{name}]\n");
        }
        if last.is_none_or(|last| last.kind != todo.kind) {
            out += &format!("# {}\n", heading(todo.kind));
        }
        let place = todo.place.as_ref().filter(|_| is_stale(todo)).map(|place| {
            let file = workspace.relative(Path::new(&place.source.name));
            format!("{}:{}", file.display(), place.line())
        });
        out += &match (section(todo), place) {
            (None, place) => format!("# {}: {}\n", place.unwrap_or_default(), todo.line),
            (Some(_), Some(place)) => format!("{} # {place}\n", todo.line),
            (Some(_), None) => format!("{}\n", todo.line),
        };
        last = Some(todo);
    }
    out
}

fn heading(kind: TodoKind) -> &'static str {
    match kind {
        TodoKind::UngroupedConstant => "New constants with no group are only in `sys`. Add:",
        TodoKind::CommandWithoutFacts => "New commands are `unsafe`. For each that is safe, add:",
        TodoKind::QueryWithoutType => "New queries have no result type. Add:",
        TodoKind::LapsedSafety => {
            "Safe commands changed, and are now `unsafe`. Remove each line, or if it is still safe, write:"
        }
        TodoKind::StaleOverride => "These match nothing in the spec. Remove:",
    }
}
