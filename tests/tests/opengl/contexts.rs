//! Tables, debug closures and EGL, on Mesa and on a loader that lies.

use crate::{context, panic_of};
use gpu_bindings::gl::{self, Gl, Sink, Source, sys::Command};
use gpu_bindings::{egl, gles};
use khronogen_tests::{Need, Test, case, compile, process};
use std::ffi::{CStr, c_void};
use std::ptr::null;
use std::sync::{Arc, Mutex};

pub fn tests() -> Vec<Test> {
    let on_each = [
        case!(a_context_tells_its_version_and_extensions).on_each([Need::Mesa, Need::GpuGl]),
        case!(the_debug_closure_lives_until_it_is_replaced).on_each([Need::Mesa, Need::GpuGl]),
        case!(slices_and_offsets_reach_the_driver).on_each([Need::Mesa, Need::GpuGl]),
        case!(gles_has_the_same_helpers).on_each([Need::Mesa, Need::GpuGl]),
    ];
    let others = [
        case!(the_triangle_example_saves_its_picture).needs([Need::Mesa]),
        case!(an_embedded_context_gets_its_own_commands).needs([Need::Mesa]),
        case!(the_debug_closure_outlives_its_table).needs([Need::Mesa]),
        case!(a_command_that_the_context_lacks_panics_by_name).needs([Need::Mesa]),
        case!(a_hidden_command_is_found_under_its_alias).needs([Need::Mesa]),
        case!(a_shader_that_fails_gives_its_log).needs([Need::Mesa]),
        case!(egl_reports_errors_by_call_and_code).needs([Need::Mesa]),
        case!(egl_refuses_an_extension_that_is_not_advertised).needs([Need::Mesa]),
        case!(no_context_is_an_error).needs([Need::Mesa]),
        case!(an_old_context_gets_only_what_it_advertises),
        case!(a_standard_alias_comes_before_a_vendors),
        case!(an_extension_of_a_device_counts).needs([Need::GpuGl]),
        case!(a_device_is_asked_for_its_extensions).isolated(),
        case!(groups_print_their_names),
    ];
    on_each.into_iter().flatten().chain(others).collect()
}

fn the_triangle_example_saves_its_picture() {
    let folder = tempfile::tempdir().unwrap();
    let printed = process::succeed(compile::example("gl_triangle").current_dir(folder.path()));
    assert!(printed.contains("llvmpipe") && printed.contains("the pixels are right"), "{printed}");
    let picture = std::fs::read(folder.path().join("triangle.ppm")).unwrap();
    let pixels = picture.strip_prefix(b"P6 256 256 255\n").unwrap();
    let [red, green, blue] = pixels[(40 * 256 + 128) * 3..][..3] else { unreachable!() };
    assert!(
        pixels.len() == 256 * 256 * 3 && blue > 200 && red < 50 && green < 50,
        "the top is blue"
    );
}

fn a_context_tells_its_version_and_extensions() {
    let (_context, gl) = context();
    assert!(gl.version() >= (4, 3) && !gl.is_embedded(), "{gl:?}");
    assert!(gl.has_extension("GL_KHR_debug") && gl.extensions().any(|name| name == "GL_KHR_debug"));
    for part in ["GL_KHR_debu", "KHR_debug", ""] {
        assert!(!gl.has_extension(part), "{part:?}");
    }
}

fn an_embedded_context_gets_its_own_commands() {
    let attributes = egl::ContextAttributes::new().major_version(3);
    let _context = egl::Headless::with(egl::Api::OPENGL_ES_API, &attributes).unwrap();
    // SAFETY: the context is current.
    let gl = unsafe { Gl::load_with(egl::proc_address) }.unwrap();
    assert!(gl.is_embedded() && gl.version() >= (3, 0), "{gl:?}");
    assert!(gl.has(Command::glDrawArrays) && !gl.has(Command::glGetTexImage));
}

type Messages = Arc<Mutex<Vec<String>>>;

fn listen(gl: &Gl) -> Messages {
    let messages = Messages::default();
    let seen = messages.clone();
    // SAFETY: the context is current.
    unsafe {
        gl.enable(gl::EnableCap::DEBUG_OUTPUT);
        gl.enable(gl::EnableCap::DEBUG_OUTPUT_SYNCHRONOUS);
        gl.debug_message_callback(move |source, kind, id, severity, text| {
            seen.lock().unwrap().push(format!("{source} {kind} {id} {severity} {text}"));
            assert!(text != "panic", "a closure may panic");
        });
    }
    messages
}

fn say(gl: &Gl, text: &str) {
    // SAFETY: the context is current.
    unsafe {
        gl.debug_message_insert(
            gl::DebugSource::APPLICATION,
            gl::DebugType::MARKER,
            7,
            gl::DebugSeverity::HIGH,
            text,
        )
    };
}

fn the_debug_closure_lives_until_it_is_replaced() {
    let (_context, gl) = context();
    let first = listen(&gl);
    say(&gl, "panic");
    say(&gl, "héllo");
    assert_eq!(
        first.lock().unwrap()[1],
        "GL_DEBUG_SOURCE_APPLICATION GL_DEBUG_TYPE_MARKER 7 GL_DEBUG_SEVERITY_HIGH héllo"
    );
    assert_eq!(Arc::strong_count(&first), 2);

    let second = listen(&gl);
    say(&gl, "again");
    assert_eq!(
        (Arc::strong_count(&first), first.lock().unwrap().len(), second.lock().unwrap().len()),
        (1, 2, 1)
    );
    // SAFETY: the context is current.
    unsafe { gl.clear_debug_message_callback() };
    say(&gl, "to nobody");
    assert_eq!((Arc::strong_count(&second), second.lock().unwrap().len()), (1, 1));
}

fn the_debug_closure_outlives_its_table() {
    let (_context, gl) = context();
    let messages = listen(&gl);
    drop(gl);
    // SAFETY: the context is current.
    say(&unsafe { Gl::load_with(egl::proc_address) }.unwrap(), "still there");
    assert!(messages.lock().unwrap()[0].ends_with("still there"));
}

fn a_command_that_the_context_lacks_panics_by_name() {
    let (_context, gl) = context();
    assert!(
        !gl.has_extension("GL_ARB_sparse_buffer"),
        "llvmpipe has gained this extension: choose another"
    );
    assert!(
        !egl::proc_address(c"glBufferPageCommitmentARB").is_null(),
        "an address proves nothing"
    );
    assert!(!gl.has(Command::glBufferPageCommitmentARB));
    // SAFETY: it is never called.
    let message = panic_of(|| unsafe { gl.named_buffer_page_commitment_arb(0, 0, 0, false) });
    assert!(message.contains("glNamedBufferPageCommitmentARB"), "{message}");
}

fn a_hidden_command_is_found_under_its_alias() {
    let (_context, _) = context();
    let mut asked = Vec::new();
    let hiding = |name: &CStr| {
        asked.push(name.to_str().unwrap().to_owned());
        if name == c"glDrawArraysInstanced" || name == c"glBlendEquationi" {
            null()
        } else {
            egl::proc_address(name)
        }
    };
    // SAFETY: the context is current, and the query writes one integer.
    unsafe {
        let gl = Gl::load_with(hiding).unwrap();
        assert!(gl.has(Command::glDrawArraysInstanced));
        gl.blend_equationi(0, gl::BlendEquationMode::MAX);
        let mut equation = 0;
        gl.commands().glGetIntegeri_v(gl::sys::GL_BLEND_EQUATION_RGB, 0, &mut equation);
        assert_eq!(equation.cast_unsigned(), gl::sys::GL_MAX);
    }
    assert!(asked.iter().any(|name| name == "glBlendEquationiARB"));
}

fn slices_and_offsets_reach_the_driver() {
    let (_context, gl) = context();
    let (unpack, pack) =
        (gl::BufferTarget::PIXEL_UNPACK_BUFFER, gl::BufferTarget::PIXEL_PACK_BUFFER);
    let (target, format, kind) =
        (gl::TextureTarget::TEXTURE_2D, gl::PixelFormat::RGBA, gl::PixelType::UNSIGNED_BYTE);
    // SAFETY: the context is current, and each buffer has the room that is used.
    unsafe {
        let (mut buffers, mut texture) = ([0; 2], [0]);
        gl.gen_buffers(&mut buffers);
        gl.gen_textures(&mut texture);
        gl.bind_texture(target, texture[0]);
        gl.bind_buffer(unpack, buffers[0]);
        gl.buffer_data(unpack, &[10u32, 11, 12, 13], gl::BufferUsage::STATIC_DRAW);
        gl.tex_image_2d(
            target,
            0,
            gl::InternalFormat::RGBA8,
            2,
            1,
            0,
            format,
            kind,
            Source::offset(8),
        );
        gl.bind_buffer(unpack, 0);
        gl.tex_sub_image_2d(target, 0, 0, 0, 1, 1, format, kind, Source::slice(&[99u32]));

        let mut pixels = [0u32; 2];
        gl.get_tex_image(target, 0, format, kind, Sink::slice(&mut pixels));
        assert_eq!(pixels, [99, 13]);
        gl.bind_buffer(pack, buffers[1]);
        gl.buffer_data_size(pack, 12, gl::BufferUsage::STREAM_READ);
        gl.get_tex_image(target, 0, format, kind, Sink::offset(4));
        pixels.fill(0);
        gl.get_buffer_sub_data(pack, 4, &mut pixels);
        assert_eq!((pixels, gl.get_error()), ([99, 13], gl::ErrorCode::NO_ERROR));

        let message = panic_of(|| gl.bind_vertex_buffers(0, &buffers, &[0], &[4, 4]));
        assert!(message.contains("`offsets` must be as long as `buffers`"), "{message}");
    }
}

fn a_shader_that_fails_gives_its_log() {
    let (_context, gl) = context();
    // SAFETY: the context is current.
    unsafe {
        let shader = gl.create_shader(gl::ShaderType::VERTEX_SHADER);
        gl.shader_source(shader, &["#version 330\n", "", "void main() { undeclared; }"]);
        gl.compile_shader(shader);
        assert!(gl.compile_result(shader).unwrap_err().contains("undeclared"));
    }
}

fn egl_reports_errors_by_call_and_code() {
    let error = egl::Headless::new(9, 9).unwrap_err();
    assert_eq!(error.to_string(), "eglCreateContext failed with EGL_BAD_MATCH");

    let headless = egl::Headless::new(3, 3).unwrap();
    let (display, context) = (headless.display(), headless.context());
    let wanted =
        egl::ConfigAttributes::new().surface_type(egl::SurfaceType::PBUFFER_BIT).depth_size(16);
    let config = display.choose_config(Some(&wanted)).unwrap()[0];
    assert!(display.config_attrib(config, egl::ConfigAttribute::DEPTH_SIZE).unwrap() >= 16);
    let surface = display
        .create_pbuffer_surface(config, Some(&egl::SurfaceAttributes::new().width(5).height(3)))
        .unwrap();
    assert_eq!(display.query_surface(surface, egl::SurfaceAttribute::WIDTH), Ok(5));

    drop(headless);
    assert_eq!(egl::current_context(), Ok(None));
    assert_eq!(
        display.make_current(None, None, Some(context)).unwrap_err().code(),
        Some(egl::Error::BAD_CONTEXT)
    );
}

fn egl_refuses_an_extension_that_is_not_advertised() {
    let headless = egl::Headless::new(3, 3).unwrap();
    // SAFETY: it is never called.
    let error = unsafe { headless.display().create_stream_khr(None) }.unwrap_err();
    assert_eq!(
        error.to_string(),
        "eglCreateStreamKHR: it needs EGL_KHR_stream, which the driver does not have"
    );
}

fn no_context_is_an_error() {
    // SAFETY: each gives a function's own address, or null.
    unsafe {
        assert_eq!(Gl::load_with(egl::proc_address).unwrap_err(), gl::NoContext);
        assert_eq!(Gl::load_with(|_| null()).unwrap_err(), gl::NoContext);
    }
}

/// As with libglvnd, every name has an address.
fn a_standard_alias_comes_before_a_vendors() {
    extern "system" fn get_string(name: u32) -> *const u8 {
        let text = match name {
            gl::sys::GL_VERSION => c"OpenGL ES 2.0 Acme",
            _ => c"GL_ANGLE_instanced_arrays GL_EXT_instanced_arrays",
        };
        text.as_ptr().cast()
    }
    let address = |name: &CStr| match name.to_bytes() {
        b"glGetString" => get_string as *const c_void,
        symbol => std::ptr::without_provenance(0x1000 + symbol.len()),
    };
    // SAFETY: only glGetString is called.
    let gl = unsafe { Gl::load_with(address) }.unwrap();
    let loaded = gl.commands().address(Command::glVertexAttribDivisor).addr();
    assert_eq!(loaded, 0x1000 + "glVertexAttribDivisorEXT".len());
}

fn an_old_context_gets_only_what_it_advertises() {
    extern "system" fn get_string(name: u32) -> *const u8 {
        let text = if name == gl::sys::GL_VERSION {
            c"1.4.2 Acme"
        } else {
            c"GL_ACME_x GL_ARB_vertex_buffer_object"
        };
        text.as_ptr().cast()
    }
    let address = |name: &CStr| match name.to_bytes() {
        b"glGetString" => get_string as *const c_void,
        // How WGL says "no".
        b"glFlush" => std::ptr::without_provenance(usize::MAX),
        symbol => std::ptr::without_provenance(0x1000 + symbol.len()),
    };
    // SAFETY: only glGetString is called.
    let gl = unsafe { Gl::load_with(address) }.unwrap();
    assert_eq!(gl.version(), (1, 4));
    assert!(
        gl.has(Command::glFinish) && !gl.has(Command::glFlush) && !gl.has(Command::glCreateShader)
    );
    assert_eq!(
        gl.commands().address(Command::glGenBuffers).addr(),
        0x1000 + "glGenBuffersARB".len()
    );
}

fn groups_print_their_names() {
    let mask = gl::ClearBufferMask::COLOR_BUFFER_BIT | gl::ClearBufferMask::from_raw(0x101);
    assert_eq!(mask.to_string(), "GL_DEPTH_BUFFER_BIT | GL_COLOR_BUFFER_BIT | 0x1");
    assert_eq!(mask.to_string().parse(), Ok(mask));
    assert_eq!(gl::ErrorCode::from_raw(0x0502).to_string(), "GL_INVALID_OPERATION");
    assert_eq!(gl::MemoryBarrierMask::from_raw(u32::MAX).to_string(), "GL_ALL_BARRIER_BITS");
    assert_eq!(egl::Error::from_raw(0x3008).to_string(), "EGL_BAD_DISPLAY");
}

fn gles_has_the_same_helpers() {
    let attributes = egl::ContextAttributes::new().major_version(3);
    let _context = egl::Headless::with(egl::Api::OPENGL_ES_API, &attributes).unwrap();
    let (sender, messages) = std::sync::mpsc::channel();
    // SAFETY: the context is current.
    unsafe {
        let gl = gles::Gl::load_with(egl::proc_address).unwrap();
        gl.enable(gles::EnableCap::DEBUG_OUTPUT_KHR);
        gl.enable(gles::EnableCap::DEBUG_OUTPUT_SYNCHRONOUS_KHR);
        gl.debug_message_callback_khr(move |_, kind, _, _, _| sender.send(kind).unwrap());
        assert_eq!(gl.shader_info_log(77), "");
        gl.clear_debug_message_callback();
    }
    assert_eq!(Vec::from_iter(messages), [gles::DebugType::ERROR]);
}

fn an_extension_of_a_device_counts() {
    let device = egl::query_devices_ext().unwrap()[0];
    let extensions = device.query_string_ext(egl::StringName::EXTENSIONS).unwrap();
    assert!(extensions.contains("EGL_EXT_device_persistent_id"), "{extensions}");
    let (mut uuid, mut size) = ([0u8; 16], 0);
    // SAFETY: there are as many bytes.
    unsafe {
        device.query_binary_ext(
            egl::sys::EGL_DEVICE_UUID_EXT,
            16,
            uuid.as_mut_ptr().cast(),
            &mut size,
        )
    }
    .unwrap();
    assert!(size == 16 && uuid != [0; 16]);
}

/// No Mesa has an extension of a device with a command.
fn a_device_is_asked_for_its_extensions() {
    extern "system" fn client_string(_: usize, _: i32) -> *const u8 {
        c"EGL_EXT_device_query".as_ptr().cast()
    }
    extern "system" fn device_string(device: usize, _: i32) -> *const u8 {
        if device == 1 { c"EGL_EXT_device_persistent_id" } else { c"" }.as_ptr().cast()
    }
    extern "system" fn nothing() -> usize {
        0
    }
    extern "system" fn query_binary(_: usize, _: i32, _: i32, _: usize, _: usize) -> u32 {
        1
    }
    extern "system" fn address(name: *const std::ffi::c_char) -> *const c_void {
        // SAFETY: it is a C string.
        match unsafe { CStr::from_ptr(name) }.to_bytes() {
            b"eglGetProcAddress" => address as _,
            b"eglQueryString" => client_string as _,
            b"eglQueryDeviceStringEXT" => device_string as _,
            b"eglQueryDeviceBinaryEXT" => query_binary as _,
            _ => nothing as _,
        }
    }
    // SAFETY: the mock reads no pointer but a name.
    unsafe {
        egl::load_with(|name| address(name.as_ptr())).unwrap();
        let ask = |device| {
            let device = egl::DeviceExt::from_raw(std::ptr::without_provenance_mut(device));
            device
                .query_binary_ext(0, 0, std::ptr::null_mut(), &mut 0)
                .map_err(|error| error.kind())
        };
        assert_eq!([ask(1), ask(2)], [Ok(()), Err(egl::ErrorKind::Unsupported)]);
    }
}
