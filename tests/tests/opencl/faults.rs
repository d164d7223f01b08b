//! Safe programs that some driver answers with a crash, a panic or wrong data, unless it is guarded.

use crate::images::RGBA8;
use crate::setup::{Setup, cases, everywhere, failed, invalid, next, refused};
use gpu_bindings::cl::{
    self, Buffer, Error, ErrorKind, ExecutionStatus, Image, ImageDesc, MemFlags,
};
use gpu_bindings::cl::{NoEvent, PartitionPropertyList, Program, Rect, WithEvent};
use khronogen_tests::Test;
use std::sync::{Barrier, mpsc};
use std::{slice::from_ref, thread};

pub fn tests() -> impl IntoIterator<Item = Test> {
    everywhere(cases![
        threads_find_the_devices_at_once,
        boxes_are_copied_to_and_from_sub_buffers,
        pixels_are_copied_to_and_from_sub_buffers,
        sub_buffers_are_dropped_in_any_order_with_work_under_way,
        a_context_keeps_its_sub_device,
        each_object_keeps_its_parents,
        events_keep_their_queue_until_the_last_is_dropped,
        a_callback_has_its_object_when_no_handle_is_left,
        copies_that_overlap_are_refused,
        an_empty_slice_moves_nothing,
        threads_share_a_context,
        a_count_of_zero_is_refused,
        a_program_is_built_from_its_own_binary,
        features_that_are_not_reported_are_refused,
        a_default_queue_that_is_gone_is_not_given,
        a_large_buffer_is_zeroed,
    ])
}

const ADD: &str = "kernel void add(global uint *x, uint n) { x[get_global_id(0)] += n; }";

/// A multiple of every driver's alignment for sub-buffers, in `u32`s.
const STEP: usize = 1024;

fn numbers(len: usize) -> Vec<u32> {
    (0..len as u32).collect()
}

fn at_once(threads: usize, body: impl Fn(usize) -> cl::Result<()> + Sync) {
    let (start, body) = (&Barrier::new(threads), &body);
    thread::scope(|scope| {
        for index in 0..threads {
            scope.spawn(move || {
                start.wait();
                body(index).unwrap();
            });
        }
    });
}

fn threads_find_the_devices_at_once() {
    at_once(4, |index| match index {
        0 => {
            let properties = cl::ContextPropertyList::new().platform(cl::platforms()?[0]);
            cl::create_context_from_type(Some(&properties), cl::DeviceType::ALL).map(drop)
        }
        _ => cl::devices(cl::DeviceType::ALL)?[0].name().map(drop),
    });
}

fn boxes_are_copied_to_and_from_sub_buffers() -> cl::Result<()> {
    let setup = Setup::new()?;
    let mut expected = numbers(3 * STEP);
    let (whole, other) = (setup.buffer(&expected)?, setup.buffer(&[0u32; 6])?);
    let part = |index: usize| whole.sub_buffer(MemFlags::empty(), index * STEP..(index + 1) * STEP);
    let (second, third) = (part(1)?, part(2)?);
    let rows = |origin, row_pitch| Rect { origin, row_pitch, slice_pitch: 0 };
    let copy = |source, from, target, to| {
        setup.queue.copy_buffer_rect(source, from, target, to, [3, 2, 1], &[], NoEvent)
    };
    copy(&second, rows([1, 1, 0], 10), &other, Rect::default())?;
    let taken = [11, 12, 13, 21, 22, 23].map(|index| STEP as u32 + index);
    assert_eq!(setup.read(&other)?, taken);
    copy(&other, Rect::default(), &third, rows([2, 0, 0], 3 + 3))?;
    copy(&second, rows([1, 1, 0], 10), &third, rows([0, 5, 0], 20))?;
    for (row, starts) in taken.chunks(3).zip([[2, 100], [8, 120]]) {
        starts.into_iter().for_each(|at| expected[2 * STEP + at..][..3].copy_from_slice(row));
    }
    assert_eq!(setup.read(&whole)?, expected);
    Ok(())
}

fn pixels_are_copied_to_and_from_sub_buffers() -> cl::Result<()> {
    let setup = Setup::new()?;
    let mut expected = numbers(2 * STEP);
    let whole = setup.buffer(&expected)?;
    let part = whole.sub_buffer(MemFlags::empty(), STEP..2 * STEP)?;
    let image =
        Image::zeroed(&setup.context, MemFlags::READ_WRITE, RGBA8, ImageDesc::new_2d(3, 2))?;
    setup.queue.copy_buffer_to_image(&part, 4, &image, [0; 3], [3, 2, 1], &[], NoEvent)?;
    setup.queue.copy_image_to_buffer(&image, [0; 3], &part, 100, [3, 2, 1], &[], NoEvent)?;
    expected.copy_within(STEP + 4..STEP + 10, STEP + 100);
    assert_eq!(setup.read(&whole)?, expected);
    Ok(())
}

fn sub_buffers_are_dropped_in_any_order_with_work_under_way() -> cl::Result<()> {
    let (setup, mut rng) = (Setup::new()?, khronogen_tests::rng());
    for _ in 0..200 {
        let mut all = vec![setup.buffer(&numbers(4 * STEP))?];
        for _ in 0..6 {
            let start = STEP * rng.usize(..4);
            all.push(all[0].sub_buffer(MemFlags::empty(), start..rng.usize(start + 1..=4 * STEP))?);
            let buffer = &all[rng.usize(..all.len())];
            setup.queue.enqueue_fill_buffer(buffer, &1, 0, buffer.len()?, &[], NoEvent)?;
        }
        rng.shuffle(&mut all);
    }
    assert_eq!(setup.read(&setup.buffer(&[1u8])?)?, [1]);
    Ok(())
}

fn a_context_keeps_its_sub_device() -> cl::Result<()> {
    let device = Setup::new()?.device;
    for _ in 0..20 {
        let parts = device.create_sub_devices(&PartitionPropertyList::new().equally(1));
        if device.partition_max_sub_devices()? < 2 {
            assert!(parts.is_err());
            return Ok(());
        }
        let Setup { queue, context, device: part } = Setup::on(parts?.remove(0))?;
        let buffer = Buffer::from_slice(&context, MemFlags::READ_WRITE, &[1u32, 2])?;
        drop((part, context));
        assert_eq!(queue.read_to_vec(&buffer, &[])?, [1, 2]);
        assert_eq!(queue.device()?.max_compute_units()?, 1);
        assert_eq!(queue.device()?.parent_device()?.as_ref(), Some(&device));
        buffer.context()?.devices()?[0].name()?;
        queue.enqueue_fill_buffer(&buffer, &3, 0, 2, &[], NoEvent)?;
    }
    Ok(())
}

fn each_object_keeps_its_parents() -> cl::Result<()> {
    let usable = |context: cl::Context| Buffer::from_slice(&context, MemFlags::empty(), &[1u8]);
    let kernel = Setup::new()?.program(ADD)?.create_kernel("add")?;
    kernel.program()?.create_kernel("add")?;
    usable(kernel.program()?.context()?)?;
    usable(kernel.context()?)?;

    let part = Setup::new()?.buffer(&numbers(STEP))?.sub_buffer(MemFlags::empty(), 0..1)?;
    assert_eq!(part.associated_memobject()?.unwrap().size()?, 4 * STEP);
    usable(part.context()?)?;

    let event = Setup::new()?.queue.enqueue_marker_with_wait_list(&[], WithEvent)?;
    event.wait()?;
    usable(event.context()?)?;
    let queue = Setup::new()?.queue;
    usable(queue.context()?)?;
    let (mode, filter) = (cl::AddressingMode::NONE, cl::FilterMode::NEAREST);
    let sampler = cl::Sampler::new(&Setup::new()?.context, false, mode, filter)?;
    usable(sampler.context()?).map(drop)
}

/// There are more events than cots, and some are cloned or asked, which gives them entries.
fn events_keep_their_queue_until_the_last_is_dropped() -> cl::Result<()> {
    for count in [1, 2, 5, 200].repeat(5) {
        let (Setup { queue, context, .. }, (report, reports)) = (Setup::new()?, mpsc::channel());
        let is_told = context.set_destructor_callback(move || report.send(()).unwrap()).is_ok();
        let marker = |_| queue.enqueue_marker_with_wait_list(&[], WithEvent);
        let mut events = (0..count).map(marker).collect::<cl::Result<Vec<_>>>()?;
        queue.finish()?;
        let (last, raw) = (events.pop().unwrap(), queue.as_raw());
        let clones = Vec::from_iter(events.iter().step_by(3).cloned());
        std::thread::scope(|scope| {
            scope.spawn(move || drop(events));
            scope.spawn(move || drop((queue, context)));
            drop(clones);
        });
        assert!(reports.try_recv().is_err());
        assert_eq!((last.command_queue()?, last.context()?.num_devices()?), (raw, 1));
        if count > 2 {
            last.wait()?;
        }
        drop(last);
        if is_told {
            next(&reports);
        }
    }
    Ok(())
}

fn a_callback_has_its_object_when_no_handle_is_left() -> cl::Result<()> {
    let (report, reports) = mpsc::channel();
    for _ in 0..20 {
        let (setup, report) = (Setup::new()?, report.clone());
        let buffer = setup.buffer(&numbers(1 << 18))?;
        let filled = setup.queue.enqueue_fill_buffer(&buffer, &1, 0, 1 << 18, &[], WithEvent)?;
        filled.set_callback(ExecutionStatus::COMPLETE, move |event, _| {
            report.send(event.clone().context().and_then(|context| context.num_devices())).unwrap();
        })?;
        drop((filled, buffer, setup));
        assert_eq!(next(&reports)?, 1);
    }
    Ok(())
}

fn copies_that_overlap_are_refused() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (queue, mut expected) = (&setup.queue, numbers(4 * STEP));
    let whole = setup.buffer(&expected)?;
    let part = whole.sub_buffer(MemFlags::empty(), STEP..4 * STEP)?;
    let sibling = whole.sub_buffer(MemFlags::empty(), 2 * STEP..4 * STEP)?;
    for (source, target) in [(&whole, &part), (&part, &whole), (&part, &sibling)] {
        let copied = queue.enqueue_copy_buffer(source, target, 0, 0, STEP + 1, &[], NoEvent);
        failed(copied, Error::MEM_COPY_OVERLAP);
        let (all, region) = (Rect::default(), [STEP, 2, 1]);
        let copied = queue.copy_buffer_rect(source, all, target, all, region, &[], NoEvent);
        failed(copied, Error::MEM_COPY_OVERLAP);
    }
    queue.enqueue_copy_buffer(&whole, &part, 0, 0, STEP, &[], NoEvent)?;
    expected.copy_within(0..STEP, STEP);
    assert_eq!(setup.read(&whole)?, expected);

    let image = crate::images::small(&setup)?;
    let copied = queue.copy_image(&image, [0; 3], &image, [1, 0, 0], [2, 2, 1], &[], NoEvent);
    failed(copied, Error::MEM_COPY_OVERLAP);
    Ok(())
}

fn an_empty_slice_moves_nothing() -> cl::Result<()> {
    let setup = Setup::new()?;
    let (queue, buffer) = (&setup.queue, setup.buffer(&[1u32, 2])?);
    for offset in [0, 2] {
        queue.read_buffer(&buffer, offset, &mut [], &[])?;
        queue.write_buffer(&buffer, offset, &[], &[])?;
        assert_eq!(queue.start_read(&buffer, offset, Vec::new(), &[])?.wait()?.len(), 0);
        assert_eq!(queue.start_write(&buffer, offset, Vec::new(), &[])?.wait()?.len(), 0);
    }
    failed(queue.read_buffer(&buffer, 3, &mut [], &[]), Error::INVALID_VALUE);
    assert_eq!(setup.read(&buffer)?, [1, 2]);
    Ok(())
}

fn threads_share_a_context() -> cl::Result<()> {
    let Setup { context, device, .. } = &Setup::new()?;
    let program = Program::from_source(context, ADD, "")?;
    at_once(4, |index| {
        let queue = cl::CommandQueue::new(context, device, Default::default())?;
        for round in 0..100 {
            let buffer = Buffer::from_slice(context, MemFlags::READ_WRITE, &[round; 64])?;
            let mut kernel = program.create_kernel("add")?;
            // SAFETY: there is an element for each work-item.
            unsafe {
                kernel.set_args(&[&buffer, &(index as u32)])?;
                queue.enqueue_nd_range_kernel(&kernel, None, &[64], None, &[], NoEvent)?;
            }
            assert_eq!(queue.read_to_vec(&buffer, &[])?, [round + index as u32; 64]);
        }
        Ok(())
    });
    Ok(())
}

fn a_count_of_zero_is_refused() -> cl::Result<()> {
    let device = Setup::new()?.device;
    let outcome = device.create_sub_devices(&PartitionPropertyList::new().by_counts(&[0]));
    match device.partition_max_sub_devices()? {
        0 | 1 => assert!(outcome.is_err()),
        _ => invalid(outcome, "0 cannot be a value of CL_DEVICE_PARTITION_BY_COUNTS"),
    }
    assert!(device.create_sub_devices(&PartitionPropertyList::new().equally(0)).is_err());
    assert!(device.create_sub_devices(&PartitionPropertyList::new().by_counts(&[])).is_err());
    assert!(device.create_sub_devices(&PartitionPropertyList::new()).is_err());
    Ok(())
}

fn a_program_is_built_from_its_own_binary() -> cl::Result<()> {
    let setup = Setup::new()?;
    let unbuilt = setup.context.create_program_with_source(&[ADD])?;
    assert_eq!(unbuilt.binaries()?, [[0u8; 0]]);
    let binary = setup.program(ADD)?.binaries()?.remove(0);
    let (devices, starts) = (from_ref(&setup.device), [binary.as_ptr()]);
    // SAFETY: this driver made the binary.
    let program = unsafe {
        setup.context.create_program_with_binary(devices, &[binary.len()], &starts, None)
    }?;
    program.build(&[], "")?;
    let (mut kernel, buffer) = (program.create_kernel("add")?, setup.buffer(&[1u32])?);
    invalid(program.build(&[], ""), "built already");
    // SAFETY: the wrong argument is refused; and there is an element for the work-item.
    unsafe {
        invalid(kernel.set_arg(0, &8usize), "not a value");
        kernel.set_args(&[&buffer, &2u32])?;
        setup.queue.enqueue_nd_range_kernel(&kernel, None, &[1], None, &[], NoEvent)?;
    }
    assert_eq!(setup.read(&buffer)?, [3]);
    Ok(())
}

fn features_that_are_not_reported_are_refused() -> cl::Result<()> {
    let setup = Setup::new()?;
    let Setup { context, device, queue } = &setup;
    let kernel = setup.program(ADD)?.create_kernel("add")?;
    let judge = |is_reported: cl::Result<bool>, outcome: cl::Result<()>| {
        if is_reported != Ok(true) {
            refused(outcome, ErrorKind::Unsupported, "");
        }
    };
    let parts = device.create_sub_devices(&PartitionPropertyList::new().equally(1));
    let ways = device.partition_properties()?;
    judge(Ok(ways.iter().any(|way| way.as_raw() != 0)), parts.map(drop));
    let svm = cl::Unified::<u8>::svm(context, Default::default(), 1);
    judge(device.svm_capabilities().map(|kinds| !kinds.is_empty()), svm.map(drop));
    let pipe = context.create_pipe(MemFlags::empty(), 4, 4);
    judge(device.max_pipe_args().map(|most| most > 0), pipe.map(drop));
    let has_timer = device.platform()?.host_timer_resolution().map(|step| step > 0);
    judge(has_timer.clone(), device.host_timer().map(drop));
    judge(has_timer, device.device_and_host_timer().map(drop));
    let most = kernel.max_num_sub_groups(device);
    judge(device.max_num_sub_groups().map(|most| most > 0), most.map(drop));
    let default = context.set_default_device_command_queue(device, queue);
    judge(device.max_on_device_queues().map(|most| most > 0), default);
    let built_in = context.create_program_with_built_in_kernels(from_ref(device), "none");
    judge(device.built_in_kernels().map(|names| !names.is_empty()), built_in.map(drop));
    Ok(())
}

fn a_default_queue_that_is_gone_is_not_given() -> cl::Result<()> {
    use cl::CommandQueueProperties as Is;
    let Setup { context, device, queue } = &Setup::new()?;
    let kind = Is::ON_DEVICE | Is::ON_DEVICE_DEFAULT | Is::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let properties = cl::QueuePropertyList::new().properties(kind);
    if let Ok(default) = cl::CommandQueue::with_properties(context, device, &properties) {
        assert_eq!(queue.device_default()?, Some(default));
    }
    assert_eq!(queue.device_default().unwrap_or_default(), None);
    Ok(())
}

fn a_large_buffer_is_zeroed() -> cl::Result<()> {
    let setup = Setup::new()?;
    for len in [(64 << 10) + 1, 1 << 20, (1 << 20) + 7].repeat(2) {
        let flags = MemFlags::READ_ONLY | MemFlags::COPY_HOST_PTR;
        let buffer = Buffer::<u8>::zeroed(&setup.context, flags, len)?;
        assert!(setup.read(&buffer)? == vec![0; len]);
        // For the next one to find.
        setup.queue.write_buffer(&buffer, 0, &vec![9; len], &[])?;
    }
    Ok(())
}
