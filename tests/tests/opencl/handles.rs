//! Handles, platforms and answers on the mock.

use crate::mock::{self, Vendor, state, take_log};
use crate::setup::{cases, invalid, refused};
use gpu_bindings::cl::{self, ErrorKind, NoEvent, WithEvent, sys};
use khronogen_tests::Test;

pub fn tests() -> impl IntoIterator<Item = Test> {
    let checked = cases![
        each_reference_is_released_once,
        each_platform_has_its_own_extensions_and_version,
        only_a_known_revision_of_an_experimental_extension_is_given,
        objects_of_two_platforms_do_not_mix,
        a_null_entry_is_not_called,
        an_origin_has_a_fourth_element,
        a_queue_is_flushed_for_those_that_wait_for_it,
        an_answer_of_another_size_is_widened_or_an_error,
    ];
    let with_one_table = cases![nor_do_they_when_the_platforms_have_one_table]
        .map(|test| test.env(mock::ONE_TABLE, "1"));
    checked.into_iter().chain(with_one_table).map(mock::under_valgrind)
}

/// The retains and releases that `body` causes.
fn counted(body: impl FnOnce()) -> (usize, usize) {
    let count = || {
        let state = state();
        (state.retains, state.releases)
    };
    let before = count();
    body();
    (count().0 - before.0, count().1 - before.1)
}

fn each_reference_is_released_once() -> cl::Result<()> {
    let setup = mock::setup(Vendor::New)?;
    let before = mock::live();
    let buffer = setup.buffer(&[0u8])?;
    assert_eq!(counted(|| drop(buffer.clone())), (0, 0));
    assert_eq!(counted(|| drop(buffer.context())), (0, 0));
    assert_eq!(counted(|| drop(setup.context.devices())), (0, 0));
    assert_eq!(counted(|| drop(setup.queue.enqueue_marker_with_wait_list(&[], WithEvent))), (0, 1));
    assert_eq!(counted(|| drop(setup.queue.enqueue_marker_with_wait_list(&[], NoEvent))), (0, 0));
    // SAFETY: the reference is given up, and taken over again.
    assert_eq!(counted(|| drop(unsafe { cl::Buffer::<u8>::from_raw(buffer.into_raw()) })), (1, 2));

    let semaphores = setup.device.extension::<cl::KhrSemaphore>()?;
    let semaphore =
        semaphores.create_semaphore_with_properties(&setup.context, &Default::default())?;
    assert_eq!(counted(|| drop((semaphore.clone(), semaphore))), (1, 2));
    drop(setup.program("")?.create_kernel("k")?);
    assert_eq!(mock::live(), before);
    drop(setup);
    assert_eq!(mock::live(), 4, "the platforms and their devices");
    Ok(())
}

fn each_platform_has_its_own_extensions_and_version() -> cl::Result<()> {
    let (new, old) = (mock::setup(Vendor::New)?, mock::setup(Vendor::Old)?);
    for setup in [&new, &old, &new] {
        setup
            .device
            .extension::<cl::QcomPerfHint>()?
            .set_perf_hint(&setup.context, cl::PerfHintQcom::LOW_QCOM)?;
    }
    assert_eq!(take_log(), ["a hint for New", "a hint for Old", "a hint for New"]);

    new.device.extension::<cl::KhrSemaphore>()?;
    refused(
        new.device.platform()?.extension::<cl::KhrSemaphore>(),
        ErrorKind::Unsupported,
        "cl_khr_semaphore",
    );
    refused(old.device.extension::<cl::KhrSemaphore>(), ErrorKind::Unsupported, "cl_khr_semaphore");
    let lacking = new.device.extension::<cl::KhrTerminateContext>()?;
    // SAFETY: the mock lacks the function.
    refused(
        unsafe { lacking.terminate_context(&new.context) },
        ErrorKind::Unsupported,
        "but lacks it",
    );

    // That one platform has a command says nothing of the next.
    for _ in 0..2 {
        new.context.set_destructor_callback(|| {})?;
        let words =
            "clSetContextDestructorCallback: it needs OpenCL 3.0, and the platform has OpenCL 1.2";
        refused(old.context.set_destructor_callback(|| {}), ErrorKind::Unsupported, words);
    }
    refused(
        cl::devices(cl::DeviceType::GPU),
        ErrorKind::Driver,
        "no platform has a device of CL_DEVICE_TYPE_GPU",
    );
    Ok(())
}

fn a_null_entry_is_not_called() -> cl::Result<()> {
    let setup = mock::setup(Vendor::New)?;
    let outcomes = [
        setup.device.create_sub_devices(&cl::PartitionPropertyList::new().equally(1)).map(drop),
        setup.device.host_timer().map(drop),
        setup.context.create_sampler_with_properties(None).map(drop),
        setup.queue.write_buffer(&setup.buffer(&[0u8])?, 0, &[0], &[]),
    ];
    for outcome in outcomes {
        refused(outcome, ErrorKind::Unsupported, "the driver does not implement it");
    }
    Ok(())
}

fn an_origin_has_a_fourth_element() -> cl::Result<()> {
    let (setup, numbers) = (mock::setup(Vendor::New)?, [1, 2, 3, 99]);
    // SAFETY: all the mock's memory objects are alike, and it touches none.
    unsafe {
        let image = cl::Image::from_raw(setup.buffer(&[0u8])?.into_raw());
        let (color, origin) = ([0u32; 4].into(), numbers.first_chunk().unwrap());
        setup.queue.enqueue_fill_image(&image, color, origin, &[1; 3], &[], NoEvent)?;
    }
    assert_eq!(take_log(), ["[1, 2, 3, 0]"]);
    Ok(())
}

fn a_queue_is_flushed_for_those_that_wait_for_it() -> cl::Result<()> {
    let setup = mock::setup(Vendor::New)?;
    let other = cl::CommandQueue::new(&setup.context, &setup.device, Default::default())?;
    let (marker, address) =
        ([other.enqueue_marker_with_wait_list(&[], WithEvent)?], other.as_raw().addr());
    other.enqueue_marker_with_wait_list(&marker, NoEvent)?;
    assert_eq!(state().flushed.len(), 0);
    setup.queue.enqueue_marker_with_wait_list(&marker, NoEvent)?;
    drop(other);
    assert_eq!(state().flushed, [address; 2]);
    Ok(())
}

fn answer(query: u32, bytes: &[u8], reported: usize) {
    state().answers.insert(query, (bytes.to_vec(), reported));
}

fn only_a_known_revision_of_an_experimental_extension_is_given() -> cl::Result<()> {
    use cl::{Extension, KhrCommandBuffer, KhrSemaphore};
    let device = mock::device(Vendor::New)?;
    let advertise = |name: &str, [major, minor, patch]: [u32; 3]| {
        let mut entry =
            [&sys::CL_MAKE_VERSION(major, minor, patch).to_ne_bytes(), name.as_bytes()].concat();
        entry.resize(size_of::<sys::cl_name_version>(), 0);
        answer(sys::CL_DEVICE_EXTENSIONS_WITH_VERSION, &entry, entry.len());
    };
    refused(device.extension::<KhrCommandBuffer>(), ErrorKind::Unsupported, "an unknown revision");
    advertise(KhrCommandBuffer::NAME, [0, 9, 99]);
    refused(device.extension::<KhrCommandBuffer>(), ErrorKind::Unsupported, "revision 0.9.99");
    advertise(KhrCommandBuffer::NAME, KhrCommandBuffer::REVISION.unwrap());
    device.extension::<KhrCommandBuffer>()?;
    advertise(KhrSemaphore::NAME, [0, 9, 0]);
    refused(device.extension::<KhrSemaphore>(), ErrorKind::Unsupported, "revision 0.9.0");
    Ok(())
}

fn objects_of_two_platforms_do_not_mix() -> cl::Result<()> {
    let (new, old) = (mock::setup(Vendor::New)?, mock::setup(Vendor::Old)?);
    let [ours, theirs] = [&new, &old]
        .map(|setup| setup.queue.enqueue_marker_with_wait_list(&[], WithEvent).unwrap());
    new.queue.enqueue_marker_with_wait_list(std::slice::from_ref(&ours), NoEvent)?;
    let both = [ours, theirs];
    let other_platform = cl::ContextPropertyList::new().platform(old.device.platform()?);
    let hints = new.device.extension::<cl::QcomPerfHint>()?;
    let outcomes = [
        new.queue.enqueue_marker_with_wait_list(&both[1..], NoEvent),
        cl::wait_for_events(&both),
        new.queue.write_buffer(&old.buffer(&[0u8])?, 0, &[0], &[]),
        cl::create_context(None, &[new.device.clone(), old.device.clone()]).map(drop),
        cl::create_context(Some(&other_platform), std::slice::from_ref(&new.device)).map(drop),
        cl::CommandQueue::new(&new.context, &old.device, Default::default()).map(drop),
        new.context.link_program(&[], "", &[old.program("")?]).map(drop),
        new.program("")?.create_kernel("k")?.work_group_size(&old.device).map(drop),
        hints.set_perf_hint(&old.context, cl::PerfHintQcom::LOW_QCOM),
    ];
    outcomes.into_iter().for_each(|outcome| invalid(outcome, "from different platforms"));
    Ok(())
}

fn nor_do_they_when_the_platforms_have_one_table() -> cl::Result<()> {
    objects_of_two_platforms_do_not_mix()
}

fn an_answer_of_another_size_is_widened_or_an_error() -> cl::Result<()> {
    fn bad<T>(outcome: cl::Result<T>, words: &str) {
        refused(outcome, ErrorKind::BadAnswer, words);
    }
    let setup = mock::setup(Vendor::New)?;
    let (device, event) =
        (&setup.device, setup.queue.enqueue_marker_with_wait_list(&[], WithEvent)?);
    answer(sys::CL_DEVICE_GLOBAL_MEM_SIZE, &u32::MAX.to_ne_bytes(), 4);
    assert_eq!(device.global_mem_size()?, u64::from(u32::MAX));
    answer(sys::CL_EVENT_COMMAND_EXECUTION_STATUS, &(-5i16).to_ne_bytes(), 2);
    assert_eq!(event.command_execution_status()?.as_raw(), -5);
    for reported in [0, 3, 16, usize::MAX] {
        answer(sys::CL_DEVICE_GLOBAL_MEM_SIZE, &[1; 3], reported);
        bad(device.global_mem_size(), "the answer");
    }
    answer(sys::CL_DEVICE_MAX_COMPUTE_UNITS, &[1; 8], 8);
    refused(device.max_compute_units(), ErrorKind::Driver, "CL_INVALID_VALUE");
    // What the driver claims but does not write is zero.
    answer(sys::CL_DEVICE_SUB_GROUP_SIZES_INTEL, &7usize.to_ne_bytes(), 2 * size_of::<usize>());
    assert_eq!(device.sub_group_sizes_intel()?, [7, 0]);
    answer(sys::CL_DEVICE_SUB_GROUP_SIZES_INTEL, &[], 9);
    bad(device.sub_group_sizes_intel(), "9 bytes, not a multiple");
    answer(sys::CL_DEVICE_SUB_GROUP_SIZES_INTEL, &[], usize::MAX - 7);
    bad(device.sub_group_sizes_intel(), "no memory");

    for len in [0, 127, 128, 129, 5000] {
        answer(sys::CL_DEVICE_VENDOR, &vec![b'x'; len], len);
        assert_eq!(device.vendor()?, "x".repeat(len), "a string with no NUL");
    }
    answer(sys::CL_DEVICE_VENDOR, b"a\xFF\0b", 4);
    assert_eq!(device.vendor()?, "a\u{FFFD}");
    answer(sys::CL_DEVICE_PARENT_DEVICE, &[1; 2], 2);
    bad(device.parent_device(), "2 bytes");
    answer(sys::CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR, &[], size_of::<usize>());
    bad(device.command_buffer_sync_devices_khr(), "a null handle");
    Ok(())
}
