//! `cl_khr_gl_sharing` on the mock. No driver that runs without a GPU has it.

#[path = "../../../generated/examples/cl_gl.rs"]
mod example;

use crate::mock::{self, Vendor, take_log};
use crate::setup::{cases, invalid, refused};
use gpu_bindings::cl::{
    self, CommandQueue, CommandQueueProperties, ErrorKind, GlContext, GlObjectType,
};
use gpu_bindings::cl::{MemFlags, NoEvent, SharedContext};
use gpu_bindings::{egl, gl};
use khronogen_tests::{Need, Test};
use std::ptr::without_provenance_mut as handle;

pub fn tests() -> impl IntoIterator<Item = Test> {
    let checked =
        cases![each_window_system_has_its_properties, objects_are_used_between_acquire_and_release];
    let drawing = cases![the_example_draws_what_the_kernel_wrote]
        .map(|test| mock::mocked(test).needs([Need::Mesa]));
    checked.map(mock::under_valgrind).into_iter().chain(drawing)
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
