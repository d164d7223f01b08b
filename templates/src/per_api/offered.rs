//! Filling a table with only what a driver says that it has.

use super::PROVIDERS;
use super::support::provider::{Alias, Provider};
use super::sys::{self, Command, Commands};
use std::ffi::{CStr, c_void};

impl Commands {
    /// Adds the commands of each version and extension that `is_offered`, or else their aliases, as
    /// far as `is_wanted`.
    ///
    /// # Safety
    /// For those, `address` gives the function of each name, or null.
    #[inline]
    pub(super) unsafe fn fill_offered(
        &self,
        is_offered: &dyn Fn(&Provider<Command>) -> bool,
        is_wanted: fn(Command) -> bool,
        address: &mut dyn FnMut(&CStr) -> *const c_void,
    ) {
        let mut offered = Vec::with_capacity(PROVIDERS.len());
        let mut is_provided = [false; Command::COUNT];
        for provider in PROVIDERS {
            if is_offered(provider) {
                offered.push(provider.aliases);
                for &command in provider.commands {
                    is_provided[command as usize] = true;
                }
            }
        }
        // Drivers search sorted tables, which is quicker in the order of the names.
        for command in Command::all() {
            if is_provided[command as usize] && is_wanted(command) && !self.has(command) {
                // SAFETY: the caller's promise. Here a command is its own symbol.
                unsafe { self.set_address(command, address(sys::NAMES[command as usize])) };
            }
        }
        let (mut aliases, mut last_rank): (Vec<&Alias<Command>>, _) = (Vec::new(), 0);
        for &list in &offered {
            for alias in list {
                if !self.has(alias.0) && is_wanted(alias.0) {
                    aliases.push(alias);
                    last_rank = alias.1.max(last_rank);
                }
            }
        }
        // By rank, so that a standard alias comes before a vendor's.
        for rank in 1..=last_rank {
            for &&(command, its_rank, alias, twin) in &aliases {
                if its_rank == rank && !self.has(command) {
                    // SAFETY: the caller's promise. A command of that name has been looked up.
                    unsafe {
                        self.set_address(
                            command,
                            twin.map_or_else(|| address(alias), |it| self.address(it)),
                        )
                    };
                }
            }
        }
    }
}
