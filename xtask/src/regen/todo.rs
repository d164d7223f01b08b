//! The list of facts to add or remove.

use crate::workspace::Workspace;
use khronogen::{Todo, TodoKind};
use std::{collections::BTreeMap, path::Path};

/// Whether it is about a line of an overrides file that no longer holds.
pub fn is_stale(todo: &Todo) -> bool {
    matches!(todo.kind, TodoKind::LapsedSafety | TodoKind::StaleOverride)
}

/// The list, by API and by kind. Empty if there is nothing to do.
pub fn render<'a>(workspace: &Workspace, list: impl Iterator<Item = &'a Todo>) -> String {
    let mut apis = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for todo in list {
        apis.entry(&todo.api).or_default().entry(heading(todo.kind)).or_default().push(todo);
    }
    let mut out = String::new();
    for (api, kinds) in apis {
        out += &format!("\nTo do in registry/{api}/overrides.toml\n");
        for (heading, mut list) in kinds {
            list.sort_by_key(|todo| todo.place.as_ref().map(|place| place.span.start));
            out += &format!("  {heading}\n");
            for todo in list {
                let place = todo.place.as_ref().filter(|_| is_stale(todo)).map(|place| {
                    let file = workspace.relative(Path::new(&place.source.name));
                    format!("{}:{}: ", file.display(), place.line())
                });
                out += &format!("    {}{}\n", place.unwrap_or_default(), todo.line);
            }
        }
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
