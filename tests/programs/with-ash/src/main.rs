//! Lends our instance and device to ash and gpu-allocator, borrows them back, and fills a buffer with both.

#[path = "../../../../generated/examples/vulkan/mod.rs"]
#[rustfmt::skip]
mod with_a_queue;

use ash::vk::Handle as _;
use gpu_allocator::{MemoryLocation, vulkan as allocator};
use gpu_bindings::vk;
use std::mem::transmute;
use with_a_queue::{Gpu, Result};

fn theirs<K: vk::Kind, H: ash::vk::Handle>(ours: vk::Handle<K>) -> H {
    H::from_raw(ours.to_bits())
}

fn main() -> Result<()> {
    let gpu = Gpu::new()?;
    // SAFETY: both crates name the same functions and objects, each of which is destroyed once.
    unsafe {
        let ash_instance = ash::Instance::load_with(
            |name| gpu.instance.proc_address(name),
            theirs(gpu.instance.handle()),
        );
        let ash_device = ash::Device::load_with(
            |name| gpu.device.proc_address(name),
            theirs(gpu.device.handle()),
        );
        let mut allocator = allocator::Allocator::new(&allocator::AllocatorCreateDesc {
            instance: ash_instance.clone(),
            device: ash_device.clone(),
            physical_device: theirs(gpu.physical),
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: Default::default(),
        })?;

        let info =
            vk::BufferCreateInfo::default().size(16).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = gpu.device.create_buffer(&info, None)?;
        let allocation = allocator.allocate(&allocator::AllocationCreateDesc {
            name: "words",
            requirements: ash_device.get_buffer_memory_requirements(theirs(buffer)),
            location: MemoryLocation::GpuToCpu,
            linear: true,
            allocation_scheme: allocator::AllocationScheme::GpuAllocatorManaged,
        })?;

        // The other way: our tables for what ash holds.
        let ash_entry = ash::Entry::load()?;
        let get = transmute::<ash::vk::PFN_vkGetInstanceProcAddr, vk::sys::GetInstanceProcAddr>(
            ash_entry.static_fn().get_instance_proc_addr,
        );
        let entry = vk::Entry::from_get_instance_proc_addr(get);
        let instance = vk::Instance::load(
            &entry,
            vk::Handle::from_bits(ash_instance.handle().as_raw()),
            vk::API_VERSION_1_3,
            &[],
        );
        let device = vk::Device::load(
            &instance,
            vk::Handle::from_bits(ash_device.handle().as_raw()),
            vk::API_VERSION_1_3,
            &[],
        );
        device.bind_buffer_memory(
            buffer,
            vk::Handle::from_bits(allocation.memory().as_raw()),
            allocation.offset(),
        )?;
        gpu.run(|commands| {
            device.cmd_fill_buffer(commands, buffer, 0, 8, 7);
            ash_device.cmd_fill_buffer(theirs(commands), theirs(buffer), 8, 8, 9);
        })?;
        let words = allocation.mapped_slice().ok_or("not mapped")?[..16].as_chunks().0;
        println!("{:?}", Vec::from_iter(words.iter().map(|&bytes| u32::from_ne_bytes(bytes))));

        device.destroy_buffer(buffer, None);
        allocator.free(allocation)?;
        drop(allocator);
        gpu.destroy();
    }
    Ok(())
}
