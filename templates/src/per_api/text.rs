//! Strings for commands that have no way to fail.
#![allow(dead_code, reason = "not every API takes them")]

use super::support::convert::{CText, CTexts};

const HAS_A_NUL: &str = "a string for the driver must not have a NUL in it";

#[inline]
#[track_caller]
pub(super) fn text(text: &str) -> CText {
    CText::new(text).expect(HAS_A_NUL)
}

#[inline]
#[track_caller]
pub(super) fn texts(texts: &[&str]) -> CTexts {
    CTexts::new(texts).expect(HAS_A_NUL)
}
