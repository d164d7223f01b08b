//! `__attribute__`, `__declspec`, `_Alignas` and calling conventions.

use super::{Error, Kind, Parser, Result, pragma::PACK};
use crate::ir::Deprecation;

/// What the attributes of a declaration say, as far as bindings care.
#[derive(Debug, Clone, Copy, Default)]
pub struct Attributes {
    pub align: Option<u32>,
    pub is_deprecated: bool,
    pub is_packed: bool,
    pub pack: Option<u32>,
    /// Whether any is a `__declspec`.
    pub is_microsofts: bool,
    pub vector_size: Option<u32>,
}

impl Attributes {
    pub fn deprecation(self) -> Option<Deprecation> {
        self.is_deprecated.then_some(Deprecation { since: None })
    }
}

/// These change neither a layout nor how a function is called. Any other might.
const HARMLESS: &str = "access alloc_align alloc_size allocator always_inline artificial \
    assume_aligned availability cdecl cold const designated_init dllexport dllimport \
    enum_extensibility error externally_visible flag_enum flatten format format_arg gnu_inline \
    hot leaf malloc may_alias maybe_unused noalias nodiscard noinline nonnull nonstring noreturn \
    nothrow pure restrict returns_nonnull selectany sentinel unavailable unused used visibility \
    warn_unused_result warning weak weak_import";

/// Rust's limit for `repr(align)`.
const MAX_ALIGN: u32 = 1 << 29;

pub(super) fn starts_attribute(word: &str) -> bool {
    #[rustfmt::skip]
    return matches!(word,
        "__attribute__" | "__attribute" | "__declspec" | "_Alignas" | "alignas" | PACK | "__cdecl"
        | "_cdecl" | "__stdcall" | "_stdcall" | "__fastcall" | "__vectorcall");
}

/// For `__has_attribute`.
pub(super) fn is_known(name: &str) -> bool {
    let others = ["aligned", "deprecated", "packed", "vector_size"];
    HARMLESS.split(' ').chain(others).any(|it| it == name.trim_matches('_'))
}

impl Parser<'_, '_> {
    /// Adds the attributes that come next, if any, to `found`.
    pub(super) fn attributes(&mut self, found: &mut Attributes) -> Result<()> {
        while starts_attribute(self.text(0)) {
            let (keyword, span) = (self.text(0), self.span());
            self.advance();
            match keyword {
                "__attribute__" | "__attribute" => {
                    self.expect("(")?;
                    self.attribute_list(found)?;
                    self.expect(")")?;
                }
                "__declspec" => {
                    found.is_microsofts = true;
                    self.attribute_list(found)?;
                }
                "_Alignas" | "alignas" => self.alignment(found)?,
                PACK => {
                    let mut value = Attributes::default();
                    self.alignment(&mut value)?;
                    found.pack = value.align;
                }
                "__stdcall" | "_stdcall" => self.scope.without_stdcall -= 1,
                "__cdecl" | "_cdecl" => {}
                _ => self.note_obstacle(span, &format!("the calling convention `{keyword}`")),
            }
        }
        Ok(())
    }

    fn attribute_list(&mut self, found: &mut Attributes) -> Result<()> {
        self.expect("(")?;
        while let Some(word) = self.eat_kind(Kind::Word) {
            match word.text.trim_matches('_') {
                // The most that any type needs, on every target.
                "aligned" if self.text(0) != "(" => found.align = found.align.max(Some(16)),
                "aligned" | "align" => self.alignment(found)?,
                "packed" => found.is_packed = true,
                "stdcall" => self.scope.without_stdcall -= 1,
                "vector_size" => {
                    self.expect("(")?;
                    found.vector_size = Some(self.integer("a vector's size")?);
                    self.expect(")")?;
                }
                name => {
                    found.is_deprecated |= name == "deprecated";
                    if !is_known(name) {
                        self.note_obstacle(word.span, &format!("the unknown attribute `{name}`"));
                    }
                    self.skip_group("(", ")")?;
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
            let layout = self.scope.layout_of(&ty);
            if layout.is_none() {
                self.note_obstacle(span, &format!("the alignment of `{ty}`, which is not known"));
            }
            layout.map_or(0, |layout| layout.align as u32)
        } else {
            self.integer("an alignment")?
        };
        if align == 0 && self.scope.is_header {
            return self.expect(")");
        }
        if !align.is_power_of_two() || align > MAX_ALIGN {
            return Err(Error::new(span, "an alignment must be a power of two, up to 2^29"));
        }
        found.align = found.align.max(Some(align));
        self.expect(")")
    }
}
