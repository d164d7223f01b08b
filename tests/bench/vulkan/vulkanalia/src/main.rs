//! Fills a buffer on the first device, and prints what it holds.

use vulkanalia::loader::{LIBRARY, LibloadingLoader};
use vulkanalia::prelude::v1_0::*;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // SAFETY: all is used as the specification says, and the process ends before anything is destroyed.
    unsafe {
        let entry =
            Entry::new(LibloadingLoader::new(LIBRARY)?).map_err(|error| error.to_string())?;
        let application = vk::ApplicationInfo::builder().api_version(vk::make_version(1, 3, 0));
        let info = vk::InstanceCreateInfo::builder().application_info(&application);
        let instance = entry.create_instance(&info, None)?;
        let gpu = instance.enumerate_physical_devices()?[0];
        let queues = [vk::DeviceQueueCreateInfo::builder().queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::builder().queue_create_infos(&queues);
        let device = instance.create_device(gpu, &info, None)?;

        let info =
            vk::BufferCreateInfo::builder().size(16).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = device.create_buffer(&info, None)?;
        let size = device.get_buffer_memory_requirements(buffer).size;
        let memory = device
            .allocate_memory(&vk::MemoryAllocateInfo::builder().allocation_size(size), None)?;
        device.bind_buffer_memory(buffer, memory, 0)?;

        let pool = device.create_command_pool(&vk::CommandPoolCreateInfo::builder(), None)?;
        let info =
            vk::CommandBufferAllocateInfo::builder().command_pool(pool).command_buffer_count(1);
        let commands = device.allocate_command_buffers(&info)?;
        device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::builder())?;
        device.cmd_fill_buffer(commands[0], buffer, 0, 16, 7);
        device.end_command_buffer(commands[0])?;
        let submit = vk::SubmitInfo::builder().command_buffers(&commands);
        device.queue_submit(device.get_device_queue(0, 0), &[submit], Default::default())?;
        device.device_wait_idle()?;
        println!("{:?}", *device.map_memory(memory, 0, 16, Default::default())?.cast::<[u32; 4]>());
    }
    Ok(())
}
