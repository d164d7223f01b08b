//! `cl_khr_gl_sharing`, on the mock and on a GPU. No driver that runs without one has it.

#[path = "../../../generated/examples/cl_gl.rs"]
mod example;

use crate::mock::{self, Vendor, take_log};
use crate::setup::{cases, invalid, refused};
use gpu_bindings::cl::{
    self, CommandQueue, CommandQueueProperties, ErrorKind, GlContext, GlObjectType,
};
use gpu_bindings::cl::{MemFlags, NoEvent, SharedContext};
use gpu_bindings::{egl, gl, glx};
use khronogen_tests::{Need, Test, display::Xvfb};
use std::ptr::without_provenance_mut as handle;

pub fn tests() -> impl IntoIterator<Item = Test> {
    let checked = cases![
        each_window_system_has_its_properties,
        objects_are_used_between_acquire_and_release,
        an_extension_proves_what_it_depends_on
    ];
    let drawing = cases![the_example_draws_what_the_kernel_wrote]
        .map(|test| mock::mocked(test).needs([Need::Mesa]));
    let on_gpu = cases![objects_go_both_ways, the_example_finds_a_context_that_shares]
        .map(|test| test.needs([Need::GpuOpenCl, Need::GpuGlx, Need::GpuGl]));
    let found =
        cases![the_current_context_is_found].map(|test| test.needs([Need::Mesa, Need::Xvfb]));
    checked.map(mock::under_valgrind).into_iter().chain(drawing).chain(on_gpu).chain(found)
}

fn each_window_system_has_its_properties() -> cl::Result<()> {
    let (new, old) = ([mock::device(Vendor::New)?], [mock::device(Vendor::Old)?]);
    let (display, context, platform) = (handle(0xD), handle(0xC), new[0].platform()?);
    let systems = [
        (GlContext::Egl { display, context }, "[(2008, c), (2009, d)]"),
        (GlContext::Glx { display, context }, "[(2008, c), (200a, d)]"),
        (GlContext::Wgl { device_context: display, context }, "[(2008, c), (200b, d)]"),
        (GlContext::Cgl { share_group: context }, "[(200c, c)]"),
    ];
    // SAFETY: the mock follows no GL handle.
    unsafe {
        for (gl, properties) in systems {
            assert_eq!(gl.devices(platform)?, new);
            assert_eq!(SharedContext::new(&new, gl)?.gl_context(), gl);
            assert_eq!(take_log(), [properties; 3]);
            refused(gl.devices(old[0].platform()?), ErrorKind::Unsupported, "cl_khr_gl_sharing");
            refused(SharedContext::new(&old, gl), ErrorKind::Unsupported, "cl_khr_gl_sharing");
            invalid(SharedContext::new(&[], gl), "there is no device");
        }
        let remote = GlContext::Egl { display, context: handle(mock::gl::REMOTE) };
        assert_eq!(remote.devices(platform)?, []);
        let sharing = new[0].extension::<cl::KhrGlSharing>()?;
        assert_eq!(sharing.current_device_for_gl_context_khr(&remote.properties(platform))?, None);
    }
    Ok(())
}

fn objects_are_used_between_acquire_and_release() -> cl::Result<()> {
    let devices = [mock::device(Vendor::New)?];
    let gl = GlContext::Egl { display: handle(0xD), context: handle(0xC) };
    // SAFETY: the mock follows no GL handle, and runs no kernel.
    unsafe {
        let context = SharedContext::new(&devices, gl)?;
        let buffer = context.share_buffer::<f32>(MemFlags::WRITE_ONLY, 7)?;
        let texture = context.share_texture(MemFlags::READ_ONLY, 0xDE1, 2, 8)?;
        let target = context.share_renderbuffer(MemFlags::READ_WRITE, 9)?;
        assert_eq!(take_log()[1], "level 2 of 0xde1");
        assert_eq!([buffer.gl_name(), texture.gl_name(), target.gl_name()], [7, 8, 9]);
        let kinds = [buffer.gl_object_type(), texture.gl_object_type(), target.gl_object_type()];
        assert_eq!(
            kinds,
            [GlObjectType::BUFFER, GlObjectType::TEXTURE2D, GlObjectType::RENDERBUFFER]
        );
        assert_eq!((buffer.gl_context(), buffer.context().as_raw()), (gl, context.as_raw()));
        refused(
            context.share_buffer::<u8>(MemFlags::READ_ONLY, 0),
            ErrorKind::Driver,
            "CL_INVALID_GL_OBJECT",
        );

        let queue = CommandQueue::new(&context, &devices[0], Default::default())?;
        let mut kernel = cl::Program::from_source(&context, "", "")?.create_kernel("k")?;
        let mut launch = |queue: &CommandQueue| {
            kernel.set_arg(0, &buffer)?;
            queue.enqueue_nd_range_kernel(&kernel, None, &[1], None, &[], NoEvent)
        };
        let acquired = context.acquire(&queue, &[&buffer, &texture], &[])?;
        launch(&queue)?;
        acquired.release()?;
        assert_eq!(take_log(), ["acquire [7, 8]", "launch on 7", "release [7, 8]", "finish"]);
        assert!(launch(&queue).is_err(), "the mock minds the order");

        let queue = CommandQueue::new(
            &context,
            &devices[0],
            CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE,
        )?;
        let acquired = context.acquire(&queue, &[&buffer], &[])?;
        launch(&queue)?;
        drop(acquired);
        assert_eq!(
            take_log(),
            ["acquire [7]", "barrier", "launch on 7", "barrier", "release [7]", "finish"]
        );
    }
    Ok(())
}

/// OpenGL is real here, and the mock writes through it what the example's kernel would.
fn the_example_draws_what_the_kernel_wrote() -> cl::Result<()> {
    mock::device(Vendor::New)?;
    *mock::gl::KERNEL.lock().unwrap() = Some(|buffer| {
        let corners = [[-0.8f32, -0.8], [0.8, -0.8], [0.0, 0.8]];
        // SAFETY: the example's context is current, and its buffer has room for three corners.
        unsafe {
            gl::Gl::load_with(egl::proc_address).unwrap().named_buffer_sub_data(buffer, 0, &corners)
        };
    });
    example::main().unwrap();
    assert!(
        take_log()
            .ends_with(&["acquire [1]", "launch on 1", "release [1]", "finish"].map(String::from))
    );
    Ok(())
}

fn an_extension_proves_what_it_depends_on() -> cl::Result<()> {
    let device = mock::device(Vendor::New)?;
    let has = |listed: &str, name| {
        let bytes = format!("{listed}\0").into_bytes();
        mock::state().answers.insert(cl::sys::CL_DEVICE_EXTENSIONS, (bytes.clone(), bytes.len()));
        device.has_extension(name)
    };
    assert!(
        has("cl_khr_gl_event", "cl_khr_gl_sharing")?
            && device.extension::<cl::KhrGlSharing>().is_ok()
    );
    assert!(!has("cl_khr_gl_sharing", "cl_khr_gl_event")?);
    // OpenCL 3.0 would do in its place.
    assert!(!has("cl_ext_cxx_for_opencl", "cl_khr_extended_versioning")?);
    Ok(())
}

fn the_current_context_is_found() -> cl::Result<()> {
    assert_eq!(GlContext::current(), None);
    let headless = egl::Headless::new(3, 3).unwrap();
    let (display, context) = (headless.display().as_raw(), headless.context().as_raw());
    assert_eq!(GlContext::current(), Some(GlContext::Egl { display, context }));
    assert_eq!(std::thread::spawn(GlContext::current).join().unwrap(), None);
    drop(headless);
    let server = Xvfb::start();
    let headless =
        glx::Headless::with(Some(&std::ffi::CString::new(&*server.name).unwrap()), &[]).unwrap();
    let (display, context) = (headless.display().cast(), headless.context().cast());
    assert_eq!(GlContext::current(), Some(GlContext::Glx { display, context }));
    Ok(())
}

fn the_example_finds_a_context_that_shares() -> cl::Result<()> {
    let headless = egl::Headless::new(3, 3).unwrap();
    // SAFETY: the context is alive.
    let refusal = unsafe {
        SharedContext::new(&cl::devices(cl::DeviceType::GPU)?, GlContext::current().unwrap())
    };
    refused(refusal, ErrorKind::Driver, "a GLX one may do");
    drop(headless);
    example::main().unwrap();
    Ok(())
}

fn objects_go_both_ways() -> cl::Result<()> {
    let (_headless, context) = (glx::Headless::new(4, 5).unwrap(), GlContext::current().unwrap());
    let pattern =
        |seed: u32| Vec::from_iter((0..32 * 8u32).map(|it| (it + seed).wrapping_mul(0x9E37_79B9)));
    let (format, bytes, target) =
        (gl::PixelFormat::RGBA, gl::PixelType::UNSIGNED_BYTE, gl::TextureTarget::TEXTURE_2D);
    let (framebuffer, colour) =
        (gl::FramebufferTarget::FRAMEBUFFER, gl::FramebufferAttachment::COLOR_ATTACHMENT0);
    // SAFETY: the context is current, each object has 32 × 8 words, and one API has them at a time.
    unsafe {
        let gl = gl::Gl::load_with(glx::proc_address).unwrap();
        let (buffer, texture, renderbuffer) =
            (gl.create_buffer(), gl.create_texture(target), gl.create_renderbuffer());
        gl.named_buffer_data(buffer, &pattern(1), gl::BufferUsage::DYNAMIC_COPY);
        gl.texture_storage_2d(texture, 2, gl::SizedInternalFormat::RGBA8, 64, 16);
        gl.texture_sub_image_2d(
            texture,
            1,
            0,
            0,
            32,
            8,
            format,
            bytes,
            gl::Source::slice(&pattern(2)),
        );
        gl.named_renderbuffer_storage(renderbuffer, gl::InternalFormat::RGBA8, 32, 8);
        gl.bind_framebuffer(framebuffer, gl.gen_framebuffer());
        gl.framebuffer_renderbuffer(
            framebuffer,
            colour,
            gl::RenderbufferTarget::RENDERBUFFER,
            renderbuffer,
        );
        gl.clear_bufferf(gl::Buffer::COLOR, 0, &[1.0, 0.0, 1.0, 0.0]);
        gl.finish();

        let devices = context.devices(cl::platforms()?[0])?;
        let shared = SharedContext::new(&devices, context)?;
        let (queue, flags) =
            (CommandQueue::new(&shared, &devices[0], Default::default())?, MemFlags::READ_WRITE);
        let numbers = shared.share_buffer::<u32>(flags, buffer)?;
        let images = [
            shared.share_texture(flags, target.as_raw(), 1, texture)?,
            shared.share_renderbuffer(flags, renderbuffer)?,
        ];
        assert_eq!(
            [numbers.gl_name(), images[0].gl_name(), images[1].gl_name()],
            [buffer, texture, renderbuffer]
        );
        let kinds =
            [numbers.gl_object_type(), images[0].gl_object_type(), images[1].gl_object_type()];
        assert_eq!(
            kinds,
            [GlObjectType::BUFFER, GlObjectType::TEXTURE2D, GlObjectType::RENDERBUFFER]
        );
        let sharing: cl::KhrGlSharing = devices[0].extension()?;
        assert_eq!(
            (sharing.texture_target(&images[0])?, sharing.mipmap_level(&images[0])?),
            (target.as_raw(), 1)
        );

        let acquired = shared.acquire(&queue, &[&numbers, &images[0], &images[1]], &[])?;
        assert_eq!(queue.read_to_vec(&numbers, &[])?, pattern(1));
        queue.write_buffer(&numbers, 0, &pattern(3), &[])?;
        let mut read = vec![0u32; 32 * 8];
        for ((image, expected), seed) in
            images.iter().zip([pattern(2), vec![0x00FF_00FF; 32 * 8]]).zip(4..)
        {
            queue.read_image(image, [0; 3], image.region()?, &mut read, &[])?;
            assert_eq!(read, expected);
            queue.write_image(image, [0; 3], image.region()?, &pattern(seed), &[])?;
        }
        acquired.release()?;

        gl.get_named_buffer_sub_data(buffer, 0, &mut read);
        assert_eq!(read, pattern(3));
        gl.commands().glGetTextureImage(
            texture,
            1,
            format.as_raw(),
            bytes.as_raw(),
            1024,
            read.as_mut_ptr().cast(),
        );
        assert_eq!(read, pattern(4));
        gl.read_pixels(0, 0, 32, 8, format, bytes, gl::Sink::slice(&mut read));
        assert_eq!((read, gl.get_error()), (pattern(5), gl::ErrorCode::NO_ERROR));
    }
    Ok(())
}
