//! OpenGL's lines, and the check of its errors.

use crate::{assert_lines, lines_of};
use gpu_bindings::gl::{self, ErrorCode, Gl, sys};
use gpu_bindings::{egl, trace};
use khronogen_tests::{Need, Test, case};
use std::{ptr, sync::Barrier, thread};

pub fn tests() -> Vec<Test> {
    let by_variable = Test::new("the_variable_turns_the_check_on", || {
        let (gl, _context) = start();
        // SAFETY: the context is current.
        unsafe { gl.line_width(-1.0) };
    });
    let all = [
        case!(constants_arrays_and_new_names_are_shown),
        case!(a_failed_call_is_named_and_its_error_kept),
        case!(errors_stay_with_their_contexts),
        by_variable.env("GPU_BINDINGS_CHECK_ERRORS", "1").judged_by(|output| {
            let printed = String::from_utf8_lossy(&output.stderr);
            assert_lines(
                &Vec::from_iter(printed.lines()),
                &["glLineWidth(width: -1.0) = void, * µs, failed with GL_INVALID_VALUE"],
            );
        }),
    ];
    all.into_iter().flat_map(|test| test.on_each([Need::Mesa, Need::GpuGl])).collect()
}

fn start() -> (Gl, egl::Headless) {
    let context = egl::Headless::new(4, 4).unwrap();
    // SAFETY: it is current.
    (unsafe { Gl::load_with(egl::proc_address) }.unwrap(), context)
}

fn constants_arrays_and_new_names_are_shown() {
    let (gl, _context) = start();
    // SAFETY: the context is current.
    let lines = lines_of("gl*", || unsafe {
        let target = gl::TextureTarget::TEXTURE_2D;
        gl.gen_textures(&mut [0; 5]);
        gl.tex_parameteri(
            target,
            gl::TextureParameterName::TEXTURE_MIN_FILTER,
            gl::TextureMinFilter::LINEAR,
        );
        gl.tex_parameteri(target, gl::TextureParameterName::TEXTURE_MAX_LEVEL, 1);
        gl.clear(gl::ClearBufferMask::COLOR_BUFFER_BIT | gl::ClearBufferMask::DEPTH_BUFFER_BIT);
        gl.uniform(-1, [0.5f32, 2.0]);
        gl.get_string(gl::StringName::VERSION);
        gl.depth_mask(true);
        gl.commands().glBindBuffersRange(
            sys::GL_UNIFORM_BUFFER,
            0,
            2,
            ptr::null(),
            ptr::dangling(),
            ptr::dangling(),
        );
    });
    assert_lines(
        &lines,
        &[
            "glGenTextures(n: 5, textures: 0x*) = void, ?textures: [1, 2, 3, 4, …], * µs",
            "glTexParameteri(target: GL_TEXTURE_2D, pname: GL_TEXTURE_MIN_FILTER, param: 9729 (GL_LINEAR)) = void, * µs",
            "glTexParameteri(target: GL_TEXTURE_2D, pname: GL_TEXTURE_MAX_LEVEL, param: 1) = void, * µs",
            "glClear(mask: GL_DEPTH_BUFFER_BIT | GL_COLOR_BUFFER_BIT) = void, * µs",
            "glUniform2fv(location: -1, count: 1, value: [0.5, 2.0]) = void, * µs",
            "glGetString(name: GL_VERSION) = \"?.?*\"*, * µs",
            "glDepthMask(flag: GL_TRUE) = void, * µs",
            "glBindBuffersRange(*, buffers: null, offsets: 0x8, sizes: 0x8) = void, * µs",
        ],
    );
}

fn a_failed_call_is_named_and_its_error_kept() {
    let (gl, _context) = start();
    // SAFETY: the context is current.
    unsafe {
        gl.line_width(-1.0);
        trace::check_errors(true);
        let lines = lines_of("", || {
            gl.flush();
            gl.commands().glEnable(sys::GL_RGBA8);
            gl.flush();
        });
        assert_lines(
            &lines,
            &[
                "before glFlush, a call that was not checked failed with GL_INVALID_VALUE",
                "glEnable(cap: 0x8058 (GL_RGBA8)) = void, * µs, failed with GL_INVALID_ENUM",
            ],
        );
        trace::check_errors(false);
        assert_eq!(
            [(); 3].map(|()| gl.get_error()),
            [ErrorCode::INVALID_VALUE, ErrorCode::INVALID_ENUM, ErrorCode::NO_ERROR]
        );
        assert_lines(&lines_of("", || gl.line_width(-1.0)), &[]);
        assert_eq!(gl.get_error(), ErrorCode::INVALID_VALUE);
    }
}

fn errors_stay_with_their_contexts() {
    trace::check_errors(true);
    let ((first, _context), both) = (start(), Barrier::new(2));
    // SAFETY: EGL's addresses hold for all contexts.
    let raw = unsafe { sys::Commands::load_with(egl::proc_address) };
    // SAFETY: each table is used with a context of its driver current.
    let lines = lines_of("", || unsafe {
        first.line_width(-1.0);
        thread::scope(|scope| {
            for fails in [false, true] {
                let (both, raw) = (&both, &raw);
                scope.spawn(move || {
                    let (own, _context) = start();
                    if fails {
                        raw.glEnable(1);
                    }
                    both.wait();
                    if !fails {
                        assert_eq!((own.get_error(), raw.glGetError()), (ErrorCode::NO_ERROR, 0));
                    }
                    both.wait();
                    assert_eq!(
                        raw.clone().glGetError(),
                        if fails { sys::GL_INVALID_ENUM } else { 0 }
                    );
                });
            }
        });
        assert_eq!(first.get_error(), ErrorCode::INVALID_VALUE);
    });
    assert_eq!(lines.len(), 2);
}
