//! Computes `3 * x + 7` for a million numbers in a Vulkan compute shader, and checks each result.

mod vulkan;

use gpu_bindings::vk;
use vulkan::{Gpu, Result};

const LEN: usize = 1 << 20;

fn main() -> Result<()> {
    let gpu = Gpu::new()?;
    let (device, stage) = (&gpu.device, vk::ShaderStageFlags::COMPUTE);
    let mut numbers = gpu.host_buffer(LEN, vk::BufferUsageFlags::STORAGE_BUFFER)?;
    // SAFETY: the layouts are those of the shader, and nothing is used while the device has it.
    unsafe {
        numbers.words().iter_mut().zip(0..).for_each(|(word, index)| *word = index);

        let kind = vk::DescriptorType::STORAGE_BUFFER;
        let bindings = [vk::DescriptorSetLayoutBinding::default()
            .descriptor_type(kind)
            .descriptor_count(1)
            .stage_flags(stage)];
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let set_layouts = [device.create_descriptor_set_layout(&info, None)?];
        let terms = [vk::PushConstantRange::default().stage_flags(stage).size(8)];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&terms);
        let layout = device.create_pipeline_layout(&info, None)?;

        let module = gpu.shader(include_bytes!("vulkan/affine.comp.spv"))?;
        let shader =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
        let pipeline =
            device.create_compute_pipelines(vk::PipelineCache::NULL, &[info], None)?.success()?[0];

        let sizes = [vk::DescriptorPoolSize { ty: kind, descriptor_count: 1 }];
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
            None,
        )?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(&set_layouts);
        let sets = device.allocate_descriptor_sets(&info)?;
        let whole =
            [vk::DescriptorBufferInfo::default().buffer(numbers.buffer).range(vk::WHOLE_SIZE)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(sets[0])
            .descriptor_type(kind)
            .buffer_info(&whole);
        device.update_descriptor_sets(&[write], &[]);

        gpu.run(|commands| {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_bind_descriptor_sets(
                commands,
                vk::PipelineBindPoint::COMPUTE,
                layout,
                0,
                &sets,
                &[],
            );
            device.cmd_push_constants(commands, layout, stage, 0, &[3u32, 7]);
            device.cmd_dispatch(commands, LEN as u32 / 64, 1, 1);
        })?;
        if let Some((found, index)) =
            numbers.words().iter().zip(0..).find(|(found, index)| **found != 3 * index + 7)
        {
            return Err(format!("result {index} is {found}").into());
        }
        println!("{}: all {LEN} results are right", gpu.name());

        device.destroy_descriptor_pool(pool, None);
        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_descriptor_set_layout(set_layouts[0], None);
        numbers.destroy(&gpu);
        gpu.destroy();
    }
    Ok(())
}
