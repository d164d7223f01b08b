//! A descriptor for a mock to import, whose copies can be counted.

use std::fs::{self, File};
use std::os::fd::OwnedFd;

/// A file that nothing else has open.
pub struct Descriptors(tempfile::NamedTempFile);

impl Default for Descriptors {
    fn default() -> Self {
        Self(tempfile::NamedTempFile::new().expect("a temporary file"))
    }
}

impl Descriptors {
    /// Another descriptor of it.
    pub fn one(&self) -> OwnedFd {
        File::open(&self.0).expect("it is there").into()
    }

    /// How many of those, and of their copies, are open.
    pub fn open(&self) -> usize {
        let all = fs::read_dir("/proc/self/fd").expect("Linux").flatten();
        all.filter(|it| fs::read_link(it.path()).is_ok_and(|to| to == self.0.path())).count() - 1
    }
}
