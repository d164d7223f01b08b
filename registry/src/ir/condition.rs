//! The targets on which a declaration holds.

use crate::c::Target;
use crate::{Diagnostic, Result};
use std::{fmt, str::FromStr};

/// One or more facts about a target, all of which must hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition(u8);

/// Each fact in prose, and as Rust's `cfg` has it.
const FACTS: [(&str, &str); 8] = [
    ("Windows", "windows"),
    ("not Windows", "not(windows)"),
    ("Apple", "target_vendor = \"apple\""),
    ("not Apple", "not(target_vendor = \"apple\")"),
    ("32-bit", "target_pointer_width = \"32\""),
    ("64-bit", "target_pointer_width = \"64\""),
    ("x86", "any(target_arch = \"x86\", target_arch = \"x86_64\")"),
    ("AArch64", "target_arch = \"aarch64\""),
];

#[allow(missing_docs)]
impl Condition {
    pub const WINDOWS: Self = Self(1);
    pub const NOT_WINDOWS: Self = Self(2);
    pub const APPLE: Self = Self(4);
    pub const NOT_APPLE: Self = Self(8);
    pub const POINTER_32: Self = Self(16);
    pub const POINTER_64: Self = Self(32);
    pub const X86: Self = Self(64);
    pub const AARCH64: Self = Self(128);

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn implies(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// The targets that meet `condition`, one bit each. All meet `None`.
    pub fn targets(condition: Option<Self>) -> u8 {
        let meets = |target: &Target| condition.is_none_or(|on| target.meets(on));
        Target::ALL.iter().fold(0, |set, target| set << 1 | u8::from(meets(target)))
    }

    /// What goes into `#[cfg(…)]`.
    pub fn predicate(self) -> String {
        let all: Vec<_> = self.facts().map(|fact| fact.1).collect();
        if all.len() == 1 { all.concat() } else { format!("all({})", all.join(", ")) }
    }

    /// Few and simple conditions, of which each target that `is_wanted` meets one, and others none.
    pub fn cover(is_wanted: impl Fn(Target) -> bool) -> Vec<Self> {
        let mut left = Target::ALL.iter().fold(0, |set, &it| set << 1 | u8::from(is_wanted(it)));
        let mut found = Vec::new();
        while left != 0 {
            let all = Self::all().map(|it| (it, Self::targets(Some(it))));
            let (best, targets) = (all.filter(|(_, targets)| targets & !left == 0))
                .min_by_key(|(it, targets)| (targets.count_zeros(), it.0.count_ones()))
                .expect("each target has a condition of its own");
            found.push(best);
            left &= !targets;
        }
        found
    }

    fn all() -> impl Iterator<Item = Self> {
        // No target has both facts of a pair.
        (1..=u8::MAX).filter(|bits| bits & bits >> 1 & 0x55 == 0).map(Self)
    }

    fn facts(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        (0..FACTS.len()).filter(move |bit| self.0 >> bit & 1 == 1).map(|bit| FACTS[bit])
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Vec::from_iter(self.facts().map(|fact| fact.0)).join(" and "))
    }
}

impl FromStr for Condition {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        Self::all().find(|condition| condition.to_string().eq_ignore_ascii_case(text)).ok_or_else(
            || Diagnostic::error(format!("`{}` is not a kind of target", text.escape_debug())),
        )
    }
}
