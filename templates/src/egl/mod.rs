//! The list of EGL's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[template!("sys", with_extensions: eglGetProcAddress)],
    runtime: &[template!(".", entry:
            eglGetError eglGetProcAddress eglQueryString eglGetCurrentDisplay EGL_EXTENSIONS
            EGL_SUCCESS)],
    extras: &[template!(".", headless:
            eglGetPlatformDisplayEXT eglQueryDevicesEXT EGL_PLATFORM_DEVICE_EXT
            EGL_PLATFORM_SURFACELESS_MESA eglBindAPI eglChooseConfig eglCreateContext
            eglDestroyContext eglGetCurrentContext eglInitialize eglMakeCurrent
            EGL_CONTEXT_MAJOR_VERSION EGL_CONTEXT_MINOR_VERSION EGL_CONTEXT_OPENGL_PROFILE_MASK
            EGL_RENDERABLE_TYPE EGL_SURFACE_TYPE)],
    support: &[support::CONVERT, support::ELEMENT, support::ERROR, support::PROPERTIES],
};
