//! OpenCL through Wine's `OpenCL.dll`, which lacks commands that its platform claims, and calls no callback.

use gpu_bindings::cl::{self, Buffer, CommandQueue, Context, ErrorKind, MemFlags, WithEvent};
use std::task::{self, Waker};
use std::{error::Error, pin::pin, sync::mpsc};

fn main() -> Result<(), Box<dyn Error>> {
    let device = &cl::devices(cl::DeviceType::ALL)?[0];
    let context = Context::new(device)?;
    let queue = CommandQueue::new(&context, device, Default::default())?;
    let source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }";
    let (program, (sender, built)) =
        (context.create_program_with_source(&[source])?, mpsc::channel());
    program.build_with_callback(&[], "", move |program| {
        sender.send(program.create_kernel("twice")).unwrap()
    })?;
    let mut kernel = built.try_recv()??;

    let errors = [
        cl::Unified::<u8>::svm(&context, cl::SvmMemFlags::READ_WRITE, 1).err(),
        device.host_timer().err(),
        context.set_destructor_callback(|| ()).err(),
    ];
    for error in errors {
        let error = error.expect("the library lacks it");
        println!("{error}");
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }

    let numbers = Buffer::from_slice(&context, MemFlags::READ_WRITE, &[1, 2, 3])?;
    // SAFETY: the kernel takes a buffer of `int`, with an element for each work-item.
    let event = unsafe {
        kernel.set_args(&[&numbers])?;
        queue.enqueue_nd_range_kernel(&kernel, None, &[3], None, &[], WithEvent)?
    };
    println!("{:?}", event.set_callback(cl::ExecutionStatus::COMPLETE, |_, _| ()));
    println!("{:?}", numbers.set_destructor_callback(|| ()));
    let mut done = pin!(event.into_future());
    while done.as_mut().poll(&mut task::Context::from_waker(Waker::noop()))?.is_pending() {}
    println!("{:?}", queue.read_to_vec(&numbers, &[])?);
    Ok(())
}
