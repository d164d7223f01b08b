//! Safe calls that make little sense. A driver may refuse each, but the process must survive it.

use crate::images::RGBA8;
use crate::setup::{Setup, cases, everywhere, invalid};
use gpu_bindings::cl::{self, Image, ImageDesc, MemFlags, NoEvent, WithEvent};
use khronogen_tests::Test;
use std::slice::from_ref;

const SOURCE: &str = "kernel void k() {}";

pub fn tests() -> impl IntoIterator<Item = Test> {
    let all = cases![
        patterns_of_any_size,
        images_too_large_or_with_odd_flags,
        every_format_is_filled,
        queries_of_a_program_that_is_not_built,
        build_options_that_end_early,
        a_linked_program_is_built,
        a_linked_program_is_a_header,
        a_device_that_is_not_in_the_context,
        a_sub_device_outlives_its_parent,
        callbacks_for_any_status,
    ];
    everywhere(all)
}

fn patterns_of_any_size() -> cl::Result<()> {
    fn fill<const N: usize>(setup: &Setup) -> cl::Result<()> {
        let buffer = setup.buffer(&[[0u8; N]; 3])?;
        let filled = setup.queue.enqueue_fill_buffer(&buffer, &[7; N], 1, 1, &[], NoEvent);
        assert_eq!(setup.read(&buffer)?, [[0; N], [if filled.is_ok() { 7 } else { 0 }; N], [0; N]]);
        Ok(())
    }
    let setup = Setup::new()?;
    [fill::<1>, fill::<3>, fill::<32>, fill::<128>, fill::<256>]
        .iter()
        .try_for_each(|fill| fill(&setup))
}

fn images_too_large_or_with_odd_flags() -> cl::Result<()> {
    let setup = Setup::new()?;
    let zeroed = |flags, desc| Image::zeroed(&setup.context, flags, RGBA8, desc);
    for desc in [
        ImageDesc::new_1d(1 << 20),
        ImageDesc::new_1d_array(1, 1 << 20),
        ImageDesc::new_3d(1, 1, 1 << 20),
    ] {
        if let Ok(image) = zeroed(MemFlags::READ_WRITE, desc) {
            let last = image.region()?.map(|extent| extent - 1);
            setup.queue.write_image(&image, last, [1; 3], &[1u32], &[])?;
        }
    }
    for flags in [
        MemFlags::empty(),
        MemFlags::HOST_NO_ACCESS,
        MemFlags::WRITE_ONLY | MemFlags::ALLOC_HOST_PTR,
    ] {
        zeroed(flags, ImageDesc::new_1d(1))?;
    }
    let _ = zeroed(MemFlags::READ_ONLY | MemFlags::WRITE_ONLY, ImageDesc::new_1d(1));
    Ok(())
}

fn every_format_is_filled() -> cl::Result<()> {
    let Setup { queue, context, .. } = &Setup::new()?;
    for format in
        context.supported_image_formats(MemFlags::READ_WRITE, cl::MemObjectType::IMAGE2D)?
    {
        let Ok(image) =
            Image::zeroed(context, MemFlags::READ_WRITE, format, ImageDesc::new_2d(3, 1))
        else {
            continue;
        };
        let fill =
            |color: cl::FillColor| queue.fill_image(&image, color, [1, 0, 0], [1; 3], &[], NoEvent);
        let filled = fill([1.0; 4].into()).or_else(|_| fill([1; 4].into()));
        let mut bytes = vec![0u8; 3 * image.element_size()?];
        queue.read_image(&image, [0; 3], [3, 1, 1], &mut bytes, &[])?;
        let is_set: Vec<_> = bytes
            .chunks(bytes.len() / 3)
            .map(|pixel| pixel.iter().any(|&byte| byte != 0))
            .collect();
        assert_eq!(is_set, [false, filled.is_ok(), false], "{format}");
    }
    Ok(())
}

fn ask_everything(program: &cl::Program, device: &cl::Device) {
    cl::ProgramInfo::known().for_each(|query| drop(program.info_text(query)));
    cl::ProgramBuildInfo::known().for_each(|query| drop(program.build_info(device, query)));
    let _ = (program.create_kernels(), program.create_kernel("k"), program.binaries());
    assert!(program.set_specialization_constant(0, &1u32).is_err());
}

fn queries_of_a_program_that_is_not_built() -> cl::Result<()> {
    let Setup { context, device, .. } = &Setup::new()?;
    for source in ["", "no program"] {
        let Ok(program) = context.create_program_with_source(&[source]) else { continue };
        ask_everything(&program, device);
        let _ = program.compile(&[], "", &[], &[]);
        ask_everything(&program, device);
        let _ = program.build(&[], "");
        ask_everything(&program, device);
    }
    Ok(())
}

fn build_options_that_end_early() -> cl::Result<()> {
    let context = Setup::new()?.context;
    for options in ["-I", "-w -D ", "\"", "-I \"a"] {
        invalid(cl::Program::from_source(&context, SOURCE, options), "end too early");
        invalid(context.link_program(&[], options, &[]), "end too early");
    }
    for options in ["foo", "@x", "-", "-- a", "-w\tfoo", "-DA=1 -I", "-D A -D"] {
        let _ = cl::Program::from_source(&context, SOURCE, options);
    }
    cl::Program::from_source(&context, SOURCE, "-I . -D A=\"b\"")?;
    Ok(())
}

fn compiled(setup: &Setup) -> cl::Result<cl::Program> {
    let program = setup.context.create_program_with_source(&[SOURCE])?;
    program.compile(&[], "", &[], &[]).map(|()| program)
}

fn a_linked_program_is_built() -> cl::Result<()> {
    let setup = Setup::new()?;
    let linked = setup.context.link_program(&[], "", &[compiled(&setup)?])?;
    ask_everything(&linked, &setup.device);
    let kernel = linked.create_kernel("k")?;
    invalid(linked.build(&[], ""), "built already");
    invalid(linked.compile(from_ref(&setup.device), "", &[], &[]), "built already");
    assert_eq!(kernel.function_name()?, "k");
    ask_everything(&linked, &setup.device);
    Ok(())
}

fn a_linked_program_is_a_header() -> cl::Result<()> {
    let setup = Setup::new()?;
    let linked = setup.context.link_program(&[], "", &[compiled(&setup)?])?;
    let program = setup.context.create_program_with_source(&[SOURCE])?;
    assert!(program.compile(&[], "", &[linked], &["linked.h"]).is_err());
    Ok(())
}

fn part_of(device: &cl::Device, units: u32) -> Option<cl::Device> {
    device.create_sub_devices(&cl::PartitionPropertyList::new().equally(units)).ok()?.pop()
}

fn a_device_that_is_not_in_the_context() -> cl::Result<()> {
    let setup = Setup::new()?;
    let Some(stranger) = part_of(&setup.device, 1) else { return Ok(()) };
    let program = setup.program(SOURCE)?;
    let _ = cl::CommandQueue::new(&setup.context, &stranger, Default::default());
    let _ = program.create_kernel("k")?.work_group_size(&stranger);
    ask_everything(&program, &stranger);
    let program = setup.context.create_program_with_source(&[SOURCE])?;
    let _ = program.build(from_ref(&stranger), "");
    let _ = program.build(&[setup.device.clone(), setup.device.clone()], "");
    Ok(())
}

fn a_sub_device_outlives_its_parent() -> cl::Result<()> {
    let device = Setup::new()?.device;
    let Some(grandchild) = part_of(&device, 2).and_then(|child| part_of(&child, 1)) else {
        return Ok(());
    };
    assert_eq!(grandchild.parent_device()?.unwrap().max_compute_units()?, 2);
    Ok(())
}

fn callbacks_for_any_status() -> cl::Result<()> {
    let setup = Setup::new()?;
    let event = setup.queue.enqueue_marker_with_wait_list(&[], WithEvent)?;
    for status in [-1, 0, 1, 2, 3, 4].map(cl::ExecutionStatus::from_raw) {
        let _ = event.set_callback(status, |event, _| {
            cl::EventInfo::known().for_each(|query| drop(event.info_text(query)));
            let _ = event.clone().duration();
        });
        assert!(event.set_user_status(status).is_err());
    }
    setup.queue.finish()
}
