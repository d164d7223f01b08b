//! Uses OpenCL bindings that bindgen made in build.rs.

#[allow(warnings)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/cl.rs"));
}

fn main() {
    println!("{} {}", sys::CL_DEVICE_NAME, size_of::<sys::cl_image_desc>());
}
