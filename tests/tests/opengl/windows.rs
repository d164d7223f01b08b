//! GLX, WGL, and a window from other crates.

use gpu_bindings::gl::{self, Gl};
use gpu_bindings::glx::{self, Headless, sys};
use gpu_bindings::wgl;
use khronogen_tests::{Need, Test, case, compile, display::Xvfb, paths, process};
use std::ffi::CString;

pub fn tests() -> Vec<Test> {
    vec![
        case!(glx_makes_contexts_on_any_thread).needs([Need::Xvfb]).isolated(),
        case!(glx_makes_contexts_on_the_gpu).needs([Need::GpuGlx]),
        case!(no_window_system_is_a_plain_error).env("DISPLAY", ":4711").needs([Need::Xvfb]),
        case!(a_window_from_winit_and_glutin_shows_what_is_drawn).needs([Need::Xvfb]),
    ]
}

fn glx_makes_contexts_on_any_thread() {
    let server = Xvfb::start();
    try_glx(Some(CString::new(server.name.clone()).unwrap()));
}

fn glx_makes_contexts_on_the_gpu() {
    try_glx(None);
}

fn try_glx(display: Option<CString>) {
    let make = |major| {
        let version =
            [(sys::GLX_CONTEXT_MAJOR_VERSION_ARB, major), (sys::GLX_CONTEXT_MINOR_VERSION_ARB, 2)];
        Headless::with(display.as_deref(), &version)
    };
    let try_one = |width| {
        let headless = make(3).unwrap();
        let glx = headless.glx();
        assert!(glx.version() >= (1, 4) && glx.has_extension("GLX_ARB_create_context"));
        assert!(
            !glx::proc_address(c"glXCushionSGI").is_null() && !glx.has(sys::Command::glXCushionSGI)
        );
        // For this Xlib would end the process.
        assert!(make(9).unwrap_err().to_string().starts_with("glXCreateContextAttribsARB failed"));
        // SAFETY: the first context is current, and its display open.
        unsafe {
            assert_eq!(glx.get_current_context(), headless.context());
            assert!(
                glx.get_client_string(headless.display(), sys::GLX_VERSION)
                    .unwrap()
                    .starts_with("1.")
            );
            let gl = Gl::load_with(glx::proc_address).unwrap();
            gl.viewport(0, 0, width, 1);
            assert_eq!(gl.get_integer::<[i32; 4]>(gl::GetPName::VIEWPORT), [0, 0, width, 1]);
        }
    };
    std::thread::scope(|scope| {
        for width in 1..=4 {
            scope.spawn(move || (0..3).for_each(|_| try_one(width)));
        }
    });
}

fn no_window_system_is_a_plain_error() {
    assert!(
        Headless::new(3, 3).unwrap_err().to_string().starts_with("could not open the X display")
    );
    assert!(
        wgl::Headless::new(3, 3).unwrap_err().to_string().ends_with("WGL is a part of Windows.")
    );
    assert!(wgl::proc_address(c"glClear").is_null());
}

fn a_window_from_winit_and_glutin_shows_what_is_drawn() {
    let (server, mut cargo) =
        (Xvfb::start(), compile::cargo(&paths::workspace().join("tests/programs/window")));
    cargo.args(["run", "--quiet", "--locked"]).env("DISPLAY", &server.name);
    assert_eq!(process::succeed(&mut cargo), "[FF0000, 0000FF] GL_NO_ERROR\n");
}
