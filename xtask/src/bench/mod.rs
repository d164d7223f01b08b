//! `cargo xtask bench`: the product's speed beside the fastest peers'.

mod machine;
mod measure;
mod rows;
mod table;
mod work;

use crate::workspace::Workspace;
use anyhow::{Result, ensure};
use khronogen::terminal::{self, Outcome};
use khronogen_registry::Diagnostic;
use machine::Machine;
use std::num::NonZeroUsize;

/// The arguments of `cargo xtask bench`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Measure only the rows whose names contain one of these, such as `build` or `cuda`
    rows: Vec<String>,
    /// How often to run each side [default: 3 for builds, 201 for loading, else 11]
    #[arg(long)]
    runs: Option<NonZeroUsize>,
}

/// Prints the tables as Markdown. A missed target is no failure; a row that can't be measured is.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    let machine = Machine::prepare(workspace)?;
    let mut tables = [rows::with_targets(&machine)?, rows::others(&machine)?];
    let of_rows = tables.iter().flatten().map(|row| row.name.as_str());
    let names: Vec<&str> = of_rows.chain(work::TABLES.iter().map(|table| table.name)).collect();
    for word in &options.rows {
        let is_known = names.iter().any(|name| name.contains(word));
        ensure!(is_known, "no row's name contains `{word}`; the rows are {}", names.join(", "));
    }

    let (mut report, mut outcome) = (machine.describe()?, Outcome::Done);
    let words = &options.rows;
    let is_chosen = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    for rows in &mut tables {
        rows.retain(|row| is_chosen(&row.name));
        let mut lines = Vec::new();
        for row in rows {
            terminal::status(format_args!("Measuring {}", row.name));
            match row.measure(&machine, options.runs) {
                Ok(medians) => lines.push(table::line(row, &medians)),
                Err(error) => {
                    terminal::report(&Diagnostic::error(format!("{}: {error:#}", row.name)));
                    lines.push(table::failed_line(row));
                    outcome = Outcome::Differences;
                }
            }
        }
        report += &table::render(&lines);
    }
    for table in work::TABLES.iter().filter(|table| is_chosen(table.name)) {
        terminal::status(format_args!("Measuring {}", table.name));
        match table.measure(&machine) {
            Ok(text) => report += &text,
            Err(error) => {
                terminal::report(&Diagnostic::error(format!("{}: {error:#}", table.name)));
                outcome = Outcome::Differences;
            }
        }
    }
    terminal::print(&report)?;
    Ok(outcome)
}
