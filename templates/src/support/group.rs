//! What flag types and value types share: their tables of names, and reading a name back.

use super::seal::Sealed;
use std::ops::{BitAnd, BitOr, BitXor, Not};
use std::{fmt, hash::Hash};

/// A set of related constants, as a table. It tells one [`Flags`](super::Flags) or
/// [`Value`](super::Value) type from another.
pub trait Group: Sealed + PartialEq + 'static {
    /// The C type of the constants.
    type Raw: Raw;
    /// The name of the Rust type.
    const NAME: &'static str;
    /// Each value with its C name, ascending. Of two names for one value, the first is printed.
    const MEMBERS: &'static [(Self::Raw, &'static str)];
    /// Among flags, the masks of the bits that together hold one of several alternatives.
    const FIELDS: &'static [Self::Raw] = &[];
    /// Each member that asks a driver for a list, with what asks for its length, and a factor.
    #[doc(hidden)]
    const LISTS: &'static [(u32, u32, u8)] = &[];
}

/// A group with constants that a program counts up to, as in `TextureUnit::TEXTURE0 + unit`.
pub trait Indexed: Group<Raw = u32> {
    /// The first of each run, with how many there are.
    const RUNS: &'static [(u32, u32)];
}

/// An integer type that constants have in C.
pub trait Raw:
    Sealed
    + Copy
    + Default
    + Ord
    + Hash
    + Send
    + Sync
    + fmt::Display
    + fmt::LowerHex
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + 'static
{
    /// The lowest bit that is set.
    fn lowest_bit(self) -> Self;
    /// Reads a decimal number, or a pattern of bits after `0x`.
    fn parse(text: &str) -> Option<Self>;
}

macro_rules! raw {
    ($($raw:ty: $bits:ty),*) => {$(
        impl Sealed for $raw {}

        impl Raw for $raw {
            #[inline]
            fn lowest_bit(self) -> Self {
                self & self.wrapping_neg()
            }

            #[inline]
            fn parse(text: &str) -> Option<Self> {
                match text.strip_prefix("0x") {
                    Some(digits) => <$bits>::from_str_radix(digits, 16).ok().map(|bits| bits as Self),
                    None => text.parse().ok(),
                }
            }
        }

        impl<G: Group<Raw = $raw>> From<super::Flags<G>> for $raw {
            fn from(flags: super::Flags<G>) -> Self {
                flags.0
            }
        }

        impl<G: Group<Raw = $raw>> From<super::Value<G>> for $raw {
            fn from(value: super::Value<G>) -> Self {
                value.0
            }
        }
    )*};
}

raw!(i8: u8, u8: u8, i16: u16, u16: u16);
raw!(i32: u32, u32: u32, i64: u64, u64: u64, isize: usize, usize: usize);

/// The name that `members` prints for `value`.
pub(super) fn name_of<R: Raw>(members: &[(R, &'static str)], value: R) -> Option<&'static str> {
    let (found, name) = *members.get(members.partition_point(|member| member.0 < value))?;
    (found == value).then_some(name)
}

/// Reads one C name or one number.
pub(super) fn parse<G: Group>(word: &str) -> Result<G::Raw, ParseError> {
    let word = word.trim_ascii();
    let member = G::MEMBERS.iter().find(|member| member.1 == word);
    let value = member.map(|member| member.0).or_else(|| Raw::parse(word));
    value.ok_or_else(|| ParseError { word: word.to_owned(), group: G::NAME })
}

/// Text that is neither the C name of a member nor a number that fits the type.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ParseError {
    word: String,
    group: &'static str,
}

impl fmt::Display for ParseError {
    #[inline]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is not a name or a number of {}", self.word, self.group)
    }
}

impl std::error::Error for ParseError {}

/// Implements what both kinds of type have. A derive would ask the same of the group.
macro_rules! common_impls {
    ($type:ident) => {
        impl<G: Group> $type<G> {
            /// Wraps a C value. Any value is kept, also one that is newer than these bindings.
            #[inline]
            pub const fn from_raw(raw: G::Raw) -> Self {
                Self(raw)
            }

            /// The C value.
            #[inline]
            pub const fn as_raw(self) -> G::Raw {
                self.0
            }

            /// The C name of exactly this value, if it has one.
            pub fn name(self) -> Option<&'static str> {
                name_of(G::MEMBERS, self.0)
            }

            /// Each value that has a name, once, ascending.
            pub fn known() -> impl Iterator<Item = Self> {
                G::MEMBERS.chunk_by(|a, b| a.0 == b.0).map(|names| Self(names[0].0))
            }
        }

        impl<G: Group> Clone for $type<G> {
            #[inline]
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<G: Group> Copy for $type<G> {}

        impl<G: Group> Eq for $type<G> {}

        impl<G: Group> Default for $type<G> {
            #[inline]
            fn default() -> Self {
                Self(G::Raw::default())
            }
        }

        impl<G: Group> std::hash::Hash for $type<G> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.0.hash(state);
            }
        }

        impl<G: Group> fmt::LowerHex for $type<G> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::LowerHex::fmt(&self.0, f)
            }
        }

        impl<G: Group> fmt::Debug for $type<G> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

pub(super) use common_impls;
