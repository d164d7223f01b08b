//! Compares generated files with what is on disk, and writes those that differ.

use crate::GENERATED_MARK;
use khronogen_registry::{Diagnostic, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::{OsStr, OsString},
    fs::{self, File, FileType},
    io::{self, ErrorKind, Read, Write},
    path::{Component, Path, PathBuf},
};

/// A file is written under this ending, and takes its own name once all files are whole.
const STAGED_ENDING: &str = ".khronogen-tmp";
/// How far into a file its first line is searched for the mark.
const HEADER_BYTES: u64 = 512;

/// What must happen on disk to make it match the generated files. Making one changes nothing.
#[derive(Debug, Default)]
pub struct Plan {
    writes: BTreeMap<PathBuf, String>,
    removals: BTreeSet<PathBuf>,
    /// What is in the way, and not ours to replace.
    foreign: BTreeSet<PathBuf>,
    unchanged: usize,
}

/// What [`Plan::apply`] did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Summary {
    /// Files created or replaced.
    pub written: usize,
    /// Files that are no longer generated.
    pub removed: usize,
    /// Files that were right already, and have kept their times.
    pub unchanged: usize,
}

impl std::fmt::Display for Summary {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { written, removed, unchanged } = self;
        write!(f, "{written} written, {removed} removed, {unchanged} unchanged")
    }
}

impl Plan {
    /// Adds a file that may replace only a generated one.
    pub fn generated_file(&mut self, path: PathBuf, text: String) -> Result<()> {
        self.compare(path, text, has_mark)
    }

    /// Adds a file that replaces whatever file is at `path`.
    pub fn data_file(&mut self, path: PathBuf, text: String) -> Result<()> {
        self.compare(path, text, |_| true)
    }

    /// Adds `files`, by their paths below `folder`. Generated files there that are not among them
    /// are removed; all others stay.
    pub fn generated_tree(&mut self, folder: &Path, files: BTreeMap<String, String>) -> Result<()> {
        let mut folders = BTreeSet::new();
        for name in files.keys().map(Path::new) {
            if !name.components().all(|part| matches!(part, Component::Normal(_))) {
                let message = format!("`{}` is outside the output folder", name.display());
                return Err(Diagnostic::error(message));
            }
            folders.extend(name.ancestors().skip(1));
        }
        for name in folders {
            // Without the `/` that `join("")` leaves, which would follow a link.
            let path: PathBuf = folder.join(name).components().collect();
            if file_type(&path)?.is_some_and(|kind| !kind.is_dir()) {
                self.foreign.insert(path);
                return Ok(());
            }
        }

        let files: BTreeMap<_, _> =
            files.into_iter().map(|(name, text)| (folder.join(name), text)).collect();
        if folder.is_dir() {
            self.find_orphans(folder, &files)?;
        }
        files.into_iter().try_for_each(|(path, text)| self.generated_file(path, text))
    }

    /// The paths at which the disk differs from the generated files.
    pub fn stale(&self) -> BTreeSet<&Path> {
        let paths = self.writes.keys().chain(&self.removals).chain(&self.foreign);
        paths.map(PathBuf::as_path).collect()
    }

    /// Writes and removes. No file is replaced until all the new ones are whole on disk.
    pub fn apply(self) -> Result<Summary> {
        if let Some(path) = self.foreign.first() {
            let message =
                format!("{} is in the way, and khronogen did not write it", path.display());
            return Err(Diagnostic::error(message).help("move it away, or write to another place"));
        }

        let (leftovers, orphans): (Vec<_>, Vec<_>) =
            self.removals.iter().partition(|path| is_staged(path));
        let remove = |path: &&PathBuf| fs::remove_file(path).map_err(failed("remove", path));
        leftovers.iter().try_for_each(remove)?;

        let mut staging = Staging::default();
        for (path, text) in &self.writes {
            staging.write(path, text).map_err(failed("write", path))?;
        }
        orphans.iter().try_for_each(remove)?;
        for path in self.writes.keys() {
            fs::rename(staged(path), path).map_err(failed("replace", path))?;
        }
        staging.keep();

        for path in &self.removals {
            // Only an empty folder can be removed, so this stops at the first that is in use.
            let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(Summary {
            written: self.writes.len(),
            removed: orphans.len(),
            unchanged: self.unchanged,
        })
    }

    fn compare(&mut self, path: PathBuf, text: String, is_ours: fn(&[u8]) -> bool) -> Result<()> {
        let leftover = staged(&path);
        if file_type(&leftover)?.is_some() {
            self.removals.insert(leftover);
        }
        let may_write = match file_type(&path)? {
            None => true,
            Some(kind) if kind.is_file() => {
                let old = fs::read(&path).map_err(failed("read", &path))?;
                if same_text(&old, &text) {
                    self.unchanged += 1;
                    return Ok(());
                }
                is_ours(&old)
            }
            Some(_) => false,
        };
        if may_write {
            self.writes.insert(path, text);
        } else {
            self.foreign.insert(path);
        }
        Ok(())
    }

    fn find_orphans(&mut self, folder: &Path, files: &BTreeMap<PathBuf, String>) -> Result<()> {
        for entry in fs::read_dir(folder).map_err(failed("list", folder))? {
            let entry = entry.map_err(failed("list", folder))?;
            let path = entry.path();
            let kind = entry.file_type().map_err(failed("read", &path))?;
            if kind.is_dir() && !path.join("Cargo.toml").exists() {
                self.find_orphans(&path, files)?;
            } else if kind.is_file() && !files.contains_key(&path) {
                // A copy such as lib.rs.orig has the mark too, and is its maker's.
                let is_our_kind = files.keys().any(|ours| ours.extension() == path.extension());
                if is_staged(&path) || is_our_kind && has_mark(&header(&path)?) {
                    self.removals.insert(path);
                }
            }
        }
        Ok(())
    }
}

/// Files under their temporary names, and the folders made for them. Dropping takes both back.
#[derive(Default)]
struct Staging {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Staging {
    fn write(&mut self, path: &Path, text: &str) -> io::Result<()> {
        let is_missing = |folder: &&Path| !folder.as_os_str().is_empty() && !folder.exists();
        let missing: Vec<_> = path.ancestors().skip(1).take_while(is_missing).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir_all(folder)?;
            self.folders.push(folder.to_owned());
        }
        let path = staged(path);
        let mut file = File::create_new(&path)?;
        self.files.push(path);
        file.write_all(text.as_bytes())
    }

    fn keep(mut self) {
        self.files.clear();
        self.folders.clear();
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // The error that led here is the one to report, and the next run removes what stays.
        for file in &self.files {
            let _ = fs::remove_file(file);
        }
        for folder in self.folders.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
}

fn staged(path: &Path) -> PathBuf {
    let name = [OsStr::new("."), path.file_name().unwrap_or_default(), OsStr::new(STAGED_ENDING)];
    path.with_file_name(OsString::from_iter(name))
}

fn is_staged(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(STAGED_ENDING.as_bytes())
}

/// What is at `path`, without following a link.
fn file_type(path: &Path) -> Result<Option<FileType>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata.file_type())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failed("read", path)(error)),
    }
}

fn header(path: &Path) -> Result<Vec<u8>> {
    let mut header = Vec::new();
    let read = File::open(path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header));
    read.map_err(failed("read", path))?;
    Ok(header)
}

fn has_mark(content: &[u8]) -> bool {
    let first_line = content.split(|&byte| byte == b'\n').next().unwrap_or_default();
    String::from_utf8_lossy(first_line).contains(GENERATED_MARK)
}

/// Git may have checked a file out with CRLF.
fn same_text(on_disk: &[u8], text: &str) -> bool {
    on_disk == text.as_bytes()
        || str::from_utf8(on_disk)
            .is_ok_and(|on_disk| on_disk.replace("\r\n", "\n") == text.replace("\r\n", "\n"))
}

fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Diagnostic {
    move |error| Diagnostic::error(format!("can't {verb} {}: {error}", path.display()))
}
