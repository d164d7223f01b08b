//! What C says, as Rust that compiles only if the bindings agree.

/// One fact about a `sys` module.
#[derive(Debug, Clone)]
pub struct Claim {
    /// The kind of fact and the C name, such as `offset cl_image_desc.image_width`.
    pub key: String,
    /// One line of statements, for a `const` block.
    pub code: String,
}

/// The value of a C expression.
#[derive(Debug, Clone, Copy)]
pub enum Number {
    Integer(i128),
    Address(u64),
    Real(f64),
}

/// What the claims' code uses.
pub const PRELUDE: &str = r#"
#![allow(warnings)]
use core::{ffi::c_void, marker::PhantomData, mem::{offset_of, transmute}};

/// C gives most constants the type `int`, so the same bits with the other sign are the same value.
const fn is_same(ours: i128, bytes: usize, theirs: i128) -> bool {
    ours == theirs || (ours - theirs).abs() == 1 << (8 * bytes) && (ours < 0) != (theirs < 0)
}

/// Whether, of the bytes that these bits are in, just they are set.
const unsafe fn has_ones(bytes: *const u8, start: usize, width: usize) -> bool {
    let mut bit = start / 8 * 8;
    while bit < (start + width).next_multiple_of(8) {
        if (*bytes.add(bit / 8) >> bit % 8 & 1 == 1) != (start <= bit && bit < start + width) {
            return false;
        }
        bit += 1;
    }
    true
}
"#;

impl Claim {
    /// A constant, or a call of a macro, has this value.
    pub fn value(expression: &str, value: Number) -> Self {
        let ours = format!("sys::{expression}");
        let condition = match value {
            Number::Integer(n) => format!("is_same({ours} as i128, size_of_val(&{ours}), {n})"),
            Number::Address(address) => format!("transmute::<_, usize>({ours}) == {address}"),
            Number::Real(real) if real.is_nan() => format!("{ours}.is_nan()"),
            Number::Real(real) => format!("({ours} as f64).to_bits() == {}", real.to_bits()),
        };
        Self::new("value", expression, format!("assert!({condition})"))
    }

    /// A type has this size.
    pub fn size(name: &str, bytes: i128) -> Self {
        Self::new("size", name, format!("let _: [(); {bytes}] = [(); size_of::<sys::{name}>()]"))
    }

    /// A type has this alignment.
    pub fn align(name: &str, bytes: i128) -> Self {
        Self::new("align", name, format!("let _: [(); {bytes}] = [(); align_of::<sys::{name}>()]"))
    }

    /// A field has this offset.
    pub fn offset(field: &FieldPath, bytes: i128) -> Self {
        let offset = format!("offset_of!(sys::{}, {})", field.record, field.in_rust.join("."));
        Self::new("offset", &field.key(), format!("let _: [(); {bytes}] = [(); {offset}]"))
    }

    /// A field has this Rust type.
    pub fn field_type(field: &FieldPath, ty: &str) -> Self {
        let (record, path) = (&field.record, field.in_rust.join("."));
        // Behind `*mut`, no type coerces to another.
        let code = format!("let _ = |mut it: sys::{record}| -> *mut {ty} {{ &raw mut it.{path} }}");
        Self::new("type", &field.key(), code)
    }

    /// The record at `path` has a bit-field of this Rust type, with this first bit and width.
    pub fn bits(path: &FieldPath, name: &str, ty: &str, (start, width): (u64, u64)) -> Self {
        let within = String::from_iter(path.in_rust.iter().map(|field| format!(".{field}")));
        let (ones, read_back) = match ty {
            "bool" => ("true".to_owned(), "1".to_owned()),
            _ => (
                format!("!(0 as {ty})"),
                format!("if <{ty}>::MIN == 0 {{ (1 << {width}) - 1 }} else {{ -1 }}"),
            ),
        };
        let code = format!(
            "let mut it = core::mem::zeroed::<sys::{}>(){within}; it.set_{name}({ones}); \
             assert!(has_ones(&raw const it as _, {start}, {width}) && it.r#{name}() as i128 == {read_back})",
            path.record
        );
        Self::new("bits", &path.join(name).key(), code)
    }

    /// A typedef stands for this Rust type.
    pub fn alias(name: &str, ty: &str) -> Self {
        Self::new("type", name, format!("let _: PhantomData<{ty}> = PhantomData::<sys::{name}>"))
    }

    /// A command takes and returns these Rust types.
    pub fn signature(name: &str, params: &[String], returns: &str) -> Self {
        let ty = format!("unsafe fn(&sys::Commands, {}) -> {returns}", params.join(", "));
        Self::new("signature", name, format!("let _: {ty} = sys::Commands::{name}"))
    }

    fn new(kind: &str, name: &str, code: String) -> Self {
        Self { key: format!("{kind} {name}"), code }
    }
}

/// The way from a named struct or union to one of its fields, at any depth.
#[derive(Debug, Clone)]
pub struct FieldPath {
    pub record: String,
    /// C leaves out the members that have no name.
    pub in_c: Vec<String>,
    in_rust: Vec<String>,
}

impl FieldPath {
    /// The record itself.
    pub fn new(record: &str) -> Self {
        Self { record: record.into(), in_c: Vec::new(), in_rust: Vec::new() }
    }

    /// On to the member of this name.
    pub fn join(&self, member: &str) -> Self {
        let mut path = self.clone();
        path.in_c.push(member.into());
        path.in_rust.push(format!("r#{member}"));
        path
    }

    /// On to a member without a name, after `earlier` others of its kind.
    pub fn join_anonymous(&self, earlier: usize) -> Self {
        let mut path = self.clone();
        path.in_rust.push(format!("anon{earlier}"));
        path
    }

    fn key(&self) -> String {
        format!("{}.{}", self.record, self.in_c.join("."))
    }
}
