//! A diff for a pull request.

use super::{Change, Diff, Impact, printable};

/// GitHub refuses a comment of more than 65,536 characters. The rest is for headings and the end.
const BUDGET: usize = 60_000;

pub(super) fn render(diff: &Diff) -> String {
    let mut page = Page { text: "## API changes\n\n".to_owned(), left_out: 0 };
    if diff.changes.is_empty() {
        page.text += "No changes.\n";
    }
    for (api, counts) in diff.counts() {
        page.text += &format!("- {} {counts}\n", code(api));
    }

    for (impact, changes) in diff.sections() {
        let heading = impact.heading();
        if impact == Impact::Compatible {
            page.list(&format!("\n### {heading}\n{}", fold("Changed", &changes)), &changes, UNFOLD);
        } else {
            page.list(&format!("\n### {heading}\n\n"), &changes, "");
        }
    }
    for (index, (provider, changes)) in diff.additions().into_iter().enumerate() {
        let heading = if index == 0 { "\n### Added\n" } else { "" };
        page.list(&format!("{heading}{}", fold(provider, &changes)), &changes, UNFOLD);
    }

    if page.left_out > 0 {
        let count = page.left_out;
        page.text += &format!("\n{count} more changes don't fit. `--format text` lists all.\n");
    }
    page.text + &format!("\nVersion bump: **{}**\n", diff.bump())
}

struct Page {
    text: String,
    left_out: usize,
}

impl Page {
    /// Adds as many of `changes` as fit between `open` and `close`.
    fn list(&mut self, open: &str, changes: &[&Change], close: &str) {
        let mut list = String::new();
        for entry in changes.iter().map(|change| entry(change)) {
            if self.text.len() + open.len() + list.len() + entry.len() <= BUDGET {
                list += &entry;
            } else {
                self.left_out += 1;
            }
        }
        if !list.is_empty() {
            self.text.extend([open, &list, close]);
        }
    }
}

fn entry(change: &Change) -> String {
    let mut entry = format!("- {} {}", change.kind, code(&printable(&change.name)));
    if !change.is_addition() {
        entry += &format!(" {}", change.event.verb());
    }
    for detail in change.details() {
        entry += &format!("\n  - {}", detail.line(code));
    }
    entry + "\n"
}

const UNFOLD: &str = "\n</details>\n";

fn fold(title: &str, changes: &[&Change]) -> String {
    let title = printable(title).replace('&', "&amp;").replace('<', "&lt;");
    format!("\n<details><summary>{title} ({})</summary>\n\n", changes.len())
}

/// A code span, which no run of backticks in `text` can end.
fn code(text: &str) -> String {
    match text.split(|c| c != '`').map(str::len).max() {
        None | Some(0) => format!("`{text}`"),
        Some(longest) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
