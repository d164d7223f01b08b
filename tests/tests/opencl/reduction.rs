//! A whole program, as a user would write it: a sum in local memory, of two halves on two queues.

use crate::setup::{DRIVERS, cases, next, on_each};
use gpu_bindings::cl::{
    self, Buffer, CommandQueue, Context, DeviceType, ExecutionStatus, Local, MemFlags, NoEvent,
    Program,
};
use khronogen_tests::Test;
use std::sync::mpsc;

pub fn tests() -> impl IntoIterator<Item = Test> {
    on_each(&DRIVERS, cases![sums_on_two_queues])
}

const SOURCE: &str = "
kernel void sum(global const uint *numbers, global uint *sums, local uint *scratch) {
    size_t i = get_local_id(0);
    scratch[i] = numbers[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) scratch[i] += scratch[i + step];
    }
    if (i == 0) sums[get_group_id(0)] = scratch[0];
}";

const HALF: usize = 1024;
const GROUP: usize = 64;

fn sums_on_two_queues() -> cl::Result<()> {
    let device = &cl::devices(DeviceType::ALL)?[0];
    let context = Context::new(device)?;
    let mut kernel = Program::from_source(&context, SOURCE, "")?.create_kernel("sum")?;
    let numbers: Vec<u32> = (0..).take(2 * HALF).collect();
    let whole = Buffer::from_slice(&context, MemFlags::READ_ONLY, &numbers)?;

    let (report, reports) = mpsc::channel();
    let mut queues = Vec::new();
    for range in [0..HALF, HALF..2 * HALF] {
        let queue = CommandQueue::new(&context, device, Default::default())?;
        let half = whole.sub_buffer(MemFlags::empty(), range)?;
        let sums = Buffer::<u32>::zeroed(&context, MemFlags::WRITE_ONLY, HALF / GROUP)?;
        // SAFETY: there is a number for each work-item, and a sum and scratch for each group.
        unsafe {
            kernel.set_args(&[&half, &sums, &Local::<u32>::new(GROUP)])?;
            queue.enqueue_nd_range_kernel(&kernel, None, &[HALF], Some(&[GROUP]), &[], NoEvent)?;
        }
        let (read, report) =
            (queue.start_read(&sums, 0, vec![0; HALF / GROUP], &[])?, report.clone());
        read.event().clone().set_callback(ExecutionStatus::COMPLETE, move |_, _| {
            report.send(read.wait().map(|sums| sums.iter().sum::<u32>())).unwrap();
        })?;
        queues.push(queue);
    }
    queues.iter().try_for_each(CommandQueue::finish)?;
    assert_eq!(next(&reports)? + next(&reports)?, numbers.iter().sum::<u32>());
    Ok(())
}
