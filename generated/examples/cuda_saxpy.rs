//! Computes `y = a * x + y` with CUDA, checks the result, and runs a closure on the stream.

use gpu_bindings::cuda::{self, Buffer, Context, Grid, Stream};
use std::sync::mpsc;

const PTX: &str = "
.version 7.0
.target sm_52
.address_size 64

.visible .entry saxpy(.param .f32 a, .param .u64 x, .param .u64 y, .param .u64 len) {
    .reg .pred %past_end;
    .reg .u32 %block, %width, %thread;
    .reg .u64 %i, %offset, %len, %px, %py;
    .reg .f32 %a, %xi, %yi;

    mov.u32 %block, %ctaid.x;
    mov.u32 %width, %ntid.x;
    mov.u32 %thread, %tid.x;
    cvt.u64.u32 %offset, %thread;
    mad.wide.u32 %i, %block, %width, %offset;
    ld.param.u64 %len, [len];
    setp.ge.u64 %past_end, %i, %len;
    @%past_end ret;

    ld.param.f32 %a, [a];
    ld.param.u64 %px, [x];
    ld.param.u64 %py, [y];
    mad.lo.u64 %px, %i, 4, %px;
    mad.lo.u64 %py, %i, 4, %py;
    ld.f32 %xi, [%px];
    ld.f32 %yi, [%py];
    fma.rn.f32 %yi, %a, %xi, %yi;
    st.f32 [%py], %yi;
    ret;
}";

fn main() -> cuda::Result<()> {
    let device = cuda::device(0)?;
    let context = Context::new(&device)?;
    let stream = Stream::new(&context)?;
    let saxpy = context.load_ptx(PTX)?.function("saxpy")?;

    let numbers: Vec<f32> = (0..1000u16).map(f32::from).collect();
    let x = Buffer::from_slice(&context, &numbers)?;
    let y = Buffer::from_slice(&context, &[1.0f32; 1000])?;
    // SAFETY: these are the kernel's parameters, and it stops at the buffers' length.
    unsafe { stream.launch(&saxpy, Grid::covering(y.len(), 256), &[&2.0f32, &x, &y, &y.len()]) }?;

    let (sender, receiver) = mpsc::channel();
    stream.launch_host_func(move || sender.send("the closure has run").expect("main waits"))?;
    stream.synchronize()?;
    println!("{}", receiver.try_recv().expect("the stream is done"));

    for (x, y) in numbers.iter().zip(y.to_vec()?) {
        assert_eq!(y, 2.0 * x + 1.0);
    }
    println!("all {} results are right on {}", y.len(), device.name()?);
    Ok(())
}
