//! The list of CUDA's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[],
    runtime: &[
        template!(".", buffer:
            cuMemAlloc cuMemFree cuMemsetD8 cuMemcpyHtoD cuMemcpyDtoH cuStreamSynchronize),
        template!(".", context: cuDevicePrimaryCtxRetain),
        template!(".", device:
            cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetPCIBusId cuDeviceGetAttribute),
        template!(".", entry:
            cuInit cuDriverGetVersion cuGetErrorName cuGetErrorString cuCtxSetCurrent
            cuCtxGetCurrent cuCtxPushCurrent cuCtxPopCurrent),
        template!(".", held: cuCtxDestroy CUgraphNode CUuserObject),
        template!(".", pinned: cuMemHostAlloc cuMemFreeHost),
        template!(".", release:
            cuCtxSynchronize cuDevicePrimaryCtxRelease cuStreamIsCapturing cuStreamDestroy
            cuEventDestroy cuGraphDestroy cuGraphExecDestroy cuLinkDestroy cuMemPoolDestroy),
        template!(".", stream:
            cuStreamCreate cuStreamGetCtx cuStreamQuery cuStreamWaitEvent cuEventCreate
            cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime),
        template!(".", transfer: cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync),
    ],
    extras: &[
        template!(".", attributes:
            cuFuncGetAttribute cuFuncSetAttribute cuKernelGetAttribute cuKernelSetAttribute),
        template!(".", gl_sharing:
            cuGLGetDevices cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage
            cuGraphicsResourceSetMapFlags cuGraphicsMapResources cuGraphicsUnmapResources
            cuGraphicsResourceGetMappedPointer cuGraphicsSubResourceGetMappedArray cuLaunchKernel
            cuFuncGetParamInfo),
        template!(".", host_node:
            cuGraphAddHostNode cuUserObjectCreate cuUserObjectRelease cuGraphRetainUserObject),
        template!(".", launch: cuLaunchKernel cuFuncGetParamInfo),
        template!(".", listing:
            cuModuleGetFunctionCount cuModuleEnumerateFunctions cuLibraryGetKernelCount
            cuLibraryEnumerateKernels),
        template!(".", module: cuModuleLoadDataEx cuModuleGetGlobal),
        template!(".", notification: cuDeviceUnregisterAsyncNotification),
    ],
    support: &[
        support::CLOSURES,
        support::CONVERT,
        support::ELEMENT,
        support::ERROR,
        support::TEXT_FIELD,
    ],
};
