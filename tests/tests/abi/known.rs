//! Claims that the bindings don't meet, and why that is right.

/// Reasons, each with patterns for the keys of the claims that it excuses.
pub type Known = &'static [(&'static str, &'static [&'static str])];

/// The system's headers are older than cl.xml.
pub const OPENCL: Known = &[
    ("The types of pointers to commands are not in cl.xml.", &["* cl*_fn"]),
    ("These are the C compiler's own vector types.", &["* __cl_*"]),
    (
        "A vector is one array here, not a union of views of it.",
        &["* cl_*2.*", "* cl_*4.*", "* cl_*8.*", "* cl_*16.*"],
    ),
    (
        "The experimental cl_khr_command_buffer has since given its commands properties.",
        &[
            "signature clCommandBarrierWithWaitListKHR",
            "signature clCommandCopy*KHR",
            "signature clCommandFill*KHR",
            "* cl_ndrange_kernel_command_properties_khr",
        ],
    ),
    (
        "The experimental cl_khr_command_buffer_mutable_dispatch no longer chains its structs.",
        &[
            "signature clUpdateMutableCommandsKHR",
            "* cl_command_buffer_structure_type_khr",
            "* cl_mutable_base_config_khr*",
            "offset cl_mutable_dispatch_config_khr.*",
            "size cl_mutable_dispatch_config_khr",
            "type cl_mutable_dispatch_config_khr.next",
            "type cl_mutable_dispatch_config_khr.type",
            "value CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR",
        ],
    ),
    (
        "cl.xml has no types of these names.",
        &[
            "* cl_command_termination_reason_arm",
            "* cl_device_topology_amd*",
            "* cl_diagnostics_verbose_level",
        ],
    ),
];

/// The headers of 2025.
pub const NEWER_OPENCL: Known = &[OPENCL[0], OPENCL[1], OPENCL[2]];

/// The system's headers are older than gl.xml, and GL/gl.h is Mesa's own work.
pub const GL: Known = &[
    ("The types of pointers to commands are not in gl.xml.", &["* PFNGL*"]),
    ("gl.xml has since made the array of strings const.", &["signature glCreateShaderProgramvEXT"]),
    (
        "gl.xml doesn't give desktop GL these extensions of Mesa's.",
        &[
            "signature glBlendEquationSeparateATI",
            "signature glEGLImageTargetRenderbufferStorageOES",
            "signature glEGLImageTargetTexture2DOES",
            "value GL_DEPTH_STENCIL_MESA",
            "value GL_UNSIGNED_*_MESA",
        ],
    ),
];

/// The system's headers are older than egl.xml.
pub const EGL: Known = &[
    ("The types of pointers to commands are not in egl.xml.", &["* PFNEGL*"]),
    (
        "egl.xml has since changed an array of configs to one config.",
        &["signature eglQuerySupportedCompressionRatesEXT"],
    ),
];

pub const GLX: Known =
    &[("Programs leave the insides of these to Xlib.", &["* Screen*", "* Visual", "* Visual.*"])];

pub const WGL: Known = &[(
    "`INT_PTR` is `isize` here, not the plain integer of that width.",
    &["signature wglGetProcAddress", "type PROC"],
)];

pub const VULKAN: Known = &[
    ("The types of pointers to commands are not in vk.xml.", &["* PFN_vk*"]),
    ("These only make an enum 32 bits wide.", &["value *_MAX_ENUM*"]),
];

/// The system's header is older than xr.xml.
pub const OPENXR: Known = &[
    ("The types of pointers to commands are not in xr.xml.", &["* PFN_xr*"]),
    ("These only make an enum 32 bits wide.", &["value *_MAX_ENUM*"]),
    ("These are revisions.", &["value *_SPEC_VERSION", "value XR_CURRENT_API_VERSION"]),
];
