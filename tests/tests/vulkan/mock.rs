//! The calls that the typed layer makes, as a mock loader sees them. Miri runs these too.

use gpu_bindings::vk::{self, Outcome, sys::*};
use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

macro_rules! cases {
    ($($name:ident,)*) => { &[$((stringify!($name), $name)),*] };
}
pub(crate) use cases;

pub const CASES: &[(&str, fn())] = cases![
    a_list_that_grows_is_asked_for_again,
    a_failed_batch_of_pipelines_leaks_none,
    other_successes_are_told_apart,
    only_what_was_enabled_is_looked_up,
    a_promoted_command_falls_back_to_its_alias,
    a_shaders_binary_is_written_to_aligned_memory,
    slices_that_share_a_count_must_agree,
];

thread_local! {
    /// Each lookup, as `finder name`, and each call that matters.
    static LOG: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
    /// What the next command that can fail returns.
    static STATUS: Cell<VkResult> = const { Cell::new(VK_SUCCESS) };
    static DEVICES: Cell<u32> = const { Cell::new(2) };
}

fn log(line: String) {
    LOG.with_borrow_mut(|log| log.push(line));
}

type Any = *const c_void;

fn find(finder: &str, name: *const c_char) -> PFN_vkVoidFunction {
    // SAFETY: the bindings pass a name.
    let name = unsafe { CStr::from_ptr(name) }.to_str().unwrap();
    log(format!("{finder} {name}"));
    let address = match name {
        "vkGetDeviceProcAddr" => get_device_proc_addr as Any,
        "vkCreateInstance" => create_instance as Any,
        "vkCreateDevice" => create_device as Any,
        "vkEnumeratePhysicalDevices" => enumerate_physical_devices as Any,
        "vkGetPhysicalDeviceProperties" => get_properties as Any,
        "vkCreateComputePipelines" => create_pipelines as Any,
        "vkDestroyPipeline" => destroy_pipeline as Any,
        "vkGetFenceStatus" => get_fence_status as Any,
        "vkAcquireNextImageKHR" => acquire_next_image as Any,
        "vkTrimCommandPoolKHR" => trim_command_pool as Any,
        "vkGetShaderBinaryDataEXT" => get_shader_binary as Any,
        // As real loaders do, it has an answer for every name.
        _ => never_called as Any,
    };
    // SAFETY: each is a function.
    unsafe { std::mem::transmute::<Any, PFN_vkVoidFunction>(address) }
}

extern "system" fn never_called() {
    unreachable!();
}

extern "system" fn get_instance_proc_addr(
    instance: VkInstance,
    name: *const c_char,
) -> PFN_vkVoidFunction {
    find(if instance.is_null() { "global" } else { "instance" }, name)
}

extern "system" fn get_device_proc_addr(_: VkDevice, name: *const c_char) -> PFN_vkVoidFunction {
    find("device", name)
}

extern "system" fn create_instance(_: Any, _: Any, made: &mut VkInstance) -> VkResult {
    *made = ptr::dangling_mut();
    VK_SUCCESS
}

extern "system" fn create_device(_: Any, _: Any, _: Any, made: &mut VkDevice) -> VkResult {
    *made = ptr::dangling_mut();
    VK_SUCCESS
}

extern "system" fn get_properties(_: Any, properties: &mut VkPhysicalDeviceProperties) {
    properties.apiVersion = VK_API_VERSION_1_3;
}

/// A third device is plugged in once the first two have been counted.
unsafe extern "system" fn enumerate_physical_devices(
    _: Any,
    count: &mut u32,
    all: *mut VkPhysicalDevice,
) -> VkResult {
    let present = DEVICES.replace(3);
    *count = if all.is_null() { present } else { present.min(*count) };
    for index in (0..*count as usize).filter(|_| !all.is_null()) {
        // SAFETY: there is room for `count`.
        unsafe { all.add(index).write(ptr::without_provenance_mut(index + 1)) };
    }
    if *count < present { VK_INCOMPLETE } else { VK_SUCCESS }
}

extern "system" fn create_pipelines(
    _: Any,
    _: u64,
    count: u32,
    _: Any,
    _: Any,
    made: &mut [u64; 3],
) -> VkResult {
    assert_eq!(count, 3);
    *made = [7, 0, 9];
    STATUS.take()
}

extern "system" fn destroy_pipeline(_: Any, pipeline: u64, _: Any) {
    log(format!("destroy {pipeline}"));
}

extern "system" fn get_fence_status(_: Any, _: u64) -> VkResult {
    STATUS.take()
}

extern "system" fn acquire_next_image(
    _: Any,
    _: u64,
    _: u64,
    _: u64,
    _: u64,
    index: &mut u32,
) -> VkResult {
    *index = 2;
    STATUS.take()
}

extern "system" fn trim_command_pool(_: Any, pool: u64, _: u32) {
    log(format!("trim {pool}"));
}

unsafe extern "system" fn get_shader_binary(
    _: Any,
    _: u64,
    size: &mut usize,
    bytes: *mut u8,
) -> VkResult {
    *size = 3;
    if !bytes.is_null() {
        log(format!("off by {}", bytes.addr() % 16));
        // SAFETY: it was told of three.
        unsafe { bytes.cast::<[u8; 3]>().write([1, 2, 3]) };
    }
    VK_SUCCESS
}

fn instance(version: u32) -> vk::Instance {
    let application = vk::ApplicationInfo::default().api_version(version);
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: the mock takes anything.
    unsafe {
        vk::Entry::from_get_instance_proc_addr(get_instance_proc_addr)
            .create_instance(&info, None)
            .unwrap()
    }
}

fn device(version: u32, extensions: &[vk::Extension]) -> vk::Device {
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(extensions);
    // SAFETY: the mock takes anything.
    unsafe { instance(version).create_device(vk::PhysicalDevice::NULL, &info, None).unwrap() }
}

pub fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    *catch_unwind(AssertUnwindSafe(call)).err().unwrap().downcast::<String>().unwrap()
}

fn a_list_that_grows_is_asked_for_again() {
    DEVICES.set(2);
    // SAFETY: the mock takes anything.
    let all = unsafe { instance(0).enumerate_physical_devices() }.unwrap();
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.to_bits())), [1, 2, 3]);
}

fn a_failed_batch_of_pipelines_leaks_none() {
    let device = device(0, &[]);
    let create = |status| {
        STATUS.set(status);
        LOG.take();
        // SAFETY: the mock takes anything.
        unsafe {
            device.create_compute_pipelines(vk::PipelineCache::NULL, &[Default::default(); 3], None)
        }
    };
    let error = create(VK_ERROR_OUT_OF_DEVICE_MEMORY).unwrap_err();
    assert_eq!(LOG.take(), ["destroy 7", "destroy 9"]);
    assert_eq!(error.code(), Some(vk::Error::OUT_OF_DEVICE_MEMORY));
    assert_eq!(
        error.to_string(),
        "vkCreateComputePipelines failed with VK_ERROR_OUT_OF_DEVICE_MEMORY"
    );

    let some = [7, 0, 9].map(vk::Pipeline::from_raw).to_vec();
    let outcome = create(VK_PIPELINE_COMPILE_REQUIRED).unwrap();
    assert_eq!(outcome, Outcome::Other(vk::Error::PIPELINE_COMPILE_REQUIRED, some));
    assert!(LOG.take().is_empty());
}

fn other_successes_are_told_apart() {
    let device = device(0, &[vk::Extension::KHR_SWAPCHAIN]);
    let acquire = |status| {
        STATUS.set(status);
        // SAFETY: the mock takes anything.
        unsafe {
            device.acquire_next_image_khr(
                Default::default(),
                0,
                Default::default(),
                Default::default(),
            )
        }
    };
    let outcomes =
        [VK_SUCCESS, VK_SUBOPTIMAL_KHR, VK_TIMEOUT, VK_NOT_READY].map(|it| acquire(it).unwrap());
    assert_eq!(
        outcomes,
        [Outcome::Success(2), Outcome::Suboptimal(2), Outcome::Timeout, Outcome::NotReady]
    );
    assert_eq!(outcomes[1].success().unwrap_err().code(), Some(vk::Error::SUBOPTIMAL_KHR));
    assert_eq!(
        acquire(VK_ERROR_OUT_OF_DATE_KHR).unwrap_err().code(),
        Some(vk::Error::OUT_OF_DATE_KHR)
    );
    STATUS.set(VK_NOT_READY);
    // SAFETY: as above.
    assert!(!unsafe { device.get_fence_status(vk::Fence::NULL) }.unwrap().is_success());
}

fn only_what_was_enabled_is_looked_up() {
    LOG.take();
    let device = device(vk::API_VERSION_1_1, &[vk::Extension::KHR_SWAPCHAIN]);
    let log = LOG.take();
    let finders = |name: &str| {
        Vec::from_iter(log.iter().filter_map(|line| line.strip_suffix(name)?.strip_suffix(' ')))
    };
    assert_eq!(finders("vkCreateInstance"), ["global"]);
    // Of a device's extension, though it takes a physical device.
    assert_eq!(finders("vkGetPhysicalDevicePresentRectanglesKHR"), ["instance"]);
    for name in ["vkQueueSubmit", "vkCmdDraw", "vkCmdDispatchBase", "vkCreateSwapchainKHR"] {
        assert_eq!(finders(name), ["device"], "{name}");
    }
    for name in [
        "vkQueueSubmit2",
        "vkCmdTraceRaysKHR",
        "vkDestroySurfaceKHR",
        "vkCmdBeginDebugUtilsLabelEXT",
    ] {
        assert!(finders(name).is_empty(), "{name}");
    }
    // SAFETY: neither reaches the mock.
    let (newer, other) = unsafe {
        let commands = vk::CommandBuffer::NULL;
        (
            panic_of(|| device.cmd_end_rendering(commands)),
            panic_of(|| device.cmd_draw_mesh_tasks_ext(commands, 1, 1, 1)),
        )
    };
    assert_eq!(
        newer,
        "vkCmdEndRendering was called, but is not loaded: enable Vulkan 1.3 or VK_KHR_dynamic_rendering"
    );
    assert!(other.ends_with("enable VK_EXT_mesh_shader"), "{other}");
}

fn a_promoted_command_falls_back_to_its_alias() {
    let device = device(vk::API_VERSION_1_0, &[vk::Extension::KHR_MAINTENANCE1]);
    LOG.take();
    // SAFETY: the mock takes anything.
    unsafe { device.trim_command_pool(vk::CommandPool::from_raw(5), Default::default()) };
    assert_eq!(LOG.take(), ["trim 5"]);
}

fn a_shaders_binary_is_written_to_aligned_memory() {
    let device = device(vk::API_VERSION_1_3, &[vk::Extension::EXT_SHADER_OBJECT]);
    LOG.take();
    // SAFETY: the mock takes anything.
    let binary = unsafe { device.get_shader_binary_data_ext(vk::ShaderEXT::NULL) };
    assert_eq!(binary.unwrap(), [1, 2, 3]);
    assert_eq!(LOG.take(), ["off by 0"]);
}

fn slices_that_share_a_count_must_agree() {
    let device = device(0, &[]);
    // SAFETY: it does not reach the mock.
    let message = panic_of(|| unsafe {
        device.cmd_bind_vertex_buffers(vk::CommandBuffer::NULL, 0, &[vk::Buffer::NULL; 2], &[0]);
    });
    assert!(message.contains("`offsets` must be as long as `buffers`"), "{message}");
}
