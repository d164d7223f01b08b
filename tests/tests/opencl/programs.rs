//! Programs, kernels, devices and shared virtual memory on real drivers.

use crate::setup::{DRIVERS, POCLS, Setup, cases, invalid, next, on_each, refused};
use gpu_bindings::cl::{
    self, BuildStatus, Context, Kernel, NoEvent, Program, WithEvent, sys::cl_float4,
};
use khronogen_tests::Test;
use std::sync::mpsc;

pub fn tests() -> impl IntoIterator<Item = Test> {
    let everywhere = cases![
        arguments_are_values_vectors_and_structs,
        a_failed_build_carries_its_log,
        programs_are_compiled_linked_and_saved,
        wrong_programs_and_names_are_errors,
        rare_commands_return,
    ];
    let on_pocl = cases![svm_is_used_and_freed_by_a_closure, a_context_keeps_its_sub_devices];
    let two_units = |test: Test| test.env("POCL_MAX_PTHREAD_COUNT", "2");
    [on_each(&DRIVERS, everywhere), on_each(&POCLS, on_pocl.map(two_units))].concat()
}

/// Runs a kernel whose only parameter is a `global int *`, and gives what it writes.
fn answer_of(setup: &Setup, mut kernel: Kernel) -> cl::Result<i32> {
    let answer = setup.buffer(&[0])?;
    // SAFETY: each caller's kernel writes one `int`.
    unsafe {
        kernel.set_arg(0, &answer)?;
        setup.queue.enqueue_nd_range_kernel(&kernel, None, &[1], None, &[], NoEvent)?;
    }
    Ok(setup.read(&answer)?[0])
}

#[derive(Debug, Clone, Copy, PartialEq)]
#[repr(C)]
struct Particle {
    mass: f32,
    charge: i32,
}

// SAFETY: it is two numbers, with no padding.
unsafe impl bytemuck::Zeroable for Particle {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Particle {}

fn arguments_are_values_vectors_and_structs() -> cl::Result<()> {
    let setup = Setup::new()?;
    let source = "typedef struct { float mass; int charge; } Particle;
        kernel void k(global Particle *p, float4 v, Particle q, short s) {
            p[get_global_id(0)].mass += v.w * q.mass;
            p[get_global_id(0)].charge = q.charge + s;
        }";
    let mut kernel = setup.program(source)?.create_kernel("k")?;
    let particle = |mass, charge| Particle { mass, charge };
    let particles = setup.buffer(&[particle(1.0, 0); 2])?;
    // SAFETY: the arguments are of the kernel's types, and the work-item has an element.
    unsafe {
        let error = kernel.set_args(&[&particles, &1.0f32]).unwrap_err();
        assert!(error.to_string().contains("argument 1 (`float4 v`) of `k`"), "{error}");
        kernel.set_args(&[
            &particles,
            &cl_float4 { s: [0.0, 0.0, 0.0, 2.0] },
            &particle(3.0, 4),
            &-1i16,
        ])?;
        invalid(
            setup.queue.enqueue_nd_range_kernel(&kernel, None, &[1], Some(&[]), &[], NoEvent),
            "local_work_size",
        );
        setup.queue.enqueue_nd_range_kernel(&kernel, Some(&[1]), &[1], Some(&[1]), &[], NoEvent)?;
    }
    assert_eq!(setup.read(&particles)?, [particle(1.0, 0), particle(7.0, 3)]);
    Ok(())
}

fn a_failed_build_carries_its_log() -> cl::Result<()> {
    let setup = Setup::new()?;
    let program =
        setup.context.create_program_with_source(&["kernel void k() { nonesuch = 1; }"])?;
    let (report, reports) = mpsc::channel();
    let device = setup.device.clone();
    // A driver that builds later has nothing to return but success.
    let _ = program.build_with_callback(&[], "", move |program| {
        report.send(program.build_status(&device)).unwrap()
    });
    assert_eq!(next(&reports)?, BuildStatus::ERROR);
    let error = setup.program("kernel void k() { nonesuch = 1; }").unwrap_err();
    assert!(error.build_log().unwrap().contains("nonesuch"));
    assert!(error.to_string().starts_with("clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE\n"));
    let _: Box<dyn std::error::Error + Send + Sync> = error.into();
    Ok(())
}

fn programs_are_compiled_linked_and_saved() -> cl::Result<()> {
    let setup = Setup::new()?;
    let source = |parts: &[&str]| setup.context.create_program_with_source(parts);
    let main = source(&[
        "#include \"six.h\"\n",
        "",
        "int seven(void); kernel void k(global int *a) { *a = SIX * seven(); }",
    ])?;
    let library = source(&["int seven(void) { return SEVEN; }"])?;
    let headers = [source(&["#define SIX 6\n"])?];
    invalid(main.compile(&[], "", &headers, &[]), "`header_include_names` has 0 elements");
    main.compile(&[], "", &headers, &["six.h"])?;
    library.compile(&[], "-DSEVEN=7", &[], &[])?;
    let linked = setup.context.link_program(&[], "", &[main, library])?;
    assert_eq!(answer_of(&setup, linked.create_kernels()?.remove(0))?, 42);

    // SAFETY: nothing builds the program meanwhile, and the binary is this driver's.
    let again = unsafe {
        let binaries = linked.binaries()?;
        Program::from_binaries(&setup.context, &linked.devices()?, &[&binaries[0]])?
    };
    assert_eq!(answer_of(&setup, again.create_kernel("k")?)?, 42);
    Ok(())
}

fn wrong_programs_and_names_are_errors() -> cl::Result<()> {
    let setup = Setup::new()?;
    let context = &setup.context;
    assert!(context.create_program_with_source(&[]).is_err());
    invalid(context.create_program_with_source(&["a\0b"]), "nul byte");
    let program = context.create_program_with_source(&["kernel void k() {}"])?;
    assert!(program.create_kernel("k").is_err() && program.create_kernels().is_err());
    invalid(
        context.link_program(&[], "", std::slice::from_ref(&program)),
        "input 0 has not been compiled",
    );
    invalid(program.build(&[], "-D\0"), "nul byte");
    program.build(&[], "")?;
    assert!(program.create_kernel("").is_err() && program.create_kernel("other").is_err());
    let kernel = program.create_kernel("k")?;
    assert!(kernel.arg_name(u32::MAX).is_err());
    drop(program);
    assert_eq!(kernel.program()?.kernel_names()?, "k");
    assert!(cl::create_context(None, &[]).is_err() && cl::wait_for_events(&[]).is_err());
    Ok(())
}

/// Drivers lack many of these. They may fail, but must neither hang nor end the process.
#[allow(deprecated)]
fn rare_commands_return() -> cl::Result<()> {
    let setup = Setup::new()?;
    let Setup { queue, context, device } = &setup;
    let program = setup.program("kernel void k(global int *a) { *a = 5; }")?;
    let kernel = program.create_kernel("k")?;
    let on_device = cl::CommandQueueProperties::ON_DEVICE
        | cl::CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let on_device = cl::QueuePropertyList::new().properties(on_device);
    let no_queue = cl::CommandQueue::with_properties(context, device, &on_device);
    if device.max_on_device_queues().unwrap_or(0) == 0 {
        refused(no_queue, cl::ErrorKind::Unsupported, "no queues of its own");
    }
    let _ = context.link_program(&[], "", &[]);
    let _ = context.set_default_device_command_queue(device, queue);
    let _ = context.create_pipe(cl::MemFlags::READ_WRITE, 4, u32::MAX);
    let _ = context.create_sampler_with_properties(None);
    let _ = cl::Sampler::new(
        context,
        false,
        cl::AddressingMode::from_raw(7),
        cl::FilterMode::from_raw(0),
    );
    let _ = context.create_program_with_built_in_kernels(std::slice::from_ref(device), ";;");
    let _ = context.create_program_with_built_in_kernels(&[], "");
    let _ = context.supported_image_formats(cl::MemFlags::empty(), cl::MemObjectType::from_raw(0));
    let _ = context.svm_alloc::<u64>(cl::SvmMemFlags::READ_WRITE, usize::MAX / 16, 3);
    let _ = cl::create_context(None, &[device.clone(), device.clone()]);
    let _ = cl::create_context_from_type(None, cl::DeviceType::CUSTOM);
    let _ = (device.host_timer(), device.device_and_host_timer());
    let _ = device.create_sub_devices(&cl::PartitionPropertyList::new());
    let _ = device.create_sub_devices(&cl::PartitionPropertyList::new().equally(0));
    let _ = device.create_sub_devices(&cl::PartitionPropertyList::new().by_counts(&[]));
    let _ = device.platform()?.devices(cl::DeviceType::empty());
    if device.platform()?.api_version()?.major() > 1 {
        if device.max_num_sub_groups()? > 0 {
            invalid(kernel.local_size_for_sub_group_count(device, 0), "has a zero");
        }
        cl::CommandQueue::with_properties(context, device, &Default::default())?;
    }
    for input in [&[][..], &[0], &[usize::MAX; 3], &[1; 9]] {
        let _ = kernel.sub_group_count_for_ndrange(device, input);
        let _ = kernel.max_sub_group_size_for_ndrange(device, input);
        let _ = kernel.sub_group_info(
            device,
            cl::KernelSubGroupInfo::LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
            input,
        );
    }
    let _ = (program.set_release_callback(|| {}), program.set_specialization_constant(0, &0u8));
    let _ =
        (queue.enqueue_marker(NoEvent), queue.enqueue_marker(WithEvent), queue.enqueue_barrier());
    let _ = (device.platform()?.unload_compiler(), cl::unload_compiler());
    assert_eq!(answer_of(&setup, kernel)?, 5);
    Ok(())
}

fn svm_is_used_and_freed_by_a_closure() -> cl::Result<()> {
    let Setup { queue, context, .. } = Setup::new()?;
    let memory = context.svm_alloc::<u32>(cl::SvmMemFlags::READ_WRITE, 4, 0)?;
    let ((report, reports), mut copy) = (mpsc::channel(), [0; 4]);
    // SAFETY: each range is within its memory, which is freed once, and last.
    let freed = unsafe {
        queue.enqueue_svm_mem_fill(memory, &7, 4, &[], NoEvent)?;
        queue.enqueue_svm_memcpy(true, copy.as_mut_ptr(), memory, 3, &[], NoEvent)?;
        queue.enqueue_svm_free_with_callback(
            &[memory],
            &[],
            WithEvent,
            move |queue, pointers| {
                let addresses: Vec<_> = pointers.iter().map(|pointer| pointer.addr()).collect();
                report.send((queue.clone(), addresses, context.svm_free(pointers[0]))).unwrap();
            },
        )?
    };
    freed.wait()?;
    assert_eq!((copy, next(&reports)), ([7, 7, 7, 0], (queue, vec![memory.addr()], Ok(()))));
    Ok(())
}

fn a_context_keeps_its_sub_devices() -> cl::Result<()> {
    let device = Setup::new()?.device;
    let halves = device.create_sub_devices(&cl::PartitionPropertyList::new().by_counts(&[1, 1]))?;
    assert_eq!(halves.len(), 2);
    assert_eq!((halves[1].max_compute_units()?, halves[1].parent_device()?), (1, Some(device)));
    let context = Context::new(&halves[0])?;
    drop(halves);
    assert!(!context.devices()?[0].name()?.is_empty());
    Ok(())
}
