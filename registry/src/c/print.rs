//! Writes the IR's types and formulas as C, in a form that reads back the same.

use super::{expression::precedence, pragma::PACK};
use crate::ir::{BinaryOp, Expr, Field, Primitive, Record, Signature, Type, UnaryOp};
use std::fmt::{self, Display};

impl Primitive {
    /// Its name in C.
    pub fn c_name(self) -> &'static str {
        match self {
            Self::Void => "void",
            Self::Bool => "_Bool",
            Self::Char => "char",
            Self::SChar => "signed char",
            Self::UChar => "unsigned char",
            Self::Short => "short",
            Self::UShort => "unsigned short",
            Self::Int => "int",
            Self::UInt => "unsigned int",
            Self::Long => "long",
            Self::ULong => "unsigned long",
            Self::LongLong => "long long",
            Self::ULongLong => "unsigned long long",
            Self::Float => "float",
            Self::Double => "double",
            Self::I8 => "int8_t",
            Self::U8 => "uint8_t",
            Self::I16 => "int16_t",
            Self::U16 => "uint16_t",
            Self::I32 => "int32_t",
            Self::U32 => "uint32_t",
            Self::I64 => "int64_t",
            Self::U64 => "uint64_t",
            Self::Size => "size_t",
            Self::PtrDiff => "ptrdiff_t",
            Self::IntPtr => "intptr_t",
            Self::UIntPtr => "uintptr_t",
        }
    }
}

impl Type {
    /// The C declaration of `name` with this type, such as `char name[64]`.
    pub fn declare(&self, name: &str) -> String {
        self.around(name, false)
    }

    /// Wraps the declarator `inner`, whose type this is.
    fn around(&self, inner: &str, is_const: bool) -> String {
        let qualifier = if is_const { "const " } else { "" };
        let pointer = || format!("*{qualifier}{inner}");
        let specified = |base: &str| match inner {
            "" => [qualifier, base].concat(),
            _ => [qualifier, base, " ", inner].concat(),
        };
        match self {
            Self::Primitive(primitive) => specified(primitive.c_name()),
            Self::Named(name) => specified(name),
            Self::Record(record) => specified(&record.to_string()),
            Self::Pointer { to, is_const } => match **to {
                Self::Array(..) => to.around(&format!("({})", pointer().trim_end()), *is_const),
                _ => to.around(pointer().trim_end(), *is_const),
            },
            Self::Array(element, length) => element.around(&format!("{inner}[{length}]"), is_const),
            Self::Function(signature) => signature.declare(&format!("({})", pointer().trim_end())),
        }
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.declare(""))
    }
}

impl Signature {
    /// The C prototype of a function called `name`, without the semicolon.
    pub fn declare(&self, name: &str) -> String {
        let params = if self.params.is_empty() { "void".into() } else { self.declare_params() };
        self.returns.declare(&format!("{name}({params})"))
    }

    /// The parameters in C, with commas between them, as `[safe]` and `[relied_on]` record them.
    pub fn declare_params(&self) -> String {
        let params = self.params.iter().map(|param| param.ty.declare(&param.name));
        params.collect::<Vec<_>>().join(", ")
    }
}

fn write_alignment(f: &mut fmt::Formatter<'_>, align: Option<u32>) -> fmt::Result {
    align.map_or(Ok(()), |align| write!(f, " __attribute__((aligned({align})))"))
}

fn write_packed(f: &mut fmt::Formatter<'_>, is_packed: bool) -> fmt::Result {
    f.write_str(if is_packed { " __attribute__((packed))" } else { "" })
}

impl Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_union { "union" } else { "struct" })?;
        write_alignment(f, self.align)?;
        write_packed(f, self.is_packed)?;
        self.pack.iter().try_for_each(|pack| write!(f, " {PACK}({pack})"))?;
        f.write_str(" {")?;
        self.fields.iter().try_for_each(|field| write!(f, " {field};"))?;
        f.write_str(" }")
    }
}

impl Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // After a closing brace, the attribute would be the struct's.
        if let Some(align) = self.align.filter(|_| self.name.is_none()) {
            write!(f, "_Alignas({align}) ")?;
        }
        f.write_str(&self.ty.declare(self.name.as_deref().unwrap_or("")))?;
        if let Some(bits) = self.bits {
            write!(f, " : {bits}")?;
        }
        write_packed(f, self.is_packed)?;
        write_alignment(f, self.align.filter(|_| self.name.is_some()))
    }
}

fn symbol(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Remainder => "%",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
    }
}

impl Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) if i64::try_from(*value).is_err() => write!(f, "{value:#x}"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Name(name) => f.write_str(name),
            Self::Unary(op, inner) => {
                f.write_str(if *op == UnaryOp::Negate { "-" } else { "~" })?;
                match **inner {
                    Self::Binary(..) => write!(f, "({inner})"),
                    Self::Unary(..) => write!(f, " {inner}"),
                    _ => write!(f, "{inner}"),
                }
            }
            Self::Binary(left, op, right) => {
                let own = precedence(symbol(*op));
                let operand = |operand: &Self, floor: u8| match operand {
                    Self::Binary(_, op, _) if precedence(symbol(*op)) < floor => {
                        format!("({operand})")
                    }
                    _ => operand.to_string(),
                };
                write!(f, "{} {} {}", operand(left, own), symbol(*op), operand(right, own + 1))
            }
        }
    }
}
