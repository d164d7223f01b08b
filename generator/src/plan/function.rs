//! The plan of one call. A `Local` is a parameter or a variable, by its Rust name.

use super::{HandleKind, Name, Shape, Ty, TypeRef};
use khronogen_registry::ir;

/// `self` is the receiver.
pub(crate) type Local = String;

#[derive(Clone)]
pub(crate) struct Function<'a> {
    pub name: Name<'a>,
    pub command: &'a ir::Command,
    pub topic: String,
    pub signature: Signature,
    pub safety: Safety<'a>,
    pub dispatch: Dispatch,
    /// The handles that the runtime is to know of.
    pub objects: Vec<Object>,
    /// What is done before the call, in order.
    pub steps: Vec<Step>,
    /// One for each C parameter.
    pub arguments: Vec<Argument>,
    pub failure: Failure<'a>,
    /// Where C fills an array or an answer in.
    pub filling: Option<Filling>,
    /// Where C tells how many items it has, and then writes them: the count, and the arrays.
    pub listing: Option<(Local, Vec<(Local, Shape)>)>,
    pub undo: Option<Undo<'a>>,
    /// Where C writes into room that the runtime provides.
    pub fetching: Option<Fetching>,
    pub outputs: Vec<Output<'a>>,
    /// The handles that the outputs depend on.
    pub parents: Vec<Object>,
    /// The hook that an error passes through, with what it is about.
    pub on_error: Option<(&'a str, Option<Local>)>,
    /// The hook that the first output passes through.
    pub on_made: Option<&'a str>,
    /// For a call that registers a closure: the hook that ends the registration, if any does.
    pub until: Option<Option<&'a str>>,
}

impl Function<'_> {
    pub fn answers(&self) -> Option<&Answers> {
        self.filling.as_ref()?.answers.as_ref()
    }
}

/// What destroys the handles that a call made before it failed.
#[derive(Clone)]
pub(crate) struct Undo<'a> {
    pub made: Local,
    pub command: &'a ir::Command,
    /// For each of that one's parameters, the index of the argument that it gets; or a handle.
    pub arguments: Vec<Option<usize>>,
}

/// All that a caller depends on.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Signature {
    pub owner: Option<TypeRef>,
    /// For a method, whether it takes `&mut self`.
    pub receiver: Option<bool>,
    /// Each with its bound.
    pub generics: Vec<(&'static str, Option<String>)>,
    pub params: Vec<(Local, Ty)>,
    pub results: Vec<Ty>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Safety<'a> {
    Safe,
    /// With what the caller must uphold, if the overrides say.
    Unsafe(Option<&'a str>),
}

/// Which table a call goes through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dispatch {
    /// The process's, after the runtime's checks.
    Process,
    /// The one that the receiver carries, after the same.
    Carried,
    /// The receiver's own, with no checks, so that only the driver can make it fail.
    Table,
}

/// How a call that was made tells of failure.
#[derive(Clone, Default)]
pub(crate) enum Failure<'a> {
    #[default]
    Never,
    /// By its status. The constants are no failures, and with any the status is an output.
    Returned(Vec<&'a str>),
    /// By a negative status. These others say how it went, and wrap the outputs.
    Graded(Vec<&'a str>),
    /// By a status that it writes here.
    Written(Local),
    /// By null, or by zero.
    Null,
}

#[derive(Clone)]
pub(crate) struct Object {
    pub local: Local,
    pub is_reference: bool,
    pub is_slice: bool,
}

#[derive(Clone)]
pub(crate) enum Step {
    /// A hook may refuse these arguments.
    Check(String, Vec<Local>),
    /// It is refused inside a callback; with a local, only if that is true.
    MayBlock(Option<Local>),
    /// The runtime's function of this name makes C strings of it.
    ToText(Local, &'static str),
    PadTo(Local, usize),
    /// A property list may have been given a value that it cannot hold.
    RefuseFlaw {
        list: Local,
        is_optional: bool,
    },
    Zeroed(Local, ir::Type),
    /// The default of this type; with an amount, a `Vec` of so many.
    Blank(Local, Shape, Option<Amount>),
    /// A slice must have so many items, unless it is left out.
    Expect {
        of: Local,
        amount: Amount,
        is_optional: bool,
    },
    /// A count that C changes, which starts as the length of a slice.
    Room {
        count: Local,
        of: Local,
    },
    /// From a slice of slices to an array of their starts.
    ToStarts(Local),
    /// From elements to bytes.
    ToBytes(Local),
    /// From a slice of references to an array of C's handles.
    ToRawHandles(Local),
    /// Sets `count`, or checks it if `first` has set it.
    Count {
        count: Local,
        of: Local,
        in_bytes: bool,
        first: Option<Local>,
        is_optional: bool,
    },
    Register {
        runs_once: bool,
    },
    /// Readies the call's place on its queue, for this request.
    Enqueue(Local),
}

#[derive(Clone)]
pub(crate) enum Amount {
    Count(Local),
    /// A field of a parameter.
    Field(Local, String),
}

#[derive(Clone)]
pub(crate) enum Argument {
    Zero,
    One,
    /// The address of a parameter.
    Lent(Local),
    Value(Local, Shape),
    OptionalHandle(Local),
    /// A handle that does not count as handed out.
    InertHandle(Local, HandleKind),
    Count(Local),
    SizeOf(Shape),
    Text(Local),
    CStr {
        of: Local,
        is_optional: bool,
    },
    /// The address of a variable that has C's layout; of its items, if it is a `Vec`.
    Place {
        of: Local,
        is_vec: bool,
    },
    /// A pointer to what has C's layout.
    Cast(Local),
    Address {
        of: Local,
        is_optional: bool,
        is_mut: bool,
    },
    /// A slice. Unless it is `never_null`, an empty one is null.
    Items {
        of: Local,
        is_optional: bool,
        is_mut: bool,
        never_null: bool,
    },
    RawHandles(Local),
    /// A property list of this type.
    List {
        of: Local,
        list: TypeRef,
        is_optional: bool,
        never_null: bool,
    },
    Out(Local),
    Request(Local),
    /// The function of this closure type.
    Trampoline(String),
    Token,
}

impl Argument {
    /// What it is made from.
    pub fn local(&self) -> Option<&str> {
        match self {
            Self::Zero | Self::One | Self::SizeOf(_) | Self::Trampoline(_) | Self::Token => None,
            Self::Address { of, .. } | Self::Items { of, .. } | Self::List { of, .. } => Some(of),
            Self::Value(of, _) | Self::InertHandle(of, _) | Self::OptionalHandle(of) => Some(of),
            Self::CStr { of, .. } | Self::Place { of, .. } | Self::Cast(of) => Some(of),
            Self::Count(of) | Self::Text(of) | Self::RawHandles(of) => Some(of),
            Self::Out(of) | Self::Request(of) | Self::Lent(of) => Some(of),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Filling {
    /// `None` where C takes the room in `total`.
    pub room: Option<Local>,
    pub items: Local,
    pub total: Local,
    pub answers: Option<Answers>,
}

/// The call is made in a closure, perhaps more than once.
#[derive(Clone)]
pub(crate) struct Fetching {
    /// The runtime's function that takes the closure.
    pub by: &'static str,
    /// The parameter that says what is asked for, which that function gets too.
    pub query: Option<Local>,
    /// The closure's parameters. Not every command has a use for each.
    pub locals: Vec<Option<Local>>,
    pub items: Local,
}

#[derive(Clone)]
pub(crate) struct Answers {
    /// The index of the C parameter that says which query.
    pub selector: usize,
    /// The type of each query's answer, if there is to be a function that gives any as text.
    pub types: Vec<(i128, Ty)>,
}

#[derive(Clone)]
pub(crate) struct Output<'a> {
    pub source: Source,
    pub shape: Shape,
    pub c_type: &'a ir::Type,
    pub is_nullable: bool,
    pub is_borrowed: bool,
    pub released_by: Option<String>,
    /// Whether it keeps the call's parents alive.
    pub keeps_parents: bool,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Source {
    Returned,
    Written(Local),
    Filled(Local),
    Requested(Local),
    /// As the runtime gives it.
    Fetched(Local),
    /// A count, as a `usize`.
    Length(Local),
}

/// A method that asks one query.
#[derive(Clone)]
pub(crate) struct Query<'a> {
    pub name: Name<'a>,
    pub signature: Signature,
    pub safety: Safety<'a>,
    /// The function that answers it.
    pub by: Name<'a>,
    pub arguments: Vec<QueryArgument>,
    pub topic: String,
}

#[derive(Clone)]
pub(crate) enum QueryArgument {
    Passed(Local),
    /// The member of this group that stands for the query.
    Selector(TypeRef, String),
    /// A slice of this alone, or an empty one.
    Input(Option<Local>),
}
