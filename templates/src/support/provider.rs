//! Who provides each command.

use std::ffi::CStr;

/// A version or an extension, with the commands that it gives. `C` is the API's `Command`.
pub(crate) struct Provider<C: 'static> {
    /// The registry's name for the only API in which it counts, or nothing.
    pub(crate) api: &'static str,
    pub(crate) version: Option<(u32, u32)>,
    /// Its name, if it is no version.
    pub(crate) extension: &'static str,
    pub(crate) commands: &'static [C],
    pub(crate) aliases: &'static [Alias<C>],
}

/// A command that is given under another symbol; that one's rank, where 1 is the best; the symbol;
/// and the command whose own it is, if the table has that.
pub(crate) type Alias<C> = (C, u8, &'static CStr, Option<C>);

/// Those of `all` that give `command` under its own symbol.
pub(crate) fn providers_of<C: PartialEq>(
    all: &'static [Provider<C>],
    command: C,
) -> impl Iterator<Item = &'static Provider<C>> {
    all.iter().filter(move |provider| provider.commands.contains(&command))
}

/// Whether a driver has the extension `name`: it `lists` that, or by `proofs` one that depends on it.
#[inline]
pub(crate) fn is_proven(name: &str, proofs: &[(&str, &str)], lists: &dyn Fn(&str) -> bool) -> bool {
    lists(name) || proofs.iter().any(|proof| proof.0 == name && lists(proof.1))
}
