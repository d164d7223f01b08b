//! Commands that a driver may leave out. A loader calls a null entry of a driver's table, and some
//! drivers end the process in a command whose feature they do not report.

use super::sys::Command;
use super::{Device, DeviceInfo, DeviceType, Platform};
use std::ffi::c_void;

/// The entries of a driver's table, in the order of `cl_khr_icd`, without their prefix.
const DISPATCH: &str = "\
    GetPlatformIDs GetPlatformInfo GetDeviceIDs GetDeviceInfo CreateContext \
    CreateContextFromType RetainContext ReleaseContext GetContextInfo CreateCommandQueue \
    RetainCommandQueue ReleaseCommandQueue GetCommandQueueInfo SetCommandQueueProperty \
    CreateBuffer CreateImage2D CreateImage3D RetainMemObject ReleaseMemObject \
    GetSupportedImageFormats GetMemObjectInfo GetImageInfo CreateSampler RetainSampler \
    ReleaseSampler GetSamplerInfo CreateProgramWithSource CreateProgramWithBinary RetainProgram \
    ReleaseProgram BuildProgram UnloadCompiler GetProgramInfo GetProgramBuildInfo CreateKernel \
    CreateKernelsInProgram RetainKernel ReleaseKernel SetKernelArg GetKernelInfo \
    GetKernelWorkGroupInfo WaitForEvents GetEventInfo RetainEvent ReleaseEvent \
    GetEventProfilingInfo Flush Finish EnqueueReadBuffer EnqueueWriteBuffer EnqueueCopyBuffer \
    EnqueueReadImage EnqueueWriteImage EnqueueCopyImage EnqueueCopyImageToBuffer \
    EnqueueCopyBufferToImage EnqueueMapBuffer EnqueueMapImage EnqueueUnmapMemObject \
    EnqueueNDRangeKernel EnqueueTask EnqueueNativeKernel EnqueueMarker EnqueueWaitForEvents \
    EnqueueBarrier GetExtensionFunctionAddress CreateFromGLBuffer CreateFromGLTexture2D \
    CreateFromGLTexture3D CreateFromGLRenderbuffer GetGLObjectInfo GetGLTextureInfo \
    EnqueueAcquireGLObjects EnqueueReleaseGLObjects GetGLContextInfoKHR GetDeviceIDsFromD3D10KHR \
    CreateFromD3D10BufferKHR CreateFromD3D10Texture2DKHR CreateFromD3D10Texture3DKHR \
    EnqueueAcquireD3D10ObjectsKHR EnqueueReleaseD3D10ObjectsKHR SetEventCallback CreateSubBuffer \
    SetMemObjectDestructorCallback CreateUserEvent SetUserEventStatus EnqueueReadBufferRect \
    EnqueueWriteBufferRect EnqueueCopyBufferRect CreateSubDevicesEXT RetainDeviceEXT \
    ReleaseDeviceEXT CreateEventFromGLsyncKHR CreateSubDevices RetainDevice ReleaseDevice \
    CreateImage CreateProgramWithBuiltInKernels CompileProgram LinkProgram \
    UnloadPlatformCompiler GetKernelArgInfo EnqueueFillBuffer EnqueueFillImage \
    EnqueueMigrateMemObjects EnqueueMarkerWithWaitList EnqueueBarrierWithWaitList \
    GetExtensionFunctionAddressForPlatform CreateFromGLTexture GetDeviceIDsFromD3D11KHR \
    CreateFromD3D11BufferKHR CreateFromD3D11Texture2DKHR CreateFromD3D11Texture3DKHR \
    CreateFromDX9MediaSurfaceKHR EnqueueAcquireD3D11ObjectsKHR EnqueueReleaseD3D11ObjectsKHR \
    GetDeviceIDsFromDX9MediaAdapterKHR EnqueueAcquireDX9MediaSurfacesKHR \
    EnqueueReleaseDX9MediaSurfacesKHR CreateFromEGLImageKHR EnqueueAcquireEGLObjectsKHR \
    EnqueueReleaseEGLObjectsKHR CreateEventFromEGLSyncKHR CreateCommandQueueWithProperties \
    CreatePipe GetPipeInfo SVMAlloc SVMFree EnqueueSVMFree EnqueueSVMMemcpy EnqueueSVMMemFill \
    EnqueueSVMMap EnqueueSVMUnmap CreateSamplerWithProperties SetKernelArgSVMPointer \
    SetKernelExecInfo GetKernelSubGroupInfoKHR CloneKernel CreateProgramWithIL \
    EnqueueSVMMigrateMem GetDeviceAndHostTimer GetHostTimer GetKernelSubGroupInfo \
    SetDefaultDeviceCommandQueue SetProgramReleaseCallback SetProgramSpecializationConstant \
    CreateBufferWithProperties CreateImageWithProperties SetContextDestructorCallback";

/// Words in the names of commands, and the query by which a device reports their feature. These
/// are numbers, as a selection of an older version lacks the constants.
const FEATURES: [(&str, u32, &str); 13] = [
    ("CreateSubDevices", 0x1044, "CL_DEVICE_PARTITION_PROPERTIES"),
    ("SVM", 0x1053, "CL_DEVICE_SVM_CAPABILITIES"),
    ("Pipe", 0x1055, "CL_DEVICE_MAX_PIPE_ARGS"),
    ("WithIL", 0x105B, "CL_DEVICE_IL_VERSION"),
    ("SpecializationConstant", 0x105B, "CL_DEVICE_IL_VERSION"),
    ("CreateImage", 0x1016, "CL_DEVICE_IMAGE_SUPPORT"),
    ("CreateSampler", 0x1016, "CL_DEVICE_IMAGE_SUPPORT"),
    ("DefaultDeviceCommandQueue", 0x1051, "CL_DEVICE_MAX_ON_DEVICE_QUEUES"),
    ("SubGroupInfo", 0x105C, "CL_DEVICE_MAX_NUM_SUB_GROUPS"),
    ("BuiltInKernels", 0x103F, "CL_DEVICE_BUILT_IN_KERNELS"),
    ("CompileProgram", 0x1028, "CL_DEVICE_COMPILER_AVAILABLE"),
    ("LinkProgram", 0x103E, "CL_DEVICE_LINKER_AVAILABLE"),
    ("HostTimer", HOST_TIMER_RESOLUTION, "CL_PLATFORM_HOST_TIMER_RESOLUTION"),
];

/// The one of them that the platform answers.
const HOST_TIMER_RESOLUTION: u32 = 0x0905;

pub(super) fn is_optional(command: Command) -> bool {
    feature_of(command).is_some()
}

fn feature_of(command: Command) -> Option<(u32, &'static str)> {
    let name = command.name();
    FEATURES.iter().find(|(word, ..)| name.contains(word)).map(|&(_, query, name)| (query, name))
}

/// The query that says that no device of `platform` has the feature of `command`. With one such
/// device the driver has the command, and can refuse it for the others.
pub(super) fn denied_feature(platform: Platform, command: Command) -> Option<&'static str> {
    let (query, name) = feature_of(command)?;
    let is_nothing = |answer: super::Result<Vec<u8>>| {
        answer.is_ok_and(|bytes| bytes.iter().all(|byte| *byte == 0))
    };
    let lacks = |device: &Device| is_nothing(device.info(DeviceInfo::from_raw(query)));
    let is_denied = match query {
        HOST_TIMER_RESOLUTION => is_nothing(platform.info(super::PlatformInfo::from_raw(query))),
        _ => platform.devices(DeviceType::ALL).is_ok_and(|devices| devices.iter().all(lacks)),
    };
    is_denied.then_some(name)
}

/// # Safety
/// `platform` has `cl_khr_icd`, and a version that has `command`: older tables are shorter.
pub(super) unsafe fn has_null_entry(platform: Platform, command: Command) -> bool {
    /// What the first entry is where the loader keeps a table of its own: `CL_ICD2_TAG_KHR`.
    const LOADER_MANAGED: u64 = if usize::BITS == 64 { 0x4F50_454E_434C_3331 } else { 0x434C_3331 };
    // A loader answers these itself.
    if ["clUnloadCompiler", "clGetExtensionFunctionAddress"].contains(&command.name()) {
        return false;
    }
    let name = command.name().trim_start_matches("cl");
    let Some(index) = DISPATCH.split(' ').position(|entry| entry == name) else { return false };
    // SAFETY: the caller's promise. The table never changes.
    unsafe {
        let table = platform.as_raw().cast::<*const *const c_void>().read();
        table.read().addr() as u64 != LOADER_MANAGED && table.add(index).read().is_null()
    }
}
