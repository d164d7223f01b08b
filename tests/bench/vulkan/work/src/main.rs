//! Recording commands and loading a device's table: ours, ash, vulkanalia and C, on one device.

#[path = "../../../../../generated/examples/vulkan/mod.rs"]
mod with_a_queue;

use ash::vk::Handle as _;
use gpu_bindings::vk::{self, sys};
use side_by_side::{Batch, head, row, timed};
use std::ffi::{CString, c_void};
use std::{hint::black_box, mem::transmute};
use vulkanalia::vk::{DeviceV1_0, DeviceV1_3, Handle as _, HasBuilder};
use with_a_queue::{Gpu, Result};

const COMMANDS: u32 = 1000;

/// Times `COMMANDS` calls of `record`, which gets a number that differs each time.
fn recorded(
    gpu: &Gpu,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    record: impl Fn(u32),
) -> Batch {
    // SAFETY: the buffer is the pool's, and is never submitted.
    unsafe {
        gpu.device.reset_command_pool(pool, Default::default()).unwrap();
        gpu.device.begin_command_buffer(commands, &Default::default()).unwrap();
    }
    timed(1, || {
        (0..COMMANDS).for_each(|index| record(black_box(index)));
        vec![1.0]
    })
}

fn loaded<T>(load: impl Fn() -> T) -> Batch {
    timed(20, || {
        (0..20).for_each(|_| drop(black_box(load())));
        vec![1.0]
    })
}

fn main() -> Result<()> {
    let gpu = Gpu::new()?;
    let (ours, raw) = (&gpu.device, gpu.device.as_raw());
    head(&gpu.name(), &["ash", "vulkanalia"]);
    // SAFETY: each side has the same device and command buffer, and each address is cast to its C type.
    unsafe {
        let get = gpu.instance.proc_address(c"vkGetDeviceProcAddr");
        let get = transmute::<
            *const c_void,
            unsafe extern "system" fn(sys::VkDevice, *const i8) -> *const c_void,
        >(get);
        let load_ash = || {
            ash::Device::load_with(
                |name| get(raw, name.as_ptr()),
                ash::vk::Device::from_raw(raw as u64),
            )
        };
        let load_vulkanalia = || {
            let get = transmute::<*const c_void, vulkanalia::vk::PFN_vkGetDeviceProcAddr>(get as _);
            let device = vulkanalia::vk::Device::from_raw(raw as usize);
            vulkanalia::Device::from_created(get, Default::default(), &Default::default(), device)
                .unwrap()
        };
        let (ash, vulkanalia) = (load_ash(), load_vulkanalia());
        let pool = ours.create_command_pool(&Default::default(), None)?;
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = ours.allocate_command_buffers(&info)?[0];
        let for_ash = ash::vk::CommandBuffer::from_raw(commands.to_bits());
        let for_vulkanalia = vulkanalia::vk::CommandBuffer::from_raw(commands.to_bits() as usize);
        macro_rules! record {
            ($work:literal, $index:pat => $($side:expr),*) => {
                row($work, &mut [$(&mut || recorded(&gpu, pool, commands, |$index| $side)),*])
            };
        }
        type Buffer = sys::VkCommandBuffer;

        let c = get(raw, c"vkCmdSetStencilReference".as_ptr());
        let c = transmute::<*const c_void, unsafe extern "system" fn(Buffer, u32, u32)>(c);
        record!("1,000 commands with numbers", index =>
            ours.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::FRONT, index),
            ash.cmd_set_stencil_reference(for_ash, ash::vk::StencilFaceFlags::FRONT, index),
            vulkanalia.cmd_set_stencil_reference(for_vulkanalia, vulkanalia::vk::StencilFaceFlags::FRONT, index),
            c(commands.as_raw(), 1, index)
        );

        let c = get(raw, c"vkCmdSetViewport".as_ptr());
        let c = transmute::<
            *const c_void,
            unsafe extern "system" fn(Buffer, u32, u32, *const sys::VkViewport),
        >(c);
        record!("1,000 commands with a slice", index =>
            ours.cmd_set_viewport(commands, 0, &[vk::Viewport::default().x(index as f32).width(1.0)]),
            ash.cmd_set_viewport(for_ash, 0, &[ash::vk::Viewport::default().x(index as f32).width(1.0)]),
            vulkanalia.cmd_set_viewport(for_vulkanalia, 0, &[vulkanalia::vk::Viewport::builder().x(index as f32).width(1.0)]),
            c(commands.as_raw(), 0, 1, &sys::VkViewport { x: index as f32, width: 1.0, ..Default::default() })
        );

        let c = get(raw, c"vkCmdPipelineBarrier2".as_ptr());
        let c = transmute::<
            *const c_void,
            unsafe extern "system" fn(Buffer, *const sys::VkDependencyInfo),
        >(c);
        record!("1,000 commands with nested structs", _ =>
            ours.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&[Default::default()])),
            ash.cmd_pipeline_barrier2(for_ash, &ash::vk::DependencyInfo::default().memory_barriers(&[Default::default()])),
            vulkanalia.cmd_pipeline_barrier2(
                for_vulkanalia,
                &vulkanalia::vk::DependencyInfo::builder().memory_barriers(&[vulkanalia::vk::MemoryBarrier2::builder()])
            ),
            c(commands.as_raw(), &sys::VkDependencyInfo {
                sType: sys::VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                memoryBarrierCount: 1,
                pMemoryBarriers: &sys::VkMemoryBarrier2 { sType: sys::VK_STRUCTURE_TYPE_MEMORY_BARRIER_2, ..Default::default() },
                ..Default::default()
            })
        );

        // C asks for each of Vulkan 1.3's commands, and keeps nothing.
        let names = sys::Command::all()
            .filter(|&it| ours.commands().has(it))
            .map(|it| CString::new(it.name()));
        let mut names = names.collect::<std::result::Result<Vec<_>, _>>()?;
        names.retain(|name| !get(raw, name.as_ptr()).is_null());
        row(
            "Loading a device's commands",
            &mut [
                &mut || {
                    loaded(|| {
                        vk::Device::load(&gpu.instance, ours.handle(), vk::API_VERSION_1_3, &[])
                    })
                },
                &mut || loaded(load_ash),
                &mut || loaded(load_vulkanalia),
                &mut || {
                    loaded(|| {
                        names.iter().filter(|name| !get(raw, name.as_ptr()).is_null()).count()
                    })
                },
            ],
        );
    }
    Ok(())
}
