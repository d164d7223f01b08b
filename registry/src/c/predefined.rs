//! The macros that a target's compiler and its standard headers define.

use super::Target;
use crate::ir::{Condition, Primitive};

/// Each line is what would follow `#define`.
const EVERYWHERE: &str = "
__STDC__ 1
__STDC_HOSTED__ 1
__STDC_VERSION__ 201112L
__ORDER_LITTLE_ENDIAN__ 1234
__ORDER_BIG_ENDIAN__ 4321
__ORDER_PDP_ENDIAN__ 3412
__BYTE_ORDER__ 1234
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

const LINUX: Condition = Condition::NOT_WINDOWS.and(Condition::NOT_APPLE);
const UNIX_64: Condition = Condition::NOT_WINDOWS.and(Condition::POINTER_64);
const X86_64: Condition = Condition::X86.and(Condition::POINTER_64);

/// Lines of definitions that hold before any header is read.
pub fn macros(target: Target) -> impl Iterator<Item = &'static str> {
    let own = BY_TARGET.iter().filter(move |it| target.meets(it.0)).map(|it| it.1);
    let char_range = match target {
        Target::LinuxArm => "CHAR_MIN 0\nCHAR_MAX 255",
        _ => "CHAR_MIN (-128)\nCHAR_MAX 127",
    };
    own.chain([EVERYWHERE, char_range])
}

/// The headers of C, POSIX, Windows and the compilers, without `.h`.
const SYSTEM_HEADERS: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale \
    math setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib stdnoreturn \
    string tgmath threads time uchar wchar wctype alloca dlfcn endian fcntl features malloc memory \
    pthread strings unistd basetsd crtdefs sal windef windows AvailabilityMacros \
    TargetConditionals arm_neon GL/gl OpenGL/gl";

/// If `name` is one of the system's headers, which are never opened, the definitions that it adds.
pub fn of_system_header(name: &str, target: Target) -> Option<&'static str> {
    let stem = name.strip_suffix(".h")?;
    Some(match stem {
        "stdbool" => "true 1\nfalse 0\n__bool_true_false_are_defined 1",
        "stdnoreturn" => "noreturn _Noreturn",
        "complex" => "complex _Complex",
        "math" => {
            "INFINITY __builtin_inff()\nNAN __builtin_nanf(0)\nHUGE_VAL __builtin_inf()\nHUGE_VALF INFINITY"
        }
        "float" => {
            "FLT_RADIX 2\nFLT_DIG 6\nFLT_MANT_DIG 24\nFLT_MAX 0x1.fffffep127f\nFLT_MIN 0x1p-126f
            FLT_EPSILON 0x1p-23f\nDBL_DIG 15\nDBL_MANT_DIG 53\nDBL_MAX 0x1.fffffffffffffp1023
            DBL_MIN 0x1p-1022\nDBL_EPSILON 0x1p-52"
        }
        "endian" | "sys/param" if target.meets(LINUX) => {
            "__LITTLE_ENDIAN 1234\n__BIG_ENDIAN 4321\n__BYTE_ORDER 1234
            LITTLE_ENDIAN 1234\nBIG_ENDIAN 4321\nBYTE_ORDER 1234"
        }
        "windows" | "Windows" | "windef" => {
            "WINAPI __stdcall\nAPIENTRY __stdcall\nCALLBACK __stdcall"
        }
        _ if stem.starts_with("sys/") || stem.ends_with("mmintrin") => "",
        "intrin" | "x86intrin" => "",
        _ => return SYSTEM_HEADERS.split(' ').any(|it| it == stem).then_some(""),
    })
}

/// What a type of the system's headers is.
pub enum SystemType {
    Number(Primitive),
    Address,
    /// 16 or 8 bytes of these, for the processor's vector registers.
    Vector(Primitive, u64),
    /// Only pointers to it are used.
    Opaque,
    /// It has a layout, which is not built in.
    Unknown,
}

/// Those that are beyond [`standard_type`](super::specifiers::standard_type).
pub fn system_type(name: &str, target: Target) -> Option<SystemType> {
    use {Primitive::*, SystemType::*};
    let is_windows = target.meets(Condition::WINDOWS);
    Some(match name {
        "GLbitfield" | "GLenum" | "GLuint" => Number(UInt),
        "GLint" | "GLsizei" => Number(Int),
        "int_least8_t" | "int_fast8_t" => Number(I8),
        "uint_least8_t" | "uint_fast8_t" => Number(U8),
        "int_least16_t" => Number(I16),
        "uint_least16_t" | "char16_t" => Number(U16),
        "int_least32_t" => Number(I32),
        "uint_least32_t" | "char32_t" => Number(U32),
        "int_least64_t" | "int_fast64_t" | "intmax_t" => Number(I64),
        "uint_least64_t" | "uint_fast64_t" | "uintmax_t" => Number(U64),
        "wchar_t" if is_windows => Number(U16),
        "wchar_t" => Number(if target == Target::LinuxArm { U32 } else { I32 }),
        "time_t" => Number(if is_windows { I64 } else { Long }),
        "off_t" => Number(Long),
        "pid_t" if !is_windows => Number(Int),
        "BOOL" if is_windows => Number(Int),
        "UINT" if is_windows => Number(UInt),
        "DWORD" if is_windows => Number(ULong),
        "HANDLE" | "HDC" | "HGLRC" | "HINSTANCE" | "HMODULE" | "HWND" if is_windows => Address,
        "__m128" => Vector(Float, 16),
        "__m128d" => Vector(Double, 16),
        "__m128i" => Vector(LongLong, 16),
        "__m64" => Vector(Int, 8),
        "FILE" => Opaque,
        "va_list" | "__builtin_va_list" | "max_align_t" | "jmp_buf" | "fpos_t" | "clock_t"
        | "int_fast16_t" | "uint_fast16_t" | "int_fast32_t" | "uint_fast32_t" | "_Float16"
        | "__fp16" | "__bf16" | "__float128" | "__int128_t" | "__uint128_t" => Unknown,
        _ if name.starts_with("pthread_") || name.starts_with("atomic_") => Unknown,
        _ => return None,
    })
}
