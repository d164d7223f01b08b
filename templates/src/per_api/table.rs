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
        // SAFETY: the caller's promise.
        Command::each(&mut |command, symbols| _ = unsafe { self.fill(command, symbols, address) });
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
    pub(crate) unsafe fn function<F: Copy>(&self, command: Command) -> F {
        let address = self.address(command);
        if address.is_null() {
            missing(command);
        }
        // SAFETY: the address is that of a function, whose type the caller knows.
        unsafe { *(&raw const address).cast::<F>() }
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
        (0..Self::COUNT).map(Self::at)
    }

    /// Its C name.
    #[inline]
    pub fn name(self) -> &'static str {
        cut(&mut self.line_in(SYMBOLS), b'\0')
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

    /// Calls `visit` with every command and its [`symbols`](Self::symbols), in one pass over the list.
    #[inline]
    pub(crate) fn each(visit: &mut dyn FnMut(Self, Symbols)) {
        let mut lines = SYMBOLS;
        for index in 0..Self::COUNT {
            visit(Self::at(index), Symbols::on(cut(&mut lines, b'\n')));
        }
    }

    /// Its line in a text that has one for each command.
    #[inline]
    pub(crate) fn line_in(self, lines: &'static str) -> &'static str {
        // Most lines are skipped a block at a time, in which the compiler counts with vectors.
        const BLOCK: usize = 128;
        let (mut start, mut to_skip) = (0, self as usize);
        while let Some(block) = lines.as_bytes()[start..].first_chunk::<BLOCK>() {
            let mut ends = 0u8;
            for &byte in block {
                ends += u8::from(byte == b'\n');
            }
            if usize::from(ends) >= to_skip {
                break;
            }
            (start, to_skip) = (start + BLOCK, to_skip - usize::from(ends));
        }
        let mut lines = lines.split_at(start).1;
        for _ in 0..to_skip {
            cut(&mut lines, b'\n');
        }
        cut(&mut lines, b'\n')
    }

    #[inline]
    fn at(index: usize) -> Self {
        assert!(index < Self::COUNT);
        // SAFETY: the variants are `u32`s, numbered from zero without gaps.
        unsafe { *ptr::from_ref(&(index as u32)).cast::<Self>() }
    }
}

/// Takes `text` up to the first `end`, or all of it, and leaves what follows.
///
/// `str::split` would do, but is slower on fields this short, and adds a tenth of a second to each
/// program's debug build.
#[inline]
pub(crate) fn cut<'a>(text: &mut &'a str, end: u8) -> &'a str {
    const ONES: u64 = u64::MAX / 0xFF;
    let (bytes, mut len) = (text.as_bytes(), 0);
    // Eight bytes at a time: those equal to `end` become zero, and the first zero sets a top bit.
    while let Some(&word) = bytes[len..].first_chunk() {
        let word = u64::from_le_bytes(word) ^ (ONES * u64::from(end));
        let found = word.wrapping_sub(ONES) & !word & (ONES << 7);
        len += found.trailing_zeros() as usize / 8;
        if found != 0 {
            break;
        }
    }
    while len < bytes.len() && bytes[len] != end {
        len += 1;
    }
    let (taken, rest) = text.split_at(len);
    *text = rest.split_at(if rest.is_empty() { 0 } else { 1 }).1;
    taken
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
pub(crate) struct Symbols(&'static str);

impl Symbols {
    /// A line is the name alone, which is then the symbol too, or the name and its symbols.
    #[inline]
    fn on(line: &'static str) -> Self {
        let mut after_name = line;
        cut(&mut after_name, 0);
        Self(if after_name.is_empty() { line } else { after_name })
    }
}

impl Iterator for Symbols {
    type Item = &'static CStr;

    #[inline]
    fn next(&mut self) -> Option<&'static CStr> {
        let rest = self.0.as_bytes();
        let with_nul = rest.get(..cut(&mut self.0, 0).len() + 1)?;
        // SAFETY: `cut` stopped at the first NUL, which is the last of these bytes.
        Some(unsafe { CStr::from_bytes_with_nul_unchecked(with_nul) })
    }
}
