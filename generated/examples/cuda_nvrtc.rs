//! Compiles a C++ template for the GPU at run time, and runs it for two types.

use gpu_bindings::cuda::{self, Buffer, Context, Grid, Stream};
use gpu_bindings::nvrtc::Source;

const KERNEL: &str = r#"
#include "gain.h"

template <class T> __global__ void amplify(T *values, size_t len) {
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    if (i < len) values[i] = values[i] * GAIN + OFFSET;
}"#;

fn main() -> cuda::Result<()> {
    let device = cuda::device(0)?;
    let context = Context::new(&device)?;
    let stream = Stream::new(&context)?;
    let module = context.compile(
        Source::new(KERNEL)
            .header("gain.h", "#define GAIN 3")
            .option("-DOFFSET=1")
            .name_expression("amplify<float>")
            .name_expression("amplify<int>"),
    )?;

    let reals = Buffer::from_slice(&context, &[0.5f32; 1000])?;
    let integers = Buffer::from_slice(&context, &[-2i32; 1000])?;
    let grid = Grid::covering(1000, 256);
    // SAFETY: these are the kernels' parameters, and they stop at the buffers' length.
    unsafe {
        stream.launch(&module.function("amplify<float>")?, grid, &[&reals, &reals.len()])?;
        stream.launch(&module.function("amplify<int>")?, grid, &[&integers, &integers.len()])?;
    }
    assert_eq!(reals.to_vec()?, [2.5; 1000]);
    assert_eq!(integers.to_vec()?, [-5; 1000]);
    println!("both kernels are right on {}", device.name()?);
    Ok(())
}
