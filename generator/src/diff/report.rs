//! How a command prints a diff, and ends.

use super::{Change, Diff, markdown, text};
use crate::terminal::{self, Outcome};
use clap::{Args, ValueEnum};
use khronogen_registry::Result;

/// The options of a command that prints a [`Diff`].
#[derive(Debug, Default, Args)]
pub struct ReportOptions {
    /// Who reads it
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Exit with status 1 if there are such changes
    #[arg(long, value_name = "CHANGES")]
    fail_on: Option<FailOn>,
}

/// How a [`Diff`] is printed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    /// A terminal
    #[default]
    Text,
    /// A pull request
    Markdown,
    /// A program
    Json,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FailOn {
    /// Those that can break a user's code
    Breaking,
    /// All
    Any,
}

impl Diff {
    /// The report. [`Format::Text`] has ANSI colours.
    pub fn render(&self, format: Format) -> String {
        match format {
            Format::Text => text::render(self),
            Format::Markdown => markdown::render(self),
            Format::Json => {
                serde_json::to_string_pretty(&self.changes).expect("strings and bools") + "\n"
            }
        }
    }
}

impl ReportOptions {
    /// Prints `diff` to standard output.
    pub fn print(&self, diff: &Diff) -> Result<Outcome> {
        terminal::print(&diff.render(self.format))?;
        let fails = self.fail_on.is_some_and(|fail_on| match fail_on {
            FailOn::Breaking => diff.changes.iter().any(Change::is_breaking),
            FailOn::Any => !diff.changes.is_empty(),
        });
        Ok(if fails { Outcome::Differences } else { Outcome::Done })
    }
}
