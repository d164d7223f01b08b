//! The form of a snapshot's lines.

use crate::ir::{Format, Handle};
use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::collections::BTreeMap;

/// Raised whenever a snapshot would no longer be read as it was meant.
pub const VERSION: u32 = 1;

/// Borrowed from the registry or the file, unless it had to be printed or unescaped.
#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
pub struct Text<'a>(#[serde(borrow)] pub Cow<'a, str>);

fn is_false(flag: &bool) -> bool {
    !flag
}

#[derive(Serialize, Deserialize)]
pub struct Head<'a> {
    pub khronogen_snapshot: u32,
    #[serde(borrow)]
    pub api: Text<'a>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub not_on: Vec<Text<'a>>,
}

/// Each item lists the sections that name it in `by`, so that a new item is one new line. A
/// section is its provider's name, and then any of ` removes`, ` api=NAME`, ` profile=NAME` and
/// ` if=A+B,C`.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields, bound(deserialize = "'de: 'a"))]
pub enum Line<'a> {
    Version {
        name: Text<'a>,
        /// Several have commas between them.
        api: Text<'a>,
        number: Text<'a>,
        #[serde(skip_serializing_if = "Option::is_none")]
        base: Option<Text<'a>>,
    },
    Extension {
        name: Text<'a>,
        supported: Vec<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        revision: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "is_false")]
        experimental: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        depends: Vec<Vec<Text<'a>>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        promoted_to: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        obsoleted_by: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        level: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        platform: Option<Text<'a>>,
    },
    Header {
        name: Text<'a>,
    },
    Type {
        name: Text<'a>,
        /// `opaque`, `foreign`, `enum TYPE`, `typedef TYPE`, or a struct or union with its body.
        is: Text<'a>,
        /// By field.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        groups: BTreeMap<Text<'a>, Text<'a>>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        lens: BTreeMap<Text<'a>, Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        optional: Vec<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        conditional: Vec<Text<'a>>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        values: BTreeMap<Text<'a>, Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        handle: Option<Handle>,
        #[serde(default, skip_serializing_if = "is_false")]
        flags: bool,
        #[serde(default, skip_serializing_if = "is_false")]
        returned: bool,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        extends: Vec<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        align: Option<u32>,
        #[serde(skip_serializing_if = "Option::is_none")]
        on: Option<Text<'a>>,
        /// A version, or `yes`.
        #[serde(skip_serializing_if = "Option::is_none")]
        deprecated: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        by: Vec<Text<'a>>,
    },
    Constant {
        name: Text<'a>,
        /// An integer, a float with a point, `inf`, `NaN`, or a string between quotes.
        value: Text<'a>,
        /// `int` if absent.
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        ty: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        groups: Vec<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        block: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "is_false")]
        bitmask: bool,
        #[serde(default, skip_serializing_if = "is_false")]
        listed_as_type: bool,
        #[serde(default, skip_serializing_if = "is_false")]
        alias: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        api: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        on: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        deprecated: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        by: Vec<Text<'a>>,
    },
    Macro {
        name: Text<'a>,
        params: Vec<Text<'a>>,
        body: Text<'a>,
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        ty: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        by: Vec<Text<'a>>,
    },
    Command {
        name: Text<'a>,
        /// The prototype without the name.
        is: Text<'a>,
        /// By parameter, and `return` for the result.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        groups: BTreeMap<Text<'a>, Text<'a>>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        lens: BTreeMap<Text<'a>, Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        optional: Vec<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        conditional: Vec<Text<'a>>,
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        values: BTreeMap<Text<'a>, Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        successes: Vec<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        symbol: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        fallbacks: Vec<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        since: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        on: Option<Text<'a>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        deprecated: Option<Text<'a>>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        by: Vec<Text<'a>>,
    },
    Skipped {
        name: Text<'a>,
        reason: Text<'a>,
    },
    Format(Format),
    /// The items that follow are as this other API of the registry has them.
    Variant {
        api: Text<'a>,
    },
    /// Tells a whole file from one that was cut at the end of a line.
    End {},
}

/// The facts of a command's parameters or a struct's fields, by their names.
#[derive(Default)]
pub struct FactLists<'a> {
    pub groups: BTreeMap<Text<'a>, Text<'a>>,
    pub lens: BTreeMap<Text<'a>, Text<'a>>,
    pub optional: Vec<Text<'a>>,
    pub conditional: Vec<Text<'a>>,
    pub values: BTreeMap<Text<'a>, Text<'a>>,
}
