//! Passes one allocation of Vulkan's through OpenCL, CUDA and OpenGL, with no copy and no wait on the host,
//! and checks every value. An API that cannot import it is skipped.

mod chain;
#[path = "../vulkan/mod.rs"]
mod vulkan;

use gpu_bindings::vk;

fn main() -> vulkan::Result<()> {
    let gpu = vulkan::Gpu::with(
        &[],
        vk::DeviceCreateInfo::default().enabled_extension_names(&vk::Extension::FOR_EXPORT),
    )?;
    let mut chain = chain::Chain::new(&gpu)?;
    chain.round(1)?;
    println!("{}: all values are right, through {}", gpu.name(), chain.names().join(", "));
    chain.destroy();
    // SAFETY: nothing else is left.
    unsafe { gpu.destroy() };
    Ok(())
}
