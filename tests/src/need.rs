//! What a test may need from outside the repository: how to tell that it is there, and where it
//! comes from.

use crate::paths;
use libloading::Library;
use std::{
    ffi::{c_int, c_uint},
    path::{Path, PathBuf},
    process::Command,
};

const POCL_ICD: &str = "/etc/OpenCL/vendors/pocl.icd";
const OCLGRIND_ICD: &str = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
const MESA_VENDOR: &str = "/usr/share/glvnd/egl_vendor.d/50_mesa.json";
const LAVAPIPE_ICD: &str = "share/vulkan/icd.d/lvp_icd.x86_64.json";
const NVIDIA_ICD: &str = "libnvidia-opencl.so.1";

/// Something outside the repository without which a test is skipped.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// The Khronos registries of [`paths::spec`].
    Specs,
    /// The library that programs for CUDA 13.0 link to, which has its driver's symbols: [`paths::cuda_stub`].
    CudaStub,
    /// NVIDIA's headers of [`paths::spec`].
    CudaHeaders,
    /// The headers of CUDA's runtime, cuBLAS and cuFFT, in [`Need::prefix`].
    ToolkitHeaders,
    /// The system's `hip/hiprtc.h`.
    HipHeaders,
    /// NVRTC 13, as the only toolkit.
    Nvrtc,
    /// NVRTC 12, as the only toolkit.
    Nvrtc12,
    /// The system's `CL/opencl.h`.
    OpenClHeaders,
    /// Newer ones, in [`Need::prefix`].
    NewOpenClHeaders,
    /// The system's `CL/opencl.hpp`, which has the types of queries' answers.
    OpenClHpp,
    /// `qemu-aarch64`.
    Qemu,
    /// The system's GL, GLES and EGL headers.
    GlHeaders,
    /// `gcc`.
    Gcc,
    /// `gcc -m32`.
    Gcc32,
    /// mingw-w64's gcc, for both widths.
    Mingw,
    /// A gcc for AArch64 Linux, in [`Need::prefix`].
    GccArm,
    /// `valgrind`.
    Valgrind,
    /// `git`.
    Git,
    /// pip, which downloads the CUDA headers.
    Pip,
    /// `actionlint`, in [`Need::prefix`].
    Actionlint,
    /// The oldest Rust that the project supports, in [`Need::prefix`].
    OldestRust,
    /// A Rust with its source and other targets' standard libraries, in [`Need::prefix`].
    CrossRust,
    /// `clinfo`.
    Clinfo,
    /// The system's ICD loader, for a mock driver.
    OpenClLoader,
    /// The system's PoCL, as the only OpenCL platform.
    Pocl,
    /// PoCL 7, as the only OpenCL platform.
    Pocl7,
    /// Intel's runtime for CPUs, as the only OpenCL platform.
    Intel,
    /// Oclgrind, as the only OpenCL platform.
    Oclgrind,
    /// Mesa's llvmpipe, as the only EGL driver.
    Mesa,
    /// The same of Mesa 26.
    Mesa26,
    /// The system's lavapipe, as the only Vulkan driver.
    Lavapipe,
    /// The same of Mesa 26.
    Lavapipe26,
    /// Vulkan's validation layer, in every instance. It fails a test of which it says anything.
    Validation,
    /// Vulkan's headers, with the vk.xml that they were made from, in [`Need::prefix`].
    VulkanHeaders,
    /// The system's OpenXR headers and loader.
    OpenXr,
    /// The registry of [`paths::xr_xml`].
    XrXml,
    /// Miri, in rustup's nightly toolchain.
    Miri,
    /// `Xvfb`, with Mesa's GLX and the libraries that winit opens.
    Xvfb,
    /// Wine, for programs that [`Need::CrossRust`] and [`Need::Mingw`] build.
    Wine,
    /// An NVIDIA GPU with its CUDA driver.
    Gpu,
    /// An NVIDIA GPU, as the only OpenCL platform.
    GpuOpenCl,
    /// An NVIDIA GPU with its EGL driver.
    GpuGl,
    /// An NVIDIA GPU behind the X display of `DISPLAY`.
    GpuGlx,
    /// An NVIDIA GPU with its Vulkan driver.
    GpuVulkan,
    /// `compute-sanitizer`, from a CUDA toolkit.
    ComputeSanitizer,
}

/// Where a [`Need`] comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// Files with a checksum.
    Download,
    /// These Debian packages.
    System(&'static [&'static str]),
    /// These conda-forge packages, installed in [`Need::prefix`].
    Conda(&'static [&'static str]),
    /// Nothing installs it.
    Provided,
}

impl Need {
    /// Every need.
    pub const ALL: &[Self] = &[
        Self::Specs,
        Self::CudaStub,
        Self::CudaHeaders,
        Self::ToolkitHeaders,
        Self::HipHeaders,
        Self::Nvrtc,
        Self::Nvrtc12,
        Self::OpenClHeaders,
        Self::NewOpenClHeaders,
        Self::OpenClHpp,
        Self::Qemu,
        Self::GlHeaders,
        Self::Gcc,
        Self::Gcc32,
        Self::Mingw,
        Self::GccArm,
        Self::Valgrind,
        Self::Git,
        Self::Pip,
        Self::Actionlint,
        Self::OldestRust,
        Self::CrossRust,
        Self::Clinfo,
        Self::OpenClLoader,
        Self::Pocl,
        Self::Pocl7,
        Self::Intel,
        Self::Oclgrind,
        Self::Mesa,
        Self::Mesa26,
        Self::Lavapipe,
        Self::Lavapipe26,
        Self::Validation,
        Self::VulkanHeaders,
        Self::OpenXr,
        Self::XrXml,
        Self::Miri,
        Self::Xvfb,
        Self::Wine,
        Self::Gpu,
        Self::GpuOpenCl,
        Self::GpuGl,
        Self::GpuGlx,
        Self::GpuVulkan,
        Self::ComputeSanitizer,
    ];

    /// Its name in the names of tests and in the docs' code blocks.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether it takes hardware.
    pub fn is_gpu(self) -> bool {
        matches!(
            self,
            Self::Gpu
                | Self::GpuOpenCl
                | Self::GpuGl
                | Self::GpuGlx
                | Self::GpuVulkan
                | Self::ComputeSanitizer
        )
    }

    /// Whether even CI may lack it.
    pub(crate) fn is_optional(self) -> bool {
        self.is_gpu() || self == Self::Miri
    }

    /// Where it comes from.
    pub fn origin(self) -> Origin {
        use Origin::{Conda, System};
        match self {
            Self::Specs | Self::CudaHeaders | Self::XrXml => Origin::Download,
            Self::Gpu
            | Self::GpuOpenCl
            | Self::GpuGl
            | Self::GpuGlx
            | Self::GpuVulkan
            | Self::Miri
            | Self::ComputeSanitizer => Origin::Provided,
            Self::Lavapipe => System(&["libvulkan1", "mesa-vulkan-drivers"]),
            Self::Lavapipe26 => Conda(&["mesa-lavapipe=26.2"]),
            Self::Validation => Conda(&["vulkan-tools", "vulkan-validation-layers"]),
            Self::VulkanHeaders => Conda(&["libvulkan-headers=1.4.341"]),
            Self::OpenXr => System(&["libopenxr-dev"]),
            Self::OpenClHeaders => System(&["opencl-headers"]),
            Self::GlHeaders => System(&["libegl-dev", "libgl-dev", "libgles-dev", "libglx-dev"]),
            Self::NewOpenClHeaders => Conda(&["--no-deps", "opencl-headers=2025.06.13"]),
            Self::OpenClHpp => System(&["opencl-clhpp-headers"]),
            Self::CudaStub => Conda(&["--no-deps", "cuda-driver-dev_linux-64=13.0"]),
            Self::Qemu => System(&["qemu-user"]),
            Self::Gcc => System(&["gcc", "libc6-dev"]),
            Self::Gcc32 => System(&["gcc-multilib"]),
            Self::Mingw => System(&["gcc-mingw-w64-x86-64-win32", "gcc-mingw-w64-i686-win32"]),
            Self::Valgrind => System(&["valgrind"]),
            Self::Pip => System(&["python3-pip"]),
            Self::Git => System(&["git"]),
            Self::Actionlint => Conda(&["actionlint"]),
            Self::Clinfo => System(&["clinfo"]),
            Self::OpenClLoader => System(&["ocl-icd-libopencl1"]),
            Self::Pocl => System(&["pocl-opencl-icd", "ocl-icd-libopencl1"]),
            Self::Oclgrind => System(&["oclgrind", "ocl-icd-libopencl1"]),
            Self::Mesa => System(&["libegl1", "libegl-mesa0", "libgl1-mesa-dri", "libopengl0"]),
            Self::Mesa26 => Conda(&["mesalib=26.2"]),
            Self::Xvfb => System(&[
                "libgl1",
                "libgl1-mesa-dri",
                "libglx-mesa0",
                "libxcursor1",
                "libxi6",
                "libxkbcommon-x11-0",
                "libxrender1",
                "xvfb",
            ]),
            Self::Wine => System(&["wine", "wine64"]),
            Self::HipHeaders => System(&["libamdhip64-dev"]),
            Self::Nvrtc => Conda(&["cuda-nvrtc=13.2"]),
            Self::Nvrtc12 => Conda(&["cuda-nvrtc=12"]),
            Self::GccArm => Conda(&["gcc_impl_linux-aarch64"]),
            // The libraries themselves would be a gigabyte.
            Self::ToolkitHeaders => Conda(&[
                "--no-deps",
                "cuda-cccl_linux-64=13.2",
                "cuda-crt-dev_linux-64=13.2",
                "cuda-cudart-dev_linux-64=13.2",
                "libcublas-dev=13.3",
                "libcufft-dev=12.2",
            ]),
            Self::Pocl7 => Conda(&["pocl-cpu=7.1"]),
            Self::Intel => Conda(&["intel-opencl-rt=2026.2"]),
            Self::OldestRust => Conda(&[concat!("rust=", env!("CARGO_PKG_RUST_VERSION"))]),
            Self::CrossRust => Conda(&[
                "rust=1.90.0",
                "rust-src=1.90.0",
                "rust-std-aarch64-apple-darwin=1.90.0",
                "rust-std-aarch64-unknown-linux-gnu=1.90.0",
                "rust-std-x86_64-pc-windows-msvc=1.90.0",
            ]),
        }
    }

    /// The APIs whose specs it stands for.
    pub fn apis(self) -> &'static [&'static str] {
        match self {
            Self::Specs => &["opencl", "gl", "egl", "glx", "wgl", "vulkan"],
            Self::CudaHeaders => &["cuda", "nvrtc"],
            Self::XrXml => &["openxr"],
            _ => &[],
        }
    }

    /// The folder that holds `bin` and `lib` of a need from conda-forge.
    pub fn prefix(self) -> PathBuf {
        paths::target().join("tools").join(self.name())
    }

    /// Whether this machine has it.
    pub fn is_met(self) -> bool {
        let exists = |path: &str| Path::new(path).exists();
        let has_opencl_loader = || load("libOpenCL.so.1").is_some();
        let has_egl_loader = || load("libEGL.so.1").is_some();
        let has_vulkan_loader = || load("libvulkan.so.1").is_some();
        match self {
            Self::Specs | Self::CudaHeaders | Self::XrXml => {
                self.apis().iter().all(|api| has_specs(api))
            }
            Self::CudaStub => paths::cuda_stub().exists(),
            Self::NewOpenClHeaders => self.prefix().join("include/CL/opencl.h").exists(),
            Self::OpenClHpp => exists("/usr/include/CL/opencl.hpp"),
            Self::Qemu => runs(crate::foreign::QEMU),
            Self::OpenClHeaders => exists("/usr/include/CL/opencl.h"),
            Self::GlHeaders => ["GL/glcorearb.h", "GLES3/gl32.h", "EGL/eglext.h", "GL/glxext.h"]
                .iter()
                .all(|header| Path::new("/usr/include").join(header).exists()),
            Self::ToolkitHeaders => {
                self.prefix().join("targets/x86_64-linux/include/cufft.h").exists()
            }
            Self::HipHeaders => exists("/usr/include/hip/hiprtc.h"),
            Self::Nvrtc => self.prefix().join("lib/libnvrtc.so.13").exists(),
            Self::Nvrtc12 => self.prefix().join("lib/libnvrtc.so.12").exists(),
            Self::GccArm => self.prefix().join("bin/aarch64-conda-linux-gnu-gcc").exists(),
            Self::Gcc => runs("gcc"),
            Self::Gcc32 => runs("gcc") && exists("/usr/lib32/crt1.o") && exists("/usr/include/asm"),
            Self::Mingw => runs("x86_64-w64-mingw32-gcc") && runs("i686-w64-mingw32-gcc"),
            Self::Valgrind => runs("valgrind"),
            Self::OldestRust | Self::CrossRust => self.prefix().join("bin/cargo").exists(),
            Self::Pip => runs("pip3"),
            Self::Git => runs("git"),
            Self::Actionlint => self.prefix().join("bin/actionlint").exists(),
            Self::Clinfo => runs("clinfo"),
            Self::OpenClLoader => has_opencl_loader(),
            Self::Pocl => exists(POCL_ICD) && has_opencl_loader(),
            Self::Pocl7 | Self::Intel => self.conda_icd().exists() && has_opencl_loader(),
            Self::Oclgrind => exists(OCLGRIND_ICD) && has_opencl_loader(),
            Self::Mesa => exists(MESA_VENDOR) && has_egl_loader(),
            Self::Mesa26 => self.prefix().join("lib/libEGL_mesa.so.0").exists(),
            Self::Xvfb => {
                let libraries =
                    ["libGLX_mesa.so.0", "libXcursor.so.1", "libXi.so.6", "libxkbcommon-x11.so.0"];
                exists("/usr/bin/Xvfb") && libraries.iter().all(|name| load(name).is_some())
            }
            Self::Lavapipe | Self::Lavapipe26 => self.vulkan_icd().exists() && has_vulkan_loader(),
            Self::Validation => self.prefix().join("bin/vulkaninfo").exists(),
            Self::VulkanHeaders => self.prefix().join("include/vulkan/vulkan.h").exists(),
            Self::OpenXr => exists("/usr/include/openxr/openxr.h"),
            Self::Miri => {
                let mut which = Command::new("rustup");
                which
                    .args(["which", "--toolchain=nightly", "cargo-miri"])
                    .env("RUSTUP_AUTO_INSTALL", "0");
                which.output().is_ok_and(|output| output.status.success())
            }
            Self::GpuVulkan => {
                has_cuda_device() && load("libGLX_nvidia.so.0").is_some() && has_vulkan_loader()
            }
            Self::Wine => runs("wine"),
            Self::ComputeSanitizer => runs("compute-sanitizer"),
            Self::Gpu => has_cuda_device(),
            Self::GpuOpenCl => {
                has_cuda_device() && load(NVIDIA_ICD).is_some() && has_opencl_loader()
            }
            Self::GpuGlx => {
                has_cuda_device()
                    && std::env::var_os("DISPLAY").is_some()
                    && load("libGLX_nvidia.so.0").is_some()
            }
            Self::GpuGl => {
                has_cuda_device() && load("libEGL_nvidia.so.0").is_some() && has_egl_loader()
            }
        }
    }

    /// Whether it is a driver, so that a test of it gets a process of its own.
    pub(crate) fn is_driver(self) -> bool {
        self.is_gpu() || !self.environment().is_empty()
    }

    /// The variables that make a process use this driver and no other.
    pub fn environment(self) -> Vec<(&'static str, PathBuf)> {
        const VENDORS: &str = "OCL_ICD_VENDORS";
        match self {
            Self::Pocl => vec![(VENDORS, POCL_ICD.into())],
            Self::Pocl7 | Self::Intel => vec![(VENDORS, self.conda_icd())],
            Self::Oclgrind => vec![(VENDORS, OCLGRIND_ICD.into())],
            // ocl-icd takes a library in the first variable, Khronos's loader in the second.
            Self::GpuOpenCl => {
                vec![(VENDORS, NVIDIA_ICD.into()), ("OCL_ICD_FILENAMES", NVIDIA_ICD.into())]
            }
            Self::Nvrtc | Self::Nvrtc12 => vec![("CUDA_HOME", self.prefix())],
            Self::Mesa => vec![
                ("__EGL_VENDOR_LIBRARY_FILENAMES", MESA_VENDOR.into()),
                ("LIBGL_ALWAYS_SOFTWARE", "1".into()),
            ],
            Self::Mesa26 => vec![
                (
                    "__EGL_VENDOR_LIBRARY_FILENAMES",
                    self.prefix().join("share/glvnd/egl_vendor.d/50_mesa.json"),
                ),
                ("LD_LIBRARY_PATH", self.prefix().join("lib")),
                // Two versions that share one crash each other.
                ("MESA_SHADER_CACHE_DIR", self.prefix().join("cache")),
            ],
            Self::Lavapipe | Self::Lavapipe26 => vec![
                ("VK_DRIVER_FILES", self.vulkan_icd()),
                ("MESA_SHADER_CACHE_DISABLE", "true".into()),
            ],
            Self::Validation => vec![
                ("VK_LAYER_PATH", self.prefix().join("share/vulkan/explicit_layer.d")),
                ("LD_LIBRARY_PATH", self.prefix().join("lib")),
                ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation".into()),
                ("VK_LAYER_VALIDATE_SYNC", "1".into()),
                ("VK_LAYER_REPORT_FLAGS", "error,warn".into()),
            ],
            _ => Vec::new(),
        }
    }

    fn vulkan_icd(self) -> PathBuf {
        if self == Self::Lavapipe { "/usr".into() } else { self.prefix() }.join(LAVAPIPE_ICD)
    }

    fn conda_icd(self) -> PathBuf {
        self.prefix().join(match self {
            Self::Intel => "lib/intel-ocl-cpu/libintelocl.so",
            _ => "etc/OpenCL/vendors/pocl.icd",
        })
    }
}

fn has_specs(api: &str) -> bool {
    let revisions = paths::revisions(api);
    !revisions.is_empty() && revisions.iter().all(|revision| paths::spec(api, revision).is_file())
}

fn runs(program: &str) -> bool {
    Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
}

/// Opens a library for good: drivers don't survive being unloaded.
fn load(name: &str) -> Option<&'static Library> {
    // SAFETY: these are the system's drivers and loaders, which any program may open.
    let library = unsafe { Library::new(name) }.ok()?;
    Some(Box::leak(Box::new(library)))
}

/// Asks the driver directly, so that a fault in the bindings can't turn a failure into a skip.
fn has_cuda_device() -> bool {
    load(if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" }).is_some_and(|driver| {
        // SAFETY: this is the signature of `cuInit`, which may be called at any time.
        unsafe {
            let init = driver.get::<unsafe extern "system" fn(c_uint) -> c_int>("cuInit");
            init.is_ok_and(|init| init(0) == 0)
        }
    })
}
