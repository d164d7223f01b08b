//! Runs a kernel with opencl3.

use opencl3::{
    command_queue::CommandQueue,
    context::Context,
    device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices},
    kernel::{ExecuteKernel, Kernel},
    memory::{Buffer, CL_MEM_COPY_HOST_PTR},
    program::Program,
    types::CL_BLOCKING,
};

const LEN: usize = 1024;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = Device::new(get_all_devices(CL_DEVICE_TYPE_ALL)?[0]);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let source = include_str!("../../saxpy.cl");
    let program = Program::create_and_build_from_source(&context, source, "")?;
    let kernel = Kernel::create(&program, "saxpy")?;

    let mut values: Vec<f32> = (0..LEN).map(|i| i as f32).collect();
    // SAFETY: `values` has `LEN` elements, and the arguments are the kernel's.
    unsafe {
        let host = values.as_mut_ptr().cast();
        let x = Buffer::<f32>::create(&context, CL_MEM_COPY_HOST_PTR, LEN, host)?;
        let y = Buffer::<f32>::create(&context, CL_MEM_COPY_HOST_PTR, LEN, host)?;
        let mut launch = ExecuteKernel::new(&kernel);
        launch.set_arg(&2f32).set_arg(&x).set_arg(&y).set_global_work_size(LEN);
        launch.enqueue_nd_range(&queue)?;
        queue.enqueue_read_buffer(&y, CL_BLOCKING, 0, &mut values, &[])?;
    }
    println!("{}: {}", device.name()?, values.iter().sum::<f32>());
    Ok(())
}
