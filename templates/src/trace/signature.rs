//! What the generated tables say of each command.

use super::totals::Tally;
use std::sync::Once;

pub(crate) struct Api {
    /// By slot, as are the tallies.
    pub commands: &'static [Signature],
    pub tallies: &'static [Tally],
    /// Where constants have no types of their own: all groups of values.
    pub values: &'static [&'static Names],
    pub error_query: Option<ErrorQuery>,
    /// Done when the summary knows of it.
    pub listing: Once,
}

/// The slots of the command that tells of earlier calls' errors, and of two between which it must not be called.
#[derive(Clone, Copy)]
pub(crate) struct ErrorQuery {
    pub slot: usize,
    pub not_between: Option<[usize; 2]>,
}

/// The name, the parameters and the result.
pub(crate) struct Signature(pub &'static str, pub &'static [(&'static str, Shown)], pub Shown);

/// A group of constants.
pub(crate) struct Names {
    pub is_flags: bool,
    /// As `Group::FIELDS`.
    pub fields: &'static [i64],
    /// Ascending.
    pub members: &'static [(i64, &'static str)],
}

/// How an argument or a result is shown. Other parameters are named by their index.
#[derive(Clone, Copy)]
pub(crate) enum Shown {
    /// It is `void`, or a struct.
    Unseen,
    Is(Form),
    /// A result of which zero is success.
    Status(Form),
    /// A string, which a parameter may end before its NUL.
    Text(Option<usize>),
    /// So many strings, perhaps with an array of their lengths.
    Texts(usize, Option<(usize, Item)>),
    /// An array that the call reads.
    Reads(Item, Count),
    /// An array or a value that a call has written if it succeeds.
    Writes(Item, Count),
    /// Where every call writes its status.
    Reports(Item),
}

/// A number in memory, with its size.
#[derive(Clone, Copy)]
pub(crate) struct Item(pub Form, pub usize);

#[derive(Clone, Copy)]
pub(crate) enum Count {
    Fixed(usize),
    /// A parameter, times a factor.
    By(usize, usize),
    /// A parameter; but the array is ignored where the second, which that counts too, is null.
    With(usize, usize),
}

#[derive(Clone, Copy)]
pub(crate) enum Form {
    Int,
    Uint,
    Float,
    Address,
    /// By its name, or else as an `Int`.
    NamedInt(&'static Names),
    NamedUint(&'static Names),
}
