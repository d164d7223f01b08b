use gl::*;
use gpu_bindings::egl;
use std::error::Error;

const SIZE: i32 = 64;
const BACKGROUND: [f32; 4] = [0.0, 0.0, 1.0, 1.0];
const TEXTURE_UNIT: u32 = 3;

/// White and black squares.
const PAINT: &str = "layout(local_size_x = 2, local_size_y = 2) in;
layout(rgba8, binding = 0) writeonly uniform image2D board;
void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(board, at, vec4(vec3(at.x == at.y), 1));
}";

const VERTEX: &str = "layout(location = 0) in vec2 corner;
layout(location = 1) in vec3 place;
uniform mat4 transform;
uniform vec3 tints[2];
out vec2 uv;
flat out vec3 tint;
void main() {
    uv = corner;
    tint = tints[gl_InstanceID];
    gl_Position = transform * vec4(vec3(corner, 0) + place, 1);
}";

const FRAGMENT: &str = "uniform sampler2D board;
in vec2 uv;
flat in vec3 tint;
out vec4 pixel;
void main() { pixel = vec4(tint, 1) * texture(board, uv); }";

pub fn run(_context: egl::Headless) -> Result<(), Box<dyn Error>> {
    let mut pixels = vec![[0u8; 4]; (SIZE * SIZE) as usize];
    // SAFETY: the context is current, and `pixels` has room for all that is read.
    let version = unsafe {
        let gl = Gl::load_with(egl::proc_address)?;
        make_target(&gl)?;
        paint_texture(&gl)?;
        draw(&gl)?;
        let [x, y, width, height] = gl.get_integer(GetPName::VIEWPORT);
        let (format, kind) = (PixelFormat::RGBA, PixelType::UNSIGNED_BYTE);
        gl.read_pixels(x, y, width, height, format, kind, Sink::slice(&mut pixels));
        assert_eq!(gl.get_error(), ErrorCode::NO_ERROR);
        gl.get_string(StringName::VERSION).unwrap_or_default()
    };

    for (x, y, colour, what) in [
        (60, 4, [0, 0, 255], "the background"),
        (12, 12, [255, 0, 0], "the near square, where its texture is white"),
        (36, 12, [0, 0, 0], "the near square, where its texture is black"),
        (32, 32, [255, 0, 0], "the near square, over the far one that was drawn after it"),
        (48, 48, [0, 255, 0], "the far square"),
    ] {
        assert_eq!(pixels[(y * SIZE + x) as usize][..3], colour, "{what}");
    }
    println!("{version}: the pixels are right");
    Ok(())
}

/// # Safety
/// The context of `gl` is current, here and below.
unsafe fn make_target(gl: &Gl) -> Result<(), Box<dyn Error>> {
    let (target, kind) = (FramebufferTarget::FRAMEBUFFER, RenderbufferTarget::RENDERBUFFER);
    // SAFETY: the caller's promise.
    unsafe {
        gl.bind_framebuffer(target, gl.gen_framebuffer());
        for (attachment, format) in [
            (FramebufferAttachment::COLOR_ATTACHMENT0, InternalFormat::RGBA8),
            (FramebufferAttachment::DEPTH_ATTACHMENT, InternalFormat::DEPTH_COMPONENT24),
        ] {
            let renderbuffer = gl.gen_renderbuffer();
            gl.bind_renderbuffer(kind, renderbuffer);
            gl.renderbuffer_storage(kind, format, SIZE, SIZE);
            gl.framebuffer_renderbuffer(target, attachment, kind, renderbuffer);
        }
        gl.viewport(0, 0, SIZE, SIZE);
        match gl.check_framebuffer_status(target) {
            FramebufferStatus::FRAMEBUFFER_COMPLETE => Ok(()),
            status => Err(format!("the framebuffer is {status}").into()),
        }
    }
}

unsafe fn use_program(gl: &Gl, stages: &[(ShaderType, &str)]) -> Result<u32, InfoLog> {
    // SAFETY: the caller's promise.
    unsafe {
        let program = gl.create_program();
        for &(stage, source) in stages {
            let shader = gl.create_shader(stage);
            gl.shader_source(shader, &[HEADER, source]);
            gl.compile_shader(shader);
            gl.compile_result(shader)?;
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        gl.link_result(program)?;
        gl.use_program(program);
        Ok(program)
    }
}

unsafe fn paint_texture(gl: &Gl) -> Result<(), InfoLog> {
    use TextureParameterName as Name;
    let target = TextureTarget::TEXTURE_2D;
    // SAFETY: the caller's promise.
    unsafe {
        let texture = gl.gen_texture();
        gl.active_texture(TextureUnit::TEXTURE0 + TEXTURE_UNIT);
        gl.bind_texture(target, texture);
        gl.tex_storage_2d(target, 1, SizedInternalFormat::RGBA8, 2, 2);
        gl.tex_parameteri(target, Name::TEXTURE_MIN_FILTER, TextureMinFilter::NEAREST);
        gl.tex_parameteri(target, Name::TEXTURE_MAG_FILTER, TextureMagFilter::NEAREST);
        gl.tex_parameteri(target, Name::TEXTURE_WRAP_S, TextureWrapMode::CLAMP_TO_EDGE);

        use_program(gl, &[(ShaderType::COMPUTE_SHADER, PAINT)])?;
        let (access, format) = (BufferAccess::WRITE_ONLY, InternalFormat::RGBA8);
        gl.bind_image_texture(0, texture, 0, false, 0, access, format);
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(MemoryBarrierMask::TEXTURE_FETCH_BARRIER_BIT);
    }
    Ok(())
}

unsafe fn draw(gl: &Gl) -> Result<(), InfoLog> {
    let corners: &[f32] = &[0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    let places: &[f32] = &[0.0, 0.0, 0.2, 0.5, 0.5, 0.6];
    let (stages, shift) =
        ([(ShaderType::VERTEX_SHADER, VERTEX), (ShaderType::FRAGMENT_SHADER, FRAGMENT)], -0.75);
    let transform: [[f32; 4]; 4] = [
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [shift, shift, 0.0, 1.0],
    ];
    // SAFETY: the caller's promise; the buffers hold four corners and two instances.
    unsafe {
        let program = use_program(gl, &stages)?;
        let location = |name| gl.get_uniform_location(program, name);
        gl.uniform(location("transform"), transform);
        gl.uniform(location("board"), TEXTURE_UNIT as i32);
        gl.uniform_array(location("tints"), &[[1.0f32, 0.0, 0.0], [0.0, 1.0, 0.0]]);

        gl.bind_vertex_array(gl.gen_vertex_array());
        for (index, numbers, each, divisor) in [(0, corners, 2, 0), (1, places, 3, 1)] {
            gl.bind_buffer(BufferTarget::ARRAY_BUFFER, gl.gen_buffer());
            gl.buffer_data(BufferTarget::ARRAY_BUFFER, numbers, BufferUsage::STATIC_DRAW);
            let kind = VertexAttribPointerType::FLOAT;
            gl.vertex_attrib_pointer(index, each, kind, false, 0, Source::offset(0));
            gl.vertex_attrib_divisor(index, divisor);
            gl.enable_vertex_attrib_array(index);
        }

        gl.clear_bufferf(Buffer::COLOR, 0, &BACKGROUND);
        gl.clear_bufferfi(Buffer::DEPTH_STENCIL, 0, 1.0, 0);
        gl.enable(EnableCap::DEPTH_TEST);
        gl.draw_arrays_instanced(PrimitiveType::TRIANGLE_STRIP, 0, 4, 2);
    }
    Ok(())
}
