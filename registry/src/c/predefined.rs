//! The macros that a target's compiler defines, and the limits that are always there.

use super::Target;
use crate::ir::Condition;

/// Each line is what would follow `#define`.
const EVERYWHERE: &str = "
__STDC__ 1
__STDC_HOSTED__ 1
__STDC_VERSION__ 201112L
__ORDER_LITTLE_ENDIAN__ 1234
__ORDER_BIG_ENDIAN__ 4321
__ORDER_PDP_ENDIAN__ 3412
__BYTE_ORDER__ 1234
__FLOAT_WORD_ORDER__ 1234
__CHAR_BIT__ 8
__SIZEOF_SHORT__ 2
__SIZEOF_INT__ 4
__SIZEOF_LONG_LONG__ 8
__SIZEOF_FLOAT__ 4
__SIZEOF_DOUBLE__ 8
__SCHAR_MAX__ SCHAR_MAX
__SHRT_MAX__ SHRT_MAX
__INT_MAX__ INT_MAX
__LONG_MAX__ LONG_MAX
__LONG_LONG_MAX__ LLONG_MAX
__SIZE_MAX__ SIZE_MAX
__INTPTR_MAX__ INTPTR_MAX
__UINTPTR_MAX__ UINTPTR_MAX
__SIZE_TYPE__ size_t
__PTRDIFF_TYPE__ ptrdiff_t
__INTPTR_TYPE__ intptr_t
__UINTPTR_TYPE__ uintptr_t
__builtin_huge_val() (1.0 / 0.0)
__builtin_huge_valf() (1.0f / 0.0f)
__builtin_inf() (1.0 / 0.0)
__builtin_inff() (1.0f / 0.0f)
__builtin_nan(payload) (0.0 / 0.0)
__builtin_nanf(payload) (0.0f / 0.0f)
NULL ((void *) 0)
CHAR_BIT 8
INT8_C(n) n
UINT8_C(n) n
INT16_C(n) n
UINT16_C(n) n
INT32_C(n) n
UINT32_C(n) n##U
INT64_C(n) n##LL
UINT64_C(n) n##ULL
INTMAX_C(n) n##LL
UINTMAX_C(n) n##ULL";

/// What depends on the target. Windows has both Microsoft's names for the processor and gcc's, as
/// clang has there, since a library may have been built by any of the three.
const BY_TARGET: &[(Condition, &str)] = &[
    (
        Condition::NOT_WINDOWS,
        "__GNUC__ 12\n__GNUC_MINOR__ 2\n__GNUC_PATCHLEVEL__ 0\n__SIZEOF_WCHAR_T__ 4",
    ),
    (LINUX, "__linux__ 1\n__linux 1\n__gnu_linux__ 1\n__unix__ 1\n__unix 1\n__ELF__ 1"),
    (Condition::APPLE, "__APPLE__ 1\n__MACH__ 1\n__LITTLE_ENDIAN__ 1"),
    (Condition::WINDOWS, "_WIN32 1\n_MSC_VER 1930\n_MSC_FULL_VER 193000000\n_MSC_EXTENSIONS 1"),
    (Condition::WINDOWS, "_INTEGRAL_MAX_BITS 64\n__SIZEOF_WCHAR_T__ 2\n__SIZEOF_LONG__ 4"),
    (Condition::POINTER_32, "__SIZEOF_POINTER__ 4\n__SIZEOF_SIZE_T__ 4\n__SIZEOF_PTRDIFF_T__ 4"),
    (Condition::POINTER_32, "__SIZEOF_LONG__ 4\n__i386__ 1\n__i386 1\n__i686__ 1"),
    (Condition::POINTER_64, "__SIZEOF_POINTER__ 8\n__SIZEOF_SIZE_T__ 8\n__SIZEOF_PTRDIFF_T__ 8"),
    (UNIX_64, "__LP64__ 1\n_LP64 1\n__SIZEOF_LONG__ 8\n__SIZEOF_INT128__ 16"),
    (LINUX.and(Condition::POINTER_32), "__ILP32__ 1\n_ILP32 1"),
    (X86_64, "__x86_64__ 1\n__x86_64 1\n__amd64__ 1\n__amd64 1"),
    (X86_64.and(Condition::NOT_WINDOWS), "__MMX__ 1\n__SSE__ 1\n__SSE2__ 1"),
    (
        Condition::AARCH64,
        "__aarch64__ 1\n__AARCH64EL__ 1\n__ARM_64BIT_STATE 1\n__ARM_ARCH 8\n__ARM_NEON 1",
    ),
    (Condition::AARCH64.and(Condition::APPLE), "__arm64__ 1\n__arm64 1"),
    (Condition::AARCH64.and(LINUX), "__CHAR_UNSIGNED__ 1"),
    (Condition::WINDOWS.and(Condition::POINTER_64), "_WIN64 1"),
    (Condition::WINDOWS.and(X86_64), "_M_X64 100\n_M_AMD64 100"),
    (Condition::WINDOWS.and(Condition::POINTER_32), "_M_IX86 600"),
    (Condition::WINDOWS.and(Condition::AARCH64), "_M_ARM64 1"),
];

pub const LINUX: Condition = Condition::NOT_WINDOWS.and(Condition::NOT_APPLE);
const UNIX_64: Condition = Condition::NOT_WINDOWS.and(Condition::POINTER_64);
const X86_64: Condition = Condition::X86.and(Condition::POINTER_64);

/// Lines of definitions that hold before any header is read.
pub fn macros(target: Target) -> impl Iterator<Item = &'static str> {
    let own = BY_TARGET.iter().filter(move |it| target.meets(it.0)).map(|it| it.1);
    let ranges = match target {
        Target::LinuxArm => "CHAR_MIN 0\nCHAR_MAX 255\nWCHAR_MIN 0U\nWCHAR_MAX 0xffffffffU",
        _ if target.meets(Condition::WINDOWS) => {
            "CHAR_MIN (-128)\nCHAR_MAX 127\nWCHAR_MIN 0\nWCHAR_MAX 0xffff"
        }
        _ => "CHAR_MIN (-128)\nCHAR_MAX 127\nWCHAR_MIN INT_MIN\nWCHAR_MAX INT_MAX",
    };
    own.chain([EVERYWHERE, ranges])
}
