//! Draws a triangle off screen with Vulkan, checks its pixels, and writes triangle.ppm.

mod vulkan;

use gpu_bindings::vk;
use vulkan::{Gpu, Result};

const SIDE: u32 = 256;
const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const AREA: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: SIDE, height: SIDE },
};

fn main() -> Result<()> {
    let gpu = Gpu::new()?;
    let pixels = draw(&gpu)?;
    let at = |x: u32, y: u32| pixels[(y * SIDE + x) as usize];
    let corners = [at(32, 226), at(223, 226), at(128, 34)];
    let is_mostly =
        |(channel, pixel): (usize, &[u8; 4])| (0..3).all(|it| (pixel[it] > 200) == (it == channel));
    if at(0, 0) != [51, 51, 51, 255] || !corners.iter().enumerate().all(is_mostly) {
        return Err(
            format!("the background is {:?}, and the corners are {corners:?}", at(0, 0)).into()
        );
    }
    let mut picture = format!("P6 {SIDE} {SIDE} 255\n").into_bytes();
    picture.extend(pixels.iter().flat_map(|pixel| &pixel[..3]));
    std::fs::write("triangle.ppm", picture)?;
    println!("{}: the pixels are right; wrote triangle.ppm", gpu.name());
    // SAFETY: `draw` has destroyed what it made.
    unsafe { gpu.destroy() };
    Ok(())
}

fn draw(gpu: &Gpu) -> Result<Vec<[u8; 4]>> {
    use vk::ImageLayout as Layout;
    let (device, extent) = (&gpu.device, vk::Extent3D { width: SIDE, height: SIDE, depth: 1 });
    let mut result = gpu.host_buffer((SIDE * SIDE) as usize, vk::BufferUsageFlags::TRANSFER_DST)?;
    // SAFETY: the image has each layout when it is used in that, and all is destroyed after the wait.
    unsafe {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent)
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::COUNT_1)
            .usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::TRANSFER_SRC);
        let image = device.create_image(&info, None)?;
        let info = gpu.memory_for(
            device.get_image_memory_requirements(image),
            vk::MemoryPropertyFlags::DEVICE_LOCAL,
        )?;
        let memory = device.allocate_memory(&info, None)?;
        device.bind_image_memory(image, memory, 0)?;
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(FORMAT);
        let view =
            device.create_image_view(&info.subresource_range(vulkan::whole_image()), None)?;
        let layout = device.create_pipeline_layout(&Default::default(), None)?;
        let pipeline = pipeline(gpu, layout)?;

        let grey = vk::ClearValue { color: vk::ClearColorValue { float32: [0.2, 0.2, 0.2, 1.0] } };
        let targets = [vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(grey)];
        let colour = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let whole = vk::BufferImageCopy::default().image_subresource(colour).image_extent(extent);
        gpu.run(|commands| {
            gpu.transition(commands, image, Layout::UNDEFINED, Layout::COLOR_ATTACHMENT_OPTIMAL);
            let info = vk::RenderingInfo::default()
                .render_area(AREA)
                .layer_count(1)
                .color_attachments(&targets);
            device.cmd_begin_rendering(commands, &info);
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
            device.cmd_draw(commands, 3, 1, 0, 0);
            device.cmd_end_rendering(commands);
            gpu.transition(
                commands,
                image,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
                Layout::TRANSFER_SRC_OPTIMAL,
            );
            device.cmd_copy_image_to_buffer(
                commands,
                image,
                Layout::TRANSFER_SRC_OPTIMAL,
                result.buffer,
                &[whole],
            );
        })?;
        let pixels = result.words().iter().map(|word| word.to_ne_bytes()).collect();

        device.destroy_pipeline(pipeline, None);
        device.destroy_pipeline_layout(layout, None);
        device.destroy_image_view(view, None);
        device.destroy_image(image, None);
        device.free_memory(memory, None);
        result.destroy(gpu);
        Ok(pixels)
    }
}

/// # Safety
/// `layout` is of `gpu`.
unsafe fn pipeline(gpu: &Gpu, layout: vk::PipelineLayout) -> Result<vk::Pipeline> {
    let viewports = [vk::Viewport::default().width(SIDE as f32).height(SIDE as f32).max_depth(1.0)];
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
    let no_vertices = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::COUNT_1);
    let targets = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::known().collect())];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
    let mut formats =
        vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
    // SAFETY: the caller's promise, and the shaders fit this state.
    unsafe {
        let vertex = gpu.shader(include_bytes!("vulkan/triangle.vert.spv"))?;
        let fragment = gpu.shader(include_bytes!("vulkan/triangle.frag.spv"))?;
        let stages =
            [(vk::ShaderStageFlags::VERTEX, vertex), (vk::ShaderStageFlags::FRAGMENT, fragment)]
                .map(|(stage, module)| {
                    vk::PipelineShaderStageCreateInfo::default()
                        .stage(stage)
                        .module(module)
                        .name(c"main")
                });
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&no_vertices)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        let made = gpu.device.create_graphics_pipelines(vk::PipelineCache::NULL, &[info], None);
        gpu.device.destroy_shader_module(vertex, None);
        gpu.device.destroy_shader_module(fragment, None);
        Ok(made?.success()?[0])
    }
}
