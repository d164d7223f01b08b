//! ocl links to `libOpenCL.so`, a name that only a development package has.

fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/libOpenCL.so"), "INPUT(libOpenCL.so.1)").unwrap();
    println!("cargo::rustc-link-search={out}");
}
