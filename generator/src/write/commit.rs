//! Changes to files that are taken back unless all of them are made.

use std::{
    ffi::{OsStr, OsString},
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

/// The ending of every temporary file. Each stands beside its file, so on the same file system.
const ENDING: &str = ".khronogen-tmp";
const NEW: &str = "";
const OLD: &str = ".old";
const BAR: &str = ".bar";

/// Dropping it takes back all that was done.
#[derive(Default)]
pub(super) struct Transaction {
    undo: Vec<Undo>,
}

enum Undo {
    RemoveFile(PathBuf),
    RemoveFolder(PathBuf),
    /// Puts the old form of this file back.
    Restore(PathBuf),
}

impl Transaction {
    /// Writes the new form of `path`, under a temporary name.
    pub fn stage(&mut self, path: &Path, text: &str) -> io::Result<()> {
        self.make_folders(path.parent().unwrap_or(path))?;
        self.create(temporary(path, NEW), text)
    }

    pub fn make_folders(&mut self, folder: &Path) -> io::Result<()> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        for folder in Vec::from_iter(folder.ancestors().take_while(is_missing)).into_iter().rev() {
            fs::create_dir_all(folder)?;
            self.undo.push(Undo::RemoveFolder(folder.to_owned()));
        }
        Ok(())
    }

    /// Takes the file at `path` away, if there is one.
    pub fn set_aside(&mut self, path: &Path) -> io::Result<()> {
        let kept = fs::rename(path, temporary(path, OLD));
        self.note_old(path, kept)
    }

    /// Puts the staged form of `path` in its place, for good unless that was set aside.
    pub fn put(&self, path: &Path) -> io::Result<()> {
        fs::rename(temporary(path, NEW), path)
    }

    /// Does both, so that at no time is the file missing. It keeps its permissions.
    pub fn overwrite(&mut self, path: &Path) -> io::Result<()> {
        self.copy_aside(path)?;
        if let Ok(old) = fs::metadata(path) {
            fs::set_permissions(temporary(path, NEW), old.permissions())?;
        }
        self.put(path)
    }

    /// Puts `text` at `path`, until [`unbar`](Self::unbar).
    pub fn bar(&mut self, path: &Path, text: &str) -> io::Result<()> {
        self.create(temporary(path, BAR), text)?;
        self.copy_aside(path)?;
        fs::rename(temporary(path, BAR), path)
    }

    /// Gives `path` its staged form, or else the one that it had.
    pub fn unbar(&mut self, path: &Path, is_staged: bool) -> io::Result<()> {
        fs::rename(temporary(path, if is_staged { NEW } else { OLD }), path)
    }

    pub fn commit(mut self) {
        for undo in std::mem::take(&mut self.undo) {
            if let Undo::Restore(path) = undo {
                // The next run removes one that stays.
                let _ = fs::remove_file(temporary(&path, OLD));
            }
        }
    }

    fn copy_aside(&mut self, path: &Path) -> io::Result<()> {
        let copy = |transaction: &mut Self| {
            let (mut old, copy) = (File::open(path)?, temporary(path, OLD));
            let (metadata, mut file) = (old.metadata()?, File::create_new(&copy)?);
            transaction.undo.push(Undo::RemoveFile(copy));
            io::copy(&mut old, &mut file)?;
            file.set_modified(metadata.modified()?)?;
            file.set_permissions(metadata.permissions())
        };
        let kept = copy(self);
        self.note_old(path, kept)
    }

    fn create(&mut self, path: PathBuf, text: &str) -> io::Result<()> {
        let mut file = File::create_new(&path)?;
        self.undo.push(Undo::RemoveFile(path));
        file.write_all(text.as_bytes())
    }

    fn note_old(&mut self, path: &Path, kept: io::Result<()>) -> io::Result<()> {
        self.undo.push(match kept {
            Ok(()) => Undo::Restore(path.to_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => Undo::RemoveFile(path.to_owned()),
            Err(error) => return Err(error),
        });
        Ok(())
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // The error that led here is the one to report.
        for undo in self.undo.iter().rev() {
            match undo {
                Undo::RemoveFile(path) => drop(fs::remove_file(path)),
                Undo::RemoveFolder(path) => drop(fs::remove_dir(path)),
                // A crate that cannot be made whole again stays barred.
                Undo::Restore(path) if fs::rename(temporary(path, OLD), path).is_err() => return,
                Undo::Restore(_) => {}
            }
        }
    }
}

fn temporary(path: &Path, kind: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default();
    path.with_file_name(OsString::from_iter([
        OsStr::new("."),
        name,
        kind.as_ref(),
        ENDING.as_ref(),
    ]))
}

/// Where a killed run may have left something of `path`.
pub(super) fn leftovers_of(path: &Path) -> [PathBuf; 2] {
    [NEW, OLD].map(|kind| temporary(path, kind))
}

pub(super) fn is_leftover(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(ENDING.as_bytes())
}
