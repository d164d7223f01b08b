//! The keys of each section of an overrides file.

use super::values::{CType, DataType, Identifier, RustPath, TypeName};
use crate::ir::{Length, Type};
use serde::Deserialize;
use std::collections::BTreeMap;

/// Declares a section that a file has once. A later file replaces the keys that it gives.
macro_rules! single_facts {
    ($(#[$doc:meta])* pub struct $name:ident { $($(#[$key_doc:meta])* pub $key:ident: $ty:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$key_doc])* pub $key: $ty,)*
        }

        impl $name {
            pub(super) fn extend(&mut self, later: Self) {
                $(if later.$key != <$ty>::default() { self.$key = later.$key; })*
            }
        }
    };
}

single_facts! {
    /// `[api]`
    pub struct ApiFacts {
        /// The API's name in prose.
        pub title: Option<String>,
        /// Its module in the generated crate.
        pub module: Option<Identifier>,
        /// What its C names begin with, longest first.
        pub prefixes: Vec<String>,
        /// Runs of letters that are one word, where case alone would split them wrongly.
        pub words: Vec<String>,
        /// The first words of names that get files of their own, where no provider gives a topic.
        pub topics: Vec<Identifier>,
        /// Whether the API exists on 64-bit targets only.
        pub only_64_bit: bool,
        /// Whether to disregard the alignments on the spec's typedefs, as its C headers have none.
        pub unaligned_typedefs: bool,
        /// The type of sets of flags: a typedef of it is a group of flags.
        pub flags_type: Option<Identifier>,
        /// The type of constants that have no other. With it, groups need not be typedefs.
        pub constant_type: Option<Identifier>,
        /// The address of a core command's reference page, with `{}` for its name.
        pub command_page: Option<String>,
        /// The address of an extension's page, by vendor, with `other` for the rest. `{}` stands for
        /// its name, `{short}` for its name without the prefix, and `{vendor}` for its vendor.
        pub extension_pages: BTreeMap<String, String>,
        /// The address of the API's reference as a whole.
        pub reference: Option<String>,
        /// The names of the system's library, by `target_os`, with `other` for the rest.
        pub libraries: BTreeMap<String, Vec<String>>,
        /// Other libraries, which export those of its commands that it does not.
        pub extra_libraries: Vec<String>,
        /// Where else to look for it. One may start with a variable: `$CUDA_HOME/lib64`.
        pub library_folders: Vec<String>,
        /// How the names begin of the files beside it that it opens, and may not find by itself.
        pub library_companions: Vec<String>,
        /// The files that define the types which the spec only names, by patterns of those.
        pub other_files: BTreeMap<String, String>,
        /// The command that tells of earlier calls' errors, one code at a time and then zero.
        pub error_query: Option<Identifier>,
        /// Two commands between which that must not be called.
        pub no_error_query_between: Option<[Identifier; 2]>,
        /// What to install when there is no library.
        pub install: String,
    }
}

single_facts! {
    /// `[typed]`
    pub struct TypedFacts {
        /// The return type that tells success from failure. Without one, no call returns a `Result`.
        pub status: Option<Identifier>,
        /// The status that asks for a list to be fetched again, with more room.
        pub incomplete: Option<Identifier>,
        /// Whether an extension's commands are methods of a value that proves the extension is there.
        pub extension_values: bool,
        /// Whether a pointer that is not `const`, in a command with no count, is to one result.
        pub pointers_are_results: bool,
    }
}

/// `[types]`: a definition, and where some systems have another, theirs.
#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a C type, a table of C types by system, or a table with `rust`"
)]
pub enum ForeignType {
    /// The same everywhere.
    Everywhere(CType),
    /// By system.
    #[allow(missing_docs)]
    BySystem { other: CType, windows: Option<CType>, apple: Option<CType>, android: Option<CType> },
    /// A Rust type. With a version its crate is a dependency, from `package` if that is given.
    #[allow(missing_docs)]
    Imported { rust: RustPath, version: Option<String>, package: Option<String> },
}

impl ForeignType {
    /// The definition on each system.
    pub fn all(&self) -> impl Iterator<Item = &Type> {
        let all = match self {
            Self::Everywhere(ty) => [Some(ty), None, None, None],
            Self::Imported { .. } => [None; 4],
            Self::BySystem { other, windows, apple, android } => {
                [Some(other), windows.as_ref(), apple.as_ref(), android.as_ref()]
            }
        };
        all.into_iter().flatten().map(|ty| &ty.0)
    }
}

/// Declares a section whose lines add up: each key that a later line gives replaces the earlier.
macro_rules! layered_facts {
    ($(#[$doc:meta])* $name:ident { $($(#[$attribute:meta])* $key:ident: $ty:ty,)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $($(#[$attribute])* pub $key: Option<$ty>,)*
        }

        impl<'a> FromIterator<&'a $name> for $name {
            fn from_iter<I: IntoIterator<Item = &'a $name>>(lines: I) -> Self {
                let mut sum = Self::default();
                for line in lines {
                    $(if line.$key.is_some() { sum.$key.clone_from(&line.$key); })*
                }
                sum
            }
        }
    };
}

layered_facts! {
    /// `[groups]`
    GroupFacts {
        /// Its C type, where the group is not a typedef.
        #[serde(rename = "type")]
        ty: CType,
        /// Bits, alternatives, or no group at all.
        kind: GroupKind,
        /// Patterns of other names that the spec has for it, in comments or on blocks.
        from: Vec<String>,
        /// What to take off its members' names.
        prefix: String,
        /// In a group of flags, the masks of the fields that hold alternatives.
        fields: Vec<u64>,
        /// Patterns of members that are never printed while another has their value.
        aliases: Vec<String>,
        /// The Rust name of the property list whose keys these are.
        list: Identifier,
        /// The constant that ends that list, where it is not zero.
        end: Identifier,
    }
}

/// What the members of a group are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GroupKind {
    /// Bits that combine.
    Flags,
    /// Alternatives.
    Values,
    /// Unrelated numbers: there is no group.
    None,
}

/// `[handles]`
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HandleFacts {
    /// The command that adds a reference.
    pub retain: Option<Identifier>,
    /// The command that gives the object up.
    pub release: Option<Identifier>,
    /// Whether the handle carries what it needs to be used: a table, a context, its parents.
    pub held: bool,
    /// Whether it may have one owner only, so is neither `Clone` nor `Sync`.
    pub exclusive: bool,
    /// How commands and queries spell it, longest first, to take that out of its methods' names.
    pub words: Vec<String>,
}

layered_facts! {
    /// `[commands]`
    CommandFacts {
        /// The parameter that becomes `self`, where it is not the first; `none` for no parameter.
        receiver: Identifier,
        /// The type whose method it is when no parameter becomes `self`.
        on: Identifier,
        /// Whether it waits for the device, which a callback must not.
        blocks: bool,
        /// A template's function that adds to the error, given the handle made or acted on.
        on_error: Identifier,
        /// A template's function that may refuse the call, given its arguments.
        check: Identifier,
        /// A template's function that takes what the call has made and its parents, and gives it back.
        on_made: Identifier,
        /// A template's method, as `Type::name`, that is its typed form in place of a generated one.
        template: String,
        /// The constants that it returns when it has not failed. With several, that one is a result.
        successes: Vec<Identifier>,
        /// What the caller must uphold.
        #[serde(rename = "unsafe")]
        contract: String,
    }
}

layered_facts! {
    /// `[params]`
    ParamKeys {
        /// A group, `bool`, `str`, `T`, a C typedef, or a type that a template defines.
        #[serde(rename = "type")]
        ty: TypeName,
        /// How many elements it points to; for `void *`, how many bytes.
        len: Length,
        /// How many elements the driver may read, where that is more than `len`. The rest are zero.
        padded_to: usize,
        /// The parameter that gives the size in bytes of the one value that it points to.
        size: Identifier,
        /// The parameter through which the driver says how many elements it has.
        total: Identifier,
        /// The parameter that says which query this one receives the answer to.
        query: Identifier,
        /// Whether it is the input that some queries take.
        input: bool,
        /// Whether it is a number of bytes that the caller gives in elements of `T`.
        elements: bool,
        /// Whether it may be null.
        nullable: bool,
        /// Whether the driver writes one value there, which is returned.
        out: bool,
        /// The trait, from a template, by which the caller asks for this result or declines it.
        request: Identifier,
        /// Whether the driver writes the call's status there.
        status: bool,
        /// Whether a null result means failure.
        null_fails: bool,
        /// Whether a handle that the driver gives is not the caller's to release, or the handles
        /// in a slice are references.
        borrowed: bool,
        /// The command that gives this result up, where that is not its type's own.
        release: Identifier,
        /// The command that destroys each of these results, when the call has made some and failed.
        undo: Identifier,
        /// Whether the call changes the object, which it then takes by `&mut`.
        mutates: bool,
        /// Whether the runtime need not learn of the call, so that passing the handle does not
        /// count as handing it out.
        inert: bool,
        /// Whether what the call makes must keep this object alive.
        parent: bool,
        /// Whether the call waits for the device when this is true, or is given this closure.
        blocks: bool,
        /// A template's function that may refuse the argument.
        check: Identifier,
        /// Whether the user never sees it: a command gets zero or null, a closure nothing.
        hidden: bool,
        /// Whether it stays as it is in C, whatever rules and patterns say.
        raw: bool,
        /// The closure type that stands for this function pointer.
        callback: Identifier,
        /// The keys that hold in a second function for the command, beside the first.
        or: Box<ParamKeys>,
        /// Whether the driver writes a few numbers there, or a list of `[series]`, which are returned.
        answer: bool,
        /// The parameter through which the driver says how much of `len` it has filled.
        written: Identifier,
        /// Whether it is one value, and its count is 1.
        single: bool,
    }
}

/// `[series]`
#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a table with `run`, or with `counted_by` and perhaps `times`"
)]
#[allow(missing_docs)]
pub enum Series {
    /// It is the first of so many constants, which a program counts up to.
    Run { run: u32 },
    /// It asks for a list, whose length is the answer to another constant, times a number.
    List { counted_by: Identifier, times: Option<u8> },
}

/// `[callbacks]`
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallbackFacts {
    /// How often the driver calls it.
    pub runs: Runs,
    /// When the driver calls it, for the documentation.
    pub when: String,
    /// A template's function that takes the registration over, to end it when the driver is done.
    pub until: Option<Identifier>,
    /// The constant that the driver gets as the result when the closure is gone or panics.
    pub otherwise: Option<Identifier>,
    /// Its C type, where no parameter of a command gives it.
    #[serde(rename = "type")]
    pub ty: Option<CType>,
    /// The constant or command that takes it, where no parameter is marked with it.
    pub taken_by: Option<Identifier>,
}

/// How often a callback runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Runs {
    /// At most once.
    Once,
    /// Any number of times, on any threads.
    Repeatedly,
}

/// `[queries]`
#[derive(Debug, Clone, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected a type such as `cl_uint` or `char[]`, or a table with `type` and `input`"
)]
pub enum QueryFacts {
    /// The type of the answer.
    Plain(DataType),
    /// The types of the answer and of the query's input.
    WithInput {
        /// The answer's.
        #[serde(rename = "type")]
        answer: DataType,
        /// The input's.
        input: DataType,
    },
}

impl QueryFacts {
    /// The type of the answer.
    pub fn answer(&self) -> &DataType {
        let (Self::Plain(answer) | Self::WithInput { answer, .. }) = self;
        answer
    }
}
