//! A set of bits.

use super::group::{Group, ParseError, Raw, common_impls, name_of, parse};
use std::{fmt, ops, str::FromStr};

/// A set of the flags of the group `G`. Bits that these bindings have no name for are kept.
///
/// It prints as C names joined by ` | `, with unnamed bits last, in hex, and parses from the same.
///
/// # Example
/// ```no_run
/// # #[cfg(feature = "opencl")] {
/// use gpu_bindings::cl::MemFlags;
///
/// const UPLOAD: MemFlags = MemFlags::READ_ONLY.union(MemFlags::COPY_HOST_PTR);
/// assert_eq!(UPLOAD.to_string(), "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR");
/// assert_eq!((u64::from(UPLOAD), format!("{UPLOAD:#x}")), (36, "0x24".into()));
/// # }
/// ```
#[derive(PartialEq)]
#[repr(transparent)]
pub struct Flags<G: Group>(pub(crate) G::Raw);

common_impls!(Flags);

impl<G: Group> Flags<G> {
    /// No flag.
    #[inline]
    pub const fn empty() -> Self {
        Self::from_bits(0)
    }

    /// Whether no bit is set.
    #[inline]
    pub const fn is_empty(self) -> bool {
        self.bits() == 0
    }

    /// `self | other`, for a `const`.
    #[inline]
    #[must_use]
    pub const fn union(self, other: Self) -> Self {
        Self::from_bits(self.bits() | other.bits())
    }

    /// `self & other`, for a `const`.
    #[inline]
    #[must_use]
    pub const fn intersection(self, other: Self) -> Self {
        Self::from_bits(self.bits() & other.bits())
    }

    /// Whether every flag of `other` is set. An alternative in a field must be the very same.
    #[inline]
    pub const fn contains(self, other: Self) -> bool {
        let (mut compared, mut fields) = (other, G::FIELDS);
        while let [field, rest @ ..] = fields {
            if Self(*field).intersects(other) {
                compared = compared.union(Self(*field));
            }
            fields = rest;
        }
        self.intersection(compared).bits() == other.bits()
    }

    /// Whether any bit of `other` is set.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        !self.intersection(other).is_empty()
    }

    /// Its bytes at the start of a `u64`, since a `const fn` cannot use the operators of a trait.
    #[inline]
    const fn bits(self) -> u64 {
        let mut bits = 0u64;
        // SAFETY: `Raw` is sealed, and each is an integer that is no larger or more aligned.
        unsafe { *(&raw mut bits).cast::<G::Raw>() = self.0 };
        bits
    }

    #[inline]
    const fn from_bits(bits: u64) -> Self {
        // SAFETY: as above.
        Self(unsafe { *(&raw const bits).cast::<G::Raw>() })
    }

    /// Sets the flags of `other` if `on`, and clears them otherwise.
    #[inline]
    pub fn set(&mut self, other: Self, on: bool) {
        *self = if on { *self | other } else { *self - other };
    }

    /// Each flag that is set, named or not, from the lowest bit up.
    #[inline]
    pub fn iter(self) -> FlagsIter<G> {
        FlagsIter(self)
    }
}

/// The flags of a [`Flags`], one at a time.
pub struct FlagsIter<G: Group>(Flags<G>);

impl<G: Group> Iterator for FlagsIter<G> {
    type Item = Flags<G>;

    fn next(&mut self) -> Option<Flags<G>> {
        take_flag(&mut self.0.0, G::FIELDS).map(Flags)
    }
}

impl<G: Group> IntoIterator for Flags<G> {
    type Item = Self;
    type IntoIter = FlagsIter<G>;

    fn into_iter(self) -> FlagsIter<G> {
        self.iter()
    }
}

impl<G: Group> FromIterator<Self> for Flags<G> {
    fn from_iter<I: IntoIterator<Item = Self>>(flags: I) -> Self {
        flags.into_iter().fold(Self::empty(), |all, flag| all | flag)
    }
}

/// Takes the lowest flag out of `rest`: one bit, or all that is set in that bit's field.
fn take_flag<R: Raw>(rest: &mut R, fields: &[R]) -> Option<R> {
    let (none, bit) = (R::default(), rest.lowest_bit());
    let flag = fields.iter().find(|&&mask| mask & bit != none).map_or(bit, |&mask| mask & *rest);
    *rest = *rest ^ flag;
    (flag != none).then_some(flag)
}

/// The printer of every flag type.
pub(super) fn print<R: Raw>(
    mut rest: R,
    members: &[(R, &'static str)],
    fields: &[R],
    f: &mut fmt::Formatter<'_>,
) -> fmt::Result {
    let none = R::default();
    if let Some(name) = name_of(members, rest).or((rest == none).then_some("0")) {
        return f.pad(name);
    }
    // One piece can be padded, and spares a `String` that receives it from growing name by name.
    let (mut text, mut unnamed) = (String::with_capacity(256), none);
    while let Some(flag) = take_flag(&mut rest, fields) {
        match name_of(members, flag) {
            Some(name) => text.extend([name, " | "]),
            None => unnamed = unnamed | flag,
        }
    }
    if unnamed == none {
        return f.pad(&text[..text.len() - " | ".len()]);
    }
    f.pad(&format!("{text}{unnamed:#x}"))
}

impl<G: Group> fmt::Display for Flags<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        print(self.0, G::MEMBERS, G::FIELDS, f)
    }
}

impl<G: Group> FromStr for Flags<G> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        text.split('|').map(|word| parse::<G>(word).map(Self)).collect()
    }
}

macro_rules! operators {
    ($($op:ident::$method:ident, $assign:ident::$assign_method:ident, |$a:ident, $b:ident| $bits:expr;)*) => {$(
        impl<G: Group> ops::$op for Flags<G> {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($bits)
            }
        }

        impl<G: Group> ops::$assign for Flags<G> {
            #[inline]
            fn $assign_method(&mut self, other: Self) {
                *self = ops::$op::$method(*self, other);
            }
        }
    )*};
}

operators! {
    BitOr::bitor, BitOrAssign::bitor_assign, |a, b| a | b;
    BitAnd::bitand, BitAndAssign::bitand_assign, |a, b| a & b;
    BitXor::bitxor, BitXorAssign::bitxor_assign, |a, b| a ^ b;
    Sub::sub, SubAssign::sub_assign, |a, b| a & !b;
}

impl<G: Group> ops::Not for Flags<G> {
    type Output = Self;

    /// Every other bit, named or not, so that `a & !b` keeps what `a` has beside `b`.
    #[inline]
    fn not(self) -> Self {
        Self(!self.0)
    }
}
