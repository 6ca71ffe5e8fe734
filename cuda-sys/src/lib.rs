//! Raw bindings to CUDA 12 and 13, loaded at run time.
//!
//! Building needs no SDK. Each module has the types and constants of one library under their C
//! names, and a `load()` that opens the library on first use and gives its functions. Enums are
//! integer newtypes. `cargo xtask bindings` generates the modules, and `differences.txt` lists
//! where the two majors' headers disagree.
//!
//! ```
//! use amdrt_cuda_sys::cuda::{self, CUresult};
//!
//! match cuda::load() {
//!     Ok(api) => {
//!         let mut version: i32 = 0;
//!         // SAFETY: `version` is writable.
//!         let status: CUresult = unsafe { api.cuDriverGetVersion(&mut version) }?;
//!         println!("{status:?}: version {version}");
//!     }
//!     Err(error) => println!("{error}"),
//! }
//! # Ok::<(), amdrt_cuda_sys::MissingSymbol>(())
//! ```

pub use amdrt_loader::{LoadError, MissingSymbol};

/// Checks at compile time that a struct has the layout that the C compiler gave it.
macro_rules! assert_layout {
    ($name:ident, size $size:literal, align $align:literal; $($field:ident $offset:literal,)*) => {
        // The vendors ship 64-bit libraries only, so other targets build but never load one.
        #[cfg(target_pointer_width = "64")]
        static_assertions::const_assert!(
            size_of::<$name>() == $size
                && align_of::<$name>() == $align
                $(&& core::mem::offset_of!($name, $field) == $offset)*
        );
    };
}
use assert_layout;

/// The driver API, and the types that the libraries share.
#[allow(missing_docs, nonstandard_style)]
pub mod cuda {
    include!("generated/cuda.rs");
}

/// NVRTC, the run-time compiler. It needs no GPU or driver.
#[allow(missing_docs, nonstandard_style)]
pub mod nvrtc {
    include!("generated/nvrtc.rs");
}

/// cuBLAS: dense linear algebra.
#[cfg(feature = "cublas")]
#[allow(missing_docs, nonstandard_style)]
pub mod cublas {
    include!("generated/cublas.rs");
}

/// cuFFT: Fourier transforms.
#[cfg(feature = "cufft")]
#[allow(missing_docs, nonstandard_style)]
pub mod cufft {
    include!("generated/cufft.rs");
}

/// cuDNN 9: convolution, pooling and batch normalisation.
#[cfg(feature = "cudnn")]
#[allow(missing_docs, nonstandard_style)]
pub mod cudnn {
    include!("generated/cudnn.rs");
}

/// NCCL 2: collectives between GPUs.
#[cfg(feature = "nccl")]
#[allow(missing_docs, nonstandard_style)]
pub mod nccl {
    include!("generated/nccl.rs");
}
