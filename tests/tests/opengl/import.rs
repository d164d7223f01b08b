//! Importing Vulkan's objects: Mesa's context, with a mock of the extensions that it cannot serve.

use gpu_bindings::egl;
use gpu_bindings::gl::{self, Gl, sys};
use gpu_bindings::support::{DeviceUuid, ExportedBuffer, ExportedMemory, ExportedSemaphore};
use khronogen_tests::{Need, Test, case, exported::Descriptors};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};
use std::os::fd::{FromRawFd, OwnedFd};

pub fn tests() -> Vec<Test> {
    case!(an_import_closes_each_descriptor_once).on_each([Need::Mesa26])
}

thread_local! {
    static HELD: RefCell<Vec<OwnedFd>> = const { RefCell::new(Vec::new()) };
    static ERROR: Cell<u32> = const { Cell::new(0) };
}

/// It refuses memory of 13 bytes.
extern "system" fn import(_: u32, size: u64, _: u32, fd: i32) {
    match size {
        13 => ERROR.set(sys::GL_INVALID_VALUE),
        // SAFETY: a successful import takes it over.
        _ => HELD.with_borrow_mut(|held| held.push(unsafe { OwnedFd::from_raw_fd(fd) })),
    }
}

/// It has no room for 7 bytes.
extern "system" fn store(_: u32, size: isize, _: u32, _: u64) {
    ERROR.set(if size == 7 { sys::GL_OUT_OF_MEMORY } else { 0 });
}

extern "system" fn get_error() -> u32 {
    ERROR.take()
}

fn address(name: &CStr) -> *const c_void {
    match name.to_bytes() {
        b"glImportMemoryFdEXT" => import as _,
        b"glBufferStorageMemEXT" => store as _,
        b"glGetError" => get_error as _,
        _ => egl::proc_address(name),
    }
}

fn an_import_closes_each_descriptor_once() {
    let (_context, file) = (egl::Headless::new(4, 5).unwrap(), Descriptors::default());
    // SAFETY: the context is current, and the mock takes any descriptor.
    unsafe {
        let gl = Gl::load_with(address).unwrap();
        let (own, bound) = (gl.device_uuids()[0], gl.gen_buffer());
        gl.bind_buffer(gl::BufferTarget::ARRAY_BUFFER, bound);
        let driver = Cell::new([0; 16]);
        gl.commands().glGetUnsignedBytevEXT(sys::GL_DRIVER_UUID_EXT, driver.as_ptr().cast());
        let import = |device, whole, size| {
            let memory = ExportedMemory {
                handle: file.one(),
                size: whole,
                device,
                driver: driver.get(),
                is_dedicated: false,
            };
            (
                gl.import_buffer(&ExportedBuffer { memory, offset: 0, size })
                    .map(|it| gl.is_buffer(it))
                    .map_err(|it| it.to_string()),
                HELD.take().len(),
            )
        };
        assert_eq!(import(own, 64, 64), (Ok(true), 1));
        assert_eq!(
            import(own, 13, 4),
            (Err("glImportMemory*EXT failed with GL_INVALID_VALUE".into()), 0)
        );
        assert_eq!(
            import(own, 64, 7),
            (Err("glBufferStorageMemEXT failed with GL_OUT_OF_MEMORY".into()), 1)
        );
        ERROR.set(sys::GL_INVALID_ENUM);
        assert_eq!(
            import(own, 64, 64),
            (Err("a command before the import failed with GL_INVALID_ENUM".into()), 0)
        );
        assert!(
            import(DeviceUuid([2; 16]), 64, 64)
                .0
                .unwrap_err()
                .contains("from the device 02020202-")
        );
        let refusal = gl.import_semaphore(&ExportedSemaphore {
            handle: file.one(),
            device: DeviceUuid([2; 16]),
            driver: driver.get(),
            is_timeline: false,
        });
        assert!(refusal.is_err());
        driver.set([2; 16]);
        assert!(import(own, 64, 64).0.unwrap_err().contains("by another driver"));
        assert_eq!(
            (gl.get_integer::<u32>(gl::GetPName::ARRAY_BUFFER_BINDING), file.open()),
            (bound, 0)
        );
    }
}
