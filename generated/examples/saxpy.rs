//! Computes `y = a * x + y` for a million elements, on the first OpenCL device.

use gpu_bindings::cl::{
    self, Buffer, CommandQueue, Context, DeviceType, MemFlags, NoEvent, Program,
};

const SOURCE: &str = "
kernel void saxpy(float a, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}";

fn main() -> cl::Result<()> {
    let device = &cl::devices(DeviceType::ALL)?[0];
    println!("{} ({})", device.name()?, device.device_type()?);
    let context = Context::new(device)?;
    let queue = CommandQueue::new(&context, device, Default::default())?;
    let mut kernel = Program::from_source(&context, SOURCE, "")?.create_kernel("saxpy")?;

    let a = 2.0f32;
    let x: Vec<f32> = (0..1_000_000).map(|i| i as f32).collect();
    let y = vec![1.0f32; x.len()];
    let x_buffer = Buffer::from_slice(&context, MemFlags::READ_ONLY, &x)?;
    let y_buffer = Buffer::from_slice(&context, MemFlags::READ_WRITE, &y)?;

    // SAFETY: the arguments are those that the kernel takes, with one element for each work-item.
    unsafe {
        kernel.set_args(&[&a, &x_buffer, &y_buffer])?;
        queue.enqueue_nd_range_kernel(&kernel, None, &[x.len()], None, &[], NoEvent)?;
    }

    let result = queue.read_to_vec(&y_buffer, &[])?;
    for (i, &value) in result.iter().enumerate() {
        assert_eq!(value, a * x[i] + y[i], "element {i}");
    }
    println!("all {} elements are right", result.len());
    Ok(())
}
