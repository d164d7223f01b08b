//! Safe functions, given what makes no sense. A real driver may accept or refuse it, but the process,
//! the context and another library's capture must live on.

use crate::{add_twice, capture_by_hand, context, named, ptx, saxpy_in, with_foreign_stream};
use gpu_bindings::cuda::{self, Buffer, Context, ContextFlags, Stream, sys};
use khronogen_tests::{Need, Test};

const NUMBERS: [u32; 10] = [0, 1, 3, 8, 17, 99, 1 << 24, (1 << 31) - 1, 1 << 31, u32::MAX];

pub fn tests() -> Vec<Test> {
    let all = named![
        devices,
        contexts,
        arrays,
        pools,
        functions,
        libraries,
        streams,
        graphs,
        two_contexts
    ];
    let test = |(name, body): (&str, fn())| {
        let survive = move || {
            let context = context();
            let flags = cuda::StreamFlags::NON_BLOCKING.as_raw();
            with_foreign_stream(&context, flags, |foreign| {
                capture_by_hand(foreign, || std::thread::spawn(body).join().unwrap());
            });
            let y = Buffer::from_slice(&context, &[1.0]).unwrap();
            add_twice(&context.default_stream(), &saxpy_in(&context), &y, &y);
            assert_eq!(y.to_vec().unwrap(), [3.0]);
        };
        Test::new(format!("nonsense_for_{name}"), survive).needs([Need::Gpu])
    };
    all.map(test).into()
}

/// Makes each call with each of [`NUMBERS`], and says which, in case it is the last.
macro_rules! with_each {
    ($number:ident: $($call:expr),* $(,)?) => {
        for $number in NUMBERS {$(
            eprintln!("{} with {}", stringify!($call), $number);
            let _ = $call;
        )*}
    };
}

/// The value of any group that has these bits.
fn any<T: std::str::FromStr<Err = cuda::ParseError>>(number: u32) -> T {
    format!("{number:#x}").parse().unwrap()
}

fn location(number: u32) -> sys::CUmemLocation {
    let mut location = sys::CUmemLocation { r#type: number, ..Default::default() };
    location.anon0.id = number as i32;
    location
}

fn devices() {
    let device = cuda::device(0).unwrap();
    with_each!(n:
        device.attribute(any(n)),
        device.p2p_attribute(any(n), device),
        device.exec_affinity_support(any(n)),
        device.dev_resource(any(n)),
        device.texture_1d_linear_max_width(any(n), n),
        device.host_atomic_capabilities(&mut [any(0)], &[any(n)]),
        device.host_atomic_capabilities(&mut [], &[]),
        device.p2p_atomic_capabilities(&mut [any(0)], &[any(n)], device),
        device.pci_bus_id_into(&mut [0; 3]),
        device.pci_bus_id_into(&mut []),
        device.luid(&mut [0; 8]),
        // Without the flags that ask for core dumps.
        device.set_primary_context_flags(any(n & !0x60)),
        device.create_context(any(n & !0x60)),
        cuda::device_by_pci_bus_id(&"f:".repeat(n as usize % 5000)),
        cuda::error_string(any(n)),
        cuda::export_table(&Default::default()),
        cuda::proc_address("", n as i32, any(n)),
        cuda::gl_devices(any(n)),
        cuda::logs_dump_to_file(Some(&mut { n }), ""),
    );
}

#[allow(deprecated)]
fn contexts() {
    let context = context();
    with_each!(n:
        context.limit(any(n)),
        context.set_limit(any(n.max(20)), usize::MAX),
        context.set_limit(cuda::Limit::STACK_SIZE, 1024 + n as usize % 1000),
        context.reset_persisting_l2_cache(),
        context.device().and_then(|device| device.graph_mem_trim()),
        context.set_cache_config(any(n)),
        context.set_shared_mem_config(any(n)),
        context.set_flags(any(n & !0x60)),
        context.exec_affinity(any(n)),
        context.dev_resource(any(n)),
        context.enable_peer_access(&context),
        context.disable_peer_access(&context),
        context.flush_gpu_direct_rdma_writes(any(n), any(n)),
        context.mem_alloc_pitch(usize::MAX - n as usize, usize::MAX, n),
        context.mem_host_alloc(1, any(n)),
        context.mem_get_address_range(n.into()),
        context.mem_get_access(&location(n), n.into()),
        context.mem_address_reserve(n as usize, n as usize, n.into()),
        context.multicast_get_granularity(&Default::default(), any(n)),
    );
}

fn arrays() {
    let (context, device) = (context(), cuda::device(0).unwrap());
    let shape = |format, size: usize, flags| cuda::Array3dDescriptor {
        width: size,
        height: size,
        depth: 0,
        format,
        num_channels: 1,
        flags,
    };
    let good = shape(cuda::ArrayFormat::FLOAT, 8, 0);
    let (array, mipmap) = (
        context.create_array_3d(&good).unwrap(),
        context.create_mipmapped_array(&good, 2).unwrap(),
    );
    with_each!(n:
        context.create_array_3d(&shape(any(n), 8, 0)),
        context.create_array_3d(&shape(good.format, n as usize, n)),
        context.create_mipmapped_array(&good, n),
        array.plane(n),
        array.sparse_properties(),
        array.memory_requirements(device),
        mipmap.level(n),
        mipmap.sparse_properties(),
    );
    let level = mipmap.level(1).unwrap();
    drop(mipmap);
    assert_eq!(level.descriptor().unwrap().width, 4);
}

fn pools() {
    let (context, device) = (context(), cuda::device(0).unwrap());
    let pool = device.default_mem_pool().unwrap();
    with_each!(n:
        pool.access(&location(n)),
        pool.set_access(&[sys::CUmemAccessDesc { location: location(n), flags: n }]),
        pool.set_access(&[]),
        pool.trim_to(n as usize),
        context.mem_get_default_mem_pool(&location(n), any(n)),
        context.mem_set_mem_pool(&location(n), any(n), &pool),
        context.default_stream().mem_alloc_from_pool_async(usize::MAX - n as usize, &pool),
    );
}

#[allow(deprecated)]
fn functions() {
    let module = context().load_ptx(&ptx()).unwrap();
    let saxpy = module.function("saxpy").unwrap();
    with_each!(n:
        saxpy.attribute(any(n)),
        saxpy.set_attribute(any(n), n as i32),
        saxpy.set_cache_config(any(n)),
        saxpy.set_attribute(cuda::FunctionAttribute::MAX_DYNAMIC_SHARED_SIZE_BYTES, n as i32),
        saxpy.set_attribute(cuda::FunctionAttribute::CLUSTER_SCHEDULING_POLICY_PREFERENCE, n as i32),
        saxpy.set_attribute(cuda::FunctionAttribute::PREFERRED_SHARED_MEMORY_CARVEOUT, n as i32),
        saxpy.set_attribute(cuda::FunctionAttribute::REQUIRED_CLUSTER_WIDTH, n as i32),
        saxpy.set_shared_mem_config(any(n)),
        saxpy.param_info(n as usize),
        saxpy.occupancy_max_active_blocks_per_multiprocessor_with_flags(n as i32, n as usize, any(n)),
        saxpy.occupancy_available_dynamic_smem_per_block(n as i32, 32),
        saxpy.occupancy_available_dynamic_smem_per_block(1, n as i32),
        module.function("table"),
        module.global("saxpy"),
        module.tex_ref("table"),
        module.surf_ref(""),
    );
}

fn libraries() {
    let (device, code) = (cuda::device(0).unwrap(), ptx() + "\0");
    // SAFETY: it is PTX with a NUL, and there are no options.
    let library =
        unsafe { context().load_library_data(code.as_ptr().cast(), &[], &mut [], &[], &mut []) }
            .unwrap();
    let kernel = library.kernel("saxpy").unwrap();
    with_each!(n:
        kernel.attribute(any(n), device),
        kernel.set_attribute(any(n), n as i32, device),
        kernel.set_cache_config(any(n), device),
        kernel.param_info(n as usize),
        kernel.library(),
        kernel.function().and_then(|function| function.module()),
        library.module(),
        library.managed("table"),
        library.unified_function("saxpy"),
    );
}

fn streams() {
    let context = context();
    let (stream, event) = (Stream::new(&context).unwrap(), context.create_event(any(0)).unwrap());
    with_each!(n:
        context.create_stream_with_priority(any(n), n as i32),
        context.create_event(any(n)),
        stream.attribute(any(n)),
        stream.dev_resource(any(n)),
        stream.launch_host_func_v2(any(n), || {}),
        stream.copy_attributes(&stream),
        stream.wait_event(&event, any(n)),
        stream.end_capture(),
        context.default_stream().end_capture(),
        event.elapsed_time(&event),
        event.record_with_flags(&stream, any(n)),
        event.ipc_handle(),
    );
}

fn graphs() {
    let context = context();
    let graph = context.create_graph().unwrap();
    with_each!(n:
        graph.nodes(),
        graph.duplicate(),
        graph.debug_dot_print("", any(n)),
        graph.instantiate(any(n)).and_then(|executable| executable.upload(&context.default_stream())),
        context.create_user_object(n, any(n), || {}),
    );
}

/// One context's objects with another's, which is then destroyed.
fn two_contexts() {
    let ours = context();
    let (stream, event) = (Stream::new(&ours).unwrap(), ours.create_event(any(0)).unwrap());
    let meet = |theirs: Context| {
        let their_stream = Stream::new(&theirs).unwrap();
        let their_event = their_stream.mark().unwrap();
        with_each!(n:
            event.record(&their_stream),
            stream.wait_for(&their_event),
            event.elapsed_time(&their_event),
            stream.copy_attributes(&their_stream),
            ours.enable_peer_access(&theirs),
            ours.create_graph().and_then(|graph| graph.instantiate(any(0))?.upload(&their_stream)),
        );
    };
    meet(cuda::device(0).unwrap().create_context(ContextFlags::empty()).unwrap());
    event.synchronize().unwrap();
    stream.synchronize().unwrap();
}
