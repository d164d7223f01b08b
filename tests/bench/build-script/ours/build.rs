fn main() -> Result<(), khronogen::Diagnostic> {
    // `cargo xtask bench` sets it. Otherwise this is the built-in snapshot.
    let spec = std::env::var("CL_XML").unwrap_or("opencl".into());
    khronogen::Builder::new().spec(spec).raw().write_to_out_dir("bindings.rs")
}
