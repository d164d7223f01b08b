//! Running other programs.

use anyhow::{Context, Result, ensure};
use std::process::Command;

/// What `command` prints. If it fails, the error holds what it said.
pub fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("can't run `{program}`"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program}` failed: {}", complaint.trim());
    String::from_utf8(output.stdout).with_context(|| format!("can't read what `{program}` printed"))
}
