//! Versions and extensions on real drivers.

use crate::setup::{POCLS, Setup, cases, on_each, refused};
use gpu_bindings::cl::{self, ErrorKind::Unsupported, NoEvent};
use khronogen_tests::{Need, Test, running_on};

pub fn tests() -> impl IntoIterator<Item = Test> {
    [
        on_each(&POCLS, cases![another_experimental_revision_is_refused, gl_sharing_is_refused]),
        on_each(&[Need::Pocl7], cases![unified_shared_memory_works]),
        on_each(
            &[Need::Pocl],
            cases![an_extension_must_be_advertised, the_loader_has_its_own_extension],
        ),
        on_each(&[Need::Oclgrind], cases![a_newer_command_is_refused]),
    ]
    .concat()
}

fn another_experimental_revision_is_refused() -> cl::Result<()> {
    use cl::Extension;
    let theirs = if running_on(Need::Pocl7) { "0.9.6" } else { "0.9.0" };
    let [major, minor, patch] = cl::KhrCommandBuffer::REVISION.unwrap();
    let words = format!(
        "cl_khr_command_buffer: the driver has revision {theirs} and these bindings have revision {major}.{minor}.{patch}"
    );
    refused(Setup::new()?.device.extension::<cl::KhrCommandBuffer>(), Unsupported, &words);
    Ok(())
}

/// PoCL has these functions, and ends the process in them.
fn gl_sharing_is_refused() -> cl::Result<()> {
    let device = Setup::new()?.device;
    let gl = cl::GlContext::Cgl { share_group: std::ptr::dangling_mut() };
    let words = "cl_khr_gl_sharing: the driver does not have this extension";
    refused(device.extension::<cl::KhrGlSharing>(), Unsupported, words);
    // SAFETY: the handle gets no further than the refusal.
    unsafe {
        refused(gl.devices(device.platform()?), Unsupported, words);
        refused(cl::SharedContext::new(&[device], gl), Unsupported, words);
    }
    Ok(())
}

fn unified_shared_memory_works() -> cl::Result<()> {
    let setup = Setup::new()?;
    let Setup { queue, context, device } = &setup;
    let usm = device.extension::<cl::IntelUnifiedSharedMemory>()?;
    assert!(
        device
            .host_mem_capabilities_intel()?
            .contains(cl::DeviceUnifiedSharedMemoryCapabilitiesIntel::ACCESS_INTEL)
    );
    let memory = usm.device_mem_alloc::<u32>(context, device, None, 4, 0)?;
    let mut kernel = setup
        .program("kernel void k(global uint *a) { a[get_global_id(0)] += 1; }")?
        .create_kernel("k")?;
    let mut copy = [0; 4];
    // SAFETY: each range is within its memory, which is freed once, and last.
    unsafe {
        assert_eq!(usm.mem_alloc_size_intel(context, memory)?, 16);
        assert_eq!(
            usm.mem_alloc_type_intel(context, memory)?,
            cl::UnifiedSharedMemoryTypeIntel::DEVICE_INTEL
        );
        usm.enqueue_mem_fill(queue, memory, &7, 4, &[], NoEvent)?;
        usm.set_kernel_arg_mem_pointer(&mut kernel, 0, memory)?;
        queue.enqueue_nd_range_kernel(&kernel, None, &[3], None, &[], NoEvent)?;
        usm.enqueue_memcpy(queue, true, copy.as_mut_ptr(), memory, 4, &[], NoEvent)?;
        usm.mem_blocking_free(context, memory)?;
    }
    assert_eq!(copy, [8, 8, 8, 7]);
    Ok(())
}

fn an_extension_must_be_advertised() -> cl::Result<()> {
    let device = Setup::new()?.device;
    refused(
        device.extension::<cl::IntelUnifiedSharedMemory>(),
        Unsupported,
        "cl_intel_unified_shared_memory",
    );
    assert!(device.has_extension("cl_khr_icd")? && !device.has_extension("cl_khr_ic")?);
    device.extension::<cl::PoclContentSize>().map(drop)
}

fn the_loader_has_its_own_extension() -> cl::Result<()> {
    let loader = cl::platforms()?[0].extension::<cl::LoaderInfo>()?;
    assert!(loader.icdl_ocl_version()?.starts_with("OpenCL "));
    Ok(())
}

fn a_newer_command_is_refused() -> cl::Result<()> {
    let Setup { context, device, .. } = Setup::new()?;
    let words = "it needs OpenCL 2.0, and the platform has OpenCL 1.2";
    refused(
        cl::CommandQueue::with_properties(&context, &device, &Default::default()),
        Unsupported,
        words,
    );
    refused(context.svm_alloc::<u8>(cl::SvmMemFlags::READ_WRITE, 1, 0), Unsupported, words);
    refused(context.set_destructor_callback(|| {}), Unsupported, "it needs OpenCL 3.0");
    Ok(())
}
