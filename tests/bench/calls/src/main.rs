//! `calls CASE ours|peer` prints the seconds that one call takes, then the call's result.

mod cuda;
mod flags;
mod gl;
mod opencl;
mod timing;

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let sides: [fn(); 2] = match arguments[1].as_str() {
        "query-number" => [opencl::number_ours, opencl::number_cl3],
        "query-string" => [opencl::string_ours, opencl::string_cl3],
        "call-typed" => [opencl::number_ours, opencl::number_bare],
        "call-sys" => [opencl::number_sys, opencl::number_bare],
        "call-gl" => [gl::call_ours, gl::call_glow],
        "load-cuda" => [cuda::load_ours, cuda::load_cudarc],
        "compile-nvrtc" => [cuda::compile_ours, cuda::compile_cudarc],
        "load-gl" => [gl::load_ours, gl::load_glow],
        "load-opencl" => [opencl::load_ours, opencl::load_cl3],
        "flags-print" => [flags::print_ours, flags::print_bitflags],
        "flags-parse" => [flags::parse_ours, flags::parse_bitflags],
        "callback" => [opencl::callback_ours, opencl::callback_opencl3],
        "properties" => [opencl::properties_ours, opencl::properties_opencl3],
        "kernel-argument" => [opencl::argument_ours, opencl::argument_opencl3],
        "clone-drop" => [opencl::clone_ours, opencl::clone_bare],
        case => panic!("there is no case `{case}`"),
    };
    sides[usize::from(arguments[2] == "peer")]();
}
