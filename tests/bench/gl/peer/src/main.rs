//! Runs a compute shader with glow.

#[path = "../../headless.rs"]
mod headless;

use glow::HasContext;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    headless::make_current();
    let mut bytes = [0; 256];
    // SAFETY: the context is current, and the buffer has room for what the shader writes.
    unsafe {
        let gl = glow::Context::from_loader_function_cstr(headless::address_of);
        let shader = gl.create_shader(glow::COMPUTE_SHADER)?;
        gl.shader_source(shader, include_str!("../../squares.comp"));
        gl.compile_shader(shader);
        let program = gl.create_program()?;
        gl.attach_shader(program, shader);
        gl.link_program(program);
        gl.use_program(Some(program));

        let buffer = gl.create_buffer()?;
        gl.bind_buffer_base(glow::SHADER_STORAGE_BUFFER, 0, Some(buffer));
        gl.buffer_data_u8_slice(glow::SHADER_STORAGE_BUFFER, &bytes, glow::DYNAMIC_READ);
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(glow::BUFFER_UPDATE_BARRIER_BIT);
        gl.get_buffer_sub_data(glow::SHADER_STORAGE_BUFFER, 0, &mut bytes);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    println!("{bytes:?}");
    Ok(())
}
