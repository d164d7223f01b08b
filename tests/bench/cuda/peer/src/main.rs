//! Runs a kernel with cudarc.

use cudarc::{
    driver::{CudaContext, LaunchConfig, PushKernelArg},
    nvrtc::Ptx,
};

const LEN: u32 = 1024;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let context = CudaContext::new(0)?;
    let stream = context.new_stream()?;
    let module = context.load_module(Ptx::from_src(include_str!("../../double.ptx")))?;
    let function = module.load_function("double_each")?;

    let values: Vec<f32> = (0..LEN).map(|i| i as f32).collect();
    let mut buffer = stream.clone_htod(&values)?;
    let shape = LaunchConfig { grid_dim: (1, 1, 1), block_dim: (LEN, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the kernel takes one buffer, with an element for each thread.
    unsafe { stream.launch_builder(&function).arg(&mut buffer).launch(shape) }?;
    let values = stream.clone_dtoh(&buffer)?;
    stream.synchronize()?;
    println!("{}: {}", context.name()?, values.iter().sum::<f32>());
    Ok(())
}
