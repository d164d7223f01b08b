//! Getters that return values, and setters that take them.

use crate::{context, panic_of};
use gpu_bindings::gl::*;
use khronogen_tests::{Need, Test, case, compile, process};
use std::ffi::{CStr, c_void};

const DRIVERS: [Need; 3] = [Need::Mesa, Need::Mesa26, Need::GpuGl];

pub fn tests() -> Vec<Test> {
    let on_drivers = [
        case!(an_answer_comes_in_the_form_that_is_asked_for),
        case!(text_and_lists_come_whole),
        case!(a_constant_goes_in_and_comes_back_as_its_type),
        case!(each_type_of_uniform_arrives),
    ];
    let others = [
        case!(the_scene_is_right_on_gl_and_es).needs([Need::Mesa]),
        case!(no_name_has_more_written_than_there_is_room_for).needs([Need::Valgrind]),
        case!(an_index_stays_in_its_run),
    ];
    on_drivers.into_iter().flat_map(|test| test.on_each(DRIVERS)).chain(others).collect()
}

fn the_scene_is_right_on_gl_and_es() {
    let printed = process::succeed(&mut compile::example("gl_scene"));
    assert!(printed.matches("the pixels are right").count() == 2 && printed.contains("OpenGL ES"));
    let code = include_str!("../../../generated/examples/gl_scene/scene.rs");
    for word in ["from_raw", "as_i32", "sys::", "ptr", "*const", "*mut"] {
        assert!(!code.contains(word), "{word}");
    }
}

fn an_answer_comes_in_the_form_that_is_asked_for() {
    let (_context, gl) = context();
    // SAFETY: the context is current.
    unsafe {
        gl.viewport(1, 2, 30, 0);
        assert_eq!(gl.get_integer::<[i32; 4]>(GetPName::VIEWPORT), [1, 2, 30, 0]);
        assert_eq!(gl.get_integer::<i32>(GetPName::VIEWPORT), 1);
        assert_eq!(gl.get_double::<Vec<f64>>(GetPName::VIEWPORT), [1.0, 2.0, 30.0, 0.0]);
        assert_eq!(gl.get_boolean::<Vec<bool>>(GetPName::COLOR_WRITEMASK), [true; 4]);
        assert_eq!(
            gl.get_floati::<[f32; 6]>(GetPName::VIEWPORT, 0),
            [1.0, 2.0, 30.0, 0.0, 0.0, 0.0]
        );
        assert_eq!(gl.get_integer::<[u32; 200]>(GetPName::VIEWPORT)[2], 30);

        let len: u32 = gl.get_integer(GetPName::NUM_COMPRESSED_TEXTURE_FORMATS);
        let formats: Vec<InternalFormat> = gl.get_integer(GetPName::COMPRESSED_TEXTURE_FORMATS);
        assert!(
            formats.len() == len as usize
                && formats.contains(&InternalFormat::COMPRESSED_RGB8_ETC2)
        );
        assert_eq!(gl.get_error(), ErrorCode::NO_ERROR);

        assert_eq!(gl.get_shaderi::<Vec<i32>>(99, ShaderParameterName::SHADER_TYPE), [0; 0]);
        assert_eq!(gl.get_error(), ErrorCode::INVALID_VALUE);
    }
}

unsafe fn program_of(gl: &Gl, source: &str) -> u32 {
    // SAFETY: the context is current.
    unsafe {
        let (program, shader) = (gl.create_program(), gl.create_shader(ShaderType::VERTEX_SHADER));
        gl.shader_source(shader, &["#version 430\n", source]);
        gl.compile_shader(shader);
        gl.compile_result(shader).unwrap();
        gl.attach_shader(program, shader);
        gl.link_program(program);
        gl.link_result(program).unwrap();
        gl.use_program(program);
        program
    }
}

fn text_and_lists_come_whole() {
    let (_context, gl) = context();
    let members = String::from_iter((0..300).map(|index| format!("float m{index};")));
    let name = "n".repeat(255);
    let source = format!(
        "layout(std140) uniform B {{ {members} }}; uniform vec3 {name};
        void main() {{ gl_Position = vec4({name}, m0); }}"
    );
    // SAFETY: the context is current.
    unsafe {
        let program = program_of(&gl, &source);
        let [shader] = gl.attached_shaders(program)[..] else { panic!() };
        assert_eq!(gl.shader_source_of(shader), format!("#version 430\n{source}"));
        let indices: Vec<u32> = gl.get_active_uniform_blocki(
            program,
            0,
            UniformBlockPName::UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES,
        );
        let mut offsets = gl.get_active_uniformsi(program, &indices, UniformPName::UNIFORM_OFFSET);
        offsets.sort_unstable();
        assert_eq!(offsets, Vec::from_iter((0..1200).step_by(4)));
        let index = gl.get_program_resource_index(program, ProgramInterface::UNIFORM, &name);
        assert_eq!(gl.active_uniform(program, index), (1, UniformType::FLOAT_VEC3, name));

        let buffer = gl.gen_buffer();
        gl.bind_buffer(BufferTarget::ARRAY_BUFFER, buffer);
        gl.object_label(ObjectIdentifier::BUFFER, buffer, "é");
        assert_eq!(gl.object_label_of(ObjectIdentifier::BUFFER, buffer), "é");
        gl.delete_buffer(buffer);
        assert!(!gl.is_buffer(buffer));
        assert_eq!(
            gl.shader_precision_format(ShaderType::VERTEX_SHADER, PrecisionType::HIGH_FLOAT).1,
            23
        );

        if gl.get_integer::<i32>(GetPName::NUM_PROGRAM_BINARY_FORMATS) > 0 {
            let ((format, bytes), copy) = (gl.program_binary_of(program), gl.create_program());
            gl.program_binary(copy, format, &bytes);
            gl.link_result(copy).unwrap();
        }
        assert_eq!(gl.get_error(), ErrorCode::NO_ERROR);
    }
}

fn a_constant_goes_in_and_comes_back_as_its_type() {
    use {GetTextureParameter as Get, TextureParameterName as Set};
    let ((_context, gl), target) = (context(), TextureTarget::TEXTURE_2D);
    // SAFETY: the context is current.
    unsafe {
        gl.bind_texture(target, gl.gen_texture());
        gl.tex_parameteri(target, Set::TEXTURE_WRAP_S, TextureWrapMode::MIRRORED_REPEAT);
        gl.tex_parameteri(target, Set::TEXTURE_MAX_LEVEL, 3);
        gl.tex_parameterf_array(target, Set::TEXTURE_BORDER_COLOR, &[0.0, 0.25, 0.5, 1.0]);
        let wrap: TextureWrapMode = gl.get_tex_parameteri(target, Get::TEXTURE_WRAP_S);
        assert_eq!(wrap, TextureWrapMode::MIRRORED_REPEAT);
        assert_eq!(gl.get_tex_parameteri::<i32>(target, Get::TEXTURE_MAX_LEVEL), 3);
        assert_eq!(
            gl.get_tex_parameterf::<[f32; 4]>(target, Get::TEXTURE_BORDER_COLOR),
            [0.0, 0.25, 0.5, 1.0]
        );

        gl.active_texture(TextureUnit::TEXTURE0 + 40);
        assert_eq!(
            gl.get_integer::<TextureUnit>(GetPName::ACTIVE_TEXTURE),
            TextureUnit::TEXTURE31 + 9
        );
        assert_eq!(gl.get_error(), ErrorCode::NO_ERROR);
    }
}

fn each_type_of_uniform_arrives() {
    let (_context, gl) = context();
    fn try_one<U: ProgramUniform + Copy>(
        gl: &Gl,
        glsl: &str,
        len: usize,
        values: [U; 2],
        flat: &[f64],
    ) {
        let first = if glsl.contains("mat") {
            "[0][0]"
        } else if len > 1 {
            "[0]"
        } else {
            ""
        };
        let source = format!(
            "uniform {glsl} u[2]; void main() {{ gl_Position = vec4(u[gl_VertexID]{first}); }}"
        );
        // SAFETY: the context is current.
        unsafe {
            let program = program_of(gl, &source);
            let places = ["u[0]", "u[1]"].map(|name| gl.get_uniform_location(program, name));
            let read = || places.map(|it| gl.get_uniformd::<Vec<f64>>(program, it)).concat();
            gl.uniform_array(places[0], &values);
            assert_eq!(read(), flat[..2 * len], "{glsl}");
            gl.program_uniform(program, places[0], values[1]);
            gl.uniform(places[1], values[0]);
            assert_eq!(read(), [&flat[len..2 * len], &flat[..len]].concat(), "{glsl}");
        }
    }
    let flat = Vec::from_iter((1..=32).map(f64::from));
    macro_rules! check {
        ($number:ty: $($glsl:literal $ty:ty),*) => {$(
            let numbers = Vec::from_iter(flat.iter().map(|&it| it as $number));
            let len = size_of::<$ty>() / size_of::<$number>();
            let values = bytemuck::cast_slice::<_, [$ty; 2]>(&numbers[..2 * len])[0];
            try_one(&gl, $glsl, len, values, &flat);
        )*};
    }
    macro_rules! with_matrices {
        ($n:ty: $($glsl:literal $columns:literal $rows:literal),*) => {
            check!($n: $($glsl [[$n; $rows]; $columns]),*)
        };
    }
    check!(f32: "float" f32, "vec2" [f32; 2], "vec3" [f32; 3], "vec4" [f32; 4]);
    check!(i32: "int" i32, "ivec2" [i32; 2], "ivec3" [i32; 3], "ivec4" [i32; 4]);
    check!(u32: "uint" u32, "uvec2" [u32; 2], "uvec3" [u32; 3], "uvec4" [u32; 4]);
    check!(f64: "double" f64, "dvec2" [f64; 2], "dvec3" [f64; 3], "dvec4" [f64; 4]);
    with_matrices!(f32: "mat2" 2 2, "mat2x3" 2 3, "mat2x4" 2 4, "mat3x2" 3 2, "mat3" 3 3);
    with_matrices!(f32: "mat3x4" 3 4, "mat4x2" 4 2, "mat4x3" 4 3, "mat4" 4 4);
    with_matrices!(f64: "dmat2" 2 2, "dmat2x3" 2 3, "dmat2x4" 2 4, "dmat3x2" 3 2, "dmat3" 3 3);
    with_matrices!(f64: "dmat3x4" 3 4, "dmat4x2" 4 2, "dmat4x3" 4 3, "dmat4" 4 4);
}

/// No real driver has a list that is longer than the spare room.
fn no_name_has_more_written_than_there_is_room_for() {
    const FORMATS: usize = 5000;
    extern "system" fn get_string(name: u32) -> *const u8 {
        if name == sys::GL_VERSION { c"2.1" } else { c"" }.as_ptr().cast()
    }
    unsafe extern "system" fn get<N: From<u8> + TryFrom<usize>>(name: u32, to: *mut N) {
        let (len, number) = match name {
            sys::GL_COMPRESSED_TEXTURE_FORMATS => (FORMATS, 1),
            sys::GL_NUM_COMPRESSED_TEXTURE_FORMATS => (1, FORMATS),
            _ => (16, 1),
        };
        // SAFETY: that is what is tested.
        (0..len)
            .for_each(|it| unsafe { to.add(it).write(N::try_from(number).unwrap_or(1.into())) });
    }
    let address = |name: &CStr| match name.to_bytes() {
        b"glGetString" => get_string as *const c_void,
        b"glGetIntegerv" => get::<i32> as _,
        b"glGetBooleanv" => get::<u8> as _,
        _ => std::ptr::null(),
    };
    // SAFETY: each address is of the function's type.
    unsafe {
        let gl = Gl::load_with(address).unwrap();
        let list = GetPName::COMPRESSED_TEXTURE_FORMATS;
        assert_eq!(gl.get_integer::<Vec<i32>>(list).len(), FORMATS);
        assert_eq!(gl.get_boolean::<Vec<bool>>(list).len(), FORMATS);
        assert_eq!((gl.get_integer(list), gl.get_boolean(list)), (1, [true; 2]));
        let message = panic_of(|| gl.get_integer::<i32>(GetPName::from_raw(0x7FF3)));
        assert_eq!(message, "32755 is no GetPName: ask for it with a pointer");
    }
}

fn an_index_stays_in_its_run() {
    let first = FramebufferAttachment::COLOR_ATTACHMENT0;
    assert_eq!(first + 31, FramebufferAttachment::COLOR_ATTACHMENT31);
    assert_eq!(EnableCap::CLIP_DISTANCE1 + 2, EnableCap::CLIP_DISTANCE3);
    assert_eq!(panic_of(|| first + 32), "there is no GL_COLOR_ATTACHMENT0 + 32");
    assert_eq!(panic_of(|| EnableCap::BLEND + 0), "there is no GL_BLEND + 0");
}
