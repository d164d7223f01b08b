//! Structs, chains and tables, which need no driver. Miri runs these too.

use crate::mock::{cases, panic_of};
use gpu_bindings::vk::{
    self, Extension, Format, ImageAspectFlags as Aspects, StructureType, Twin, sys,
};

pub const CASES: &[(&str, fn())] = cases![
    a_default_has_its_tag_and_the_layout_of_c,
    a_chain_is_walked_and_searched,
    a_copy_of_a_root_keeps_its_own_chain,
    a_struct_can_move_from_one_chain_to_another,
    a_chain_brings_its_own_chain,
    what_a_driver_writes_through_a_chain_arrives,
    arrays_that_share_a_count_agree_or_panic,
    a_layers_setting_counts_values,
    text_in_an_array_reads_as_text,
    bit_fields_lie_as_in_c,
    names_print_and_parse,
    formats_know_their_texels,
    extensions_know_their_dependencies,
];

fn tags(chain: &vk::Next) -> Vec<StructureType> {
    chain.iter().map(|it| it.0).collect()
}

fn a_default_has_its_tag_and_the_layout_of_c() {
    let families = [3, 5];
    let info = vk::BufferCreateInfo::default().size(9).queue_family_indices(&families);
    let raw = info.as_raw();
    assert_eq!((raw.sType, raw.size), (sys::VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, 9));
    assert_eq!((raw.queueFamilyIndexCount, raw.pQueueFamilyIndices), (2, families.as_ptr()));
    let nested = vk::ComputePipelineCreateInfo::default().stage.s_type.get();
    assert_eq!(nested, StructureType::PIPELINE_SHADER_STAGE_CREATE_INFO);
    assert_eq!(vk::ShaderModuleCreateInfo::default().code(&[1, 2]).as_raw().codeSize, 8);
    let printed = format!("{:?}", info.usage(vk::BufferUsageFlags::INDEX_BUFFER));
    assert!(printed.contains("size: 9, usage: VK_BUFFER_USAGE_INDEX_BUFFER_BIT, sharing_mode: VK_SHARING_MODE_EXCLUSIVE"), "{printed}");
}

fn a_chain_is_walked_and_searched() {
    let mut older = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
    let mut newer = vk::PhysicalDeviceVulkan13Features::default();
    let info = vk::DeviceCreateInfo::default().push_next(&mut older).push_next(&mut newer);
    let expected = [
        StructureType::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        StructureType::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
    ];
    assert_eq!(tags(&info.p_next), expected);
    assert!(
        info.p_next.find::<vk::PhysicalDeviceVulkan12Features>().unwrap().timeline_semaphore.get()
    );
    assert!(info.p_next.find::<vk::PhysicalDeviceVulkan11Features>().is_none());
}

fn a_copy_of_a_root_keeps_its_own_chain() {
    let (mut shared, mut one, mut other) = (
        vk::PhysicalDeviceVulkan11Features::default(),
        vk::PhysicalDeviceVulkan12Features::default(),
        vk::PhysicalDeviceVulkan13Features::default(),
    );
    let base = vk::DeviceCreateInfo::default().push_next(&mut shared);
    let all = [base.push_next(&mut one), base.push_next(&mut other), base];
    assert_eq!(all.map(|it| it.p_next.iter().count()), [2, 2, 1]);
    assert!(all[1].p_next.find::<vk::PhysicalDeviceVulkan12Features>().is_none());
}

/// As when features are asked for, then enabled. The link of the first use dangles by then.
fn a_struct_can_move_from_one_chain_to_another() {
    let mut kept = vk::PhysicalDeviceVulkan13Features::default();
    {
        let mut gone = Box::new(vk::PhysicalDeviceVulkan12Features::default());
        let query =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut *gone).push_next(&mut kept);
        assert_eq!(query.p_next.iter().count(), 2);
    }
    assert!(
        format!("{kept:?}")
            .starts_with("PhysicalDeviceVulkan13Features { robust_image_access: false")
    );
    assert_eq!(vk::DeviceCreateInfo::default().push_next(&mut kept).p_next.iter().count(), 1);
}

fn a_chain_brings_its_own_chain() {
    let (mut inner, mut other) = (
        vk::PhysicalDeviceVulkan13Features::default(),
        vk::PhysicalDeviceVulkan11Features::default(),
    );
    let mut features = vk::PhysicalDeviceFeatures2::default().push_next(&mut inner);
    let mut twin = features;
    let info = vk::DeviceCreateInfo::default().push_next(&mut features).push_next(&mut other);
    assert_eq!(
        tags(&info.p_next)[1..],
        [
            StructureType::PHYSICAL_DEVICE_FEATURES_2,
            StructureType::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES
        ]
    );
    let message = panic_of(|| info.push_next(&mut twin).flags);
    assert!(
        message.starts_with("push VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 first"),
        "{message}"
    );
}

fn what_a_driver_writes_through_a_chain_arrives() {
    let (mut first, mut second) = (
        vk::PhysicalDeviceVulkan11Properties::default(),
        vk::PhysicalDeviceVulkan12Properties::default(),
    );
    let root =
        vk::PhysicalDeviceProperties2::default().push_next(&mut first).push_next(&mut second);
    // SAFETY: this is the chain that was just made.
    unsafe {
        let next = (*root.as_raw().pNext.cast::<sys::VkBaseOutStructure>()).pNext;
        (*next.cast::<sys::VkPhysicalDeviceVulkan11Properties>()).subgroupSize = 32;
    }
    assert_eq!(
        root.p_next.find::<vk::PhysicalDeviceVulkan11Properties>().unwrap().subgroup_size,
        32
    );
    assert_eq!(first.subgroup_size, 32);
}

fn arrays_that_share_a_count_agree_or_panic() {
    let (semaphores, stages) = ([vk::Semaphore::NULL; 2], [vk::PipelineStageFlags::TRANSFER; 2]);
    assert_eq!(
        vk::SubmitInfo::default().wait_semaphores(&semaphores, &stages).wait_semaphore_count,
        2
    );
    let message = panic_of(|| vk::SubmitInfo::default().wait_semaphores(&semaphores, &stages[1..]));
    assert!(message.contains("wait_dst_stage_mask"), "{message}");

    let two = [vk::AttachmentReference::default(); 2];
    let subpass = vk::SubpassDescription::default().color_attachments(&two);
    assert_eq!(subpass.resolve_attachments(&two).color_attachment_count, 2);
    let without = subpass.resolve_attachments(&[]);
    assert_eq!(
        (without.color_attachment_count, without.p_resolve_attachments.is_null()),
        (2, true)
    );
    assert_eq!(
        panic_of(|| subpass.resolve_attachments(&two[1..])),
        "`resolve_attachments` is for 1 items, and what shares its count for 2"
    );
    panic_of(|| {
        vk::SubpassDescription::default().resolve_attachments(&two).color_attachments(&two[1..])
    });
    let samplers = [vk::Sampler::NULL];
    panic_of(|| {
        vk::DescriptorSetLayoutBinding::default().descriptor_count(2).immutable_samplers(&samplers)
    });
    panic_of(|| {
        vk::DescriptorSetLayoutBinding::default().immutable_samplers(&samplers).descriptor_count(2)
    });
}

fn a_layers_setting_counts_values() {
    let (numbers, names) = ([1u64, 2, 3], [vk::Name::new(c"error")]);
    let all = [
        vk::LayerSettingEXT::default().values(&numbers),
        vk::LayerSettingEXT::default().values(&names),
    ];
    assert_eq!(
        all.map(|it| (it.ty, it.value_count)),
        [(vk::LayerSettingTypeEXT::UINT64, 3), (vk::LayerSettingTypeEXT::STRING, 1)]
    );
}

fn text_in_an_array_reads_as_text() {
    let mut layer = vk::LayerProperties::default();
    layer.layer_name.0[..5].copy_from_slice(b"caf\xC3\xA9");
    assert_eq!((layer.layer_name.as_str(), layer.description.as_str()), ("café", ""));
    assert!(format!("{layer:?}").starts_with("LayerProperties { layer_name: \"café\""));
}

fn bit_fields_lie_as_in_c() {
    let flags = vk::GeometryInstanceFlagsKHR::FORCE_OPAQUE;
    let instance = vk::AccelerationStructureInstanceKHR::default()
        .instance_custom_index(0x12_3456)
        .mask(0xAB)
        .flags(flags);
    assert_eq!(
        (instance.get_instance_custom_index(), instance.get_mask(), instance.get_flags()),
        (0x12_3456, 0xAB, flags)
    );
    // SAFETY: it has no padding.
    let words: [u32; 16] = unsafe { std::mem::transmute(instance) };
    assert_eq!(words[12..14], [0xAB12_3456, 0x0400_0000]);
}

fn names_print_and_parse() {
    let stages = vk::PipelineStageFlags2::COPY | vk::PipelineStageFlags2::RAY_TRACING_SHADER_KHR;
    let text = "VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR | VK_PIPELINE_STAGE_2_COPY_BIT";
    assert_eq!((stages.to_string().as_str(), text.parse()), (text, Ok(stages)));
    assert_eq!(vk::Error::OUT_OF_DATE_KHR.to_string(), "VK_ERROR_OUT_OF_DATE_KHR");
    // An alias parses, and prints as what it was promoted to.
    let layout: vk::ImageLayout = "VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL_KHR".parse().unwrap();
    assert_eq!(layout.to_string(), "VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL");
    assert_eq!(vk::make_api_version(0, 1, 4, 0), vk::API_VERSION_1_4);
}

fn formats_know_their_texels() {
    let info = |format: Format| format.info().unwrap();
    let astc = info(Format::ASTC_10X6_SRGB_BLOCK);
    assert_eq!(
        (astc.block_size(), astc.block_extent(), astc.compression()),
        (16, [10, 6, 1], Some("ASTC LDR"))
    );
    let packed = info(Format::A2B10G10R10_UINT_PACK32);
    let components =
        Vec::from_iter(packed.components().map(|it| (it.name, it.bits.unwrap(), it.numeric)));
    assert_eq!(
        components,
        [('A', 2, "UINT"), ('B', 10, "UINT"), ('G', 10, "UINT"), ('R', 10, "UINT")]
    );
    assert_eq!((packed.packed_bits(), packed.aspects()), (Some(32), Aspects::COLOR));
    assert_eq!(info(Format::D24_UNORM_S8_UINT).aspects(), Aspects::DEPTH | Aspects::STENCIL);
    let video = info(Format::G8_B8R8_2PLANE_420_UNORM);
    assert_eq!(
        Vec::from_iter(video.planes().map(|it| (it.divisors, it.format))),
        [([1, 1], Format::R8_UNORM), ([2, 2], Format::R8G8_UNORM)]
    );
    assert_eq!(video.aspects(), Aspects::COLOR | Aspects::PLANE_0 | Aspects::PLANE_1);
    assert_eq!(
        Vec::from_iter(Format::known().filter(|it| it.info().is_none())),
        [Format::UNDEFINED]
    );
}

fn extensions_know_their_dependencies() {
    let all = |version| Extension::with_dependencies(&[Extension::KHR_RAY_QUERY], version);
    let on_1_2 = [
        Extension::KHR_RAY_QUERY,
        Extension::KHR_ACCELERATION_STRUCTURE,
        Extension::KHR_DEFERRED_HOST_OPERATIONS,
    ];
    assert_eq!(all(vk::API_VERSION_1_2).unwrap(), on_1_2);
    assert!(all(vk::API_VERSION_1_1).unwrap().contains(&Extension::KHR_SPIRV_1_4));
    assert_eq!(all(vk::API_VERSION_1_0), Err(Extension::KHR_RAY_QUERY));
    assert!(Extension::KHR_SURFACE.is_of_instance() && !Extension::KHR_SWAPCHAIN.is_of_instance());
    let promoted = Extension::named("VK_KHR_dynamic_rendering").unwrap();
    assert!(promoted.is_core_in(vk::API_VERSION_1_3) && !promoted.is_core_in(vk::API_VERSION_1_2));
}
