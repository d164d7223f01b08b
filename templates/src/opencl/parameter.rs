//! What a kernel says of a parameter, and whether an argument fits it.

use super::raw_at;
use super::{ArgKind, Given, Kernel, KernelArgAccessQualifier, KernelArgAddressQualifier, Mem};

/// OpenCL C's numbers, with Rust's names for them and their sizes. The C headers hold a `half` in a
/// `u16`.
const NUMBERS: [(&str, &str, usize); 11] = [
    ("char", "i8", 1),
    ("uchar", "u8", 1),
    ("short", "i16", 2),
    ("ushort", "u16", 2),
    ("half", "u16", 2),
    ("int", "i32", 4),
    ("uint", "u32", 4),
    ("long", "i64", 8),
    ("ulong", "u64", 8),
    ("float", "f32", 4),
    ("double", "f64", 8),
];

/// Rust's name for the numbers in a scalar or vector type of OpenCL C, and the whole type's size.
fn in_c_type(name: &str) -> Option<(&'static str, usize)> {
    let name = name.replace("unsigned ", "u").replace("signed ", "");
    let scalar = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let lanes = match &name[scalar.len()..] {
        "" => 1,
        "2" => 2,
        "3" | "4" => 4,
        "8" => 8,
        "16" => 16,
        _ => return None,
    };
    let number = NUMBERS.iter().find(|number| number.0 == scalar)?;
    Some((number.1, number.2 * lanes))
}

/// The numbers in a Rust type, if it is a number, a vector, or an array of those.
fn in_rust_type(name: &str) -> Option<&'static str> {
    let item = name.trim_start_matches('[').split(';').next()?;
    let is_wide = usize::BITS == 64;
    match item {
        "usize" => Some(if is_wide { "u64" } else { "u32" }),
        "isize" => Some(if is_wide { "i64" } else { "i32" }),
        _ => match item.split_once("::sys::vectors::cl_") {
            Some((_, vector)) => Some(in_c_type(vector)?.0),
            None => Some(NUMBERS.iter().find(|number| number.1 == item)?.1),
        },
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Value,
    Local,
    Buffer,
    Image,
    Pipe,
    Sampler,
    Queue,
}

impl Takes {
    fn words(self) -> &'static str {
        match self {
            Self::Value => "a value",
            Self::Local => "local memory",
            Self::Buffer => "a buffer",
            Self::Image => "an image",
            Self::Pipe => "a pipe",
            Self::Sampler => "a sampler",
            Self::Queue => "a queue",
        }
    }
}

/// A parameter, as `clGetKernelArgInfo` describes it.
pub(super) struct Parameter {
    takes: Takes,
    pub(super) type_name: String,
}

impl Parameter {
    /// `None` if the driver does not say.
    pub(super) fn of(kernel: &Kernel, index: u32) -> Option<Self> {
        use KernelArgAddressQualifier as Space;
        let type_name = kernel.arg_type_name(index).ok()?;
        let has_access = kernel.arg_access_qualifier(index).ok()? != KernelArgAccessQualifier::NONE;
        // `CL_KERNEL_ARG_TYPE_PIPE`, which a selection of an older version lacks.
        let is_pipe = kernel.arg_type_qualifier(index).ok()?.as_raw() & 1 << 3 != 0;
        let takes = match (&*type_name, kernel.arg_address_qualifier(index).ok()?) {
            _ if is_pipe => Takes::Pipe,
            ("sampler_t", _) => Takes::Sampler,
            ("queue_t", _) => Takes::Queue,
            _ if has_access && !type_name.ends_with('*') => Takes::Image,
            (_, Space::LOCAL) => Takes::Local,
            (_, Space::GLOBAL | Space::CONSTANT) => Takes::Buffer,
            _ => Takes::Value,
        };
        Some(Self { takes, type_name })
    }

    /// Why `given`, of `size` bytes, does not fit.
    pub(super) fn mismatch(&self, given: &Given, size: usize) -> Option<String> {
        let mut image = "";
        let is = match given.sort.kind {
            ArgKind::Unknown => return None,
            ArgKind::Value => Takes::Value,
            ArgKind::Local => Takes::Local,
            ArgKind::Buffer => Takes::Buffer,
            ArgKind::Sampler => Takes::Sampler,
            ArgKind::Queue => Takes::Queue,
            ArgKind::Mem => {
                // SAFETY: the argument is borrowed.
                let kind = unsafe { Mem::lent(raw_at(given.object)) }.mem_type().ok()?;
                match kind.name()?.trim_start_matches("CL_MEM_OBJECT_") {
                    "BUFFER" => Takes::Buffer,
                    "PIPE" => Takes::Pipe,
                    name => {
                        image = name;
                        Takes::Image
                    }
                }
            }
        };
        let wanted = in_c_type(self.type_name.trim_end_matches(['*', ' ']));
        // Drivers do not resolve typedefs, so an unknown name may stand for these.
        let may_be = matches!(is, Takes::Sampler | Takes::Queue) && wanted.is_none();
        if is != self.takes && !(may_be && self.takes == Takes::Value) {
            return Some(format!("it takes {}, not {}", self.takes.words(), is.words()));
        }
        let element = (given.sort.element)();
        match (is, wanted, in_rust_type(element)) {
            (Takes::Image, ..) => {
                let name =
                    self.type_name.strip_suffix("_t").filter(|name| name.starts_with("image"))?;
                let shape = name.replace("_msaa", "").replace("_depth", "").to_ascii_uppercase();
                (shape != image).then(|| format!("it was given a CL_MEM_OBJECT_{image}"))
            }
            // Bytes may hold anything.
            (Takes::Buffer | Takes::Local, _, Some("u8")) => None,
            (Takes::Buffer | Takes::Local, Some((ours, _)), Some(theirs)) if ours != theirs => {
                Some(format!("it was given elements of `{element}`"))
            }
            (Takes::Value, Some((ours, room)), theirs)
                if room != size || theirs.is_some_and(|theirs| theirs != ours) =>
            {
                Some(format!("it was given `{element}`"))
            }
            _ => None,
        }
    }
}
