//! The table of function pointers.

use super::{Command, SYMBOLS};
use std::ffi::{CStr, c_void};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::{fmt, ptr};

/// The address of each command that a driver has, and a method for each under its C name.
///
/// Any number of tables may exist. Calling a command that was not found panics, by name: ask
/// [`has`](Self::has) first.
pub struct Commands([AtomicPtr<c_void>; Command::COUNT]);

impl Commands {
    pub(crate) const fn empty() -> Self {
        Self([const { AtomicPtr::new(ptr::null_mut()) }; Command::COUNT])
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
        self.0[command as usize].load(Ordering::Acquire)
    }

    /// Looks up every command that is still missing.
    ///
    /// # Safety
    /// As for [`load_with`](Self::load_with).
    #[inline]
    pub(crate) unsafe fn fill_all(&self, address: &mut dyn FnMut(&CStr) -> *const c_void) {
        for (command, symbols) in Command::with_symbols() {
            // SAFETY: the caller's promise.
            unsafe { self.fill(command, symbols, address) };
        }
    }

    /// Gives `command`, if it is still missing, the first of `symbols` that has an address.
    /// Returns whether it has one now.
    ///
    /// # Safety
    /// As for [`load_with`](Self::load_with); and `symbols` are among the command's own.
    pub(crate) unsafe fn fill(
        &self,
        command: Command,
        symbols: impl IntoIterator<Item = &'static CStr>,
        address: &mut dyn FnMut(&CStr) -> *const c_void,
    ) -> bool {
        for symbol in symbols {
            if self.has(command) {
                break;
            }
            let found = address(symbol);
            if !found.is_null() {
                self.0[command as usize].store(found.cast_mut(), Ordering::Release);
            }
        }
        self.has(command)
    }

    /// The address of `command` as the function pointer `F`.
    ///
    /// # Safety
    /// `F` is the command's type.
    #[inline]
    pub(crate) unsafe fn function<F>(&self, command: Command) -> F {
        let address = self.address(command);
        if address.is_null() {
            missing(command);
        }
        // SAFETY: the address is that of a function, whose type the caller knows.
        unsafe { std::mem::transmute_copy(&address) }
    }
}

#[cold]
#[inline(never)]
fn missing(command: Command) -> ! {
    panic!("{} was called, but the driver does not have it", command.name())
}

impl Clone for Commands {
    #[inline]
    fn clone(&self) -> Self {
        Self(self.0.each_ref().map(|slot| AtomicPtr::new(slot.load(Ordering::Acquire))))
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
        // SAFETY: the variants are numbered from zero, without gaps.
        (0..Self::COUNT as u32).map(|index| unsafe { std::mem::transmute::<u32, Self>(index) })
    }

    /// Its C name.
    #[inline]
    pub fn name(self) -> &'static str {
        let line = self.line_in(SYMBOLS);
        line.split_once('\0').map_or(line, |(name, _)| name)
    }

    /// The symbol that the C name binds to.
    #[inline]
    pub fn symbol(self) -> &'static CStr {
        self.symbols().next().unwrap_or_default()
    }

    /// Its symbol, then those that may stand in for it.
    #[inline]
    pub fn symbols(self) -> impl Iterator<Item = &'static CStr> {
        Symbols::on(self.line_in(SYMBOLS))
    }

    /// Every command with its [`symbols`](Self::symbols), in one pass over the list.
    #[inline]
    pub(crate) fn with_symbols() -> impl Iterator<Item = (Self, impl Iterator<Item = &'static CStr>)>
    {
        Self::all().zip(SYMBOLS.split('\n').map(Symbols::on))
    }

    /// What follows its name in the typed layer's `PROVIDERS`.
    #[inline]
    pub(crate) fn providers(self, lines: &'static str) -> &'static str {
        self.line_in(lines).split_once('=').unwrap_or_default().1
    }

    /// Its line in a text that has one for each command.
    #[inline]
    pub(crate) fn line_in(self, lines: &'static str) -> &'static str {
        lines.split('\n').nth(self as usize).unwrap_or_default()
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

/// What is left of a line of `SYMBOLS`.
struct Symbols(&'static [u8]);

impl Symbols {
    /// A line is the name alone, which is then the symbol too, or the name and its symbols.
    #[inline]
    fn on(line: &'static str) -> Self {
        let mut after_name = Self(line.as_bytes());
        after_name.next();
        if after_name.0.is_empty() { Self(line.as_bytes()) } else { after_name }
    }
}

impl Iterator for Symbols {
    type Item = &'static CStr;

    #[inline]
    fn next(&mut self) -> Option<&'static CStr> {
        let symbol = CStr::from_bytes_until_nul(self.0).ok()?;
        self.0 = &self.0[symbol.count_bytes() + 1..];
        Some(symbol)
    }
}
