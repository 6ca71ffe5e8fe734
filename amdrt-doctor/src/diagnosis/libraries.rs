//! What follows from a library that did not load.

use amdrt_loader::LibraryId::{self, *};

use crate::library::{self, CUDA, ROCM};
use crate::{Finding, Gpu, Library, State};

/// What happens without a library, whether programs can live with that, and how to get it.
fn without(id: LibraryId) -> (&'static str, bool, &'static str) {
    const KERNELS: &str = "no kernel can be compiled for the GPU";
    const PRODUCTS: &str = "matrix products run on amdrt's own kernels";
    const TRANSFORMS: &str = "FFTs on the GPU fail";
    const CONVOLUTIONS: &str = "convolutions run on amdrt's own kernels";
    const COLLECTIVES: &str = "collectives between GPUs fail";
    match id {
        Hiprtc => (
            KERNELS,
            false,
            "install AMD's package hip-runtime-amd (Debian: libamdhip64-dev and libhiprtc-builtins7)",
        ),
        Rocblas => (
            PRODUCTS,
            true,
            "install AMD's package rocblas (Debian: librocblas-dev)",
        ),
        Rocfft => (
            TRANSFORMS,
            true,
            "install AMD's package rocfft (Debian: librocfft-dev)",
        ),
        Miopen => (
            CONVOLUTIONS,
            true,
            "install AMD's package miopen-hip (Debian: libmiopen-dev)",
        ),
        Rccl => (
            COLLECTIVES,
            true,
            "install AMD's package rccl (Debian: librccl-dev)",
        ),
        Nvrtc => (
            KERNELS,
            false,
            "install the CUDA toolkit, or pip's NVRTC for the driver's CUDA",
        ),
        Cublas => (
            PRODUCTS,
            true,
            "install the CUDA toolkit, or pip's cuBLAS for the driver's CUDA",
        ),
        Cufft => (
            TRANSFORMS,
            true,
            "install the CUDA toolkit, or pip's cuFFT for the driver's CUDA",
        ),
        Cudnn => (CONVOLUTIONS, true, "install cuDNN 9 for the driver's CUDA"),
        Nccl => (
            COLLECTIVES,
            true,
            "install NCCL, or pip's nvidia-nccl for the driver's CUDA",
        ),
        _ => ("no GPU of its vendor can be used", false, "install it"),
    }
}

pub(super) fn findings(libraries: &[Library], gpus: &[Gpu]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for (ids, amd) in [(&ROCM[..], true), (&CUDA[..], false)] {
        let has_gpu: bool = gpus.iter().any(|gpu| gpu.is_amd() == amd);
        let has_runtime: bool =
            library::find(libraries, ids[0]).is_some_and(|one| one.state == State::Loaded);
        // Without the runtime, the state of the others only repeats its own.
        for &id in if has_runtime { ids } else { &ids[..1] } {
            let Some(library) = library::find(libraries, id) else {
                continue;
            };
            let (name, (consequence, optional, install)) = (id.name(), without(id));
            findings.push(match library.state {
                State::Broken => Finding::problem(
                    "library_broken",
                    format!("{name} is installed but does not load, so {consequence}"),
                    "install what the message says is missing, or reinstall the library from the \
                     runtime's release; `amdrt toolchain` lists the installations",
                )
                .with_detail(library.detail.clone())
                .harmless_if(!has_gpu),
                State::Missing if has_runtime && has_gpu => {
                    let summary: String = format!("{name} is not installed, so {consequence}");
                    Finding::problem("library_missing", summary, install).harmless_if(optional)
                }
                _ => continue,
            });
        }
    }
    findings
}
