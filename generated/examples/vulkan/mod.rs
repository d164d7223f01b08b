//! What the Vulkan examples share: a device with one queue, and memory.

#![allow(dead_code, reason = "each example uses a part")]

use gpu_bindings::vk;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub struct Gpu {
    pub instance: vk::Instance,
    pub physical: vk::PhysicalDevice,
    pub device: vk::Device,
    pub queue: vk::Queue,
    pub family: u32,
    pool: vk::CommandPool,
}

/// A buffer whose memory stays mapped.
pub struct HostBuffer {
    pub buffer: vk::Buffer,
    memory: vk::DeviceMemory,
    start: *mut u32,
    len: usize,
}

impl Gpu {
    /// A Vulkan 1.3 device, discrete if there is one, with a queue for graphics and compute.
    pub fn new() -> Result<Self> {
        Self::with(&[], vk::DeviceCreateInfo::default())
    }

    /// The same, with these extensions of the instance, and with what `info` asks for.
    pub fn with(extensions: &[vk::Extension], info: vk::DeviceCreateInfo<'_>) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let for_instance = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_extension_names(extensions);
        // SAFETY: each handle is the instance's or the device's own.
        unsafe {
            let instance = vk::Entry::load()?.create_instance(&for_instance, None)?;
            let kind = |it| instance.get_physical_device_properties(it).device_type;
            let all = instance.enumerate_physical_devices()?.into_iter();
            let physical = all
                .min_by_key(|&it| kind(it) != vk::PhysicalDeviceType::DISCRETE_GPU)
                .ok_or("there is no device")?;

            let families = instance.get_physical_device_queue_family_properties(physical);
            let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family = families
                .iter()
                .position(|it| it.queue_flags.contains(both))
                .ok_or("no queue draws")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&[1.0])];
            let mut features = vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .synchronization2(true);
            let info = info.queue_create_infos(&queues).push_next(&mut features);
            let device = instance.create_device(physical, &info, None)?;

            let queue = device.get_device_queue(family, 0);
            let pool = device.create_command_pool(
                &vk::CommandPoolCreateInfo::default().queue_family_index(family),
                None,
            )?;
            Ok(Self { instance, physical, device, queue, family, pool })
        }
    }

    pub fn name(&self) -> String {
        // SAFETY: it is the instance's.
        unsafe { self.instance.get_physical_device_properties(self.physical) }
            .device_name
            .to_string()
    }

    /// What to allocate for `needs`, in the first kind of memory that has `flags`.
    pub fn memory_for<'a>(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::MemoryAllocateInfo<'a>> {
        // SAFETY: it is the instance's.
        let memory = unsafe { self.instance.get_physical_device_memory_properties(self.physical) };
        let (_, index) = (memory.memory_types().iter().zip(0..))
            .find(|(it, index)| {
                needs.memory_type_bits >> index & 1 == 1 && it.property_flags.contains(flags)
            })
            .ok_or("no memory fits")?;
        Ok(vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index))
    }

    /// Room for `len` words, which both sides see.
    pub fn host_buffer(&self, len: usize, usage: vk::BufferUsageFlags) -> Result<HostBuffer> {
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let mut more = vk::MemoryAllocateFlagsInfo::default();
        more.flags.set(
            vk::MemoryAllocateFlags::DEVICE_ADDRESS,
            usage.contains(vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS),
        );
        // SAFETY: the memory is as the buffer needs it, and is all written before it is read.
        unsafe {
            let info = vk::BufferCreateInfo::default().size(4 * len as u64).usage(usage);
            let buffer = self.device.create_buffer(&info, None)?;
            // The host reads memory that it does not cache very slowly.
            let needs = self.device.get_buffer_memory_requirements(buffer);
            let info = self
                .memory_for(needs, flags | vk::MemoryPropertyFlags::HOST_CACHED)
                .or_else(|_| self.memory_for(needs, flags))?;
            let memory = self.device.allocate_memory(&info.push_next(&mut more), None)?;
            self.device.bind_buffer_memory(buffer, memory, 0)?;
            let start = self
                .device
                .map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?
                .cast::<u32>();
            start.write_bytes(0, len);
            Ok(HostBuffer { buffer, memory, start, len })
        }
    }

    /// # Safety
    /// `spirv` is a valid module.
    pub unsafe fn shader(&self, spirv: &[u8]) -> Result<vk::ShaderModule> {
        let words =
            Vec::from_iter(spirv.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        // SAFETY: the caller's promise.
        Ok(unsafe {
            self.device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)?
        })
    }

    /// Runs what `record` records, and waits until the host can see what that wrote.
    ///
    /// # Safety
    /// The commands are valid, and no other thread uses the queue.
    pub unsafe fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.finish(&[self.start(&[], &[], record)?]) }
    }

    /// Submits what `record` records, to run after the semaphores `before`, and then to signal `after`.
    ///
    /// # Safety
    /// As for `run`; and the signal of each of `before` has been submitted.
    pub unsafe fn start(
        &self,
        before: &[vk::Semaphore],
        after: &[vk::Semaphore],
        record: impl FnOnce(vk::CommandBuffer),
    ) -> Result<vk::CommandBuffer> {
        let (device, stages) =
            (&self.device, vec![vk::PipelineStageFlags::ALL_COMMANDS; before.len()]);
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        // SAFETY: the caller's promise.
        unsafe {
            let info = vk::CommandBufferAllocateInfo::default()
                .command_pool(self.pool)
                .command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info)?;
            device.begin_command_buffer(commands[0], &Default::default())?;
            record(commands[0]);
            device.cmd_pipeline_barrier2(
                commands[0],
                &vk::DependencyInfo::default().memory_barriers(&to_host),
            );
            device.end_command_buffer(commands[0])?;
            let submit = vk::SubmitInfo::default()
                .wait_semaphores(before, &stages)
                .command_buffers(&commands)
                .signal_semaphores(after);
            device.queue_submit(self.queue, &[submit], vk::Fence::NULL)?;
            Ok(commands[0])
        }
    }

    /// Waits for the queue, and frees what `start` gave.
    ///
    /// # Safety
    /// No other thread uses the queue.
    pub unsafe fn finish(&self, started: &[vk::CommandBuffer]) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            self.device.queue_wait_idle(self.queue)?;
            self.device.free_command_buffers(self.pool, started);
        }
        Ok(())
    }

    /// Records a change of the layout of a colour image, after all earlier work and before all later.
    ///
    /// # Safety
    /// `commands` is being recorded, and `image` will have the layout `from`.
    pub unsafe fn transition(
        &self,
        commands: vk::CommandBuffer,
        image: vk::Image,
        from: vk::ImageLayout,
        to: vk::ImageLayout,
    ) {
        let barriers = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image)
            .subresource_range(whole_image())];
        // SAFETY: the caller's promise.
        unsafe {
            self.device.cmd_pipeline_barrier2(
                commands,
                &vk::DependencyInfo::default().image_memory_barriers(&barriers),
            )
        };
    }

    /// # Safety
    /// All that was made from the device has been destroyed.
    pub unsafe fn destroy(self) {
        // SAFETY: the caller's promise.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

pub fn whole_image() -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(vk::ImageAspectFlags::COLOR)
        .level_count(1)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

impl HostBuffer {
    /// # Safety
    /// The device does not use it meanwhile.
    pub unsafe fn words(&mut self) -> &mut [u32] {
        // SAFETY: the memory is mapped, and the rest is the caller's promise.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len) }
    }

    /// # Safety
    /// It is of `gpu`, which has done with it.
    pub unsafe fn destroy(self, gpu: &Gpu) {
        // SAFETY: the caller's promise.
        unsafe {
            gpu.device.destroy_buffer(self.buffer, None);
            gpu.device.free_memory(self.memory, None);
        }
    }
}
