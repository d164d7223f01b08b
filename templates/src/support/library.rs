//! Opening a driver's library.

use std::error::Error;
use std::ffi::{CStr, OsStr, c_void};
use std::path::{Path, PathBuf};
use std::{fmt, mem::ManuallyDrop};

/// A library that stays loaded until the process ends, so that no address from it dangles.
pub(crate) struct Library(ManuallyDrop<libloading::Library>);

impl Library {
    /// Opens the first of `names` that opens. `install` says how to get one.
    ///
    /// # Safety
    /// The library's initialisers run, and must be sound.
    pub(crate) unsafe fn open<N: AsRef<OsStr>>(
        api: &str,
        names: &[N],
        install: &str,
    ) -> Result<Self, LoadError> {
        let mut tried = String::new();
        for name in names {
            let name = name.as_ref();
            // SAFETY: the caller vouches for the library.
            match unsafe { libloading::Library::new(name) } {
                Ok(library) => return Ok(Self(ManuallyDrop::new(library))),
                Err(error) => {
                    let cause = error.source().unwrap_or(&error);
                    tried += &format!("\n  tried {}: {cause}", name.display());
                }
            }
        }
        Err(LoadError(format!("could not load {api}{tried}\n  {install}")))
    }

    /// The same, but first in those of `folders` that start with `$VARIABLE/`, and last in the rest.
    ///
    /// # Safety
    /// As for `open`.
    #[inline]
    pub(crate) unsafe fn search(
        api: &str,
        names: &[&str],
        folders: &[&str],
        companions: &[&str],
        install: &str,
    ) -> Result<Self, LoadError> {
        let files_in = |folder: PathBuf| names.iter().map(move |name| folder.join(name));
        let chosen = folders.iter().filter_map(|folder| {
            let (variable, rest) = folder.strip_prefix('$')?.split_once('/')?;
            Some(Path::new(&std::env::var_os(variable)?).join(rest))
        });
        // A relative one would let the current folder supply the library.
        let is_there = |path: &PathBuf| path.is_absolute() && path.is_file();
        let paths = (chosen.flat_map(files_in).filter(is_there))
            .chain(names.iter().map(PathBuf::from))
            .chain(folders.iter().map(PathBuf::from).flat_map(files_in).filter(is_there));
        let paths = Vec::from_iter(paths);
        // SAFETY: the caller's promise.
        unsafe {
            for path in &paths {
                if let Ok(library) = Self::open(api, &[path], install) {
                    Self::open_beside(path, companions);
                    return Ok(library);
                }
            }
            Self::open(api, &paths, install)
        }
    }

    /// Opens the files beside `library` whose names begin with one of `starts`, so that it finds
    /// them by name. One that fails is left for it to report.
    ///
    /// # Safety
    /// As for `open`.
    #[inline]
    pub(crate) unsafe fn open_beside(library: &Path, starts: &[&str]) {
        let entries = library.parent().and_then(|folder| folder.read_dir().ok());
        for entry in entries.into_iter().flatten().flatten() {
            if starts.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start)) {
                // SAFETY: the caller's promise.
                let _ = unsafe { Self::open("", &[entry.path()], "") };
            }
        }
    }

    /// The function `symbol`, as the pointer type `F`.
    ///
    /// # Safety
    /// That is its type.
    #[inline]
    pub(crate) unsafe fn function<F: Copy>(&self, symbol: &CStr) -> Result<F, LoadError> {
        // SAFETY: the caller's promise; the library stays loaded.
        let function = unsafe { self.0.get::<F>(symbol) };
        function.map(|it| *it).map_err(|_| LoadError(format!("the library has no {symbol:?}")))
    }

    /// The address of `symbol`, or null.
    #[inline]
    pub(crate) fn address(&self, symbol: &CStr) -> *const c_void {
        // SAFETY: any symbol's address can be read as an untyped pointer.
        unsafe { self.0.get::<*const c_void>(symbol) }.map_or(std::ptr::null(), |address| *address)
    }
}

/// A driver's library could not be loaded. It prints what was tried, and what to install.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError(pub(crate) String);

impl fmt::Display for LoadError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// `main` prints the error that it returns through `Debug`.
impl fmt::Debug for LoadError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for LoadError {}
