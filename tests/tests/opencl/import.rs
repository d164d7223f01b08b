//! Importing Vulkan's objects, on the mock. tests/vulkan/sharing.rs has the GPU's part.

use crate::mock::{self, Vendor, take_log};
use crate::setup::{cases, invalid, refused};
use gpu_bindings::cl::{
    self, CommandQueue, CommandQueueProperties, Context, ErrorKind, MemFlags, sys,
};
use gpu_bindings::support::{DeviceUuid, ExportedBuffer, ExportedMemory, ExportedSemaphore};
use khronogen_tests::{Test, exported::Descriptors};

pub fn tests() -> impl IntoIterator<Item = Test> {
    cases![an_import_closes_each_descriptor_once, imported_memory_is_acquired_between_semaphores]
        .map(mock::under_valgrind)
}

const UUID: DeviceUuid = DeviceUuid([1; 16]);

/// The mock lists the extensions for descriptors alone, which prove the rest.
fn importer() -> cl::Result<(cl::Device, Context)> {
    let device = mock::device(Vendor::New)?;
    let listed = b"cl_khr_external_memory_opaque_fd cl_khr_external_semaphore_opaque_fd\0".to_vec();
    let answers = [(sys::CL_DEVICE_EXTENSIONS, listed), (sys::CL_DEVICE_UUID_KHR, UUID.0.to_vec())];
    mock::state()
        .answers
        .extend(answers.map(|(query, bytes)| (query, (bytes.clone(), bytes.len()))));
    Ok((device.clone(), Context::new(&device)?))
}

fn exported(file: &Descriptors, device: DeviceUuid) -> ExportedBuffer {
    ExportedBuffer {
        memory: ExportedMemory {
            handle: file.one(),
            driver: [0; 16],
            size: 64,
            device,
            is_dedicated: false,
        },
        offset: 0,
        size: 32,
    }
}

fn an_import_closes_each_descriptor_once() -> cl::Result<()> {
    let (file, plain) = (Descriptors::default(), Context::new(&mock::device(Vendor::New)?)?);
    // SAFETY: the mock takes any descriptor.
    let import = |context: &Context, flags, exported| unsafe {
        context.import_buffer::<u32>(flags, &exported)
    };
    refused(
        import(&plain, MemFlags::READ_WRITE, exported(&file, UUID)),
        ErrorKind::Unsupported,
        "cl_khr_external_memory_opaque_fd",
    );

    let context = importer()?.1;
    let buffer = import(&context, MemFlags::READ_WRITE, exported(&file, UUID))?;
    assert_eq!(file.open(), 1);
    drop(buffer);
    refused(
        import(&context, MemFlags::USE_HOST_PTR, exported(&file, UUID)),
        ErrorKind::Driver,
        "CL_INVALID_HOST_PTR",
    );
    invalid(
        import(&context, MemFlags::READ_WRITE, exported(&file, DeviceUuid([2; 16]))),
        "from the device 02020202-",
    );
    invalid(
        import(
            &context,
            MemFlags::READ_WRITE,
            ExportedBuffer { offset: 16, ..exported(&file, UUID) },
        ),
        "not from 16",
    );
    assert_eq!(file.open(), 0);
    Ok(())
}

fn imported_memory_is_acquired_between_semaphores() -> cl::Result<()> {
    let (file, (device, context)) = (Descriptors::default(), importer()?);
    let any_order = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
    let orders: [(_, &[&str]); 2] = [
        (Default::default(), &["wait 1", "acquire 1", "release 1", "signal 1"]),
        (
            any_order,
            &[
                "wait 1",
                "barrier",
                "acquire 1",
                "barrier",
                "barrier",
                "release 1",
                "barrier",
                "signal 1",
            ],
        ),
    ];
    for (properties, calls) in orders {
        let queue = CommandQueue::new(&context, &device, properties)?;
        // SAFETY: the mock takes any descriptor.
        unsafe {
            let buffer =
                context.import_buffer::<u32>(MemFlags::READ_WRITE, &exported(&file, UUID))?;
            let semaphore = context.import_semaphore(&ExportedSemaphore {
                handle: file.one(),
                driver: [0; 16],
                device: UUID,
                is_timeline: false,
            })?;
            semaphore.wait(&queue, &[&buffer])?;
            mock::state().flushed.clear();
            semaphore.signal(&queue, &[&buffer])?;
        }
        assert_eq!((take_log(), file.open()), (calls.iter().map(|it| it.to_string()).collect(), 0));
        assert_eq!(mock::state().flushed, [queue.as_raw().addr()]);
    }
    Ok(())
}
