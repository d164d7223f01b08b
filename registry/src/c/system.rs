//! What is built in of the system's headers, which are never opened.

use super::{Target, predefined::LINUX};
use crate::ir::{Condition, Primitive};

/// Each list has names without `.h`. These come with the compiler.
const FREESTANDING: &str = "arm_neon float intrin iso646 stdalign stdarg stdatomic stdbool stddef \
    stdnoreturn x86intrin";
const HOSTED: &str = "alloca assert complex ctype errno features fenv inttypes limits locale malloc \
    math memory stdint stdio stdlib string strings tgmath uchar wchar wctype";
/// These, and all in the folders of POSIX, have more types than are built in.
const OPEN_ENDED: &str = "dirent dlfcn endian fcntl iconv netdb poll pthread pwd sched semaphore \
    setjmp signal termios threads time unistd";
const OF_VENDORS: &str = "AvailabilityMacros GL/gl OpenGL/gl TargetConditionals Windows basetsd \
    crtdefs sal windef windows";

const GLIBC: &str = "
__GLIBC__ 2
__GLIBC_MINOR__ 36
__GLIBC_PREREQ(major, minor) ((major) * 100 + (minor) <= 236)
__GNUC_PREREQ(major, minor) ((major) * 100 + (minor) <= 1202)
__WORDSIZE (8 * __SIZEOF_POINTER__)
__THROW
__THROWNL
__wur
__nonnull(parameters)
__attribute_const__
__attribute_malloc__
__attribute_pure__";

const BYTE_ORDER: &str = "
__LITTLE_ENDIAN 1234
__BIG_ENDIAN 4321
__BYTE_ORDER 1234
LITTLE_ENDIAN 1234
BIG_ENDIAN 4321
BYTE_ORDER 1234";

const FLOAT: &str = "
FLT_RADIX 2
FLT_DIG 6
FLT_MANT_DIG 24
FLT_MAX 0x1.fffffep127f
FLT_MIN 0x1p-126f
FLT_EPSILON 0x1p-23f
DBL_DIG 15
DBL_MANT_DIG 53
DBL_MAX 0x1.fffffffffffffp1023
DBL_MIN 0x1p-1022
DBL_EPSILON 0x1p-52";

/// One of the system's headers.
pub struct SystemHeader {
    /// Lines of what would follow `#define`.
    pub macros: Vec<&'static str>,
    /// Whether a type that is not known may be one of its own.
    pub is_open_ended: bool,
}

pub fn system_header(name: &str, target: Target) -> Option<SystemHeader> {
    let stem = name.strip_suffix(".h")?;
    let is_in = |list: &str| list.split(' ').any(|it| it == stem);
    let folders = ["arpa/", "net/", "netinet/", "sys/"];
    let is_open_ended = is_in(OPEN_ENDED) || folders.iter().any(|it| stem.starts_with(it));
    let is_of_libc = is_open_ended || is_in(HOSTED);
    if !(is_of_libc || is_in(FREESTANDING) || is_in(OF_VENDORS) || stem.ends_with("mmintrin")) {
        return None;
    }
    let (is_linux, is_windows) = (target.meets(LINUX), target.meets(Condition::WINDOWS));
    let has_limits = is_in("dirent limits sys/param");
    let has_byte_order = is_in("arpa/inet endian netinet/in sys/param sys/socket")
        || !is_windows && is_in("stdlib sys/types");
    let macros = [
        (is_of_libc && is_linux, GLIBC),
        (is_of_libc && !is_windows, "__BEGIN_DECLS\n__END_DECLS"),
        (has_byte_order, BYTE_ORDER),
        (has_limits && is_linux, "PATH_MAX 4096\nNAME_MAX 255"),
        (has_limits && !is_windows, "PATH_MAX 1024\nNAME_MAX 255"),
        (stem == "float", FLOAT),
        (stem == "stdbool", "true 1\nfalse 0\n__bool_true_false_are_defined 1"),
        (stem == "stdnoreturn", "noreturn _Noreturn"),
        (stem == "complex", "complex _Complex"),
        (stem == "stdio", "EOF (-1)\nSEEK_SET 0\nSEEK_CUR 1\nSEEK_END 2"),
        (stem == "stdio" && is_linux, "BUFSIZ 8192"),
        (stem == "stdio", if is_windows { "BUFSIZ 512" } else { "BUFSIZ 1024" }),
        (stem == "math", "INFINITY __builtin_inff()\nNAN __builtin_nanf(0)"),
        (stem == "math", "HUGE_VAL __builtin_inf()\nHUGE_VALF INFINITY"),
        (stem == "TargetConditionals", "TARGET_OS_MAC 1\nTARGET_OS_OSX 1"),
        (is_in("Windows windef windows"), "WINAPI __stdcall\nAPIENTRY __stdcall"),
        (is_in("Windows windef windows"), "CALLBACK __stdcall\nMAX_PATH 260"),
    ];
    let macros = macros.iter().filter(|it| it.0).map(|it| it.1).collect();
    Some(SystemHeader { macros, is_open_ended })
}

/// Whether `tag` is that of a struct of the system's, whose layout is not built in.
pub fn is_system_tag(tag: &str) -> bool {
    #[rustfmt::skip]
    return matches!(tag,
        "in6_addr" | "in_addr" | "iovec" | "sockaddr" | "sockaddr_in" | "sockaddr_in6"
        | "sockaddr_storage" | "stat" | "timespec" | "timeval" | "tm");
}

/// What a type of the system's headers is.
#[derive(PartialEq)]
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
        "uid_t" | "gid_t" | "socklen_t" if !is_windows => Number(UInt),
        "mode_t" if !is_windows => Number(if target.meets(LINUX) { UInt } else { UShort }),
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
        "va_list" | "__builtin_va_list" | "max_align_t" | "jmp_buf" | "fd_set" | "fpos_t"
        | "clock_t" | "int_fast16_t" | "uint_fast16_t" | "int_fast32_t" | "uint_fast32_t"
        | "_Float16" | "__fp16" | "__bf16" | "__float128" | "__int128_t" | "__uint128_t" => Unknown,
        _ if name.starts_with("pthread_") || name.starts_with("atomic_") => Unknown,
        _ => return None,
    })
}
