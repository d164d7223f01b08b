//! Lets one run at a time at a folder. The system ends the turn of one that is killed.

use super::commit::Transaction;
use std::{fmt, fs::File, io, path::Path};

pub(super) struct Turn {
    /// The folders that were made for it. Those that are still empty go with it, before the lock.
    _made: Transaction,
    _lock: File,
}

impl Turn {
    pub fn wait_for(folder: &Path) -> io::Result<Self> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let (mut made, mut retries) = (Transaction::default(), 0..100);
        loop {
            match made.make_folders(folder).and_then(|()| lock(folder)) {
                // The run that made the folder has failed, and taken it back.
                Err(error)
                    if error.kind() == io::ErrorKind::NotFound && retries.next().is_some() => {}
                lock => return Ok(Self { _lock: lock?, _made: made }),
            }
        }
    }
}

impl fmt::Debug for Turn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Turn")
    }
}

#[cfg(unix)]
fn lock(folder: &Path) -> io::Result<File> {
    use std::os::{fd::AsRawFd, unix::fs::MetadataExt};
    let lock = File::open(folder.join("."))?;
    // SAFETY: the descriptor is open, and `flock` touches no memory.
    if unsafe { libc::flock(lock.as_raw_fd(), libc::LOCK_EX) } != 0 {
        return Err(io::Error::last_os_error());
    }
    let is_there = lock.metadata()?.ino() == folder.metadata()?.ino();
    if is_there { Ok(lock) } else { Err(io::ErrorKind::NotFound.into()) }
}

/// Windows cannot lock a folder. It can keep others from a file, and delete that when it is closed.
#[cfg(windows)]
fn lock(folder: &Path) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE_ON_CLOSE: u32 = 0x0400_0000;
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let mut options = File::options();
    options.write(true).create(true).share_mode(0).custom_flags(DELETE_ON_CLOSE);
    // Access is also denied for the moment in which the file is being deleted.
    let mut denials = 0..100;
    loop {
        let lock = options.open(folder.join(".khronogen-turn"));
        match lock.as_ref().err().and_then(io::Error::raw_os_error) {
            Some(SHARING_VIOLATION) => {}
            Some(ACCESS_DENIED) if denials.next().is_some() => {}
            _ => return lock,
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
}
