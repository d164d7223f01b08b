//! Lists each Vulkan device, with all its core properties, limits and features.

use gpu_bindings::vk;

fn main() -> vk::Result<()> {
    let entry = vk::Entry::load()?;
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_4);
    // SAFETY: each physical device is the instance's, and is asked only what its version has.
    unsafe {
        let instance = entry.create_instance(
            &vk::InstanceCreateInfo::default().application_info(&application),
            None,
        )?;
        for gpu in instance.enumerate_physical_devices()? {
            let properties = instance.get_physical_device_properties(gpu);
            let (major, minor) = (
                vk::api_version_major(properties.api_version),
                vk::api_version_minor(properties.api_version),
            );
            println!("# {}, Vulkan {major}.{minor}", properties.device_name);
            println!("{properties:#?}\n{:#?}", instance.get_physical_device_features(gpu));

            macro_rules! since {
                ($version:ident: $properties:ident, $features:ident) => {
                    if properties.api_version >= vk::$version {
                        let (mut properties, mut features) =
                            (vk::$properties::default(), vk::$features::default());
                        instance.get_physical_device_properties2(
                            gpu,
                            &mut vk::PhysicalDeviceProperties2::default()
                                .push_next(&mut properties),
                        );
                        instance.get_physical_device_features2(
                            gpu,
                            &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut features),
                        );
                        println!("{properties:#?}\n{features:#?}");
                    }
                };
            }
            since!(API_VERSION_1_2: PhysicalDeviceVulkan11Properties, PhysicalDeviceVulkan11Features);
            since!(API_VERSION_1_2: PhysicalDeviceVulkan12Properties, PhysicalDeviceVulkan12Features);
            since!(API_VERSION_1_3: PhysicalDeviceVulkan13Properties, PhysicalDeviceVulkan13Features);
            since!(API_VERSION_1_4: PhysicalDeviceVulkan14Properties, PhysicalDeviceVulkan14Features);

            if properties.api_version >= vk::API_VERSION_1_4 {
                let [mut sources, mut targets] = [[vk::ImageLayout::UNDEFINED; 64]; 2];
                let mut lists = vk::PhysicalDeviceVulkan14Properties::default()
                    .copy_src_layouts(&mut sources)
                    .copy_dst_layouts(&mut targets);
                instance.get_physical_device_properties2(
                    gpu,
                    &mut vk::PhysicalDeviceProperties2::default().push_next(&mut lists),
                );
                let lens = [lists.copy_src_layout_count, lists.copy_dst_layout_count]
                    .map(|count| count as usize);
                println!(
                    "Layouts that the host copies from: {:?}\nLayouts that the host copies to: {:?}",
                    &sources[..lens[0]],
                    &targets[..lens[1]]
                );
            }

            println!("{:#?}", instance.get_physical_device_memory_properties(gpu));
            for family in instance.get_physical_device_queue_family_properties(gpu) {
                println!("{} queues for {}", family.queue_count, family.queue_flags);
            }
            for extension in instance.enumerate_device_extension_properties(gpu, None)? {
                println!("{}, revision {}", extension.extension_name, extension.spec_version);
            }
        }
        instance.destroy_instance(None);
    }
    Ok(())
}
