//! Allocation, transfers and launches on the first OpenCL device: ours, ocl, opencl3 and C.

mod bare;
mod ours;
mod with_ocl;
mod with_opencl3;

use side_by_side::{Batch, Several, head, row, timed};

const SOURCE: &str = "kernel void put(global float *x, float to) { x[get_global_id(0)] = to; }";
const SMALL: usize = 1 << 8;
const LARGE: usize = 4 << 20;

/// One library, with a context, a queue and the kernel. Reads and writes wait.
trait Side {
    type Buffer;

    fn zeroed(&self, len: usize) -> Self::Buffer;
    fn upload(&self, data: &[f32]) -> Self::Buffer;
    fn write(&self, buffer: &Self::Buffer, data: &[f32]);
    fn read(&self, buffer: &Self::Buffer, data: &mut [f32]);
    fn set_buffer(&mut self, buffer: &Self::Buffer);
    fn set_number(&mut self, to: f32);
    /// The buffer that is set has `len` elements.
    fn launch(&self, len: usize, with_event: bool);

    fn first(&self, buffer: &Self::Buffer) -> Vec<f32> {
        let mut first = vec![-1.0];
        self.read(buffer, &mut first);
        first
    }
}

fn repetitions(len: usize) -> u32 {
    if len <= SMALL { 200 } else { 2 }
}

/// A driver may put allocating off until the first use, so one element is read.
fn made<S: Side>(side: &mut S, len: usize, data: Option<&[f32]>) -> Batch {
    let make = |_| side.first(&data.map_or_else(|| side.zeroed(len), |data| side.upload(data)));
    timed(repetitions(len), || (0..repetitions(len)).flat_map(make).collect())
}

fn moved<S: Side>(side: &mut S, data: &[f32], is_read: bool) -> Batch {
    let (buffer, mut host) = (side.upload(data), vec![1.0; data.len()]);
    side.write(&buffer, data);
    let (seconds, _) = timed(repetitions(data.len()), || {
        for _ in 0..repetitions(data.len()) {
            if is_read { side.read(&buffer, &mut host) } else { side.write(&buffer, &host) }
        }
        Vec::new()
    });
    (seconds, [side.first(&buffer), vec![host[0]]].concat())
}

/// Times `step` on two buffers in turn, and then one launch and a read.
fn stepped<S: Side>(
    side: &mut S,
    len: usize,
    times: u32,
    step: impl Fn(&mut S, &S::Buffer),
) -> Batch {
    let buffers = [side.zeroed(len), side.zeroed(len)];
    buffers.iter().for_each(|buffer| drop(side.first(buffer)));
    side.set_buffer(&buffers[1]);
    side.set_number(3.0);
    timed(times, || {
        (0..times).for_each(|index| step(side, &buffers[index as usize % 2]));
        side.launch(len, false);
        side.first(&buffers[1])
    })
}

/// Sets `count` buffers in turn, and then launches on the last.
fn cycled<S: Side>(side: &mut S, count: usize) -> Batch {
    const TIMES: u32 = 100;
    let buffers = Vec::from_iter((0..count).map(|_| side.upload(&[0.0; SMALL])));
    let turns = Vec::from_iter(buffers.iter().cycle().take(1000));
    side.set_number(3.0);
    timed(TIMES, || {
        for _ in 0..TIMES {
            turns.iter().for_each(|buffer| side.set_buffer(buffer));
        }
        side.launch(SMALL, false);
        side.first(&buffers[count - 1])
    })
}

fn main() {
    let (mut ours, mut ocl) = (Several::of(ours::Ours::new), Several::of(with_ocl::Ocl::new));
    let mut opencl3 = Several::of(with_opencl3::OpenCl3::new);
    let mut bare = Several::of(bare::Bare::new);
    head(&ours.take_turn().machine(), &["ocl", "opencl3"]);
    macro_rules! each {
        ($work:expr, $function:ident($($argument:expr),*)) => {
            row($work, &mut [
                &mut || $function(ours.take_turn(), $($argument),*),
                &mut || $function(ocl.take_turn(), $($argument),*),
                &mut || $function(opencl3.take_turn(), $($argument),*),
                &mut || $function(bare.take_turn(), $($argument),*),
            ])
        };
    }
    each!("Zeroed buffer, made, read and dropped: 256 MiB", made(64 << 20, None));
    for (size, len) in [("1 KiB", SMALL), ("16 MiB", LARGE)] {
        let (data, times) = (&vec![2.0; len], repetitions(len) * 2);
        each!(&format!("Zeroed buffer, made, read and dropped: {size}"), made(len, None));
        each!(&format!("The same from a slice: {size}"), made(len, Some(data)));
        each!(&format!("Write {size}"), moved(data, false));
        each!(&format!("Read {size}"), moved(data, true));
        each!(
            &format!("A launch over {size}"),
            stepped(len, times, |side, _| side.launch(len, false))
        );
    }
    each!("A launch with an event", stepped(SMALL, 400, |side, _| side.launch(SMALL, true)));
    each!(
        "Set both arguments anew, and launch",
        stepped(SMALL, 400, |side, buffer| {
            side.set_buffer(buffer);
            side.set_number(4.0);
            side.launch(SMALL, false);
        })
    );
    each!(
        "Set a number, 1,000 times",
        stepped(SMALL, 100, |side, _| (0..1000).for_each(|_| side.set_number(5.0)))
    );
    each!(
        "Set a buffer again, 1,000 times",
        stepped(SMALL, 100, |side, buffer| (0..1000).for_each(|_| side.set_buffer(buffer)))
    );
    each!("Set each of 2 buffers in turn, 1,000 times in all", cycled(2));
    each!("The same with 250 buffers", cycled(250));
}
