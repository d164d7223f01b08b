//! The list of EGL's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[template!("sys", with_extensions: eglGetProcAddress)],
    runtime: &[template!(".", entry:
            eglGetError eglGetProcAddress eglQueryString eglGetCurrentDisplay EGL_EXTENSIONS
            EGL_SUCCESS)],
    extras: &[template!(".", headless:
            eglGetPlatformDisplay eglGetPlatformDisplayEXT eglQueryDevicesEXT
            EGL_PLATFORM_DEVICE_EXT EGL_PLATFORM_SURFACELESS_MESA)],
    support: &[support::CONVERT, support::ELEMENT, support::ERROR, support::PROPERTIES],
};
