//! Decides what the feature `trace` shows of each call. It may read only what the call itself might, so a
//! pointer is an address unless the facts say how much is behind it.

use super::model::{Command, Model};
use super::params::{Params, is_named_like_a_count};
use crate::plan::Bare;
use crate::plan::trace::{Extent, Item, Names, Notation, Shown, Trace, TracedCommand};
use khronogen_registry::Diagnostic;
use khronogen_registry::ir::{Length, Param, Primitive, Type, Value};
use khronogen_registry::overrides::{ParamFacts, Passing};

/// The group of a constant that the facts put in none.
const NO_GROUP: &str = "";
/// That of the constants for true and false, for a type that has no group. No real group's name starts so.
const TRUTH: &str = "0_OR_1";

/// In a header without overrides, what the name of a string has.
const TEXT_WORDS: [&str; 14] = [
    "name", "path", "file", "dir", "url", "str", "text", "source", "message", "format", "option",
    "label", "title", "symbol",
];

impl<'a> Model<'a> {
    pub(super) fn resolve_trace(&mut self) {
        let errors = self.groups.iter().map(|it| it.name).find(|it| {
            self.namer.chosen(it).as_deref().unwrap_or(it) == "Error"
                || self.namer.type_name(it) == "Error"
        });
        let mut trace =
            Trace { mixes_groups: self.api.constant_type.is_some(), ..Trace::default() };
        for forms in self.described.chunk_by(|a, b| a.ir.name == b.ir.name) {
            let traced = self.traced(&forms[0], errors);
            let is_alike = forms[1..].iter().all(|other| self.traced(other, errors) == traced);
            let unseen =
                TracedCommand { name: traced.name, params: Vec::new(), result: Shown::Unseen };
            trace.commands.push(if is_alike { traced } else { unseen });
        }
        let shown =
            trace.commands.iter().flat_map(|it| it.params.iter().map(|it| it.1).chain([it.result]));
        let values = self.groups.iter().filter(|it| trace.mixes_groups && !it.is_flags);
        for group in shown.filter_map(group_in).chain(values.map(|it| it.name)) {
            trace.names.entry(group).or_insert_with(|| self.names_in(group));
        }
        trace.error_query = self.error_query();
        self.sys.trace = trace;
    }

    fn error_query(&mut self) -> Option<(&'a str, Option<[&'a str; 2]>)> {
        let query = self.command(self.api.error_query.as_deref()?)?;
        let is_a_code = |ty| matches!(self.types.number(ty), Some("u32" | "i32"));
        let mut forms = self.commands.iter().filter(|it| it.0.name == query.name);
        if !forms.all(|it| it.0.signature.params.is_empty() && is_a_code(&it.0.signature.returns)) {
            let message = format!(
                "`{}` cannot be the `error_query`: that takes nothing, and gives 32 bits",
                query.name
            );
            self.flaws.push(Diagnostic::error(message).at(self.spec.place_of(&query.name)));
        }
        let selected = |name: &str| Some(&*self.command(name)?.name);
        let barring = self.api.no_error_query_between.as_ref();
        Some((
            &query.name,
            barring.and_then(|[first, last]| Some([selected(first)?, selected(last)?])),
        ))
    }

    fn names_in(&self, group: &str) -> Names<'a> {
        let Some(group) = self.group_id(group).map(|id| &self.groups[id]) else {
            let truths = ["FALSE", "TRUE"].into_iter().zip(0..).filter(|_| group == TRUTH);
            let members = truths.filter_map(|(word, value)| {
                let found = self
                    .api
                    .prefixes
                    .iter()
                    .find_map(|prefix| self.constant(&format!("{prefix}{word}")))?;
                (found.ir.value == Value::Int(value.into())).then_some((value, &*found.ir.name))
            });
            return Names { members: members.collect(), ..Names::default() };
        };
        let facts = self.group_facts(group.name);
        let constants =
            self.members_by_preference(group, &facts).into_iter().map(|it| self.constants[it].ir);
        let mut members = Vec::from_iter(constants.filter_map(|it| match it.value {
            Value::Int(value) => Some((value as i64, &*it.name)),
            _ => None,
        }));
        members.sort_by_key(|it| it.0);
        members.dedup_by_key(|it| it.0);
        let fields = facts.fields.into_iter().flatten().map(u64::cast_signed).collect();
        Names { is_flags: group.is_flags, fields, members }
    }

    fn traced(&self, command: &Command<'a>, errors: Option<&'a str>) -> TracedCommand<'a> {
        let (signature, facts) = (&command.ir.signature, &command.returns);
        let result = match self.notation(&signature.returns, facts) {
            _ if facts.ty.as_deref() == Some("str")
                && self.types.is_pointer(&signature.returns) =>
            {
                Shown::Text(None)
            }
            Some(plain) if self.is_status(&signature.returns) => {
                self.as_error(&signature.returns, errors).map_or(Shown::Is(plain), Shown::Status)
            }
            Some(named) if !command.ir.successes.is_empty() => Shown::Status(named),
            other => other.map_or(Shown::Unseen, Shown::Is),
        };
        // Of any other number, we don't know which value means that something was written.
        let tells_success = matches!(result, Shown::Status(_) | Shown::Is(Notation::Address))
            || self.is_status(&signature.returns)
            || self.types.is(&signature.returns, Primitive::Void);
        let params = Params { all: &signature.params, facts: &command.params };
        let shown = signature.params.iter().enumerate().map(|(index, param)| {
            let behind = self
                .behind(params, index, errors)
                .filter(|it| tells_success || !matches!(it, Shown::Writes(..)));
            let itself = || self.notation(&param.ty, &command.params[index]).map(Shown::Is);
            (&*param.name, behind.or_else(itself).unwrap_or(Shown::Unseen))
        });
        TracedCommand { name: &command.ir.name, params: shown.collect(), result }
    }

    pub(super) fn is_status(&self, ty: &Type) -> bool {
        let status = self.overrides.typed.as_ref().and_then(|typed| typed.status.as_deref());
        matches!(ty, Type::Named(name) if status == Some(name))
    }

    /// A status is a code of `errors` if it has their type, and a truth value otherwise.
    fn as_error(&self, status: &Type, errors: Option<&'a str>) -> Option<Notation<'a>> {
        let group = self
            .group_of_type(status)
            .or_else(|| self.group_id(errors?))
            .filter(|id| Some(self.groups[*id].name) == errors)?;
        let is_signed = self.types.integer(status)?.signed;
        (self.types.bare(&self.groups[group].raw) == self.types.bare(status))
            .then_some(Notation::Integer { is_signed, group: errors })
    }

    /// `None` for what is no number and no address.
    fn notation(&self, ty: &Type, facts: &ParamFacts) -> Option<Notation<'a>> {
        let integer = match self.types.bare(ty) {
            Bare::Pointer { .. } | Bare::Function(_) => return Some(Notation::Address),
            Bare::Varying => return self.is_scalar_everywhere(ty).then_some(Notation::Address),
            Bare::Primitive(Primitive::Float | Primitive::Double) => return Some(Notation::Float),
            Bare::Primitive(Primitive::Bool) => {
                return Some(Notation::Integer { is_signed: false, group: None });
            }
            _ => self.types.integer(ty)?,
        };
        let is_address = self.types.names_of(ty).any(|def| {
            let is_named_so = ["ptr", "Address"].iter().any(|end| def.name.ends_with(end));
            def.handle.is_some() || is_named_so && !integer.signed
        });
        let labelled = facts
            .ty
            .as_deref()
            .and_then(|it| self.group_id(it))
            .or_else(|| self.group_of_type(ty))
            .or_else(|| self.group_id(facts.group.as_deref()?));
        let is_truth = self.types.names_of(ty).any(|def| def.name.to_lowercase().contains("bool"));
        let may_be_constant = !integer.signed
            && matches!(ty, Type::Named(name) if self.api.constant_type.as_deref() == Some(name))
            || facts.ty.as_deref().is_some_and(|it| it.starts_with("impl "));
        let group = labelled
            .map(|id| self.groups[id].name)
            .or(is_truth.then_some(TRUTH))
            .or(may_be_constant.then_some(NO_GROUP));
        Some(if is_address {
            Notation::Address
        } else {
            Notation::Integer { is_signed: integer.signed, group }
        })
    }

    fn item(&self, ty: &Type, facts: &ParamFacts) -> Option<Item<'a>> {
        let size = match self.types.bare(ty) {
            Bare::Primitive(Primitive::Char) => return None,
            Bare::Primitive(primitive) => primitive,
            Bare::Pointer { .. } | Bare::Function(_) => Primitive::UIntPtr,
            _ => return None,
        };
        Some(Item(self.notation(ty, facts)?, size))
    }

    /// What the parameter at `index` points to.
    fn behind(&self, params: Params, index: usize, errors: Option<&'a str>) -> Option<Shown<'a>> {
        let (Type::Pointer { to, is_const }, facts) = (&params.all[index].ty, &params.facts[index])
        else {
            return None;
        };
        let is_text = |ty: &Type| matches!(ty, Type::Pointer { to, is_const: true } if self.types.is(to, Primitive::Char));
        // The rule for counts that the facts don't give is a guess, unless overrides have seen to its exceptions.
        let count = self.count_of(params, index, *is_const && self.overrides.typed.is_some());
        let counted = count.map(|(count, stride)| Extent::By(count, stride.unwrap_or(1)));
        let item = self.item(to, facts);
        match &facts.passing {
            Passing::Raw => None,
            _ if is_text(&params.all[index].ty) => count
                .map(|it| Shown::Text(Some(it.0)))
                .or_else(|| self.uncounted_text(params, index)),
            _ if is_text(to) && count.is_some() => {
                let lengths = params.all.get(index + 1).and_then(|next| match &next.ty {
                    Type::Pointer { to, is_const: true } if self.types.integer(to).is_some() => {
                        self.item(to, &ParamFacts::default())
                    }
                    _ => None,
                });
                Some(Shown::Texts(count?.0, lengths.map(|it| (index + 1, it))))
            }
            _ if !params.is_written(index) => match facts.len {
                Some(Length::Fixed(len)) => Some(Shown::Reads(item?, Extent::Fixed(len))),
                _ => {
                    // As `offsets` is by `glBindBuffersRange`, where `buffers` is null.
                    let may_void_it = |&other: &usize| {
                        self.types.is_pointer(&params.all[other].ty)
                            && !params.facts[other].is_nullable()
                            && self.count_of(params, other, true) == count
                    };
                    let with = (0..index).find(may_void_it).zip(count.filter(|it| it.1.is_none()));
                    Some(Shown::Reads(
                        item?,
                        with.map(|(other, count)| Extent::With(count.0, other)).or(counted)?,
                    ))
                }
            },
            Passing::Status => Some(Shown::Reports(Item(self.as_error(to, errors)?, item?.1))),
            _ if count.is_some() => {
                let is_all_written = self.has_typed_enums
                    || facts.other.as_ref().is_some_and(|it| it.passing == Passing::Single);
                is_all_written.then_some(Shown::Writes(item?, counted?))
            }
            _ => {
                self.is_one_result(params, index).then_some(Shown::Writes(item?, Extent::Fixed(1)))
            }
        }
    }

    fn is_one_result(&self, params: Params, index: usize) -> bool {
        let facts = &params.facts[index];
        let is_total = |other: &ParamFacts| matches!(&other.passing, Passing::Filled { total, .. } if **total == params.all[index].name);
        let is_by_rule = self.has_typed_enums
            || self.overrides.typed.as_ref().is_some_and(|it| it.pointers_are_results)
                && !params.all.iter().any(is_named_like_a_count);
        matches!(facts.passing, Passing::Out | Passing::Request(_))
            || params.facts.iter().any(is_total)
            || is_by_rule && facts.passing == Passing::ByRule && facts.len.is_none()
    }

    /// A `const char *` to which the facts give no length need not end in a NUL.
    fn uncounted_text(&self, params: Params, index: usize) -> Option<Shown<'a>> {
        let (len, name) = (&params.facts[index].len, params.all[index].name.to_lowercase());
        let number_called = |other: usize, fits: &dyn Fn(&str) -> bool| {
            let param = params.all.get(other).filter(|it| self.types.integer(&it.ty).is_some());
            param.is_some_and(|it| fits(&it.name.to_lowercase()))
        };
        let is_its_length = |other: &str| {
            let rest = other.strip_prefix(&name).unwrap_or(other).trim_start_matches('_');
            ["len", "length", "size", "n", "num", "count"].contains(&rest)
        };
        let has_any = |words: &[&str], text: &str| words.iter().any(|word| text.contains(word));
        if self.has_typed_enums || *len == Some(Length::Terminated) {
            return Some(Shown::Text(None));
        }
        // Overrides for a typed layer have seen to all but the lengths that are plain to see.
        if self.overrides.typed.is_some() {
            let is_length = |other: &usize| {
                number_called(*other, &|it| it.contains("len") && is_its_length(it))
            };
            return Some(Shown::Text(
                [index + 1, index.wrapping_sub(1)].into_iter().find(is_length),
            ));
        }
        if number_called(index + 1, &is_its_length) {
            return Some(Shown::Text(Some(index + 1)));
        }
        let may_bound = |(other, param): (usize, &Param)| {
            self.types.is(&param.ty, Primitive::Size)
                || param.name.to_lowercase().ends_with("end")
                || number_called(other, &|it| {
                    it.len() <= 1 || has_any(&["len", "size", "num", "count", "bytes", "chars"], it)
                })
        };
        let is_plainly_text = len.is_none()
            && has_any(&TEXT_WORDS, &name)
            && !params.all.iter().enumerate().any(may_bound);
        is_plainly_text.then_some(Shown::Text(None))
    }
}

fn group_in(shown: Shown<'_>) -> Option<&str> {
    let notation = match shown {
        Shown::Is(it) | Shown::Status(it) => it,
        Shown::Reads(it, _)
        | Shown::Writes(it, _)
        | Shown::Reports(it)
        | Shown::Texts(_, Some((_, it))) => it.0,
        _ => return None,
    };
    if let Notation::Integer { group, .. } = notation { group } else { None }
}
