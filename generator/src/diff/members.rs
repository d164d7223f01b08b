//! Differences among the parameters of a function and the fields of a struct.

use super::{Detail, Impact, spec::Sides};
use khronogen_registry::{
    ir::{Facts, Field, Length, Param, Record, Signature, Type},
    same_type,
};
use std::fmt::Display;

impl Sides<'_> {
    /// `Abi`, unless `new` is only another spelling of `old`.
    pub(super) fn retyping(&self, old: &Type, new: &Type) -> Impact {
        let is_same = only_names_differ(old, new)
            || [self.old, self.new].iter().any(|it| same_type((it, old), (self.new, new)));
        if is_same { Impact::Compatible } else { Impact::Abi }
    }

    pub(super) fn signature_differences(&self, old: &Signature, new: &Signature) -> Vec<Detail> {
        let (before, after) = (old.returns.to_string(), new.returns.to_string());
        let impact = self.retyping(&old.returns, &new.returns);
        let mut details = Vec::from_iter(Detail::between("result", &before, &after, impact));
        details.extend(typing("result's group", &old.returns_group, &new.returns_group));
        details.extend(self.member_differences(&old.params, &new.params));
        details
    }

    pub(super) fn record_differences(&self, old: &Record, new: &Record) -> Vec<Detail> {
        let keyword = |record: &Record| if record.is_union { "union" } else { "struct" };
        let mut details = self.member_differences(&old.fields, &new.fields);
        details.retain(|it| it.part != "order" || !(old.is_union && new.is_union));
        details.extend(Detail::between("kind", keyword(old), keyword(new), Impact::Abi));
        details.extend(alignment(old.align, new.align));
        let packing = |record: &Record| match (record.is_packed, record.pack) {
            (true, _) => "packed".to_owned(),
            (false, pack) => optional(pack),
        };
        details.extend(Detail::between("packing", &packing(old), &packing(new), Impact::Abi));
        details
    }

    /// Members are paired by name, and those that are left by position.
    fn member_differences<M: Member>(&self, old: &[M], new: &[M]) -> Vec<Detail> {
        let position = |members: &[M], of: &M| {
            members.iter().position(|member| of.name().is_some() && member.name() == of.name())
        };
        let part = |index: usize| format!("{} {}", M::NOUN, index + 1);
        let mut details = Vec::new();
        let (mut pairs, mut has_moved) = (Vec::new(), false);
        for (index, member) in new.iter().enumerate() {
            let is_free = old.get(index).is_some_and(|old| position(new, old).is_none());
            match position(old, member).or(is_free.then_some(index)) {
                Some(before) => {
                    pairs.push(before);
                    has_moved |= before != index;
                    let counter = |all: &[M], of: &M| match &of.facts().len {
                        Some(Length::Counted(by, _)) => {
                            all.iter().position(|it| it.name() == Some(by))
                        }
                        _ => None,
                    };
                    let counters = counter(old, &old[before]).zip(counter(new, member));
                    let is_recounted =
                        counters.is_some_and(|it| it.0 != it.1) && old.len() == new.len();
                    details.extend(old[before].differences(member, &part(index), self));
                    details.extend(fact_differences(
                        &part(index),
                        old[before].facts(),
                        member.facts(),
                        is_recounted,
                    ));
                }
                None => {
                    details.extend(Detail::between(&part(index), "", &member.text(), Impact::Abi))
                }
            }
        }
        for (index, member) in old.iter().enumerate().filter(|(index, _)| !pairs.contains(index)) {
            details.extend(Detail::between(&part(index), &member.text(), "", Impact::Abi));
        }
        if !pairs.is_sorted() || has_moved && old.len() == new.len() {
            let names = |all: &[M]| all.iter().filter_map(M::name).collect::<Vec<_>>().join(", ");
            details.extend(Detail::between("order", &names(old), &names(new), Impact::Abi));
        }
        details
    }
}

trait Member {
    const NOUN: &str;
    fn name(&self) -> Option<&str>;
    fn text(&self) -> String;
    fn facts(&self) -> &Facts;
    fn differences(&self, new: &Self, part: &str, sides: &Sides) -> Vec<Detail>;
}

impl Member for Param {
    const NOUN: &str = "parameter";

    fn name(&self) -> Option<&str> {
        Some(&self.name)
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn text(&self) -> String {
        self.ty.declare(&self.name)
    }

    fn differences(&self, new: &Self, part: &str, sides: &Sides) -> Vec<Detail> {
        let impact = sides.retyping(&self.ty, &new.ty);
        Vec::from_iter(Detail::between(part, &self.text(), &new.text(), impact))
    }
}

impl Member for Field {
    const NOUN: &str = "field";

    fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    fn facts(&self) -> &Facts {
        &self.facts
    }

    fn text(&self) -> String {
        let align = self.align.map(|align| format!("_Alignas({align}) ")).unwrap_or_default();
        let packed = if self.is_packed { " __attribute__((packed))" } else { "" };
        let bits = self.bits.map(|bits| format!(" : {bits}")).unwrap_or_default();
        format!(
            "{align}{}{bits}{packed}",
            self.ty.declare(self.name().unwrap_or_default()).trim_end()
        )
    }

    fn differences(&self, new: &Self, part: &str, sides: &Sides) -> Vec<Detail> {
        if let (Type::Record(old_body), Type::Record(new_body)) = (&self.ty, &new.ty)
            && (&self.name, self.align, self.is_packed) == (&new.name, new.align, new.is_packed)
        {
            let within =
                |inner: Detail| Detail { part: format!("{part}, {}", inner.part), ..inner };
            return sides.record_differences(old_body, new_body).into_iter().map(within).collect();
        }
        let impact =
            if (self.align, self.bits, self.is_packed) == (new.align, new.bits, new.is_packed) {
                sides.retyping(&self.ty, &new.ty)
            } else {
                Impact::Abi
            };
        Vec::from_iter(Detail::between(part, &self.text(), &new.text(), impact))
    }
}

pub(super) fn alignment(old: Option<u32>, new: Option<u32>) -> Option<Detail> {
    Detail::between("alignment", &optional(old), &optional(new), Impact::Abi)
}

/// The value as text; empty for none.
pub(super) fn optional(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn fact_differences(
    part: &str,
    old: &Facts,
    new: &Facts,
    is_recounted: bool,
) -> impl Iterator<Item = Detail> {
    let null = |facts: &Facts| facts.is_optional.then_some("allowed");
    let details = [
        typing(&format!("{part}'s group"), &old.group, &new.group),
        typing(&format!("{part}'s length"), &old.len, &new.len)
            .map(|it| Detail { impact: Impact::breaking_if(is_recounted), ..it }),
        typing(&format!("{part}'s null"), &null(old), &null(new)),
    ];
    details.into_iter().flatten()
}

/// A fact that shapes the typed layer's signatures.
pub(super) fn typing<T: Display>(part: &str, old: &Option<T>, new: &Option<T>) -> Option<Detail> {
    Detail::between(part, &optional(old.as_ref()), &optional(new.as_ref()), Impact::Compatible)
}

/// Whether two callbacks differ in nothing but what their parameters are called.
fn only_names_differ(old: &Type, new: &Type) -> bool {
    let (Type::Function(old), Type::Function(new)) = (old, new) else { return false };
    old.returns == new.returns
        && old.params.iter().map(|param| &param.ty).eq(new.params.iter().map(|param| &param.ty))
}
