//! A diff for a pull request: one screen, and the rest in folds.

use super::{Change, Diff, Impact, printable};

/// GitHub refuses a comment of more than 65,536 characters. The rest is for headings and the end.
const BUDGET: usize = 60_000;
/// How many breaking changes stand in the open, and how long each may be.
const OPEN_CHANGES: usize = 8;
const OPEN_LENGTH: usize = 160;

pub(super) fn render(diff: &Diff) -> String {
    let text = format!("## API changes\n\nVersion bump: **{}**\n\n", diff.bump());
    let mut page = Page { text, left_out: 0 };
    if diff.changes.is_empty() {
        page.text += "No changes.\n";
    }
    for (api, counts) in diff.counts() {
        page.text += &format!("- {} {counts}\n", code(api));
    }

    let breaking = Vec::from_iter(diff.changes.iter().filter(|change| change.is_breaking()));
    if !breaking.is_empty() {
        page.text += "\n### Breaking\n\n";
        page.text.extend(breaking.iter().take(OPEN_CHANGES).map(|change| brief(change)));
    }
    if breaking.len() > OPEN_CHANGES {
        page.text += &format!("- and {} more\n", breaking.len() - OPEN_CHANGES);
    }

    for (impact, changes) in diff.sections() {
        let entries = changes.iter().map(|change| {
            let details = change.details.iter().map(|it| format!("  - {}\n", it.line(code)));
            details.fold(format!("- {} {}\n", title(change), change.verb()), |all, it| all + &it)
        });
        page.fold(impact.heading(), entries.collect());
    }
    let additions = diff.additions().into_iter().flat_map(|(provider, changes)| {
        let heading = format!("- By {}\n", code(&printable(provider)));
        let headings = [heading].into_iter().chain(std::iter::repeat(String::new()));
        headings.zip(changes).map(|(heading, change)| format!("{heading}  - {}\n", title(change)))
    });
    page.fold("Added", additions.collect());

    if page.left_out > 0 {
        let count = page.left_out;
        page.text += &format!("\n{count} more changes don't fit. `--format text` lists all.\n");
    }
    page.text
}

struct Page {
    text: String,
    left_out: usize,
}

impl Page {
    /// Adds as many of `entries` as fit.
    fn fold(&mut self, title: &str, entries: Vec<String>) {
        let mut list = String::new();
        let fitting = entries.iter().take_while(|entry| {
            let fits = self.text.len() + list.len() + entry.len() <= BUDGET;
            list.extend(fits.then_some(entry.as_str()));
            fits
        });
        self.left_out += entries.len() - fitting.count();
        if !list.is_empty() {
            let count = entries.len();
            self.text +=
                &format!("\n<details><summary>{title} ({count})</summary>\n\n{list}\n</details>\n");
        }
    }
}

fn title(change: &Change) -> String {
    format!("{} {}", change.kind, code(&printable(&change.name)))
}

/// One line, with the gravest difference that there is room for.
fn brief(change: &Change) -> String {
    let abi = if change.impact() == Impact::Abi { " its ABI" } else { "" };
    let line = format!("- {} {}{abi}", title(change), change.verb());
    let mut details = Vec::from_iter(&change.details);
    details.sort_by_key(|detail| detail.impact);
    let mut longer = details.iter().map(|detail| format!("{line}; {}", detail.line(code)));
    longer.find(|it| it.len() <= OPEN_LENGTH).unwrap_or_else(|| line.clone()) + "\n"
}

/// A code span, which no run of backticks in `text` can end.
fn code(text: &str) -> String {
    match text.split(|c| c != '`').map(str::len).max() {
        None | Some(0) => format!("`{text}`"),
        Some(longest) => format!("{0} {text} {0}", "`".repeat(longest + 1)),
    }
}
