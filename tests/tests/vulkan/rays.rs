//! An acceleration structure, built from instances with bit-fields, and judged by rays.

use crate::with_a_queue::{Gpu, HostBuffer};
use gpu_bindings::vk::{self, BufferUsageFlags as Usage, Extension};
use khronogen_tests::{Need, Test, case};

pub fn tests() -> Vec<Test> {
    let test = case!(rays_hit_the_instances_that_their_bit_fields_say);
    // The GPUs for compute have no ray queries.
    test.needs([Need::Validation]).on_each([Need::Lavapipe26])
}

struct Scene {
    gpu: Gpu,
    buffers: Vec<HostBuffer>,
    structures: Vec<vk::AccelerationStructureKHR>,
}

impl Scene {
    /// The address of a new buffer that holds `items`, which have no padding.
    fn store<T: Copy>(&mut self, items: &[T], usage: Usage) -> u64 {
        let mut buffer = self
            .gpu
            .host_buffer(size_of_val(items) / 4, usage | Usage::SHADER_DEVICE_ADDRESS)
            .unwrap();
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.buffer);
        // SAFETY: it is as large, and the device has not seen it.
        unsafe {
            buffer.words().as_mut_ptr().cast::<T>().copy_from(items.as_ptr(), items.len());
            self.buffers.push(buffer);
            self.gpu.device.get_buffer_device_address(&info)
        }
    }

    /// # Safety
    /// `geometry` is valid, and has `count` primitives.
    unsafe fn build(
        &mut self,
        ty: vk::AccelerationStructureTypeKHR,
        geometry: vk::AccelerationStructureGeometryKHR,
        count: u32,
    ) -> u64 {
        let (device, geometries) = (self.gpu.device.clone(), [geometry]);
        let info =
            vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(ty).geometries(&geometries);
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        let room = |bytes: u64| vec![0u32; bytes as usize / 4 + 128];
        // SAFETY: the caller's promise. No device needs scratch aligned to more than 256 bytes.
        unsafe {
            device.get_acceleration_structure_build_sizes_khr(
                vk::AccelerationStructureBuildTypeKHR::DEVICE,
                &info,
                Some(&[count]),
                &mut sizes,
            );
            let device_address = self
                .store(&room(sizes.build_scratch_size), Usage::STORAGE_BUFFER)
                .next_multiple_of(256);
            self.store(
                &room(sizes.acceleration_structure_size),
                Usage::ACCELERATION_STRUCTURE_STORAGE_KHR,
            );
            let place = vk::AccelerationStructureCreateInfoKHR::default()
                .ty(ty)
                .size(sizes.acceleration_structure_size);
            let made = device
                .create_acceleration_structure_khr(
                    &place.buffer(self.buffers.last().unwrap().buffer),
                    None,
                )
                .unwrap();
            self.structures.push(made);
            let info = info
                .dst_acceleration_structure(made)
                .scratch_data(vk::DeviceOrHostAddressKHR { device_address });
            let range =
                vk::AccelerationStructureBuildRangeInfoKHR::default().primitive_count(count);
            self.gpu
                .run(|commands| {
                    device.cmd_build_acceleration_structures_khr(commands, &[info], &[&[range]])
                })
                .unwrap();
            let info = vk::AccelerationStructureDeviceAddressInfoKHR::default()
                .acceleration_structure(made);
            device.get_acceleration_structure_device_address_khr(&info)
        }
    }
}

fn rays_hit_the_instances_that_their_bit_fields_say() {
    let extensions =
        Extension::with_dependencies(&[Extension::KHR_RAY_QUERY], vk::API_VERSION_1_3).unwrap();
    let mut addresses = vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true);
    let mut structures =
        vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default().acceleration_structure(true);
    let mut rays = vk::PhysicalDeviceRayQueryFeaturesKHR::default().ray_query(true);
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(&extensions);
    let gpu = Gpu::with(
        &[],
        info.push_next(&mut addresses).push_next(&mut structures).push_next(&mut rays),
    )
    .unwrap();
    let (device, input) =
        (gpu.device.clone(), Usage::ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_KHR);
    let mut scene = Scene { gpu, buffers: Vec::new(), structures: Vec::new() };
    let at = |device_address| vk::DeviceOrHostAddressConstKHR { device_address };

    let corners = scene.store(&[[0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], input);
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(at(corners))
        .vertex_stride(12)
        .max_vertex(2)
        .index_type(vk::IndexType::NONE_KHR);
    let geometry = vk::AccelerationStructureGeometryKHR::default();
    // SAFETY: each address is of a buffer with what is said of it, and all is destroyed after the last wait.
    unsafe {
        let bottom = geometry.geometry(vk::AccelerationStructureGeometryDataKHR { triangles });
        let triangle = scene.build(vk::AccelerationStructureTypeKHR::BOTTOM_LEVEL, bottom, 1);

        // The rays have the mask 0x81, and pass through what is not opaque.
        let opaque = vk::GeometryInstanceFlagsKHR::FORCE_OPAQUE;
        let rows = [
            (0.0, 0xFF_FFFF, 0x01, opaque),
            (1.0, 5, 0x7E, opaque),
            (2.0, 0x80_0001, 0x80, opaque),
            (3.0, 6, 0xFF, Default::default()),
        ];
        let instances = rows.map(|(x, index, mask, flags)| {
            let matrix = [[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]];
            vk::AccelerationStructureInstanceKHR::default()
                .transform(vk::TransformMatrixKHR { matrix })
                .instance_custom_index(index)
                .mask(mask)
                .flags(flags)
                .acceleration_structure_reference(triangle)
        });
        let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default()
            .data(at(scene.store(&instances, input)));
        let top = geometry
            .geometry_type(vk::GeometryTypeKHR::INSTANCES)
            .geometry(vk::AccelerationStructureGeometryDataKHR { instances });
        let top = scene.build(vk::AccelerationStructureTypeKHR::TOP_LEVEL, top, 4);
        let hits = scene.store(&[0; 4], Usage::STORAGE_BUFFER);

        let stage = vk::ShaderStageFlags::COMPUTE;
        let constants = [vk::PushConstantRange::default().stage_flags(stage).size(16)];
        let layout = device
            .create_pipeline_layout(
                &vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&constants),
                None,
            )
            .unwrap();
        let module =
            scene.gpu.shader(include_bytes!("../../fixtures/vulkan/rays.comp.spv")).unwrap();
        let shader =
            vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main");
        let info = vk::ComputePipelineCreateInfo::default().stage(shader).layout(layout);
        let pipeline = device
            .create_compute_pipelines(vk::PipelineCache::NULL, &[info], None)
            .unwrap()
            .success()
            .unwrap()[0];
        let cast = |commands| {
            device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            device.cmd_push_constants(commands, layout, stage, 0, &[top, hits]);
            device.cmd_dispatch(commands, 4, 1, 1);
        };
        scene.gpu.run(cast).unwrap();
        assert_eq!(
            scene.buffers.last_mut().unwrap().words(),
            [0xFF_FFFF, u32::MAX, 0x80_0001, u32::MAX]
        );

        device.destroy_pipeline(pipeline, None);
        device.destroy_shader_module(module, None);
        device.destroy_pipeline_layout(layout, None);
        scene
            .structures
            .into_iter()
            .for_each(|it| device.destroy_acceleration_structure_khr(it, None));
        scene.buffers.into_iter().for_each(|it| it.destroy(&scene.gpu));
        scene.gpu.destroy();
    }
}
