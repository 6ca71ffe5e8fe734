//! The libraries that can be opened, and what their files are called in each release.
//!
//! A file name here is a pattern, as [`crate::files`] defines it.

/// A vendor library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LibraryId {
    /// AMD's HIP runtime.
    Hip,
    /// AMD's run-time compiler.
    Hiprtc,
    /// AMD's BLAS.
    Rocblas,
    /// AMD's FFT library.
    Rocfft,
    /// AMD's neural network library.
    Miopen,
    /// AMD's range markers, as rocprofiler-sdk has them.
    Roctx,
    /// AMD's range markers, as the older roctracer has them.
    Roctx64,
    /// AMD's collective communication library.
    Rccl,
    /// NVIDIA's driver API.
    Cuda,
    /// NVIDIA's run-time compiler.
    Nvrtc,
    /// NVIDIA's BLAS.
    Cublas,
    /// NVIDIA's FFT library.
    Cufft,
    /// NVIDIA's neural network library.
    Cudnn,
    /// NVIDIA's collective communication library.
    Nccl,
}

/// Whose software stack a library belongs to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Vendor {
    Amd,
    Nvidia,
}

/// A generation of a stack whose libraries work together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Release {
    Rocm7,
    Rocm6,
    /// ROCm as PyTorch's wheels bundle it: regular files with no version in their names.
    RocmBundled,
    Cuda13,
    Cuda12,
}

impl LibraryId {
    /// The name that the vendor gives the library, such as `"rocBLAS"`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Hip => "HIP",
            Self::Hiprtc => "hiprtc",
            Self::Rocblas => "rocBLAS",
            Self::Rocfft => "rocFFT",
            Self::Rccl => "RCCL",
            Self::Miopen => "MIOpen",
            Self::Roctx => "ROCTx",
            Self::Roctx64 => "roctracer's ROCTx",
            Self::Cuda => "CUDA driver",
            Self::Nvrtc => "NVRTC",
            Self::Cublas => "cuBLAS",
            Self::Cufft => "cuFFT",
            Self::Cudnn => "cuDNN",
            Self::Nccl => "NCCL",
        }
    }

    pub(crate) const fn vendor(self) -> Vendor {
        match self {
            Self::Hip | Self::Hiprtc | Self::Rocblas | Self::Rocfft | Self::Miopen => Vendor::Amd,
            Self::Rccl | Self::Roctx | Self::Roctx64 => Vendor::Amd,
            Self::Cuda | Self::Nvrtc | Self::Cublas | Self::Cufft | Self::Cudnn => Vendor::Nvidia,
            Self::Nccl => Vendor::Nvidia,
        }
    }

    /// A function that every supported release defines. Its address tells which file was loaded.
    pub(crate) const fn marker(self) -> &'static str {
        match self {
            Self::Hip => "hipInit",
            Self::Hiprtc => "hiprtcVersion",
            Self::Rocblas => "rocblas_create_handle",
            Self::Rocfft => "rocfft_setup",
            Self::Rccl | Self::Nccl => "ncclGetVersion",
            Self::Miopen => "miopenCreate",
            Self::Roctx | Self::Roctx64 => "roctxRangeStartA",
            Self::Cuda => "cuInit",
            Self::Nvrtc => "nvrtcVersion",
            Self::Cublas => "cublasCreate_v2",
            Self::Cufft => "cufftCreate",
            Self::Cudnn => "cudnnCreate",
        }
    }

    /// The libraries that this one asks for by name. Opening them first decides which it gets.
    pub const fn needs(self) -> &'static [Self] {
        match self {
            Self::Rocfft => &[Self::Hiprtc],
            Self::Miopen => &[Self::Hiprtc, Self::Rocblas],
            Self::Cudnn => &[Self::Nvrtc, Self::Cublas],
            _ => &[],
        }
    }

    /// The library's own file.
    pub(crate) const fn file(self, release: Release) -> &'static str {
        use Release::{Cuda12, Rocm6, RocmBundled};
        let (linux, windows): (&str, &str) = match (self, release) {
            (Self::Hip, RocmBundled) => ("libamdhip64.so", "amdhip64.dll"),
            (Self::Hip, Rocm6) => ("libamdhip64.so.6", "amdhip64_6.dll"),
            (Self::Hip, _) => ("libamdhip64.so.7", "amdhip64_7.dll"),
            (Self::Hiprtc, RocmBundled) => ("libhiprtc.so", "hiprtc.dll"),
            (Self::Hiprtc, Rocm6) => ("libhiprtc.so.6", "hiprtc06*.dll"),
            (Self::Hiprtc, _) => ("libhiprtc.so.7", "hiprtc07*.dll"),
            (Self::Rocblas, RocmBundled) => ("librocblas.so", "rocblas.dll"),
            (Self::Rocblas, Rocm6) => ("librocblas.so.4", "rocblas.dll"),
            (Self::Rocblas, _) => ("librocblas.so.5", "rocblas.dll"),
            (Self::Rocfft, RocmBundled) => ("librocfft.so", "rocfft.dll"),
            (Self::Rocfft, _) => ("librocfft.so.0", "rocfft.dll"),
            (Self::Rccl, RocmBundled) => ("librccl.so", "rccl.dll"),
            (Self::Rccl, _) => ("librccl.so.1", "rccl.dll"),
            (Self::Miopen, RocmBundled) => ("libMIOpen.so", "MIOpen.dll"),
            (Self::Miopen, _) => ("libMIOpen.so.1", "MIOpen.dll"),
            // No ROCTx is known for Windows, so these find nothing there.
            (Self::Roctx, RocmBundled) => return "librocprofiler-sdk-roctx.so",
            (Self::Roctx, Rocm6) => return "librocprofiler-sdk-roctx.so.0",
            (Self::Roctx, _) => return "librocprofiler-sdk-roctx.so.1",
            (Self::Roctx64, RocmBundled) => return "libroctx64.so",
            (Self::Roctx64, _) => return "libroctx64.so.4",
            (Self::Cuda, _) => ("libcuda.so.1", "nvcuda.dll"),
            (Self::Nvrtc, Cuda12) => ("libnvrtc.so.12", "nvrtc64_120_0.dll"),
            (Self::Nvrtc, _) => ("libnvrtc.so.13", "nvrtc64_130_0.dll"),
            (Self::Cublas, Cuda12) => ("libcublas.so.12", "cublas64_12.dll"),
            (Self::Cublas, _) => ("libcublas.so.13", "cublas64_13.dll"),
            (Self::Cufft, Cuda12) => ("libcufft.so.11", "cufft64_11.dll"),
            (Self::Cufft, _) => ("libcufft.so.12", "cufft64_12.dll"),
            (Self::Cudnn, _) => ("libcudnn.so.9", "cudnn64_9.dll"),
            // NCCL is for Linux only, so this finds nothing on Windows.
            (Self::Nccl, _) => return "libnccl.so.2",
        };
        if cfg!(windows) { windows } else { linux }
    }

    /// Files that the library asks for by name, and may not find beside itself without help.
    pub(crate) const fn companions(self, release: Release) -> &'static [&'static str] {
        use Release::{Cuda12, Cuda13, Rocm6, Rocm7};
        let (linux, windows): (&[&str], &[&str]) = match (self, release) {
            (Self::Hip, Rocm7) => (
                &["libhsa-runtime64.so.1", "libamd_comgr.so.3"],
                &["amd_comgr*.dll"],
            ),
            (Self::Hip, Rocm6) => (
                &["libhsa-runtime64.so.1", "libamd_comgr.so.*"],
                &["amd_comgr*.dll"],
            ),
            (Self::Hiprtc, Rocm7) => (
                &["libamd_comgr.so.3", "libhiprtc-builtins.so.7"],
                &["amd_comgr07*.dll", "hiprtc-builtins07*.dll"],
            ),
            (Self::Hiprtc, Rocm6) => (
                &["libamd_comgr.so.*", "libhiprtc-builtins.so.6"],
                &["amd_comgr06*.dll", "hiprtc-builtins06*.dll"],
            ),
            (Self::Nvrtc, Cuda13) => (&["libnvrtc-builtins.so.13"], &["nvrtc-builtins64_13*.dll"]),
            (Self::Nvrtc, Cuda12) => (&["libnvrtc-builtins.so.12"], &["nvrtc-builtins64_12*.dll"]),
            (Self::Cublas, Cuda13) => (&["libcublasLt.so.13"], &["cublasLt64_13.dll"]),
            (Self::Cublas, Cuda12) => (&["libcublasLt.so.12"], &["cublasLt64_12.dll"]),
            (Self::Cufft, Cuda13) => (&["libnvJitLink.so.13"], &["nvJitLink_130_0.dll"]),
            (Self::Cufft, Cuda12) => (&["libnvJitLink.so.12"], &["nvJitLink_120_0.dll"]),
            (Self::Cudnn, _) => (&["libcudnn_*.so.9"], &["cudnn_*64_9.dll"]),
            _ => (&[], &[]),
        };
        if cfg!(windows) { windows } else { linux }
    }

    /// The companions without which the library opens, but then fails in its first call.
    pub(crate) const fn essentials(self) -> &'static [&'static str] {
        match self {
            Self::Cudnn if cfg!(windows) => &[
                "cudnn_graph64_9.dll",
                "cudnn_ops64_9.dll",
                "cudnn_cnn64_9.dll",
            ],
            Self::Cudnn => &[
                "libcudnn_graph.so.9",
                "libcudnn_ops.so.9",
                "libcudnn_cnn.so.9",
            ],
            _ => &[],
        }
    }
}

impl Vendor {
    /// The variable that replaces the search with a list of folders.
    pub(crate) const fn override_variable(self) -> &'static str {
        match self {
            Self::Amd => "AMDRT_ROCM_LIB_DIR",
            Self::Nvidia => "AMDRT_CUDA_LIB_DIR",
        }
    }
}
