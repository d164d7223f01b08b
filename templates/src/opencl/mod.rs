//! The list of OpenCL's templates.

use crate::{ApiTemplates, support, template};

pub const TEMPLATES: ApiTemplates = ApiTemplates {
    introduction: include_str!("introduction.md"),
    sys: &[
        template!("sys", vectors),
        template!("sys", for_platform: clGetExtensionFunctionAddressForPlatform cl_platform_id),
    ],
    runtime: &[
        template!(".", answer: CL_PROGRAM_BINARIES),
        template!(".", argument),
        template!(".", enqueue: clFlush clEnqueueFillBuffer clEnqueueMarkerWithWaitList),
        template!(".", family),
        template!(".", kernel:
            clSetKernelArg clGetKernelArgInfo CL_KERNEL_NUM_ARGS CL_KERNEL_FUNCTION_NAME
            CL_KERNEL_ARG_NAME),
        template!(".", parameter:
            CL_KERNEL_ARG_TYPE_NAME CL_KERNEL_ARG_ACCESS_QUALIFIER CL_KERNEL_ARG_TYPE_QUALIFIER
            CL_KERNEL_ARG_ADDRESS_QUALIFIER CL_KERNEL_ARG_ACCESS_NONE CL_KERNEL_ARG_ADDRESS_LOCAL
            CL_KERNEL_ARG_ADDRESS_GLOBAL CL_KERNEL_ARG_ADDRESS_CONSTANT CL_MEM_TYPE),
        template!(".", parents:
            CL_DEVICE_PARENT_DEVICE CL_KERNEL_PROGRAM CL_MEM_ASSOCIATED_MEMOBJECT
            CL_EVENT_COMMAND_QUEUE CL_QUEUE_DEVICE),
        template!(".", signal: clSetEventCallback clSetUserEventStatus),
        template!("guards", builds: CL_PROGRAM_BINARY_TYPE
            CL_PROGRAM_BINARY_TYPE_NONE CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT
            CL_PROGRAM_BINARY_TYPE_LIBRARY),
        template!("guards", faults),
        template!("guards", gates:
            CL_EVENT_COMMAND_EXECUTION_STATUS CL_EVENT_COMMAND_TYPE CL_COMMAND_USER
            CL_QUEUE_PROPERTIES CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        template!("guards", optional),
        template!("guards", regions: CL_MEM_OFFSET),
        template!("guards", sub_devices),
        template!("guards", turn),
        template!(".", discovery:
            clGetPlatformIDs clGetPlatformInfo clGetDeviceIDs clCreateContext
            clCreateCommandQueue CL_PLATFORM_VERSION),
        template!(".", entry: clRetainDevice clReleaseDevice),
        template!(".", event:
            clWaitForEvents clGetEventProfilingInfo CL_PROFILING_COMMAND_START
            CL_PROFILING_COMMAND_END),
        template!(".", extension:
            clGetExtensionFunctionAddress clGetExtensionFunctionAddressForPlatform
            CL_DEVICE_EXTENSIONS_WITH_VERSION CL_PLATFORM_EXTENSIONS_WITH_VERSION
            CL_DEVICE_EXTENSIONS CL_PLATFORM_EXTENSIONS),
        template!(".", held),
        template!(".", installed: CL_PLATFORM_NAME),
        template!(".", memory:
            CL_MEM_HOST_WRITE_ONLY CL_MEM_HOST_READ_ONLY CL_MEM_HOST_NO_ACCESS CL_MEM_SIZE),
        template!(".", objects:
            clGetDeviceInfo clGetContextInfo clGetCommandQueueInfo clGetMemObjectInfo
            clGetKernelInfo clGetEventInfo clGetSamplerInfo CL_EVENT_CONTEXT CL_DEVICE_PLATFORM),
        template!(".", program:
            clCreateProgramWithSource clCreateProgramWithBinary clBuildProgram clGetProgramInfo
            clGetProgramBuildInfo CL_DEVICE_NAME CL_DEVICE_VERSION CL_PROGRAM_BINARY_SIZES CL_PROGRAM_BUILD_LOG
            CL_PROGRAM_BUILD_STATUS CL_PROGRAM_DEVICES),
        template!(".", vector_elements),
        template!(".", version),
    ],
    extras: &[
        template!(".", buffer:
            clCreateBuffer clEnqueueReadBuffer clEnqueueWriteBuffer clFinish),
        template!(".", context_closure: clSetContextDestructorCallback),
        template!(".", duplicate: clCloneKernel),
        template!(".", future: clCreateBuffer clEnqueueReadBuffer clEnqueueWriteBuffer clFinish),
        template!(".", gl_sharing:
            clGetGLContextInfoKHR clGetGLObjectInfo clCreateFromGLBuffer clCreateFromGLTexture
            clCreateFromGLRenderbuffer clEnqueueAcquireGLObjects clEnqueueReleaseGLObjects clFinish
            clEnqueueBarrierWithWaitList),
        template!(".", image:
            clCreateImage clGetImageInfo clGetSupportedImageFormats clCreateSampler
            CL_IMAGE_ARRAY_SIZE CL_IMAGE_DEPTH CL_IMAGE_HEIGHT CL_IMAGE_WIDTH CL_MEM_TYPE),
        template!(".", image_transfer:
            clCreateImage clGetImageInfo clGetSupportedImageFormats clCreateSampler
            clEnqueueReadImage clEnqueueWriteImage clEnqueueFillImage clEnqueueCopyImage
            clEnqueueCopyImageToBuffer clEnqueueCopyBufferToImage CL_IMAGE_ARRAY_SIZE
            CL_IMAGE_DEPTH CL_IMAGE_HEIGHT CL_IMAGE_WIDTH CL_MEM_TYPE CL_IMAGE_FORMAT),
        template!(".", link:
            clCompileProgram clLinkProgram CL_PROGRAM_BINARY_TYPE CL_CONTEXT_DEVICES
            CL_PROGRAM_SOURCE),
        template!(".", mapping: clEnqueueMapBuffer clEnqueueUnmapMemObject),
        template!(".", native_kernel: clEnqueueNativeKernel),
        template!(".", own_queue: clFinish),
        template!(".", printf: CL_PRINTF_CALLBACK_ARM clSetContextDestructorCallback),
        template!(".", queue_properties:
            clCreateCommandQueueWithProperties CL_QUEUE_ON_DEVICE CL_DEVICE_MAX_ON_DEVICE_QUEUES),
        template!(".", rect:
            clEnqueueReadBufferRect clEnqueueWriteBufferRect clEnqueueCopyBufferRect
            clCreateBuffer),
        template!(".", sub_buffer: clCreateSubBuffer),
        template!(".", svm:
            clSVMAlloc clSVMFree clEnqueueSVMMemcpy clEnqueueSVMMemFill clSetKernelArgSVMPointer
            clCreateBuffer clEnqueueReadBuffer clEnqueueWriteBuffer clFinish),
        template!(".", transfer: clCreateBuffer clEnqueueReadBuffer clEnqueueWriteBuffer clFinish),
        template!(".", unified:
            clEnqueueSVMMemcpy clCreateBuffer clEnqueueReadBuffer clEnqueueWriteBuffer clFinish),
        template!(".", usm:
            clHostMemAllocINTEL clDeviceMemAllocINTEL clSharedMemAllocINTEL clMemFreeINTEL
            clEnqueueMemcpyINTEL clEnqueueMemFillINTEL clSetKernelArgMemPointerINTEL
            clEnqueueSVMMemcpy clCreateBuffer clEnqueueReadBuffer clEnqueueWriteBuffer clFinish),
    ],
    support: &[
        support::CLOSURES,
        support::CONVERT,
        support::ELEMENT,
        support::ERROR,
        support::PROPERTIES,
        support::TEXT_FIELD,
        support::WATCHER,
    ],
};
