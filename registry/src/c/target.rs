//! The machines that a spec is read for. Nothing is taken from the one that does the reading.

use super::{Class, Operand};
use crate::ir::{Condition, Primitive};

/// A system on a processor: x86 of either width, or AArch64.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Target {
    Linux64,
    Windows64,
    Apple64,
    Linux32,
    Windows32,
    LinuxArm,
    WindowsArm,
    AppleArm,
}

impl Target {
    /// Every target.
    pub const ALL: &[Self] = &[
        Self::Linux64,
        Self::Windows64,
        Self::Apple64,
        Self::Linux32,
        Self::Windows32,
        Self::LinuxArm,
        Self::WindowsArm,
        Self::AppleArm,
    ];

    /// Those that differ in what Khronos's registries ask about.
    pub(crate) const OF_REGISTRIES: &[Self] = Self::ALL.split_at(5).0;

    /// Whether all the facts of `condition` hold here.
    pub fn meets(self, condition: Condition) -> bool {
        self.facts().implies(condition)
    }

    fn facts(self) -> Condition {
        const NEITHER: Condition = Condition::NOT_WINDOWS.and(Condition::NOT_APPLE);
        let system = match self {
            Self::Linux64 | Self::Linux32 | Self::LinuxArm => NEITHER,
            Self::Windows64 | Self::Windows32 | Self::WindowsArm => {
                Condition::WINDOWS.and(Condition::NOT_APPLE)
            }
            Self::Apple64 | Self::AppleArm => Condition::APPLE.and(Condition::NOT_WINDOWS),
        };
        system.and(match self {
            Self::Linux32 | Self::Windows32 => Condition::POINTER_32.and(Condition::X86),
            Self::LinuxArm | Self::WindowsArm | Self::AppleArm => {
                Condition::POINTER_64.and(Condition::AARCH64)
            }
            _ => Condition::POINTER_64.and(Condition::X86),
        })
    }

    /// The one of `others` that is most like this: by its system, then its pointers.
    pub fn nearest(self, others: impl DoubleEndedIterator<Item = Self>) -> Option<Self> {
        let facts = [Condition::WINDOWS, Condition::APPLE, Condition::POINTER_32, Condition::X86];
        others.rev().max_by_key(|other| facts.map(|fact| other.meets(fact) == self.meets(fact)))
    }

    pub(crate) fn pointer_bits(self) -> u32 {
        if matches!(self, Self::Linux32 | Self::Windows32) { 32 } else { 64 }
    }

    pub(crate) fn class_of(self, primitive: Primitive) -> Class {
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
            "LLONG" | "INT64" | "INTMAX" => (LongLong, LongLong),
            "ULLONG" | "UINT64" | "UINTMAX" => (ULongLong, ULongLong),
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
