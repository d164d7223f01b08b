//! What only a real driver can show.

use crate::{add_twice, context, ptx, saxpy_in};
use gpu_bindings::cuda::{self, Buffer, Context, DeviceAttribute, Error, ErrorKind, Grid, Stream};
use khronogen_tests::{Need, Test, case};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(10);

pub fn tests() -> Vec<Test> {
    let all = [
        case!(a_device_describes_itself),
        case!(the_driver_names_errors_as_we_do),
        case!(handles_describe_themselves),
        case!(a_library_has_kernels),
        case!(an_array_holds_elements),
        case!(a_captured_graph_runs),
        case!(a_graph_keeps_its_closure),
        case!(the_log_reaches_a_closure),
        case!(a_crashed_kernel_fails_what_follows),
        case!(dropped_memory_is_free_again),
    ];
    all.map(|test| test.needs([Need::Gpu])).into()
}

fn a_device_describes_itself() {
    let device = cuda::devices().unwrap()[0];
    assert!(device.name().unwrap().starts_with("NVIDIA"));
    assert_eq!(device.attribute(DeviceAttribute::WARP_SIZE).unwrap(), 32);
    assert!(device.capability().unwrap() >= (5, 0));
    assert_eq!(cuda::device_by_pci_bus_id(&device.pci_bus_id().unwrap()).unwrap(), device);
    assert_ne!(device.uuid().unwrap().bytes, [0; 16]);
    // Safe calls with arguments that make no sense.
    device.attribute(DeviceAttribute::from_raw(100_000)).unwrap_err();
    device.name_into(&mut []).unwrap_err();
    let mut short = [b'?'; 8];
    let _ = device.name_into(&mut short[..4]);
    assert_eq!(&short[4..], b"????");
    cuda::device(-1).unwrap_err();

    assert!(!device.primary_context_state().unwrap().1);
    let context = Context::new(&device).unwrap();
    assert!(device.primary_context_state().unwrap().1);
    assert_eq!(context.free_and_total_memory().unwrap().1, device.total_mem().unwrap());
    drop((context, device.default_mem_pool().unwrap()));
    assert!(!device.primary_context_state().unwrap().1);
    drop(device.register_async_notification(|_: Option<&_>| {}).unwrap());
}

fn the_driver_names_errors_as_we_do() {
    let mut compared = 0;
    for code in Error::known() {
        if let Ok(name) = cuda::error_name(code) {
            assert_eq!(Some(&*name), code.name());
            compared += 1;
        }
    }
    assert!(compared > 80);
    assert!(cuda::error_string(Error::OUT_OF_MEMORY).unwrap().contains("memory"));
}

fn handles_describe_themselves() {
    let context = context();
    let (_, highest) = context.stream_priority_range().unwrap();
    let stream =
        context.create_stream_with_priority(cuda::StreamFlags::NON_BLOCKING, highest).unwrap();
    assert_eq!(
        (stream.flags().unwrap(), stream.priority().unwrap()),
        (cuda::StreamFlags::NON_BLOCKING, highest)
    );
    assert_eq!(stream.contexts().unwrap(), (context.clone(), None));
    context.set_limit(cuda::Limit::STACK_SIZE, 2048).unwrap();
    assert_eq!(context.limit(cuda::Limit::STACK_SIZE).unwrap(), 2048);

    // Each of these is all that keeps the one before it.
    let module = saxpy_in(&context).module().unwrap();
    let function = module.functions().unwrap().remove(0);
    drop((module, stream, context));
    assert_eq!(function.name().unwrap(), "saxpy");
    assert!(function.occupancy_max_active_blocks_per_multiprocessor(128, 0).unwrap() > 0);
}

fn a_library_has_kernels() {
    let (context, code) = (context(), ptx() + "\0");
    // SAFETY: it is PTX with a NUL, and there are no options.
    let library =
        unsafe { context.load_library_data(code.as_ptr().cast(), &[], &mut [], &[], &mut []) }
            .unwrap();
    let saxpy = library.kernels().unwrap()[0].function().unwrap();
    drop(library);
    let y = Buffer::from_slice(&context, &[1.0; 3]).unwrap();
    add_twice(&context.default_stream(), &saxpy, &y, &y);
    assert_eq!(y.to_vec().unwrap(), [3.0; 3]);
}

fn an_array_holds_elements() {
    let context = context();
    let shape = cuda::ArrayDescriptor {
        width: 4,
        height: 0,
        format: cuda::ArrayFormat::FLOAT,
        num_channels: 1,
    };
    let (array, mut data) = (context.create_array(&shape).unwrap(), [0f32; 4]);
    assert_eq!(array.descriptor().unwrap(), shape);
    // SAFETY: both copies are of the whole array.
    unsafe {
        context.memcpy_htoa(&array, 0, &[1f32, 2.0, 3.0, 4.0]).unwrap();
        context.memcpy_atoh(&mut data, &array, 0).unwrap();
    }
    assert_eq!(data, [1.0, 2.0, 3.0, 4.0]);
}

fn a_captured_graph_runs() {
    let context = context();
    let (stream, saxpy) = (Stream::new(&context).unwrap(), saxpy_in(&context));
    let (x, y) =
        (Buffer::from_slice(&context, &[1.0; 3]).unwrap(), Buffer::zeroed(&context, 3).unwrap());
    let (sender, receiver) = mpsc::channel();
    // SAFETY: the kernel and the buffers outlive the graph, which is sound to run at any time.
    unsafe {
        stream.begin_capture(cuda::StreamCaptureMode::GLOBAL).unwrap();
        add_twice(&stream, &saxpy, &x, &y);
        stream.launch_host_func(move || sender.send("once").unwrap()).unwrap();
        let graph = stream.end_capture().unwrap();
        let (nodes, roots) = (graph.nodes().unwrap(), graph.root_nodes().unwrap());
        assert_eq!((nodes.len(), roots[0].node_type().unwrap()), (2, cuda::GraphNodeType::KERNEL));
        assert_eq!(roots[0].dependent_nodes().unwrap()[0].dependencies().unwrap(), roots);
        let executable = graph.instantiate(Default::default()).unwrap();
        drop(graph);
        (0..3).for_each(|_| executable.launch(&stream).unwrap());
    }
    assert_eq!(y.to_vec().unwrap(), [6.0; 3]);
    assert_eq!(Vec::from_iter(receiver), ["once"]);
}

fn a_graph_keeps_its_closure() {
    let context = context();
    let (stream, mut graph) = (Stream::new(&context).unwrap(), context.create_graph().unwrap());
    let (sender, receiver) = mpsc::channel();
    // SAFETY: the node depends on nothing, and only sends.
    unsafe {
        graph.add_closure_node(&[], move || sender.send(()).unwrap()).unwrap();
        let executable = graph.instantiate(Default::default()).unwrap();
        drop(graph);
        (0..2).for_each(|_| executable.launch(&stream).unwrap());
    }
    stream.synchronize().unwrap();
    let outcomes = [(); 3].map(|()| receiver.recv_timeout(PATIENCE));
    assert_eq!(outcomes, [Ok(()), Ok(()), Err(mpsc::RecvTimeoutError::Disconnected)]);
}

fn the_log_reaches_a_closure() {
    let context = context();
    let (sender, receiver) = mpsc::channel();
    let listener = move |_, text: &str| drop(sender.send((text.to_owned(), cuda::device_count())));
    let handle = cuda::logs_register_callback(listener).unwrap();
    context.mem_alloc(1 << 50).unwrap_err();
    let (text, call) = receiver.recv_timeout(PATIENCE).unwrap();
    assert!(!text.is_empty());
    assert_eq!(call.unwrap_err().kind(), ErrorKind::InCallback);
    drop(handle);
    // The list ends, so the closure is gone.
    receiver.into_iter().for_each(drop);
}

fn a_crashed_kernel_fails_what_follows() {
    let context = context();
    let (stream, buffer) =
        (Stream::new(&context).unwrap(), Buffer::<u8>::zeroed(&context, 4).unwrap());
    let host = cuda::Pinned::from_slice(&context, &[7u8; 4]).unwrap();
    let module = context
        .load_ptx(".version 7.0\n.target sm_52\n.address_size 64\n.entry stop() { trap; }")
        .unwrap();
    let stop = module.function("stop").unwrap();
    let ((open, gate), (sender, receiver)) = (mpsc::channel(), mpsc::channel());
    let capture = Arc::new(());
    let share = capture.clone();
    stream.launch_host_func(move || gate.recv_timeout(PATIENCE).unwrap()).unwrap();
    // SAFETY: it takes nothing, and touches nothing.
    unsafe { stream.launch(&stop, Grid::covering(1, 1), &[]) }.unwrap();
    stream.launch_host_func(|| drop(share)).unwrap();
    stream.add_callback(move |status| sender.send(status).unwrap()).unwrap();
    open.send(()).unwrap();
    let error = stream.synchronize().unwrap_err();
    assert_eq!(buffer.to_vec().unwrap_err().code(), error.code());
    assert_eq!(receiver.recv_timeout(PATIENCE).ok(), error.code());
    assert_eq!((Arc::strong_count(&capture), &*host), (2, &[7; 4][..]));
}

/// More than any device has, a gigabyte at a time, and half of it dropped inside closures.
fn dropped_memory_is_free_again() {
    let context = context();
    let stream = Stream::new(&context).unwrap();
    for _ in 0..200 {
        drop(Buffer::<u8>::zeroed(&context, 1 << 30).unwrap());
        let buffer = Buffer::<u8>::zeroed(&context, 1 << 30).unwrap();
        stream.launch_host_func(|| drop(buffer)).unwrap();
        stream.synchronize().unwrap();
    }
    let free = || context.free_and_total_memory().unwrap().0;
    context.trim_memory().unwrap();
    let before = free();
    // The host runs ahead of the device here, and nothing has waited.
    for _ in 0..200 {
        stream.fill(&Buffer::<u8>::zeroed(&context, 1 << 30).unwrap(), 1).unwrap();
    }
    context.trim_memory().unwrap();
    assert!(free() + (64 << 20) > before, "{} of {before} bytes are free", free());
}
