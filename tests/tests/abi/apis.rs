//! The C headers of each API.

use crate::gcc::Headers;
use khronogen_tests::Need;
use std::path::Path;

/// The host's C compiler.
pub const GCC: &[&str] = &["gcc"];

/// The system's OpenCL headers, with every version's commands.
pub fn opencl(compiler: &[&str]) -> Headers {
    let includes = ["CL/cl.h", "CL/cl_ext.h", "CL/cl_gl.h", "CL/cl_egl.h"];
    headers(compiler, &["-DCL_TARGET_OPENCL_VERSION=300"], &includes, |file| {
        file == "cl.h" || file.starts_with("cl_")
    })
}

/// NVIDIA's headers, given the path of cudaGL.h.
pub fn cuda(compiler: &[&str], spec: &Path, defines: &[String]) -> Headers {
    let folder = ["-I", spec.parent().unwrap().to_str().unwrap()];
    let mut headers = headers(compiler, &folder, &["cudaGL.h"], |file| file.starts_with("cuda"));
    headers.command.extend(defines.iter().map(|define| format!("-D{define}")));
    headers
}

/// These headers of GL or GLES.
pub fn gl(compiler: &[&str], includes: &[&str]) -> Headers {
    headers(compiler, &["-DGL_GLEXT_PROTOTYPES"], includes, |file| file.starts_with("gl"))
}

/// The system's EGL headers.
pub fn egl(compiler: &[&str]) -> Headers {
    let includes = ["EGL/egl.h", "EGL/eglext.h"];
    headers(compiler, &["-DEGL_EGLEXT_PROTOTYPES"], &includes, |file| file.starts_with("egl"))
}

/// The system's GLX headers.
pub fn glx(compiler: &[&str]) -> Headers {
    headers(compiler, &["-DGLX_GLXEXT_PROTOTYPES"], &["GL/glx.h", "GL/glxext.h"], |file| {
        file.starts_with("glx") || ["X.h", "Xlib.h", "Xutil.h"].contains(&file)
    })
}

/// Windows' headers, with its handles as plain pointers.
pub fn wgl(compiler: &[&str]) -> Headers {
    let options = ["-DWGL_WGLEXT_PROTOTYPES", "-DNO_STRICT"];
    let mut headers = headers(compiler, &options, &["windows.h", "GL/gl.h"], |file| {
        ["wglext.h", "wingdi.h", "windef.h", "minwindef.h"].contains(&file)
    });
    headers.source +=
        "#undef DECLARE_HANDLE\n#define DECLARE_HANDLE(name) typedef struct name##__ *name\n";
    headers.source += "#include <GL/wglext.h>\n";
    headers
}

/// Vulkan's headers, with the provisional extensions and those of the usual window systems.
pub fn vulkan(compiler: &[&str], is_for_windows: bool) -> Headers {
    let folder = Need::VulkanHeaders.prefix().join("include");
    let systems: &[&str] = if is_for_windows { &["WIN32"] } else { &["WAYLAND", "XCB", "XLIB"] };
    // Its handles are then 64-bit integers everywhere, as ours are; and Windows' are plain pointers.
    let options = [
        "-I",
        folder.to_str().unwrap(),
        "-DVK_USE_64_BIT_PTR_DEFINES=0",
        "-DNO_STRICT",
        "-DVK_ENABLE_BETA_EXTENSIONS",
    ];
    let mut headers =
        headers(compiler, &options, &["vulkan/vulkan.h"], |file| file.starts_with("vulkan"));
    headers.command.extend(systems.iter().map(|system| format!("-DVK_USE_PLATFORM_{system}_KHR")));
    // This makes its `static const` flags constant expressions.
    headers.command.push("-O".into());
    headers
}

/// The system's OpenXR header.
pub fn openxr(compiler: &[&str]) -> Headers {
    let mut headers =
        headers(compiler, &["-DXR_EXTENSION_PROTOTYPES"], &["openxr/openxr.h"], |file| {
            file == "openxr.h"
        });
    headers.source.insert_str(0, "#define XR_DEFINE_HANDLE(object) typedef uint64_t object;\n");
    headers
}

fn headers(
    compiler: &[&str],
    options: &[&str],
    includes: &[&str],
    is_own: fn(&str) -> bool,
) -> Headers {
    // Khronos's headers serve every target, but a cross compiler doesn't look for them there.
    let command = [compiler, options, &["-idirafter", "/usr/include"]].concat();
    Headers {
        command: command.into_iter().map(String::from).collect(),
        source: includes.iter().map(|header| format!("#include <{header}>\n")).collect(),
        is_own,
    }
}
