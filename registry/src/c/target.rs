//! The machines that a spec is read for. Nothing is taken from the one that does the reading.

use super::{Class, Operand};
use crate::ir::{Condition, Primitive};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Linux64,
    Windows64,
    Apple64,
    Linux32,
    Windows32,
}

impl Target {
    pub const ALL: &[Self] =
        &[Self::Linux64, Self::Windows64, Self::Apple64, Self::Linux32, Self::Windows32];

    pub fn meets(self, condition: Condition) -> bool {
        const NEITHER: Condition = Condition::NOT_WINDOWS.and(Condition::NOT_APPLE);
        let system = match self {
            Self::Linux64 | Self::Linux32 => NEITHER,
            Self::Windows64 | Self::Windows32 => Condition::WINDOWS.and(Condition::NOT_APPLE),
            Self::Apple64 => Condition::APPLE.and(Condition::NOT_WINDOWS),
        };
        let width =
            if self.pointer_bits() == 32 { Condition::POINTER_32 } else { Condition::POINTER_64 };
        system.and(width).implies(condition)
    }

    pub fn pointer_bits(self) -> u32 {
        if matches!(self, Self::Linux32 | Self::Windows32) { 32 } else { 64 }
    }

    pub fn class_of(self, primitive: Primitive) -> Class {
        use Primitive::*;
        let long = if self.meets(Condition::WINDOWS) { 32 } else { self.pointer_bits() };
        let (bits, signed) = match primitive {
            Void => return Class::Other,
            Float => return Class::Float { bits: 32 },
            Double => return Class::Float { bits: 64 },
            Char | SChar | I8 => (8, true),
            Bool | UChar | U8 => (8, false),
            Short | I16 => (16, true),
            UShort | U16 => (16, false),
            Int | I32 => (32, true),
            UInt | U32 => (32, false),
            Long => (long, true),
            ULong => (long, false),
            LongLong | I64 => (64, true),
            ULongLong | U64 => (64, false),
            PtrDiff | IntPtr => (self.pointer_bits(), true),
            Size | UIntPtr => (self.pointer_bits(), false),
        };
        Class::Int { bits, signed }
    }

    /// The macros that the target's compiler defines, as names and values.
    pub(super) fn predefined(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        const STANDARD: &[(&str, &str)] = &[("__STDC__", "1"), ("__STDC_VERSION__", "201112L")];
        const GNU: &[(&str, &str)] = &[("__GNUC__", "12"), ("__GNUC_MINOR__", "0")];
        const LINUX: &[(&str, &str)] = &[("__linux__", "1"), ("__unix__", "1")];
        const LP64: &[(&str, &str)] = &[("__LP64__", "1"), ("_LP64", "1")];
        const WINDOWS: &[(&str, &str)] = &[("_WIN32", "1"), ("_MSC_VER", "1930")];
        let sets: &[&[(&str, &str)]] = match self {
            Self::Linux64 => &[STANDARD, GNU, LINUX, LP64],
            Self::Linux32 => &[STANDARD, GNU, LINUX],
            Self::Apple64 => &[STANDARD, GNU, LP64, &[("__APPLE__", "1")]],
            Self::Windows64 => &[STANDARD, WINDOWS, &[("_WIN64", "1")]],
            Self::Windows32 => &[STANDARD, WINDOWS],
        };
        sets.iter().copied().flatten().copied()
    }

    /// A limit of <limits.h> or <stdint.h>, such as `SIZE_MAX`.
    pub(super) fn standard_limit(self, name: &str) -> Option<Operand> {
        use Primitive::*;
        let (stem, end) = name.rsplit_once('_')?;
        let (of, ty) = match stem {
            "SCHAR" | "INT8" => (I8, Int),
            "UCHAR" | "UINT8" => (U8, Int),
            "SHRT" | "INT16" => (I16, Int),
            "USHRT" | "UINT16" => (U16, Int),
            "INT" | "INT32" => (Int, Int),
            "UINT" | "UINT32" => (UInt, UInt),
            "LONG" => (Long, Long),
            "ULONG" => (ULong, ULong),
            "LLONG" | "INT64" => (LongLong, LongLong),
            "ULLONG" | "UINT64" => (ULongLong, ULongLong),
            "SIZE" => (Size, Size),
            "PTRDIFF" => (PtrDiff, PtrDiff),
            "INTPTR" => (IntPtr, IntPtr),
            "UINTPTR" => (UIntPtr, UIntPtr),
            _ => return None,
        };
        let range = self.class_of(of).range()?;
        match end {
            "MAX" => Some(Operand::int(*range.end(), ty, self)),
            "MIN" if *range.start() < 0 => Some(Operand::int(*range.start(), ty, self)),
            _ => None,
        }
    }
}
