//! Runs a compute shader with gpu-bindings.

#[path = "../../headless.rs"]
mod headless;

use gpu_bindings::gl::{BufferTarget, BufferUsage, ErrorCode, Gl, MemoryBarrierMask, ShaderType};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    headless::make_current();
    let mut bytes = [0u8; 256];
    // SAFETY: the context is current, and the buffer has room for what the shader writes.
    unsafe {
        let gl = Gl::load_with(headless::address_of)?;
        let shader = gl.create_shader(ShaderType::COMPUTE_SHADER);
        gl.shader_source(shader, &[include_str!("../../squares.comp")]);
        gl.compile_shader(shader);
        let program = gl.create_program();
        gl.attach_shader(program, shader);
        gl.link_program(program);
        gl.use_program(program);

        let mut buffer = [0];
        gl.gen_buffers(&mut buffer);
        gl.bind_buffer_base(BufferTarget::SHADER_STORAGE_BUFFER, 0, buffer[0]);
        gl.buffer_data(BufferTarget::SHADER_STORAGE_BUFFER, &bytes, BufferUsage::DYNAMIC_READ);
        gl.dispatch_compute(1, 1, 1);
        gl.memory_barrier(MemoryBarrierMask::BUFFER_UPDATE_BARRIER_BIT);
        gl.get_buffer_sub_data(BufferTarget::SHADER_STORAGE_BUFFER, 0, &mut bytes);
        assert_eq!(gl.get_error(), ErrorCode::NO_ERROR);
    }
    println!("{bytes:?}");
    Ok(())
}
