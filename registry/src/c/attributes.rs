//! `__attribute__`, `__declspec`, `_Alignas` and calling conventions.

use super::{Error, Kind, Parser, Result};
use crate::ir::Deprecation;

/// What the attributes of a declaration say, as far as bindings care.
#[derive(Debug, Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u32>,
    pub is_deprecated: bool,
}

impl Attributes {
    pub fn deprecation(self) -> Option<Deprecation> {
        self.is_deprecated.then_some(Deprecation { since: None })
    }
}

/// These change neither a layout nor how a function is called. Any other might, so it is refused.
const HARMLESS: &[&str] = &[
    "access",
    "alloc_size",
    "always_inline",
    "cdecl",
    "cold",
    "const",
    "dllexport",
    "dllimport",
    "format",
    "hot",
    "leaf",
    "malloc",
    "may_alias",
    "noalias",
    "noinline",
    "nonnull",
    "noreturn",
    "nothrow",
    "pure",
    "restrict",
    "returns_nonnull",
    "stdcall",
    "unused",
    "used",
    "visibility",
    "warn_unused_result",
    "weak",
];

/// Rust's limit for `repr(align)`.
const MAX_ALIGN: u32 = 1 << 29;

pub(super) fn starts_attribute(word: &str) -> bool {
    matches!(
        word,
        "__attribute__" | "__declspec" | "_Alignas" | "alignas" | "__stdcall" | "__cdecl"
    )
}

impl Parser<'_, '_> {
    /// Adds the attributes that come next, if any, to `found`.
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        while starts_attribute(self.text(0)) {
            let keyword = self.text(0);
            self.advance();
            match keyword {
                "__attribute__" => {
                    self.expect("(")?;
                    self.attribute_list(found)?;
                    self.expect(")")?;
                }
                "__declspec" => self.attribute_list(found)?,
                "_Alignas" | "alignas" => self.alignment(found)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn attribute_list(&mut self, found: &mut Attributes) -> Result<()> {
        self.expect("(")?;
        while let Some(word) = self.eat_kind(Kind::Word) {
            match word.text.trim_matches('_') {
                "aligned" | "align" => self.alignment(found)?,
                name if name == "deprecated" || HARMLESS.contains(&name) => {
                    found.is_deprecated |= name == "deprecated";
                    self.skip_group("(", ")")?;
                }
                name => {
                    let message = format!("the attribute `{name}` is not supported");
                    return Err(Error::mismatch(word.span, message));
                }
            }
            self.eat(",");
        }
        self.expect(")")
    }

    fn alignment(&mut self, found: &mut Attributes) -> Result<()> {
        self.expect("(")?;
        let span = self.span();
        let align = if self.starts_type(0) {
            let ty = self.nested(Self::type_name)?;
            self.scope.layout_of(&ty).map_or(0, |layout| layout.align as u32)
        } else {
            self.integer("an alignment")?
        };
        if !align.is_power_of_two() || align > MAX_ALIGN {
            return Err(Error::new(span, "an alignment must be a power of two, up to 2^29"));
        }
        found.align = found.align.max(Some(align));
        self.expect(")")
    }
}
