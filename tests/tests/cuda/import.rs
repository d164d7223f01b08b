//! Importing Vulkan's objects, on the mock. tests/vulkan/sharing.rs has the GPU's part.

use crate::mock::{self, Driver};
use crate::{context, named, streams};
use gpu_bindings::cuda::{self, Buffer, Error};
use gpu_bindings::support::{DeviceUuid, ExportedBuffer, ExportedMemory, ExportedSemaphore};
use khronogen_tests::{Test, exported::Descriptors};

pub fn tests() -> Vec<Test> {
    let all = named![
        an_import_closes_each_descriptor_once,
        a_semaphore_orders_a_buffers_uses_on_other_streams
    ];
    all.into_iter().flat_map(|(name, body)| mock::tests(name, Driver::Newer, body)).collect()
}

/// The mock's first device.
const FIRST: DeviceUuid = DeviceUuid([1; 16]);

fn exported(file: &Descriptors, device: DeviceUuid) -> ExportedBuffer {
    ExportedBuffer {
        memory: ExportedMemory {
            handle: file.one(),
            size: 64,
            device,
            driver: [0; 16],
            is_dedicated: true,
        },
        offset: 16,
        size: 32,
    }
}

fn an_import_closes_each_descriptor_once() {
    let (context, file) = (context(), Descriptors::default());
    // SAFETY: the mock takes any descriptor.
    let import = |exported| unsafe { context.import_buffer::<u32>(&exported) };
    let numbers = import(exported(&file, FIRST)).unwrap();
    assert_eq!((numbers.len(), file.open()), (8, 1));
    let part = numbers.slice(4..).unwrap();
    drop(numbers);
    assert_eq!(file.open(), 1);
    drop(part);
    for command in [c"cuImportExternalMemory", c"cuExternalMemoryGetMappedBuffer"] {
        mock::fail(command, Error::OUT_OF_MEMORY);
        assert_eq!(
            import(exported(&file, FIRST)).unwrap_err().command().as_bytes(),
            command.to_bytes()
        );
    }
    let second = DeviceUuid([2; 16]);
    assert_eq!(cuda::device_with(second), cuda::device(1));
    assert!(import(exported(&file, second)).unwrap_err().to_string().contains("02020202-0202-"));
    for (offset, size) in [(16, 52), (2, 8), (0, 6), (0, 0), (u64::MAX, 4)] {
        assert!(
            import(ExportedBuffer { offset, size, ..exported(&file, FIRST) }).is_err(),
            "{offset} {size}"
        );
    }
    assert_eq!(file.open(), 0);
}

/// To the mock, a wait and a signal write all imported memory, and it stops at uses that nothing orders.
fn a_semaphore_orders_a_buffers_uses_on_other_streams() {
    let (context, file) = (context(), Descriptors::default());
    let ([stream, other], copy) = (streams(&context), Buffer::zeroed(&context, 8).unwrap());
    // SAFETY: the mock takes any descriptor.
    unsafe {
        let numbers = context.import_buffer::<u32>(&exported(&file, FIRST)).unwrap();
        let semaphore = context
            .import_semaphore(&ExportedSemaphore {
                handle: file.one(),
                device: FIRST,
                driver: [0; 16],
                is_timeline: true,
            })
            .unwrap();
        let [host_waits, _] = mock::waits_in(|| {
            semaphore.wait(&stream, &[&numbers], 3).unwrap();
            other.copy(&numbers, &copy).unwrap();
            semaphore.signal(&stream, &[&numbers], 4).unwrap();
        });
        assert_eq!(
            (host_waits, copy.to_vec().unwrap(), numbers.to_vec().unwrap()),
            (0, vec![3; 8], vec![4; 8])
        );
    }
    assert_eq!(file.open(), 0);
}
