//! Parameters, and which of them counts another.

use super::Model;
use khronogen_registry::ir::{Length, Param, Type};
use khronogen_registry::overrides::{ParamFacts, Passing};

/// The parameters of one command or callback, with their facts.
#[derive(Clone, Copy)]
pub(super) struct Params<'p> {
    pub all: &'p [Param],
    pub facts: &'p [ParamFacts],
}

impl Params<'_> {
    pub fn index(&self, name: &str) -> Option<usize> {
        self.all.iter().position(|param| param.name == name)
    }

    /// Whether the driver may write through the pointer at `index`.
    pub fn is_written(&self, index: usize) -> bool {
        matches!(self.all[index].ty, Type::Pointer { is_const: false, .. })
            && self.facts[index].mutates != Some(false)
    }
}

pub(super) fn is_named_like_a_count(param: &Param) -> bool {
    let name = param.name.to_lowercase();
    name == "n"
        || ["num", "nb"].iter().any(|start| name.starts_with(start))
        || name.ends_with("count")
}

impl Model<'_> {
    /// The parameter that counts what the pointer at `index` points to, and the stride in `count*4`.
    pub(super) fn count_of(
        &self,
        params: Params,
        index: usize,
        is_const: bool,
    ) -> Option<(usize, Option<usize>)> {
        let follows_number =
            |&before: &usize| is_const && params.all[before].name.starts_with("num");
        let (count, stride) = match &params.facts[index].len {
            Some(Length::Counted(name, stride)) => {
                (params.index(name)?, stride.filter(|&it| it != 1))
            }
            Some(_) => return None,
            None => (index.checked_sub(1).filter(follows_number)?, None),
        };
        let is_count = self.types.integer(&params.all[count].ty).is_some()
            && params.facts[count].passing != Passing::Raw;
        is_count.then_some((count, stride))
    }
}
