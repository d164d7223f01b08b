//! Runs a kernel with gpu-bindings.

use gpu_bindings::cuda::{self, Buffer, Context, Grid, Stream};

const LEN: u32 = 1024;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let device = cuda::device(0)?;
    let context = Context::new(&device)?;
    let stream = Stream::new(&context)?;
    let function = context.load_ptx(include_str!("../../double.ptx"))?.function("double_each")?;

    let values: Vec<f32> = (0..LEN).map(|i| i as f32).collect();
    let buffer = Buffer::from_slice(&context, &values)?;
    // SAFETY: the kernel takes one buffer, with an element for each thread.
    unsafe { stream.launch(&function, Grid::covering(buffer.len(), LEN), &[&buffer]) }?;
    stream.synchronize()?;
    println!("{}: {}", device.name()?, buffer.to_vec()?.iter().sum::<f32>());
    Ok(())
}
