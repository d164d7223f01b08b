//! Uses OpenCL bindings that khronogen made in build.rs.

mod bindings {
    include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
}

use bindings::cl::sys;

fn main() {
    println!("{} {}", sys::CL_DEVICE_NAME, size_of::<sys::cl_image_desc>());
}
