//! The tables of an API in which handles have commands of their own.

use super::{Command, Commands, LEVELS};
use ::core::ffi::{CStr, c_void};
use ::core::{fmt, marker::PhantomData, ops::Deref};

/// Which commands a [`CommandTable`] has.
pub trait CommandLevel {
    #[doc(hidden)]
    const INDEX: u8;

    /// Whether `command` is one of those.
    #[inline]
    fn has(command: Command) -> bool {
        LEVELS[command as usize] == Self::INDEX
    }
}

/// The address of each command of one level, and a method for each under its C name.
///
/// Calling a command that was not found panics, by name: ask [`has`](Commands::has) first.
pub struct CommandTable<L>(pub(crate) Commands, PhantomData<L>);

impl<L: CommandLevel> CommandTable<L> {
    pub(crate) const fn empty() -> Self {
        Self(Commands::empty(), PhantomData)
    }

    /// Fills a table from `address`, which gives a symbol's address, or null. Where a command's
    /// own symbol is missing, its aliases are asked for.
    ///
    /// # Safety
    /// Each address is that of the function named, and stays valid while the table is used.
    pub unsafe fn load_with(mut address: impl FnMut(&CStr) -> *const c_void) -> Self {
        let table = Self::empty();
        for command in Command::all() {
            if L::has(command) {
                // SAFETY: the caller's promise.
                unsafe { table.0.fill(command, &mut address) };
            }
        }
        table
    }
}

impl<L> Deref for CommandTable<L> {
    type Target = Commands;

    fn deref(&self) -> &Commands {
        &self.0
    }
}

impl<L> Clone for CommandTable<L> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<L: CommandLevel> fmt::Debug for CommandTable<L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let own = || Command::all().filter(|&command| L::has(command));
        write!(
            f,
            "Commands({} of {})",
            own().filter(|&command| self.has(command)).count(),
            own().count()
        )
    }
}
