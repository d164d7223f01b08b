//! The list of CUDA's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[],
    runtime: &[
        template!(".", entry: cuInit cuDriverGetVersion cuCtxGetCurrent cuCtxPushCurrent cuCtxPopCurrent),
        template!(".", held: cuCtxDestroy CUgraphNode CUuserObject),
        template!(".", release: cuCtxSynchronize cuDevicePrimaryCtxRelease cuStreamIsCapturing cuStreamDestroy cuEventDestroy cuGraphDestroy cuGraphExecDestroy cuLinkDestroy cuMemPoolDestroy),
    ],
    extras: &[
        template!(".", buffer: cuMemAlloc cuMemFree cuMemsetD8 cuMemcpyHtoD cuMemcpyDtoH cuStreamSynchronize),
        template!(".", context: cuDevicePrimaryCtxRetain),
        template!(".", device: cuDeviceGet cuDeviceGetCount cuDeviceGetName cuDeviceGetPCIBusId cuDeviceGetAttribute),
        template!(".", gl_sharing: cuGraphicsGLRegisterBuffer cuGraphicsGLRegisterImage cuGraphicsResourceSetMapFlags cuMemAlloc cuLaunchKernel cuFuncGetParamInfo),
        template!(".", host_node: cuGraphAddHostNode cuUserObjectCreate cuGraphRetainUserObject cuGraphCreate),
        template!(".", launch: cuLaunchKernel cuFuncGetParamInfo cuMemAlloc),
        template!(".", listing: cuModuleGetFunctionCount cuModuleEnumerateFunctions cuLibraryGetKernelCount cuLibraryEnumerateKernels),
        template!(".", module: cuModuleLoadDataEx cuModuleGetGlobal cuMemAlloc),
        template!(".", notification: cuDeviceUnregisterAsyncNotification),
        template!(".", pinned: cuMemHostAlloc cuMemFreeHost),
        template!(".", stream: cuStreamCreate cuStreamQuery cuEventCreate cuEventRecord cuEventQuery cuEventSynchronize cuEventElapsedTime),
        template!(".", transfer: cuMemAlloc cuMemHostAlloc cuMemcpyHtoDAsync cuMemcpyDtoHAsync cuMemcpyDtoDAsync cuEventCreate cuEventRecord cuEventSynchronize),
    ],
    support: &[
        support::CLOSURES,
        support::CONVERT,
        support::ELEMENT,
        support::ERROR,
        support::TEXT_FIELD,
    ],
};
