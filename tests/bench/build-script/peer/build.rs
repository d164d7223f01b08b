#[path = "../../generators/bindgen/src/fastest.rs"]
mod fastest;

fn main() -> std::io::Result<()> {
    let out = std::env::var("OUT_DIR").expect("cargo sets it");
    std::fs::write(out + "/cl.rs", fastest::generate("/usr/include/CL/opencl.h", ".*/CL/[^/]*"))
}
