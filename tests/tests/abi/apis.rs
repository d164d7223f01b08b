//! The C headers of each API.

use crate::gcc::Headers;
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
