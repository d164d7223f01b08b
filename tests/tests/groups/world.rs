//! A context with an object of each kind, so that most commands can succeed.

use crate::call::Caller;
use gpu_bindings::gl::sys::{self, Commands};
use gpu_bindings::{egl, gl, gles};
use khronogen_registry::ir::Command;
use std::{collections::BTreeMap, ffi::CStr, ffi::c_void, ptr};

const TEXTURE_TARGETS: [u32; 11] = [
    sys::GL_TEXTURE_1D,
    sys::GL_TEXTURE_1D_ARRAY,
    sys::GL_TEXTURE_RECTANGLE,
    sys::GL_TEXTURE_2D,
    sys::GL_TEXTURE_CUBE_MAP,
    sys::GL_TEXTURE_3D,
    sys::GL_TEXTURE_2D_ARRAY,
    sys::GL_TEXTURE_CUBE_MAP_ARRAY,
    sys::GL_TEXTURE_2D_MULTISAMPLE,
    sys::GL_TEXTURE_2D_MULTISAMPLE_ARRAY,
    sys::GL_TEXTURE_BUFFER,
];

const VERTEX: &str =
    "out vec4 o; layout(binding = 0) uniform B { vec4 b; }; in vec4 a; uniform vec4 u;
    #ifndef GL_ES
    subroutine vec4 F(); subroutine(F) vec4 f() { return u; } subroutine uniform F s;
    #else
    vec4 s() { return u; }
    #endif
    void main() { gl_Position = o = a + b + s(); }";
const CONTROL: &str = "layout(vertices = 3) out; void main() { gl_TessLevelOuter[0] = 1.0; }";
const EVALUATION: &str = "layout(triangles) in; void main() { gl_Position = vec4(1); }";
const GEOMETRY: &str =
    "layout(triangles) in; layout(points, max_vertices = 1) out; void main() { EmitVertex(); }";
const FRAGMENT: &str = "out highp vec4 c; void main() { c = vec4(1); }";
const COMPUTE: &str = "layout(local_size_x = 1) in; layout(binding = 0) uniform atomic_uint n;
    layout(std430, binding = 0) buffer S { uint s[]; }; void main() { s[0] = atomicCounterIncrement(n); }";

pub struct World {
    /// The command under trial, if the context has it.
    pub function: *const c_void,
    /// The constants that crash this driver.
    fatal: &'static [u32],
    /// The names of objects, by what parameters call them.
    objects: BTreeMap<&'static str, Vec<u64>>,
    table: Commands,
    _context: egl::Headless,
}

impl World {
    /// If it `is_blank`, textures and buffers have no storage yet, and the window's framebuffer is
    /// bound.
    pub fn new(is_embedded: bool, is_blank: bool, command: &Command) -> Self {
        let attributes = egl::ContextAttributes::new().major_version(3).minor_version(2);
        let context = match is_embedded {
            true => egl::Headless::with(egl::Api::OPENGL_ES_API, &attributes),
            false => egl::Headless::new(4, 5),
        };
        let _context = context.unwrap();
        // SAFETY: the context is current, and each call gets what it takes.
        unsafe {
            let table = gl::Gl::load_with(egl::proc_address).unwrap().commands().clone();
            let function = if is_embedded {
                let own = gles::Gl::load_with(egl::proc_address).unwrap();
                let found = gles::sys::Command::all().find(|it| it.name() == command.name);
                own.commands().address(found.unwrap())
            } else {
                table.address(sys::Command::all().find(|it| it.name() == command.name).unwrap())
            };
            let version =
                CStr::from_ptr(table.glGetString(sys::GL_VERSION).cast()).to_string_lossy();
            let ids = &[
                sys::GL_DEVICE_UUID_EXT,
                sys::GL_DRIVER_UUID_EXT,
                sys::GL_DEVICE_LUID_EXT,
                sys::GL_DEVICE_NODE_MASK_EXT,
            ];
            let fatal = if version.contains("Mesa") { &ids[..] } else { &[] };
            let mut world = Self { function, fatal, objects: BTreeMap::new(), table, _context };
            world.add_textures(is_blank);
            world.add_buffers(is_blank);
            world.add_framebuffers(is_blank);
            world.add_others(is_embedded);
            let takes = |name: &str| command.signature.params.iter().any(|it| it.name == name);
            if ["program", "shader", "shadertype", "mode", "primitiveMode"].into_iter().any(takes) {
                world.add_programs(if is_embedded { "320 es" } else { "450 core" });
            }
            while world.error() != 0 {}
            world
        }
    }

    /// Makes the call, and gives its error.
    pub fn call(&self, caller: &mut Caller, arguments: &[u64]) -> u32 {
        if self.fatal.iter().any(|&value| arguments.contains(&value.into())) {
            return sys::GL_INVALID_ENUM;
        }
        // SAFETY: the context is current, and the numbers are small.
        unsafe { caller.call(self.function, arguments) };
        self.error()
    }

    fn error(&self) -> u32 {
        // SAFETY: the context is current.
        unsafe { self.table.glGetError() }
    }

    /// The objects that a parameter called `name` may be.
    pub fn objects(&self, name: &str) -> Option<&[u64]> {
        let kind = match name {
            "origtexture" | "srcName" | "dstName" | "textures" => "texture",
            "readFramebuffer" | "drawFramebuffer" => "framebuffer",
            "name" | "object" | "buffers" => "buffer",
            other => other,
        };
        self.objects.get(kind).map(Vec::as_slice)
    }

    unsafe fn make(
        &mut self,
        kind: &'static str,
        generate: unsafe fn(&Commands, i32, *mut u32),
    ) -> u32 {
        let mut name = 0;
        // SAFETY: it writes one name.
        unsafe { generate(&self.table, 1, &mut name) };
        self.objects.entry(kind).or_default().push(name.into());
        name
    }

    unsafe fn add_textures(&mut self, is_blank: bool) {
        let colour = TEXTURE_TARGETS.map(|target| (target, sys::GL_RGBA8));
        let others = [sys::GL_RGBA8UI, sys::GL_DEPTH24_STENCIL8, sys::GL_COMPRESSED_RGBA8_ETC2_EAC];
        // SAFETY: the context is current. It passes over the targets that it lacks.
        unsafe {
            self.make("texture", Commands::glGenTextures);
            for (target, format) in
                others.map(|it| (sys::GL_TEXTURE_2D, it)).into_iter().chain(colour)
            {
                let texture = self.make("texture", Commands::glGenTextures);
                let gl = &self.table;
                gl.glBindTexture(target, texture);
                if !is_blank {
                    if gl.has(sys::Command::glTexStorage1D) {
                        gl.glTexStorage1D(target, 1, format, 4);
                    }
                    gl.glTexStorage2D(target, 1, format, 4, 4);
                    gl.glTexStorage3D(target, 1, format, 4, 4, 6);
                    gl.glTexStorage2DMultisample(target, 4, format, 4, 4, 1);
                    gl.glTexStorage3DMultisample(target, 4, format, 4, 4, 6, 1);
                }
            }
        }
    }

    /// Each target gets a buffer, but for those that would turn pointers into offsets.
    unsafe fn add_buffers(&mut self, is_blank: bool) {
        let offsets =
            [sys::GL_PIXEL_PACK_BUFFER, sys::GL_PIXEL_UNPACK_BUFFER, sys::GL_QUERY_BUFFER];
        // SAFETY: the context is current, and there are as many zeros.
        unsafe {
            let array = self.make("vaobj", Commands::glGenVertexArrays);
            self.table.glBindVertexArray(array);
            let buffer = self.make("buffer", Commands::glGenBuffers);
            let gl = &self.table;
            for target in
                gl::BufferTarget::known().map(u32::from).filter(|it| !offsets.contains(it))
            {
                gl.glBindBuffer(target, buffer);
            }
            if !is_blank {
                let zeros = [0u8; 4800].as_ptr().cast();
                gl.glBufferData(sys::GL_ARRAY_BUFFER, 4800, zeros, sys::GL_STATIC_DRAW);
                gl.glBindBufferBase(sys::GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
                gl.glTexBuffer(sys::GL_TEXTURE_BUFFER, sys::GL_RGBA8, buffer);
            }
        }
    }

    unsafe fn add_framebuffers(&mut self, is_blank: bool) {
        let (target, kind) = (sys::GL_FRAMEBUFFER, sys::GL_RENDERBUFFER);
        let (display, context) = (self._context.display(), self._context.context());
        let wanted = egl::ConfigAttributes::new().surface_type(egl::SurfaceType::PBUFFER_BIT);
        let id = display
            .query_context(context, egl::ContextAttribute::from_raw(egl::sys::EGL_CONFIG_ID));
        let config = display.choose_config(Some(&wanted.id(id.unwrap()))).unwrap()[0];
        let size = egl::SurfaceAttributes::new().width(4).height(4);
        let surface = display.create_pbuffer_surface(config, Some(&size)).unwrap();
        display.make_current(Some(surface), Some(surface), Some(context)).unwrap();
        // It lasts while it is current.
        display.destroy_surface(surface).unwrap();
        // SAFETY: the context is current.
        unsafe {
            let renderbuffer = self.make("renderbuffer", Commands::glGenRenderbuffers);
            let framebuffer = self.make("framebuffer", Commands::glGenFramebuffers);
            self.objects.entry("framebuffer").or_default().push(0);
            let (gl, textures) = (&self.table, &self.objects["texture"]);
            gl.glBindRenderbuffer(kind, renderbuffer);
            gl.glRenderbufferStorage(kind, sys::GL_DEPTH24_STENCIL8, 4, 4);
            gl.glBindFramebuffer(target, framebuffer);
            gl.glFramebufferRenderbuffer(
                target,
                sys::GL_DEPTH_STENCIL_ATTACHMENT,
                kind,
                renderbuffer,
            );
            let colour = (sys::GL_COLOR_ATTACHMENT0, sys::GL_TEXTURE_2D);
            gl.glFramebufferTexture2D(target, colour.0, colour.1, textures[7] as u32, 0);
            gl.glBindFramebuffer(target, if is_blank { 0 } else { framebuffer });
        }
    }

    unsafe fn add_others(&mut self, is_embedded: bool) {
        // SAFETY: the context is current.
        unsafe {
            let sampler = self.make("sampler", Commands::glGenSamplers);
            let pipeline = self.make("pipeline", Commands::glGenProgramPipelines);
            let query = self.make("id", Commands::glGenQueries);
            self.make("id", Commands::glGenQueries);
            if self.table.has(sys::Command::glCreateMemoryObjectsEXT) {
                self.make("memoryObject", Commands::glCreateMemoryObjectsEXT);
            }
            if self.table.has(sys::Command::glGenSemaphoresEXT) {
                self.make("semaphore", Commands::glGenSemaphoresEXT);
            }
            let gl = &self.table;
            gl.glBindSampler(1, sampler);
            gl.glBindProgramPipeline(pipeline);
            gl.glBindProgramPipeline(0);
            let counted =
                if is_embedded { sys::GL_ANY_SAMPLES_PASSED } else { sys::GL_SAMPLES_PASSED };
            gl.glBeginQuery(counted, query);
            gl.glEndQuery(counted);
            let sync = gl.glFenceSync(sys::GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
            if gl.has(sys::Command::glNamedStringARB) {
                gl.glNamedStringARB(
                    sys::GL_SHADER_INCLUDE_ARB,
                    -1,
                    c"/u".as_ptr(),
                    -1,
                    c"".as_ptr(),
                );
            }
            self.objects.insert("sync", vec![sync as u64]);
            self.objects.entry("id").or_default().push(0);
        }
    }

    unsafe fn add_programs(&mut self, version: &str) {
        let plain = [(sys::GL_VERTEX_SHADER, VERTEX), (sys::GL_FRAGMENT_SHADER, FRAGMENT)];
        let between = [
            (sys::GL_TESS_CONTROL_SHADER, CONTROL),
            (sys::GL_TESS_EVALUATION_SHADER, EVALUATION),
            (sys::GL_GEOMETRY_SHADER, GEOMETRY),
        ];
        let gl = &self.table;
        for stages in
            [&[(sys::GL_COMPUTE_SHADER, COMPUTE)], &[&plain[..], &between].concat()[..], &plain]
        {
            // SAFETY: the context is current, and each text ends in a NUL.
            unsafe {
                let (program, mut is_linked) = (gl.glCreateProgram(), 0);
                for &(stage, body) in stages {
                    let (shader, text) =
                        (gl.glCreateShader(stage), format!("#version {version}\n{body}\0"));
                    gl.glShaderSource(shader, 1, &text.as_ptr().cast(), ptr::null());
                    gl.glCompileShader(shader);
                    gl.glAttachShader(program, shader);
                    self.objects.insert("shader", vec![shader.into()]);
                }
                let captured = i32::from(stages.len() == 2);
                gl.glTransformFeedbackVaryings(
                    program,
                    captured,
                    &c"o".as_ptr(),
                    sys::GL_INTERLEAVED_ATTRIBS,
                );
                gl.glLinkProgram(program);
                gl.glGetProgramiv(program, sys::GL_LINK_STATUS, &mut is_linked);
                assert_eq!(is_linked, 1, "{stages:?}");
                gl.glUseProgram(program);
                self.objects.entry("program").or_default().push(program.into());
            }
        }
    }
}
