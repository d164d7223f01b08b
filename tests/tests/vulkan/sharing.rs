//! Exporting from Vulkan, and on a GPU, importing into the other three.

#[path = "../../../generated/examples/vk_share/chain.rs"]
#[rustfmt::skip]
mod chain;

use crate::{validated, with_a_queue as vulkan};
use gpu_bindings::support::{ChannelNumber, DeviceUuid, ExportedImage, ImageShape};
use gpu_bindings::vk::{
    self, BufferUsageFlags as Usage, Extension, Format, HandOver, ImageLayout as Layout,
};
use gpu_bindings::{cl, cuda, egl, gl};
use khronogen_tests::{Need, Test, case};
use vulkan::Gpu;

pub fn tests() -> Vec<Test> {
    let on_gpu = [
        case!(a_thousand_rounds_are_right_and_leak_nothing),
        case!(a_thousand_imports_leak_nothing),
        case!(images_go_to_each_api_and_back),
        case!(a_timeline_orders_cuda_before_it_is_signalled),
        case!(another_device_is_an_error),
    ];
    let on_gpu = on_gpu.map(|test| test.needs([Need::GpuVulkan, Need::GpuOpenCl, Need::GpuGl]));
    let all = [validated(case!(lavapipe_exports_memory_and_says_what_it_lacks)), on_gpu.into()];
    all.concat().into_iter().map(|test| test.within("sharing")).collect()
}

fn exporter(extensions: &[Extension]) -> (Gpu, vk::Exporter) {
    let mut timelines = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
    let gpu = Gpu::with(
        &[],
        vk::DeviceCreateInfo::default()
            .enabled_extension_names(extensions)
            .push_next(&mut timelines),
    )
    .unwrap();
    // SAFETY: they belong together.
    let exporter = unsafe { vk::Exporter::new(&gpu.instance, gpu.physical, &gpu.device) }.unwrap();
    (gpu, exporter)
}

fn descriptors() -> usize {
    std::fs::read_dir("/proc/self/fd").unwrap().count()
}

fn buffer_info(size: u64) -> vk::BufferCreateInfo<'static> {
    vk::BufferCreateInfo::default().size(size).usage(Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
}

fn image_info(format: Format, shape: ImageShape) -> vk::ImageCreateInfo<'static> {
    use vk::ImageUsageFlags as Usage;
    let (ty, depth, layers) = match shape {
        ImageShape::Flat => (vk::ImageType::TYPE_2D, 1, 1),
        ImageShape::Layers(layers) => (vk::ImageType::TYPE_2D, 1, layers),
        ImageShape::Volume(depth) => (vk::ImageType::TYPE_3D, depth, 1),
    };
    let info = vk::ImageCreateInfo::default().image_type(ty).format(format).extent(vk::Extent3D {
        width: 300,
        height: 70,
        depth,
    });
    let usage = Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | Usage::STORAGE;
    info.mip_levels(1).array_layers(layers).samples(vk::SampleCountFlags::COUNT_1).usage(usage)
}

fn lavapipe_exports_memory_and_says_what_it_lacks() {
    let ((gpu, exporter), (_, unready)) = (exporter(&Extension::FOR_EXPORT[..1]), exporter(&[]));
    let before = descriptors();
    // SAFETY: each object is the device's, and is destroyed after the wait.
    unsafe {
        for _ in 0..100 {
            let buffer = exporter.buffer(&buffer_info(1000)).unwrap();
            let image =
                exporter.image(&image_info(Format::R16G16_SINT, ImageShape::Layers(3))).unwrap();
            let ExportedImage { extent, shape, channels, number, memory, .. } = &image.exported;
            assert_eq!(
                (*extent, *shape, *channels, *number),
                ([300, 70], ImageShape::Layers(3), 2, ChannelNumber::I16)
            );
            assert!(memory.size >= 300 * 70 * 3 * 4 && memory.device == exporter.device_uuid());
            assert!(buffer.exported.size == 1000 && descriptors() >= before + 2);
            let there_and_back = |commands| {
                buffer.cmd_hand_over(&gpu.device, commands, HandOver::From(gpu.family));
                buffer.cmd_hand_over(&gpu.device, commands, HandOver::To(gpu.family));
                image.cmd_hand_over(
                    &gpu.device,
                    commands,
                    HandOver::From(gpu.family),
                    Layout::UNDEFINED,
                );
            };
            gpu.run(there_and_back).unwrap();
            buffer.destroy(&gpu.device);
            image.destroy(&gpu.device);
        }
        let refusal =
            |format| exporter.image(&image_info(format, ImageShape::Flat)).unwrap_err().to_string();
        for format in [
            Format::B8G8R8A8_UNORM,
            Format::R8G8B8A8_SRGB,
            Format::R8G8B8_UINT,
            Format::D32_SFLOAT,
            Format::BC4_UNORM_BLOCK,
        ] {
            assert_eq!(refusal(format), format!("vkCreateImage: not every API has {format}"));
        }
        assert_eq!(
            unready.buffer(&buffer_info(4)).unwrap_err().command(),
            "VK_KHR_external_memory_fd"
        );
    }
    assert_eq!(exporter.semaphore().unwrap_err().command(), "VK_KHR_external_semaphore_fd");
    assert_eq!(descriptors(), before);
}

/// Fails if a thousand calls of `round`, after a few, leave more descriptors or take more memory.
fn assert_leaks_nothing(mut round: impl FnMut(u32)) {
    let context = cuda::Context::new(&cuda::device(0).unwrap()).unwrap();
    let in_use = || {
        let pages: usize = std::fs::read_to_string("/proc/self/statm")
            .unwrap()
            .split(' ')
            .nth(1)
            .unwrap()
            .parse()
            .unwrap();
        let (free, total) = context.free_and_total_memory().unwrap();
        [descriptors(), total - free, pages << 12]
    };
    (0..50).for_each(&mut round);
    let before = in_use();
    (0..1000).for_each(round);
    let after = in_use();
    println!("descriptors, device bytes and host bytes: {before:?}, then {after:?}");
    assert!(
        after[0] <= before[0]
            && after[1] <= before[1] + (8 << 20)
            && after[2] <= before[2] + (8 << 20)
    );
}

fn a_thousand_rounds_are_right_and_leak_nothing() {
    let gpu = exporter(&Extension::FOR_EXPORT).0;
    let mut chain = chain::Chain::new(&gpu).unwrap();
    assert_eq!(chain.names(), ["Vulkan", "OpenCL", "CUDA", "OpenGL"]);
    assert_leaks_nothing(|seed| chain.round(seed).unwrap());
    chain.destroy();
}

struct Importers {
    cl: cl::Context,
    queue: cl::CommandQueue,
    cuda: cuda::Context,
    gl: gl::Gl,
    _egl: egl::Headless,
}

fn importers(uuid: DeviceUuid) -> Importers {
    let (device, _egl) = (cl::device_with(uuid).unwrap(), egl::Headless::new(4, 5).unwrap());
    let (cl, cuda) = (
        cl::Context::new(&device).unwrap(),
        cuda::Context::new(&cuda::device_with(uuid).unwrap()).unwrap(),
    );
    let queue = cl::CommandQueue::new(&cl, &device, Default::default()).unwrap();
    // SAFETY: the context is current.
    let gl = unsafe { gl::Gl::load_with(egl::proc_address) }.unwrap();
    Importers { cl, queue, cuda, gl, _egl }
}

const ANY_USE: cl::MemFlags = cl::MemFlags::READ_WRITE;

fn a_thousand_imports_leak_nothing() {
    let (gpu, exporter) = exporter(&Extension::FOR_EXPORT);
    let Importers { cl, cuda, gl, _egl, .. } = importers(exporter.device_uuid());
    // SAFETY: nothing is used.
    assert_leaks_nothing(|round| unsafe {
        let (buffer, semaphore) = (
            exporter.buffer(&buffer_info((1 << 20) + 4 * u64::from(round))).unwrap(),
            exporter.semaphore().unwrap(),
        );
        let image = exporter.image(&image_info(Format::R8G8B8A8_UNORM, ImageShape::Flat)).unwrap();
        let in_cl = cl.import_buffer::<u32>(ANY_USE, &buffer.exported).unwrap();
        let in_cuda = cuda.import_buffer::<u32>(&buffer.exported).unwrap();
        assert_eq!([in_cl.len().unwrap(), in_cuda.len()], [(1 << 18) + round as usize; 2]);
        drop((
            cl.import_image(ANY_USE, &image.exported).unwrap(),
            cl.import_semaphore(&semaphore.exported).unwrap(),
        ));
        drop((
            cuda.import_image(&image.exported).unwrap(),
            cuda.import_semaphore(&semaphore.exported).unwrap(),
        ));
        gl.delete_buffer(gl.import_buffer(&buffer.exported).unwrap());
        gl.delete_texture(gl.import_texture(&image.exported).unwrap());
        gl.delete_semaphore_ext(gl.import_semaphore(&semaphore.exported).unwrap());
        gl.finish();
        buffer.destroy(&gpu.device);
        image.destroy(&gpu.device);
        semaphore.destroy(&gpu.device);
    });
}

fn images_go_to_each_api_and_back() {
    let (gpu, exporter) = exporter(&Extension::FOR_EXPORT);
    let (apis, device) = (importers(exporter.device_uuid()), &gpu.device);
    let formats = [
        (Format::R8G8B8A8_UNORM, gl::PixelFormat::RGBA, gl::PixelType::UNSIGNED_BYTE),
        (Format::R16G16_UINT, gl::PixelFormat::RG_INTEGER, gl::PixelType::UNSIGNED_SHORT),
        (Format::R32_SINT, gl::PixelFormat::RED_INTEGER, gl::PixelType::INT),
    ];
    let shapes = [(ImageShape::Flat, 1), (ImageShape::Layers(3), 3), (ImageShape::Volume(20), 20)];
    for ((format, in_gl, gl_type), (shape, depth)) in
        formats.into_iter().flat_map(|it| shapes.map(|shape| (it, shape)))
    {
        let (info, len) = (image_info(format, shape), 300 * 70 * depth);
        let pattern = |seed: u32| {
            Vec::from_iter((0..len as u32).map(|it| (it + seed).wrapping_mul(0x9E37_79B9)))
        };
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(info.array_layers);
        let whole =
            [vk::BufferImageCopy::default().image_subresource(layers).image_extent(info.extent)];
        // SAFETY: each API has the image between its two semaphores, and each slice is as large as that.
        unsafe {
            let (shared, semaphores) =
                (exporter.image(&info).unwrap(), [(); 4].map(|()| exporter.semaphore().unwrap()));
            let (exported, [a, b, c, d]) =
                (&shared.exported, semaphores.each_ref().map(|it| &it.exported));
            let mut host = gpu.host_buffer(len, Usage::TRANSFER_SRC | Usage::TRANSFER_DST).unwrap();
            host.words().copy_from_slice(&pattern(1));
            let write = gpu.start(&[], &[semaphores[0].semaphore], |commands| {
                gpu.transition(
                    commands,
                    shared.image,
                    Layout::UNDEFINED,
                    Layout::TRANSFER_DST_OPTIMAL,
                );
                device.cmd_copy_buffer_to_image(
                    commands,
                    host.buffer,
                    shared.image,
                    Layout::TRANSFER_DST_OPTIMAL,
                    &whole,
                );
                shared.cmd_hand_over(
                    device,
                    commands,
                    HandOver::From(gpu.family),
                    Layout::TRANSFER_DST_OPTIMAL,
                );
            });

            let (image, mut read) =
                (apis.cl.import_image(ANY_USE, exported).unwrap(), vec![0u32; len]);
            let in_cl = [a, b].map(|it| apis.cl.import_semaphore(it).unwrap());
            in_cl[0].wait(&apis.queue, &[&image]).unwrap();
            apis.queue.read_image(&image, [0; 3], [300, 70, depth], &mut read, &[]).unwrap();
            assert!(read == pattern(1), "OpenCL, {format}, {shape:?}");
            apis.queue.write_image(&image, [0; 3], [300, 70, depth], &pattern(2), &[]).unwrap();
            in_cl[1].signal(&apis.queue, &[&image]).unwrap();

            let (array, stream) =
                (apis.cuda.import_image(exported).unwrap(), cuda::Stream::new(&apis.cuda).unwrap());
            let in_cuda = [b, c].map(|it| apis.cuda.import_semaphore(it).unwrap());
            in_cuda[0].wait(&stream, &[], 0).unwrap();
            let read = match exported.channels {
                4 => bytemuck::pod_collect_to_vec(&array.to_vec::<[u8; 4]>().unwrap()),
                2 => bytemuck::pod_collect_to_vec(&array.to_vec::<[u16; 2]>().unwrap()),
                _ => bytemuck::pod_collect_to_vec::<_, u32>(&array.to_vec::<i32>().unwrap()),
            };
            assert!(read == pattern(2), "CUDA, {format}, {shape:?}");
            in_cuda[1].signal(&stream, &[], 0).unwrap();

            let (gl, general, mut read) =
                (&apis.gl, [gl::TextureLayout::LAYOUT_GENERAL_EXT], vec![0u32; len]);
            let (texture, [before, after]) = (
                gl.import_texture(exported).unwrap(),
                [c, d].map(|it| gl.import_semaphore(it).unwrap()),
            );
            gl.wait_semaphore_ext(before, &[], &[texture], &general);
            gl.commands().glGetTextureImage(
                texture,
                0,
                in_gl.as_raw(),
                gl_type.as_raw(),
                4 * len as i32,
                read.as_mut_ptr().cast(),
            );
            assert!(read == pattern(2), "OpenGL, {format}, {shape:?}");
            let pixels = pattern(3);
            match shape {
                ImageShape::Flat => gl.texture_sub_image_2d(
                    texture,
                    0,
                    0,
                    0,
                    300,
                    70,
                    in_gl,
                    gl_type,
                    gl::Source::slice(&pixels),
                ),
                _ => gl.texture_sub_image_3d(
                    texture,
                    0,
                    0,
                    0,
                    0,
                    300,
                    70,
                    depth as i32,
                    in_gl,
                    gl_type,
                    gl::Source::slice(&pixels),
                ),
            }
            gl.signal_semaphore_ext(after, &[], &[texture], &general);
            gl.flush();

            let read = gpu.start(&[semaphores[3].semaphore], &[], |commands| {
                shared.cmd_hand_over(
                    device,
                    commands,
                    HandOver::To(gpu.family),
                    Layout::TRANSFER_SRC_OPTIMAL,
                );
                device.cmd_copy_image_to_buffer(
                    commands,
                    shared.image,
                    Layout::TRANSFER_SRC_OPTIMAL,
                    host.buffer,
                    &whole,
                );
            });
            gpu.finish(&[write.unwrap(), read.unwrap()]).unwrap();
            assert!(host.words() == pixels, "Vulkan, {format}, {shape:?}");
        }
    }
}

fn a_timeline_orders_cuda_before_it_is_signalled() {
    let (gpu, exporter) = exporter(&Extension::FOR_EXPORT);
    let apis = importers(exporter.device_uuid());
    // SAFETY: the device has timelines, whose value grows, and CUDA has the buffer after the first.
    unsafe {
        let (shared, timeline) =
            (exporter.buffer(&buffer_info(1000)).unwrap(), exporter.timeline_semaphore().unwrap());
        let (numbers, semaphore) = (
            apis.cuda.import_buffer::<u32>(&shared.exported).unwrap(),
            apis.cuda.import_semaphore(&timeline.exported).unwrap(),
        );
        let [stream, other] = [(); 2].map(|()| cuda::Stream::new(&apis.cuda).unwrap());
        let copy = cuda::Buffer::zeroed(&apis.cuda, 250).unwrap();
        semaphore.wait(&stream, &[&numbers], 5).unwrap();
        other.copy(&numbers, &copy).unwrap();
        semaphore.signal(&stream, &[&numbers], 6).unwrap();
        let fill = |commands| {
            gpu.device.cmd_fill_buffer(commands, shared.buffer, 0, vk::WHOLE_SIZE, 9);
            shared.cmd_hand_over(&gpu.device, commands, HandOver::From(gpu.family));
        };
        gpu.run(fill).unwrap();
        assert!(!other.is_done().unwrap());
        gpu.device
            .signal_semaphore(
                &vk::SemaphoreSignalInfo::default().semaphore(timeline.semaphore).value(5),
            )
            .unwrap();
        let waited = gpu.device.wait_semaphores(
            &vk::SemaphoreWaitInfo::default().semaphores(&[timeline.semaphore], &[6]),
            5_000_000_000,
        );
        assert!(waited.unwrap().is_success());
        assert_eq!(copy.to_vec().unwrap(), [9; 250]);
        assert!(
            apis.cl.import_semaphore(&timeline.exported).is_err()
                && apis.gl.import_semaphore(&timeline.exported).is_err()
        );
    }
}

fn another_device_is_an_error() {
    let exporter = exporter(&Extension::FOR_EXPORT).1;
    let (apis, other) = (importers(exporter.device_uuid()), DeviceUuid([7; 16]));
    // SAFETY: each import is refused.
    let messages = unsafe {
        let mut exported = exporter.buffer(&buffer_info(4)).unwrap().exported;
        exported.memory.device = other;
        [
            apis.cl.import_buffer::<u8>(ANY_USE, &exported).unwrap_err().to_string(),
            apis.cuda.import_buffer::<u8>(&exported).unwrap_err().to_string(),
            apis.gl.import_buffer(&exported).unwrap_err().to_string(),
        ]
    };
    let expected = format!(
        "it was exported from the device {other}, and this is [{}]",
        exporter.device_uuid()
    );
    assert!(messages.iter().all(|it| it.ends_with(&expected)), "{messages:?}");
    assert!(cl::device_with(other).is_err() && cuda::device_with(other).is_err());
}
