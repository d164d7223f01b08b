//! Instances and devices, on real drivers.

use crate::{LAVAPIPES, mock::panic_of, on_every_driver, with_a_queue::Gpu};
use gpu_bindings::vk::{self, Extension, sys};
use khronogen_tests::{Need, Test, allocations::Counting, case, process};
use std::sync::{Arc, Mutex};
use std::{ptr, thread};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn tests() -> Vec<Test> {
    let is_not_silent = |output: &_| {
        let all = process::describe(output);
        assert!(all.contains("Validation Error: [ VUID-VkBufferCreateInfo-size-00912"), "{all}");
    };
    let any_driver = [LAVAPIPES.as_slice(), &[Need::GpuVulkan]].concat();
    [
        on_every_driver(case!(a_sys_program_makes_an_instance_and_a_device)),
        on_every_driver(case!(threads_share_a_device)),
        on_every_driver(case!(queries_fill_lists_and_chains)),
        on_every_driver(case!(a_debug_closure_is_called_until_it_is_ended)),
        case!(a_failed_creation_names_what_is_missing).on_each(any_driver.clone()),
        case!(recording_allocates_nothing).on_each(any_driver),
        case!(the_layers_messages_reach_a_closure).needs([Need::Validation]).on_each(LAVAPIPES),
        case!(an_empty_buffer)
            .needs([Need::Validation])
            .judged_by(is_not_silent)
            .on_each(LAVAPIPES),
        case!(a_command_that_is_too_new_says_what_to_enable).on_each([Need::Lavapipe]),
        vec![
            case!(no_driver_says_what_to_install)
                .needs([Need::Lavapipe])
                .env("VK_DRIVER_FILES", "/none.json"),
        ],
        vec![case!(no_loader_is_a_plain_error)],
    ]
    .concat()
}

fn a_sys_program_makes_an_instance_and_a_device() {
    let global = sys::GlobalCommands::open().unwrap();
    let (mut instance, mut gpu, mut device, mut queue) =
        (ptr::null_mut(), ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
    let for_instance = sys::VkInstanceCreateInfo {
        sType: sys::VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        ..Default::default()
    };
    let queues = sys::VkDeviceQueueCreateInfo {
        sType: sys::VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
        queueCount: 1,
        pQueuePriorities: &1.0,
        ..Default::default()
    };
    let for_device = sys::VkDeviceCreateInfo {
        sType: sys::VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        queueCreateInfoCount: 1,
        pQueueCreateInfos: &queues,
        ..Default::default()
    };
    // SAFETY: each handle is used between its making and its end.
    unsafe {
        assert_eq!(
            global.vkCreateInstance(&for_instance, ptr::null(), &mut instance),
            sys::VK_SUCCESS
        );
        let of_instance = sys::InstanceCommands::load(&global, instance);
        assert!(of_instance.vkEnumeratePhysicalDevices(instance, &mut 1, &mut gpu) >= 0);
        assert_eq!(
            of_instance.vkCreateDevice(gpu, &for_device, ptr::null(), &mut device),
            sys::VK_SUCCESS
        );
        let of_device = sys::DeviceCommands::load(&of_instance, device);
        of_device.vkGetDeviceQueue(device, 0, 0, &mut queue);
        assert_eq!(of_device.vkQueueWaitIdle(queue), sys::VK_SUCCESS);
        assert!(
            !of_instance.has(sys::Command::vkQueueWaitIdle)
                && !of_device.has(sys::Command::vkCreateSwapchainKHR)
        );
        of_device.vkDestroyDevice(device, ptr::null());
        of_instance.vkDestroyInstance(instance, ptr::null());
    }
}

fn threads_share_a_device() {
    let (gpu, queue) = (Gpu::new().unwrap(), Mutex::new(()));
    // SAFETY: each thread has a buffer of its own, and they take turns with the queue.
    let fill = |value: u32| unsafe {
        let mut buffer = gpu.host_buffer(1000, vk::BufferUsageFlags::TRANSFER_DST).unwrap();
        let (device, turn) = (gpu.device.clone(), queue.lock());
        gpu.run(|commands| {
            device.cmd_fill_buffer(commands, buffer.buffer, 0, vk::WHOLE_SIZE, value)
        })
        .unwrap();
        drop(turn);
        assert_eq!(buffer.words(), [value; 1000]);
        buffer.destroy(&gpu);
    };
    thread::scope(|scope| {
        for thread in 0..4 {
            scope.spawn(move || (0..20).for_each(|round| fill(100 * thread + round)));
        }
    });
    // SAFETY: nothing else is left.
    unsafe { gpu.destroy() };
}

fn queries_fill_lists_and_chains() {
    let gpu = Gpu::new().unwrap();
    let (instance, device) = (&gpu.instance, &gpu.device);
    // SAFETY: each handle is the instance's or the device's own.
    unsafe {
        let plain = instance.get_physical_device_queue_family_properties(gpu.physical);
        let tagged = instance.get_physical_device_queue_family_properties2(gpu.physical);
        assert!(
            tagged
                .iter()
                .map(|it| it.queue_family_properties.queue_flags)
                .eq(plain.iter().map(|it| it.queue_flags))
        );
        let mut room = [vk::QueueFamilyProperties2::default(); 16];
        assert_eq!(
            instance.get_physical_device_queue_family_properties2_into(gpu.physical, &mut room),
            plain.len()
        );

        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        instance.get_physical_device_properties2(
            gpu.physical,
            &mut vk::PhysicalDeviceProperties2::default().push_next(&mut driver),
        );
        assert!(["llvmpipe", "NVIDIA"].contains(&driver.driver_name.as_str()), "{driver:?}");

        let cache = device.create_pipeline_cache(&Default::default(), None).unwrap();
        let uuid = instance.get_physical_device_properties(gpu.physical).pipeline_cache_uuid;
        assert_eq!(device.get_pipeline_cache_data(cache).unwrap()[16..32], uuid);
        device.destroy_pipeline_cache(cache, None);

        let fence = device.create_fence(&Default::default(), None).unwrap();
        assert_eq!(device.get_fence_status(fence).unwrap(), vk::Outcome::NotReady);
        assert_eq!(device.wait_for_fences(&[fence], true, 1000).unwrap(), vk::Outcome::Timeout);
        device.destroy_fence(fence, None);
        gpu.destroy();
    }
}

fn a_failed_creation_names_what_is_missing() {
    let entry = vk::Entry::load().unwrap();
    let invented = [
        Extension::new(c"VK_ACME_anvils"),
        Extension::EXT_DEBUG_UTILS,
        Extension::QNX_SCREEN_SURFACE,
    ];
    let layers = [c"VK_LAYER_ACME_anvils".into()];
    // SAFETY: to ask for what is missing is valid.
    let refusal = |info| unsafe { entry.create_instance(&info, None) }.unwrap_err().to_string();
    assert_eq!(
        refusal(vk::InstanceCreateInfo::default().enabled_layer_names(&layers)),
        "vkCreateInstance failed with VK_ERROR_LAYER_NOT_PRESENT: the system lacks the layer VK_LAYER_ACME_anvils"
    );
    let message = refusal(vk::InstanceCreateInfo::default().enabled_extension_names(&invented));
    assert!(
        message.ends_with("no driver or enabled layer has VK_ACME_anvils, VK_QNX_screen_surface"),
        "{message}"
    );

    let refusal = |info| Gpu::with(&[], info).err().unwrap().to_string();
    let extensions = [Extension::KHR_MAINTENANCE1, Extension::QCOM_TILE_PROPERTIES];
    let message = refusal(vk::DeviceCreateInfo::default().enabled_extension_names(&extensions));
    assert!(message.ends_with("the device lacks VK_QCOM_tile_properties"), "{message}");
    let core = vk::PhysicalDeviceFeatures::default()
        .robust_buffer_access(true)
        .texture_compression_astc_ldr(true);
    let mut newer =
        vk::PhysicalDeviceVulkan11Features::default().multiview(true).protected_memory(true);
    let message =
        refusal(vk::DeviceCreateInfo::default().enabled_features(&core).push_next(&mut newer));
    let names = "VkPhysicalDeviceVulkan11Features::protectedMemory, VkPhysicalDeviceFeatures::textureCompressionASTC_LDR";
    assert_eq!(
        message,
        format!(
            "vkCreateDevice failed with VK_ERROR_FEATURE_NOT_PRESENT: the device lacks {names}"
        )
    );
}

fn a_command_that_is_too_new_says_what_to_enable() {
    let gpu = Gpu::new().unwrap();
    // SAFETY: it does not reach the driver.
    let message = panic_of(|| unsafe { gpu.device.unmap_memory2(&Default::default()) });
    assert!(message.ends_with("enable Vulkan 1.4 or VK_KHR_map_memory2"), "{message}");
}

fn recording_allocates_nothing() {
    let gpu = Gpu::new().unwrap();
    let buffer = gpu
        .host_buffer(4, vk::BufferUsageFlags::TRANSFER_DST | vk::BufferUsageFlags::VERTEX_BUFFER)
        .unwrap()
        .buffer;
    // SAFETY: the buffer has these usages.
    unsafe {
        let record = |commands| {
            let before = ALLOCATOR.so_far();
            gpu.device.cmd_update_buffer(commands, buffer, 0, &[1u32, 2]);
            gpu.device.cmd_bind_vertex_buffers(commands, 0, &[buffer], &[0]);
            gpu.device.cmd_pipeline_barrier2(commands, &Default::default());
            let fence = gpu.device.create_fence(&Default::default(), None).unwrap();
            assert!(!gpu.device.get_fence_status(fence).unwrap().is_success());
            assert_eq!(ALLOCATOR.so_far(), before);
        };
        gpu.run(record).unwrap();
    }
}

/// A closure, and the messages that it has had.
fn listener() -> (vk::DebugClosure, Arc<Mutex<Vec<vk::DebugMessage>>>) {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let own = heard.clone();
    let closure = vk::DebugClosure::new(move |message| {
        assert_ne!(message.text, "panic");
        own.lock().unwrap().push(message);
    });
    (closure, heard)
}

fn a_debug_closure_is_called_until_it_is_ended() {
    let (gpu, (closure, heard)) =
        (Gpu::with(&[Extension::EXT_DEBUG_UTILS], Default::default()).unwrap(), listener());
    // SAFETY: the instance has the extension.
    unsafe {
        let messenger =
            gpu.instance.create_debug_utils_messenger_ext(&closure.create_info(), None).unwrap();
        let say = |text| {
            let labels = [vk::DebugUtilsLabelEXT::default().label_name(c"frame")];
            let data = vk::DebugUtilsMessengerCallbackDataEXT::default()
                .message(text)
                .queue_labels(&labels);
            let (severity, types) = (
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING,
                vk::DebugUtilsMessageTypeFlagsEXT::GENERAL,
            );
            gpu.instance.submit_debug_utils_message_ext(severity, types, &data);
        };
        say(c"panic");
        thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| say(c"caf\xE9")))));
        closure.end();
        say(c"unheard");
        let heard = Arc::into_inner(heard).expect("the closure is gone").into_inner().unwrap();
        assert_eq!(
            Vec::from_iter(heard.iter().map(|it| format!("{it} {:?}", it.labels))),
            ["WARNING: caf\u{fffd} [\"frame\"]"; 4]
        );
        gpu.instance.destroy_debug_utils_messenger_ext(messenger, None);
        gpu.destroy();
    }
}

fn misuse(gpu: &Gpu) {
    let info = vk::BufferCreateInfo::default().usage(vk::BufferUsageFlags::TRANSFER_DST);
    // SAFETY: lavapipe takes a size of zero, though Vulkan does not.
    drop(unsafe { gpu.device.create_buffer(&info, None) });
}

/// Shows that the layer is there to be silent in the other tests.
fn an_empty_buffer() {
    misuse(&Gpu::new().unwrap());
}

fn the_layers_messages_reach_a_closure() {
    let (gpu, (closure, heard)) =
        (Gpu::with(&[Extension::EXT_DEBUG_UTILS], Default::default()).unwrap(), listener());
    // SAFETY: the instance has the extension.
    unsafe { gpu.instance.create_debug_utils_messenger_ext(&{ closure }.create_info(), None) }
        .unwrap();
    misuse(&gpu);
    let heard = heard.lock().unwrap();
    assert_eq!(
        Vec::from_iter(heard.iter().map(|it| &*it.id)),
        ["VUID-VkBufferCreateInfo-size-00912"]
    );
    assert!(heard[0].to_string().starts_with("ERROR: "));
}

fn no_driver_says_what_to_install() {
    let message = Gpu::new().err().unwrap().to_string();
    assert!(
        message.contains("VK_ERROR_INCOMPATIBLE_DRIVER") && message.contains("mesa-vulkan-drivers"),
        "{message}"
    );
}

fn no_loader_is_a_plain_error() {
    // SAFETY: there is no such library.
    let message =
        unsafe { sys::GlobalCommands::open_path("/none/libvulkan.so.1") }.unwrap_err().to_string();
    assert!(message.contains("Vulkan") && message.contains("/none/libvulkan.so.1"), "{message}");
}
