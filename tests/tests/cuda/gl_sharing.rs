//! Sharing GL's objects with CUDA.

use crate::mock::{self, Driver};
use crate::{context, named, saxpy_in};
use gpu_bindings::cuda::{
    self, Buffer, Error, ErrorKind, GlBuffer, GlImage, GlMapFlags, Grid, Stream,
};
use gpu_bindings::cuda::{GraphicsMapResourceFlags, GraphicsRegisterFlags};
use gpu_bindings::egl;
use gpu_bindings::gl::{self, Gl};
use khronogen_tests::{Need, Test, case};

pub fn tests() -> Vec<Test> {
    let on_mock = named![a_guard_unmaps_and_a_buffer_unregisters, a_failed_mapping_is_undone];
    let on_gpu = [
        case!(gl_reads_what_cuda_wrote),
        case!(the_deprecated_calls_map_a_buffer),
        case!(a_texture_maps_to_an_array),
        case!(asking_for_devices_without_gl_is_an_error),
    ];
    let on_mock =
        on_mock.into_iter().flat_map(|(name, body)| mock::tests(name, Driver::Cuda12_0, body));
    on_mock.chain(on_gpu.map(|test| test.needs([Need::GpuGl]))).collect()
}

fn a_guard_unmaps_and_a_buffer_unregisters() {
    let context = context();
    let (stream, data) =
        (Stream::new(&context).unwrap(), Buffer::from_slice(&context, &[1u32, 2, 3]).unwrap());
    // SAFETY: the mock has every GL buffer.
    let mut shared =
        unsafe { GlBuffer::register(&context, 12, GraphicsRegisterFlags::NONE) }.unwrap();
    let mapping = shared.map(&stream).unwrap();
    assert_eq!((mapping.len(), mapping.size()), (3, 12));
    mapping.copy_from(&data).unwrap();
    drop(mapping);
    shared.set_map_flags(GraphicsMapResourceFlags::READ_ONLY).unwrap();

    let (mapping, copy) = (shared.map(&stream).unwrap(), Buffer::zeroed(&context, 3).unwrap());
    mapping.copy_to(&copy).unwrap();
    drop((stream, context));
    mapping.unmap().unwrap();
    assert_eq!(shared.gl_name(), 12);
    drop(shared);
    assert_eq!(copy.to_vec().unwrap(), [1, 2, 3]);
}

fn a_failed_mapping_is_undone() {
    let context = context();
    let elsewhere = Stream::new(&cuda::Context::new(&cuda::device(1).unwrap()).unwrap()).unwrap();
    // SAFETY: the mock has every GL buffer.
    let mut shared =
        unsafe { GlBuffer::<u32>::register(&context, 10, GraphicsRegisterFlags::NONE) }.unwrap();
    assert_eq!(shared.map(&elsewhere).unwrap_err().kind(), ErrorKind::InvalidArgument);
    for _ in 0..2 {
        let error = shared.map(&context.default_stream()).unwrap_err();
        assert!(error.to_string().ends_with("10 bytes are no whole number of `u32`"), "{error}");
    }
}

/// Runs `body` in a GL context, with a bound buffer that holds 1, 2, 3 and 4.
fn with_gl_buffer(body: impl FnOnce(&Gl, u32)) {
    let _current = egl::Headless::new(4, 5).unwrap();
    let mut name = [0];
    // SAFETY: the context is current.
    let gl = unsafe {
        let gl = Gl::load_with(egl::proc_address).unwrap();
        gl.gen_buffers(&mut name);
        gl.bind_buffer(gl::BufferTarget::ARRAY_BUFFER, name[0]);
        gl.buffer_data(
            gl::BufferTarget::ARRAY_BUFFER,
            &[1f32, 2.0, 3.0, 4.0],
            gl::BufferUsage::DYNAMIC_DRAW,
        );
        gl
    };
    body(&gl, name[0]);
}

fn contents(gl: &Gl) -> [f32; 4] {
    let mut data = [0.0; 4];
    // SAFETY: it is `with_gl_buffer`'s, and is not mapped.
    unsafe { gl.get_buffer_sub_data(gl::BufferTarget::ARRAY_BUFFER, 0, &mut data) };
    data
}

fn gl_reads_what_cuda_wrote() {
    with_gl_buffer(|gl, name| {
        let context = context();
        assert_eq!(cuda::gl_devices(cuda::GlDeviceList::ALL).unwrap(), [context.device().unwrap()]);
        let (stream, saxpy) = (Stream::new(&context).unwrap(), saxpy_in(&context));
        // SAFETY: the GL context and the buffer outlive it.
        let mut shared =
            unsafe { GlBuffer::<f32>::register(&context, name, GraphicsRegisterFlags::NONE) }
                .unwrap();
        let y = shared.map(&stream).unwrap();
        assert_eq!(y.size(), 16);
        // SAFETY: these are its parameters, and this stream has mapped the buffer.
        unsafe { stream.launch(&saxpy, Grid::covering(4, 32), &[&2f32, &y, &y, &y.len()]) }
            .unwrap();
        drop(y);
        assert_eq!(contents(gl), [3.0, 6.0, 9.0, 12.0]);

        let data = Buffer::from_slice(&context, &[5.0; 4]).unwrap();
        shared.set_map_flags(GraphicsMapResourceFlags::WRITE_DISCARD).unwrap();
        let mapping = shared.map(&stream).unwrap();
        mapping.copy_from(&data).unwrap();
        mapping.unmap().unwrap();
        assert_eq!((contents(gl), shared.gl_name()), ([5.0; 4], name));

        std::mem::forget(shared.map(&stream).unwrap());
        assert_eq!(shared.map(&stream).unwrap_err().code(), Some(Error::ALREADY_MAPPED));
    });
}

#[allow(deprecated)]
fn the_deprecated_calls_map_a_buffer() {
    with_gl_buffer(|gl, name| {
        let context = context();
        // SAFETY: the GL context is current, and the address is used while the buffer is mapped.
        unsafe {
            context.gl_register_buffer_object(name).unwrap();
            let both = GlMapFlags::READ_ONLY | GlMapFlags::WRITE_DISCARD;
            let error = context.gl_set_buffer_object_map_flags(name, both).unwrap_err();
            assert_eq!(error.code(), Some(Error::INVALID_VALUE));
            for flags in [GlMapFlags::NONE, GlMapFlags::READ_ONLY, GlMapFlags::WRITE_DISCARD] {
                context.gl_set_buffer_object_map_flags(name, flags).unwrap();
            }
            let (address, size) = context.gl_map_buffer_object(name).unwrap();
            assert_eq!(size, 16);
            context.memcpy_htod(address, &[8f32; 4]).unwrap();
            context.gl_unmap_buffer_object(name).unwrap();
            context.gl_unregister_buffer_object(name).unwrap();
        }
        assert_eq!(contents(gl), [8.0; 4]);
    });
}

fn a_texture_maps_to_an_array() {
    with_gl_buffer(|gl, _| {
        let (context, target) = (context(), gl::TextureTarget::TEXTURE_2D);
        let (stream, mut name, mut pixels) = (Stream::new(&context).unwrap(), [0], [0u32; 4]);
        // SAFETY: the texture has one row of four pixels, and each API has it in turn.
        unsafe {
            gl.gen_textures(&mut name);
            gl.bind_texture(target, name[0]);
            gl.tex_storage_2d(target, 1, gl::SizedInternalFormat::RGBA8, 4, 1);
            let mut image =
                GlImage::register(&context, name[0], target.as_raw(), GraphicsRegisterFlags::NONE)
                    .unwrap();
            assert_eq!((image.gl_name(), image.gl_target()), (name[0], target.as_raw()));
            let (mapping, row) = (image.map(&stream).unwrap(), [1u32, 2, 3, 4]);
            let array = mapping.array(0, 0).unwrap();
            assert_eq!(array.descriptor().unwrap().width, 4);
            stream.memcpy_htoa_async(&array, 0, &row).unwrap();
            stream.synchronize().unwrap();
            drop(array);
            mapping.unmap().unwrap();
            gl.get_tex_image(
                target,
                0,
                gl::PixelFormat::RGBA,
                gl::PixelType::UNSIGNED_BYTE,
                gl::Sink::slice(&mut pixels),
            );
        }
        assert_eq!(pixels, [1, 2, 3, 4]);
    });
}

fn asking_for_devices_without_gl_is_an_error() {
    let _context = context();
    assert_eq!(cuda::gl_devices(cuda::GlDeviceList::ALL).unwrap_err().kind(), ErrorKind::Driver);
}
