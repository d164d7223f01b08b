//! A whole program, as a user would write it: an image blur, timed by profiling events.

use crate::setup::{DRIVERS, cases, on_each};
use gpu_bindings::cl::{
    self, AddressingMode, ChannelOrder, ChannelType, CommandQueue, CommandQueueProperties, Context,
    DeviceType, FilterMode, Image, ImageDesc, ImageFormat, MemFlags, Program, Sampler, WithEvent,
};
use khronogen_tests::Test;

pub fn tests() -> impl IntoIterator<Item = Test> {
    on_each(&DRIVERS, cases![blurs_an_image])
}

const SOURCE: &str = "
kernel void blur(read_only image2d_t from, write_only image2d_t to, sampler_t sampler, int2 step) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = read_imagef(from, sampler, at - step) + read_imagef(from, sampler, at + step);
    write_imagef(to, at, (sum + 2 * read_imagef(from, sampler, at)) / 4);
}";

const WIDTH: usize = 16;
const HEIGHT: usize = 8;

fn blurs_an_image() -> cl::Result<()> {
    let device = &cl::devices(DeviceType::ALL)?[0];
    let context = Context::new(device)?;
    let queue = CommandQueue::new(&context, device, CommandQueueProperties::PROFILING_ENABLE)?;
    let mut kernel = Program::from_source(&context, SOURCE, "")?.create_kernel("blur")?;

    let mut pixels = [[0.0f32; 4]; WIDTH * HEIGHT];
    pixels[3 * WIDTH + 5] = [16.0, 0.0, 32.0, 16.0];
    let format = ImageFormat::new(ChannelOrder::RGBA, ChannelType::FLOAT);
    let desc = ImageDesc::new_2d(WIDTH, HEIGHT);
    let image = Image::from_slice(&context, MemFlags::READ_WRITE, format, desc, &pixels)?;
    let between = Image::zeroed(&context, MemFlags::READ_WRITE, format, desc)?;
    let sampler =
        Sampler::new(&context, false, AddressingMode::CLAMP_TO_EDGE, FilterMode::NEAREST)?;

    let mut passes = Vec::new();
    for (from, to, step) in [(&image, &between, [1i32, 0]), (&between, &image, [0, 1])] {
        // SAFETY: the arguments are those that the kernel takes, with a work-item for each pixel.
        let pass = unsafe {
            kernel.set_args(&[from, to, &sampler, &step])?;
            queue.enqueue_nd_range_kernel(
                &kernel,
                None,
                &[WIDTH, HEIGHT],
                None,
                &passes,
                WithEvent,
            )?
        };
        passes.push(pass);
    }
    queue.read_image(&image, [0; 3], image.region()?, &mut pixels, &passes)?;

    let red = |y: usize| pixels[y * WIDTH..][4..7].iter().map(|pixel| pixel[0]).collect::<Vec<_>>();
    assert_eq!([red(2), red(3), red(4)], [[1.0, 2.0, 1.0], [2.0, 4.0, 2.0], [1.0, 2.0, 1.0]]);
    assert_eq!(pixels.iter().map(|pixel| pixel[2]).sum::<f32>(), 32.0);
    assert!(passes[0].profiling_command_end()? <= passes[1].profiling_command_start()?);
    assert!(!(passes[0].duration()? + passes[1].duration()?).is_zero());
    Ok(())
}
