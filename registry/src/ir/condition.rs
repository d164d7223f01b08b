//! The targets on which a declaration holds.

use crate::c::Target;
use crate::{Diagnostic, Result};
use std::{fmt, str::FromStr};

/// One or more facts about a target, all of which must hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Condition(u8);

/// Each fact in prose, and as Rust's `cfg` has it.
const FACTS: [(&str, &str); 6] = [
    ("Windows", "windows"),
    ("not Windows", "not(windows)"),
    ("Apple", "target_vendor = \"apple\""),
    ("not Apple", "not(target_vendor = \"apple\")"),
    ("32-bit", "target_pointer_width = \"32\""),
    ("64-bit", "target_pointer_width = \"64\""),
];

#[allow(missing_docs)]
impl Condition {
    pub const WINDOWS: Self = Self(1);
    pub const NOT_WINDOWS: Self = Self(2);
    pub const APPLE: Self = Self(4);
    pub const NOT_APPLE: Self = Self(8);
    pub const POINTER_32: Self = Self(16);
    pub const POINTER_64: Self = Self(32);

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

    /// The one with the fewest facts that passes `test`.
    pub(crate) fn simplest(test: impl Fn(&Self) -> bool) -> Option<Self> {
        (1..1 << FACTS.len()).map(Self).filter(test).min_by_key(|found| found.0.count_ones())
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
        Self::simplest(|condition| condition.to_string().eq_ignore_ascii_case(text)).ok_or_else(
            || Diagnostic::error(format!("`{}` is not a kind of target", text.escape_debug())),
        )
    }
}
