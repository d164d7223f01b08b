//! Scratch copies of the checkout.

use crate::{compile, paths, process};
use std::{fs, path::Path, process::Command};

/// Makes `to` a clone, with the changes that aren't committed yet.
pub fn copy(to: &Path) {
    let from = paths::workspace();
    git(from, &["clone", "--shared", "--no-checkout", ".", to.to_str().unwrap()]);
    copy_files(to, &[]);
    git(to, &["reset"]);
}

/// Makes `to` a new repository, whose one commit has the files below `folders`, or all files.
pub fn repository(to: &Path, folders: &[&str]) {
    copy_files(to, folders);
    git(to, &["init"]);
    commit(to);
}

/// Commits every change in a scratch repository.
pub fn commit(folder: &Path) {
    git(folder, &["add", "--all"]);
    git(folder, &["commit", "--allow-empty", "--message=scratch"]);
}

/// What git prints, whatever this machine's user has set up.
#[track_caller]
pub fn git(folder: &Path, arguments: &[&str]) -> String {
    let mut git = Command::new("git");
    for setting in ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"] {
        git.args(["-c", setting]);
    }
    process::succeed(git.current_dir(folder).args(arguments))
}

fn copy_files(to: &Path, folders: &[&str]) {
    let from = paths::workspace();
    let list = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"];
    let files = git(from, &[&list, folders].concat());
    let read = |file| Some((file, fs::read(from.join(file)).ok()?));
    compile::write_files(to, files.split('\0').filter_map(read));
}
