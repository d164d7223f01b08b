//! Compares generated files with what is on disk, and writes those that differ.

mod commit;
mod turn;

use crate::mark::{after_mark, first_line, path_in};
use commit::{Transaction, is_leftover, leftovers_of};
use khronogen_registry::{Diagnostic, Result};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, FileType},
    io::{self, ErrorKind, Read},
    path::{Component, Path, PathBuf},
};
use turn::Turn;

/// How far into a file its first line is searched for the mark.
const HEADER_BYTES: u64 = 1024;
const CRATE_ROOT: &str = "lib.rs";

/// What must happen on disk to make it match the generated files. Making one changes nothing.
#[derive(Debug, Default)]
pub struct Plan {
    generated: BTreeMap<PathBuf, String>,
    /// Files that people edit too, and that no run could make again.
    data: BTreeMap<PathBuf, String>,
    orphans: BTreeSet<PathBuf>,
    /// The temporary files of a run that was killed.
    leftovers: BTreeSet<PathBuf>,
    /// What is in the way, and not ours to replace.
    foreign: BTreeSet<PathBuf>,
    crate_root: Option<PathBuf>,
    unchanged: usize,
    _turn: Option<Turn>,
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
    /// An empty plan for `folder`. This waits until no other plan for that folder is left, in any
    /// process.
    pub fn in_turn(folder: &Path) -> Result<Self> {
        let turn = Turn::wait_for(folder).map_err(failed("write to", folder))?;
        Ok(Self { _turn: Some(turn), ..Self::default() })
    }

    /// Adds a file that may replace only a generated one.
    pub fn generated_file(&mut self, path: PathBuf, text: String) -> Result<()> {
        let name = path_in(text.as_bytes());
        if self.must_write(&path, &text, |old| stands_for(old, name))? {
            self.generated.insert(path, text);
        }
        Ok(())
    }

    /// Adds a file that replaces whatever file is at `path`.
    pub fn data_file(&mut self, path: PathBuf, text: String) -> Result<()> {
        if self.must_write(&path, &text, |_| true)? {
            self.data.insert(path, text);
        }
        Ok(())
    }

    /// Adds `files`, by their paths below `folder`. Files that a run wrote there and that are not
    /// among them are removed; all others stay.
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
        if folder.is_dir() {
            self.find_orphans(folder, "", &files)?;
        }
        self.crate_root = files.contains_key(CRATE_ROOT).then(|| folder.join(CRATE_ROOT));
        files.into_iter().try_for_each(|(name, text)| self.generated_file(folder.join(name), text))
    }

    /// Adds a crate's manifest, as `edit` makes it from the one that is there.
    pub(crate) fn manifest(
        &mut self,
        folder: &Path,
        edit: impl FnOnce(Option<&Path>) -> Result<String>,
    ) -> Result<()> {
        let path = folder.join("Cargo.toml");
        let is_marked = |path: &Path| header(path).is_ok_and(|it| after_mark(&it).is_some());
        let text = match file_type(&path)? {
            None => edit(None)?,
            Some(kind)
                if kind.is_file()
                    && (is_marked(&path) || is_marked(&folder.join("src").join(CRATE_ROOT))) =>
            {
                edit(Some(&path))?
            }
            Some(_) => return Ok(_ = self.foreign.insert(path)),
        };
        self.data_file(path, text)
    }

    /// The paths at which the disk differs from the generated files.
    pub fn stale(&self) -> BTreeSet<&Path> {
        let paths = self.generated.keys().chain(self.data.keys());
        let paths = paths.chain(&self.orphans).chain(&self.leftovers).chain(&self.foreign);
        paths.map(PathBuf::as_path).collect()
    }

    /// Writes and removes. An error takes all of it back. While a crate is part old and part new,
    /// its root is a `compile_error!`, which is what a killed run leaves.
    pub fn apply(self) -> Result<Summary> {
        if let Some(path) = self.foreign.first() {
            let message =
                format!("{} is in the way, and khronogen did not write it", path.display());
            return Err(Diagnostic::error(message).help("move it away, or write to another place"));
        }
        let (written, removed) = (self.generated.len() + self.data.len(), self.orphans.len());
        for path in &self.leftovers {
            fs::remove_file(path).map_err(failed("remove", path))?;
        }

        let mut transaction = Transaction::default();
        for (path, text) in self.generated.iter().chain(&self.data) {
            transaction.stage(path, text).map_err(failed("write", path))?;
        }
        let is_one_step = written + removed == 1;
        let root = self.crate_root.as_deref().filter(|_| written + removed > 1);
        if let Some(root) = root {
            let text = first_line("//", Some(CRATE_ROOT))
                + "compile_error!(\"khronogen has not finished writing this crate: run it again\");\n";
            transaction.bar(root, &text).map_err(failed("replace", root))?;
        }
        for path in &self.orphans {
            transaction.set_aside(path).map_err(failed("remove", path))?;
        }
        for path in self.generated.keys().filter(|path| Some(path.as_path()) != root) {
            if !is_one_step {
                transaction.set_aside(path).map_err(failed("replace", path))?;
            }
            transaction.put(path).map_err(failed("replace", path))?;
        }
        for path in self.data.keys() {
            transaction.overwrite(path).map_err(failed("replace", path))?;
        }
        if let Some(root) = root {
            let is_new = self.generated.contains_key(root);
            transaction.unbar(root, is_new).map_err(failed("replace", root))?;
        }
        transaction.commit();

        for path in self.orphans.iter().chain(&self.leftovers) {
            // Only an empty folder can be removed, so this stops at the first that is in use.
            let _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(Summary { written, removed, unchanged: self.unchanged })
    }

    fn must_write(
        &mut self,
        path: &Path,
        text: &str,
        is_ours: impl FnOnce(&[u8]) -> bool,
    ) -> Result<bool> {
        for leftover in leftovers_of(path) {
            self.leftovers.extend(file_type(&leftover)?.map(|_| leftover));
        }
        let may_write = match file_type(path)? {
            None => true,
            Some(kind) if kind.is_file() => {
                let old = fs::read(path).map_err(failed("read", path))?;
                if same_text(&old, text) {
                    self.unchanged += 1;
                    return Ok(false);
                }
                is_ours(&old)
            }
            Some(_) => false,
        };
        self.foreign.extend((!may_write).then(|| path.to_owned()));
        Ok(may_write)
    }

    /// `prefix` is the path of `folder` among `files`.
    fn find_orphans(
        &mut self,
        folder: &Path,
        prefix: &str,
        files: &BTreeMap<String, String>,
    ) -> Result<()> {
        for entry in fs::read_dir(folder).map_err(failed("list", folder))? {
            let entry = entry.map_err(failed("list", folder))?;
            let (path, name) = (entry.path(), format!("{prefix}{}", entry.file_name().display()));
            let kind = entry.file_type().map_err(failed("read", &path))?;
            if kind.is_dir() {
                self.find_orphans(&path, &(name + "/"), files)?;
            } else if is_leftover(&path) {
                self.leftovers.insert(path);
            } else if kind.is_file() && !files.contains_key(&name) {
                let header = header(&path).unwrap_or_default();
                // Rust refuses a module that has a file in both of its places.
                let twin = match name.strip_suffix("/mod.rs") {
                    Some(module) => Some(format!("{module}.rs")),
                    None => name.strip_suffix(".rs").map(|module| format!("{module}/mod.rs")),
                };
                let is_in_the_way = twin.is_some_and(|twin| files.contains_key(&twin));
                if path_in(&header) == Some(&name)
                    || is_in_the_way && stands_for(&header, Some(&name))
                {
                    self.orphans.insert(path);
                } else if is_in_the_way {
                    self.foreign.insert(path);
                }
            }
        }
        Ok(())
    }
}

/// Whether `content` is generated, and no copy of a file that has another `name`.
fn stands_for(content: &[u8], name: Option<&str>) -> bool {
    after_mark(content).is_some() && path_in(content).is_none_or(|own| Some(own) == name)
}

/// What is at `path`, without following a link.
fn file_type(path: &Path) -> Result<Option<FileType>> {
    match fs::symlink_metadata(path) {
        Ok(metadata) => Ok(Some(metadata.file_type())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(failed("read", path)(error)),
    }
}

fn header(path: &Path) -> io::Result<Vec<u8>> {
    let mut header = Vec::new();
    File::open(path)?.take(HEADER_BYTES).read_to_end(&mut header)?;
    Ok(header)
}

/// Git may have checked a file out with CRLF.
fn same_text(on_disk: &[u8], text: &str) -> bool {
    on_disk == text.as_bytes()
        || str::from_utf8(on_disk)
            .is_ok_and(|on_disk| on_disk.replace("\r\n", "\n") == text.replace("\r\n", "\n"))
}

pub(crate) fn failed(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Diagnostic {
    move |error| Diagnostic::error(format!("can't {verb} {}: {error}", path.display()))
}
