//! A few calls of each other API.

use crate::{assert_lines, lines_of};
use gpu_bindings::{cuda, egl, gles, glx, nvrtc, vk};
use khronogen_tests::{Need, Test, case, display::Xvfb};
use std::thread;

pub fn tests() -> Vec<Test> {
    let all = [
        case!(egl_and_gles).on_each([Need::Mesa, Need::GpuGl]),
        case!(vulkan_and_its_callback).on_each([Need::Lavapipe, Need::GpuVulkan]),
        case!(cuda_from_threads).on_each([Need::Gpu]),
        case!(nvrtc).on_each([Need::Nvrtc]),
        vec![case!(glx).needs([Need::Mesa, Need::Xvfb])],
    ];
    all.concat()
}

fn egl_and_gles() {
    let lines = lines_of("eglBindAPI,eglInitialize,glCullFace", || {
        let _context = egl::Headless::with(
            egl::Api::OPENGL_ES_API,
            &egl::ContextAttributes::new().major_version(3),
        )
        .unwrap();
        // SAFETY: it is current.
        unsafe {
            gles::Gl::load_with(egl::proc_address).unwrap().cull_face(gles::TriangleFace::FRONT)
        };
    });
    assert_lines(
        &lines,
        &[
            "eglInitialize(dpy: 0x*) = EGL_TRUE, ?major: 1, ?minor: 5, * µs",
            "eglBindAPI(api: EGL_OPENGL_ES_API) = EGL_TRUE, * µs",
            "glCullFace(mode: GL_FRONT) = void, * µs",
        ],
    );
}

fn glx() {
    let server = Xvfb::start();
    // SAFETY: this process has no other thread yet.
    unsafe { std::env::set_var("DISPLAY", &server.name) };
    let lines = lines_of("glXDestroyContext", || drop(glx::Headless::new(3, 3).unwrap()));
    assert_lines(&lines, &["glXDestroyContext(dpy: 0x*, ctx: 0x*) = void, * µs"]);
}

fn vulkan_and_its_callback() {
    let extensions = [vk::Extension::EXT_DEBUG_UTILS];
    let info = vk::InstanceCreateInfo::default().enabled_extension_names(&extensions);
    let (severity, kind) =
        (vk::DebugUtilsMessageSeverityFlagsEXT::ERROR, vk::DebugUtilsMessageTypeFlagsEXT::GENERAL);
    // SAFETY: each handle is the instance's own.
    let lines = lines_of("vkCreateInstance,vkSubmitDebug*,*DeviceFormatProperties", || unsafe {
        let instance = vk::Entry::load().unwrap().create_instance(&info, None).unwrap();
        let (gpu, inner) = (instance.enumerate_physical_devices().unwrap()[0], instance.clone());
        let ask = move |_: vk::DebugMessage| {
            _ = inner.get_physical_device_format_properties(gpu, vk::Format::R8_UINT)
        };
        instance
            .create_debug_utils_messenger_ext(&vk::DebugClosure::new(ask).create_info(), None)
            .unwrap();
        instance.submit_debug_utils_message_ext(
            severity,
            kind,
            &vk::DebugUtilsMessengerCallbackDataEXT::default().message(c"hello"),
        );
    });
    assert_lines(
        &lines,
        &[
            "vkCreateInstance(pCreateInfo: 0x*, pAllocator: null, pInstance: 0x*) = VK_SUCCESS, ?pInstance: 0x*, * µs",
            "vkGetPhysicalDeviceFormatProperties(physicalDevice: 0x*, format: VK_FORMAT_R8_UINT, pFormatProperties: 0x*) = void, * µs",
            "vkSubmitDebugUtilsMessageEXT(*, messageSeverity: VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT, messageTypes: VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, *",
        ],
    );
}

fn cuda_from_threads() {
    let context = cuda::Context::new(&cuda::device(0).unwrap()).unwrap();
    let lines = lines_of("cuMemAlloc,cuMemFree,cuDeviceGet", || {
        cuda::device(1000).unwrap_err();
        thread::scope(|scope| {
            _ = scope.spawn(|| drop(cuda::Buffer::<u32>::unpooled(&context, 100).unwrap()))
        });
    });
    // The bindings allocate a little for themselves in between.
    assert_lines(
        &[&lines[0], &lines[1], &lines[lines.len() - 1]],
        &[
            "cuDeviceGet(device: 0x*, ordinal: 1000) = CUDA_ERROR_INVALID_DEVICE, * µs",
            "cuMemAlloc(dptr: 0x*, bytesize: 400) = CUDA_SUCCESS, ?dptr: 0x*, * µs",
            "cuMemFree(dptr: 0x*) = CUDA_SUCCESS, * µs",
        ],
    );
}

fn nvrtc() {
    let lines = lines_of("nvrtcCompileProgram", || {
        _ = nvrtc::Source::new("nonsense").option("-G").compile_for(8, 0).unwrap_err()
    });
    assert_lines(
        &lines,
        &["nvrtcCompileProgram(prog: 0x*, options: [*\"-G\"*]) = NVRTC_ERROR_COMPILATION, * µs"],
    );
}
