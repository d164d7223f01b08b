//! Runs a kernel with gpu-bindings.

use gpu_bindings::cl::{
    self, Buffer, CommandQueue, Context, DeviceType, MemFlags, NoEvent, Program,
};

const LEN: usize = 1024;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = &cl::devices(DeviceType::ALL)?[0];
    let context = Context::new(device)?;
    let queue = CommandQueue::new(&context, device, Default::default())?;
    let program = Program::from_source(&context, include_str!("../../saxpy.cl"), "")?;
    let mut kernel = program.create_kernel("saxpy")?;

    let values: Vec<f32> = (0..LEN).map(|i| i as f32).collect();
    let x = Buffer::from_slice(&context, MemFlags::READ_WRITE, &values)?;
    let y = Buffer::from_slice(&context, MemFlags::READ_WRITE, &values)?;
    // SAFETY: the arguments are the kernel's, with an element for each work-item.
    unsafe {
        kernel.set_args(&[&2f32, &x, &y])?;
        queue.enqueue_nd_range_kernel(&kernel, None, &[LEN], None, &[], NoEvent)?;
    }
    let values = queue.read_to_vec(&y, &[])?;
    println!("{}: {}", device.name()?, values.iter().sum::<f32>());
    Ok(())
}
