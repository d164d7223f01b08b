//! A diff for a terminal.

use super::{Diff, Impact, printable};
use anstyle::{AnsiColor, Style};

const BOLD: Style = Style::new().bold();
const GREEN: Style = AnsiColor::Green.on_default();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();

pub(super) fn render(diff: &Diff) -> String {
    let mut out = String::new();
    for (impact, changes) in diff.sections() {
        let style = if impact == Impact::Compatible { BOLD } else { RED.bold() };
        out += &format!("{style}{}{style:#}\n", impact.heading());
        for change in changes {
            let (sign, style) = if change.new.is_none() { ('-', RED) } else { ('~', YELLOW) };
            let name = printable(&change.name);
            out += &format!("  {style}{sign} {} {name}{style:#}\n", change.kind);
            for detail in &change.details {
                out += &format!("      {}\n", detail.line(str::to_owned));
            }
        }
        out += "\n";
    }

    for (provider, changes) in diff.additions() {
        out += &format!("{BOLD}Added by {}{BOLD:#}\n", printable(provider));
        for change in changes {
            out += &format!("  {GREEN}+ {} {}{GREEN:#}\n", change.kind, printable(&change.name));
        }
        out += "\n";
    }

    if diff.changes.is_empty() {
        out += "No changes.\n";
    }
    for (api, counts) in diff.counts() {
        out += &format!("{BOLD}{api}{BOLD:#}  {counts}\n");
    }
    out + &format!("Version bump: {BOLD}{}{BOLD:#}\n", diff.bump())
}
