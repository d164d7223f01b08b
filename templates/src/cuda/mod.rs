//! The list of CUDA's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[],
    runtime: &[
        template!(".", argument: cuLaunchKernel),
        template!(".", buffer: cuMemAlloc cuMemFree),
        template!(".", context: cuDevicePrimaryCtxRetain cuCtxSynchronize),
        template!(".", copy:
            cuMemcpyHtoD cuMemcpyDtoH cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync
            cuPointerGetAttributes),
        template!(".", device:
            cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetPCIBusId cuDeviceGetAttribute),
        template!(".", entry:
            cuInit cuDriverGetVersion cuGetErrorName cuGetErrorString cuCtxSetCurrent
            cuStreamCreateWithPriority),
        template!(".", event:
            cuEventCreate cuEventRecord cuEventRecordWithFlags cuEventQuery cuEventSynchronize
            cuEventElapsedTime cuStreamWaitEvent cuStreamGetFlags),
        template!(".", fill: cuMemsetD8Async cuMemsetD16Async cuMemsetD32Async),
        template!(".", held: cuCtxDestroy cuModuleUnload CUgraphNode CUuserObject),
        template!(".", home),
        template!(".", memory),
        template!(".", pinned: cuMemHostAlloc cuMemFreeHost),
        template!(".", pool:
            cuCtxGetDevice cuDeviceTotalMem cuMemPoolCreate cuMemPoolSetAttribute cuMemPoolTrimTo
            cuMemPoolSetAccess cuMemAllocFromPoolAsync cuMemFreeAsync),
        template!(".", progress),
        template!(".", release:
            cuDevicePrimaryCtxRelease cuStreamDestroy cuEventDestroy cuGraphDestroy
            cuGraphExecDestroy cuLinkDestroy cuMemPoolDestroy),
        template!(".", scope:
            cuCtxGetCurrent cuCtxPushCurrent cuCtxPopCurrent cuThreadExchangeStreamCaptureMode),
        template!(".", stream: cuStreamCreate cuStreamQuery cuStreamSynchronize),
        template!(".", timeline: cuCtxGetFlags cuStreamIsCapturing),
        template!(".", transfer),
        template!(".", work),
    ],
    extras: &[
        template!(".", attributes:
            cuFuncGetAttribute cuFuncSetAttribute cuKernelGetAttribute cuKernelSetAttribute),
        template!(".", future),
        template!(".", gl_sharing:
            cuGLGetDevices cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage
            cuGraphicsResourceSetMapFlags cuGraphicsMapResources cuGraphicsUnmapResources
            cuGraphicsResourceGetMappedPointer cuGraphicsSubResourceGetMappedArray),
        template!(".", green: cuCtxFromGreenCtx cuGreenCtxStreamCreate),
        template!(".", host_node:
            cuGraphAddHostNode cuUserObjectCreate cuUserObjectRelease cuGraphRetainUserObject),
        template!(".", launch: cuFuncGetParamInfo cuFuncGetName),
        template!(".", launch_attribute: cuLaunchKernelEx cuFuncGetParamInfo cuFuncGetName),
        template!(".", listing:
            cuModuleGetFunctionCount cuModuleEnumerateFunctions cuLibraryGetKernelCount
            cuLibraryEnumerateKernels),
        template!(".", managed: cuMemAllocManaged),
        template!(".", module: cuModuleLoadDataEx cuModuleGetGlobal cuModuleGetFunction),
        template!(".", notification: cuDeviceUnregisterAsyncNotification),
        template!(".", peer: cuCtxEnablePeerAccess),
        template!(".", recording:
            cuStreamBeginCapture cuStreamEndCapture cuGraphInstantiate cuGraphLaunch),
        template!(".", signature: cuFuncGetParamInfo cuFuncGetName),
        template!(".", texel: cuArray3DCreate cuArray3DGetDescriptor cuMemcpy3DAsync),
        template!(".", texture:
            cuTexObjectCreate cuTexObjectDestroy cuSurfObjectCreate cuSurfObjectDestroy),
        template!(".", virtual_memory:
            cuMemGetAllocationGranularity cuMemCreate cuMemRelease cuMemAddressReserve
            cuMemAddressFree cuMemMap cuMemUnmap cuMemSetAccess),
    ],
    support: &[
        support::CLOSURES,
        support::CONVERT,
        support::ELEMENT,
        support::ERROR,
        support::TEXT_FIELD,
        support::WATCHER,
    ],
};
