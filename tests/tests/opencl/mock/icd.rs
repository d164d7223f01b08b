//! How the loader finds the mock.

use super::object::{Details, Handle, Items, Object, Out, give, release, retain};
use super::{ONE_TABLE, Vendor, commands, gl, queries};
use gpu_bindings::cl::{self, sys::CL_SUCCESS, sys::cl_int};
use khronogen_tests::{foreign, process};
use std::ffi::{CStr, c_char};
use std::sync::{Arc, Once, OnceLock};
use std::{env, fs, ptr};

pub type Function = *const ();

static DEVICES: OnceLock<[Arc<Object>; 2]> = OnceLock::new();

pub fn device_of(vendor: Vendor) -> &'static Arc<Object> {
    &DEVICES.get().expect("the mock is installed")[vendor as usize]
}

/// What goes into the dispatch table.
fn functions() -> Vec<(String, Function)> {
    let named =
        queries::functions().into_iter().chain(commands::functions()).chain(gl::functions());
    let mut all: Vec<_> = named.map(|(name, function)| (name.to_owned(), function)).collect();
    for kind in ["Device", "Context", "CommandQueue", "MemObject", "Program", "Kernel", "Event"] {
        all.push((format!("clRetain{kind}"), retain as Function));
        all.push((format!("clRelease{kind}"), release as Function));
    }
    all
}

/// The C of the library. The Khronos header says where in the table each function goes.
fn library_source(functions: &[(String, Function)]) -> String {
    let offsets: String =
        functions.iter().map(|(name, _)| format!("offsetof(cl_icd_dispatch, {name}),")).collect();
    format!(
        "#define CL_TARGET_OPENCL_VERSION 300
        #include <CL/cl_icd.h>
        #include <stddef.h>
        const size_t offsets[] = {{ {offsets} }};
        void *(*lookup)(const char *);
        void *clGetExtensionFunctionAddress(const char *name) {{ return lookup(name); }}"
    )
}

/// Makes the mock the process's only driver.
pub fn install() {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| {
        let (folder, functions) = (tempfile::tempdir().unwrap(), functions());
        let (source, path) = (folder.path().join("mock.c"), folder.path().join("libmock.so"));
        fs::write(&source, library_source(&functions)).unwrap();
        process::succeed(foreign::gcc().args(["-shared", "-fPIC", "-o"]).args([&path, &source]));

        static mut TABLES: [[Function; 256]; 2] = [[ptr::null(); 256]; 2];
        let tables = &raw mut TABLES;
        // SAFETY: the symbols have the types above, and the test's process has one thread so far.
        unsafe {
            let library = std::mem::ManuallyDrop::new(libloading::Library::new(&path).unwrap());
            library.get::<*mut Function>("lookup").unwrap().write(lookup as Function);
            let offsets = *library.get::<*const usize>("offsets").unwrap();
            for table in &mut *tables {
                for (index, (_, function)) in functions.iter().enumerate() {
                    table[offsets.add(index).read() / size_of::<Function>()] = *function;
                }
            }
            env::set_var("OCL_ICD_VENDORS", &path);
        }
        let device = |vendor: Vendor| {
            let index = if env::var_os(ONE_TABLE).is_some() { 0 } else { vendor as usize };
            let table = tables.cast::<[Function; 256]>().wrapping_add(index).expose_provenance();
            Object::new(table, vendor, None, Details::default()).child(Details::default())
        };
        DEVICES.get_or_init(|| [Vendor::New, Vendor::Old].map(device));
        if foreign::Machine::current().is_some() {
            stand_in_for_the_loader(&functions);
        }
        // The loader looks for the file now.
        assert_eq!(cl::platforms().unwrap().len(), 2);
    });
}

/// The system's is for this machine alone.
fn stand_in_for_the_loader(functions: &[(String, Function)]) {
    let address = |name: &CStr| match functions.iter().find(|it| it.0.as_bytes() == name.to_bytes())
    {
        _ if name == c"clGetPlatformIDs" => platforms as Function,
        found => found.map_or(ptr::null(), |it| it.1),
    };
    // SAFETY: each is the function of that name.
    unsafe { cl::load_with(|name| address(name).cast()) }.unwrap();
}

/// A string argument.
#[repr(transparent)]
pub struct Text(*const c_char);

impl Text {
    pub fn get(&self) -> &str {
        // SAFETY: the caller gives a C string.
        unsafe { CStr::from_ptr(self.0) }.to_str().unwrap()
    }
}

extern "system" fn lookup(name: Text) -> Function {
    match name.get() {
        "clIcdGetPlatformIDsKHR" => platforms as Function,
        "clGetPlatformInfo" => queries::info as Function,
        _ => ptr::null(),
    }
}

extern "system" fn platforms(room: u32, target: Items<Handle>, count: Out<u32>) -> cl_int {
    let all = [Vendor::New, Vendor::Old].map(|vendor| Arc::as_ptr(device_of(vendor).parent()));
    target.write(room as usize, &all);
    give(count, 2);
    CL_SUCCESS
}
