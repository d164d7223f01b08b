//! Filling a table with only what a driver says that it has.

use super::PROVIDERS;
use super::support::provider::Provider;
use super::sys::{self, Command, Commands};
use std::ffi::{CStr, c_void};

impl Commands {
    /// Adds the commands of each version and extension that `is_offered`, or else their aliases.
    ///
    /// # Safety
    /// For those, `address` gives the function of each name, or null.
    #[inline]
    pub(super) unsafe fn fill_offered(
        &self,
        is_offered: &dyn Fn(&Provider<Command>) -> bool,
        address: &mut dyn FnMut(&CStr) -> *const c_void,
    ) {
        let mut aliases: Vec<&(Command, u8, &CStr)> = Vec::new();
        for provider in PROVIDERS {
            if is_offered(provider) {
                for &command in provider.commands {
                    // SAFETY: the caller's promise. Here a command is its own symbol.
                    unsafe { self.fill(command, Some(sys::NAMES[command as usize]), address) };
                }
                aliases.extend(provider.aliases.iter().filter(|alias| !self.has(alias.0)));
            }
        }
        // By rank, so that a standard alias comes before a vendor's.
        for rank in 1..=aliases.iter().map(|alias| alias.1).max().unwrap_or(0) {
            for &&(command, its_rank, alias) in &aliases {
                if its_rank == rank {
                    // SAFETY: the caller's promise.
                    unsafe { self.fill(command, Some(alias), address) };
                }
            }
        }
    }
}
