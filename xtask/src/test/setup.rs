//! `cargo xtask setup`: gets all that any test needs.

use super::provide::Plan;
use crate::workspace::Workspace;
use anyhow::Result;
use khronogen::terminal::{self, Outcome};
use khronogen_tests::Need;
use std::io::{self, IsTerminal};

/// The arguments of `cargo xtask setup`.
#[derive(Debug, clap::Args)]
pub struct Options {
    /// Say what is missing, and get nothing
    #[arg(long)]
    dry_run: bool,
    /// Don't ask, even on a terminal
    #[arg(long, conflicts_with = "dry_run")]
    yes: bool,
}

/// Says what it will install, and does. It fails if something that can be got is still missing.
pub fn run(workspace: &Workspace, options: &Options) -> Result<Outcome> {
    let plan = Plan::of(Need::ALL);
    if plan.is_empty() {
        terminal::print("There is nothing to get.\n")?;
        return Ok(Outcome::Done);
    }
    terminal::print(&plan.to_string())?;
    if options.dry_run || !options.yes && !is_confirmed()? {
        return Ok(Outcome::Done);
    }
    plan.carry_out(workspace);
    Ok(if Plan::of(Need::ALL).is_empty() { Outcome::Done } else { Outcome::Differences })
}

fn is_confirmed() -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    terminal::print("All of it takes about 8 GB. Go on? [y/N]\n")?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(answer.trim_start().starts_with(['y', 'Y']))
}
