//! The table of function pointers.

use super::{Command, NAMES, PROVIDED_BY, SYMBOLS};
use ::core::ffi::{CStr, c_void};
use ::core::sync::atomic::{AtomicPtr, Ordering};
use ::core::{fmt, ptr};

/// The address of each command that a driver has, and a method for each under its C name.
///
/// Any number of tables may exist. Calling a command that was not found panics, by name: ask
/// [`has`](Self::has) first.
pub struct Commands {
    addresses: [AtomicPtr<c_void>; Command::COUNT],
    #[cfg(feature = "trace")]
    pub(crate) errors: super::traced_calls::KeptErrors,
}

impl Commands {
    pub(crate) const fn empty() -> Self {
        Self {
            addresses: [const { AtomicPtr::new(ptr::null_mut()) }; Command::COUNT],
            #[cfg(feature = "trace")]
            errors: super::traced_calls::KeptErrors::new(),
        }
    }

    /// Fills a table from `address`, which gives a symbol's address, or null. Where a command's
    /// own symbol is missing, another with the same signature and meaning is asked for.
    ///
    /// # Safety
    /// Each address is that of the function named, and stays valid while the table is used.
    pub unsafe fn load_with(mut address: impl FnMut(&CStr) -> *const c_void) -> Self {
        let table = Self::empty();
        // SAFETY: the caller's promise.
        unsafe { table.fill_all(&mut address) };
        table
    }

    /// Whether `command` was found.
    #[inline]
    pub fn has(&self, command: Command) -> bool {
        !self.address(command).is_null()
    }

    /// The address of `command`, or null.
    #[inline]
    pub fn address(&self, command: Command) -> *const c_void {
        self.addresses[command as usize].load(Ordering::Acquire)
    }

    /// Looks up every command that is still missing.
    ///
    /// # Safety
    /// As for [`load_with`](Self::load_with).
    #[inline]
    pub(crate) unsafe fn fill_all(&self, address: &mut dyn FnMut(&CStr) -> *const c_void) {
        for command in Command::all() {
            // SAFETY: the caller's promise.
            unsafe { self.fill(command, address) };
        }
    }

    /// Gives `command`, if it is still missing, the first of its symbols that has an address.
    /// Returns whether it has one now.
    ///
    /// # Safety
    /// As for [`load_with`](Self::load_with).
    #[inline]
    pub(crate) unsafe fn fill(
        &self,
        command: Command,
        address: &mut dyn FnMut(&CStr) -> *const c_void,
    ) -> bool {
        let mut rank = 0;
        while !self.has(command)
            && let Some(symbol) = command.symbol_of_rank(rank)
        {
            // SAFETY: the caller's promise.
            unsafe { self.fill_from(command, symbol, address) };
            rank += 1;
        }
        self.has(command)
    }

    /// The same from one symbol, where a driver gives an address for any name.
    ///
    /// # Safety
    /// As for [`load_with`](Self::load_with); and `symbol` is among the command's own.
    #[inline]
    pub(crate) unsafe fn fill_from(
        &self,
        command: Command,
        symbol: &CStr,
        address: &mut dyn FnMut(&CStr) -> *const c_void,
    ) -> bool {
        if !self.has(command)
            && let found = address(symbol)
            && !found.is_null()
        {
            // SAFETY: the caller's promise.
            unsafe { self.set_address(command, found) };
        }
        self.has(command)
    }

    /// # Safety
    /// `address` is that of `command`, or null, and stays valid while the table is used.
    #[inline]
    pub(crate) unsafe fn set_address(&self, command: Command, address: *const c_void) {
        self.addresses[command as usize].store(address.cast_mut(), Ordering::Release);
    }

    /// The address of `command`, which is not null.
    #[inline]
    pub(crate) fn callable(&self, command: Command) -> *const c_void {
        let address = self.address(command);
        if address.is_null() {
            missing(command);
        }
        address
    }

    /// That as the function pointer `F`.
    ///
    /// # Safety
    /// `F` is the command's type.
    #[inline]
    #[allow(dead_code, reason = "only some runtimes keep a function")]
    pub(crate) unsafe fn function<F: Copy>(&self, command: Command) -> F {
        // SAFETY: the address is that of a function, whose type the caller knows.
        unsafe { ::core::mem::transmute_copy(&self.callable(command)) }
    }
}

#[cold]
#[inline(never)]
fn missing(command: Command) -> ! {
    match PROVIDED_BY.get(command as usize) {
        Some(providers) => panic!("{command} was called, but is not loaded: enable {providers}"),
        None => panic!("{command} was called, but the driver does not have it"),
    }
}

impl Clone for Commands {
    #[inline]
    fn clone(&self) -> Self {
        Self {
            addresses: self
                .addresses
                .each_ref()
                .map(|slot| AtomicPtr::new(slot.load(Ordering::Acquire))),
            #[cfg(feature = "trace")]
            errors: self.errors.clone(),
        }
    }
}

impl fmt::Debug for Commands {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let found = Command::all().filter(|&command| self.has(command)).count();
        write!(f, "Commands({found} of {})", Command::COUNT)
    }
}

impl Command {
    /// Every command, by name.
    #[inline]
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::COUNT).map(Self::at)
    }

    /// Its C name.
    #[inline]
    pub fn name(self) -> &'static str {
        NAMES[self as usize].to_str().unwrap_or_default()
    }

    /// The symbol that the C name binds to.
    #[inline]
    pub fn symbol(self) -> &'static CStr {
        self.symbol_of_rank(0).unwrap_or_default()
    }

    /// Its symbol, then those that may stand in for it.
    #[inline]
    pub fn symbols(self) -> impl Iterator<Item = &'static CStr> {
        (0..).map_while(move |rank| self.symbol_of_rank(rank))
    }

    #[inline]
    fn symbol_of_rank(self, rank: usize) -> Option<&'static CStr> {
        let index = SYMBOLS.partition_point(|it| (it.0 as u32) < self as u32) + rank;
        if index < SYMBOLS.len() && SYMBOLS[index].0 == self {
            Some(SYMBOLS[index].1)
        } else if rank == 0 {
            Some(NAMES[self as usize])
        } else {
            None
        }
    }

    #[inline]
    fn at(index: usize) -> Self {
        assert!(index < Self::COUNT);
        // SAFETY: the variants are `u32`s, numbered from zero without gaps.
        unsafe { *ptr::from_ref(&(index as u32)).cast::<Self>() }
    }
}

impl fmt::Display for Command {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Command {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
