//! Raw bindings to ROCm 6 and 7, loaded at run time.
//!
//! Building needs no SDK. Each module has the types and constants of one library under their C
//! names, and a `load()` that opens the library on first use and gives its functions. Enums are
//! integer newtypes. `cargo xtask bindings` generates the modules, and `differences.txt` lists
//! where the two majors' headers disagree.
//!
//! ```
//! use amdrt_hip_sys::hip::{self, hipError_t};
//!
//! match hip::load() {
//!     Ok(api) => {
//!         let mut count: i32 = 0;
//!         // SAFETY: `count` is writable.
//!         let status: hipError_t = unsafe { api.hipGetDeviceCount(&mut count) }?;
//!         println!("{status:?}: {count} devices");
//!     }
//!     Err(error) => println!("{error}"),
//! }
//! # Ok::<(), amdrt_hip_sys::MissingSymbol>(())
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

/// The HIP runtime.
#[allow(missing_docs, nonstandard_style)]
pub mod hip {
    include!("generated/hip.rs");
}

/// hiprtc, the run-time compiler. It needs no GPU.
#[allow(missing_docs, nonstandard_style)]
pub mod hiprtc {
    include!("generated/hiprtc.rs");
}

/// Both ROCTx libraries have these functions. They are written by hand, since they use no type of
/// their headers, and distributions lack rocprofiler-sdk's.
macro_rules! roctx {
    ($id:ident) => {
        amdrt_loader::api! {
            $id;
            fn roctxRangeStartA(message: *const core::ffi::c_char) -> u64;
            fn roctxRangeStop(id: u64) -> ();
        }
    };
}

/// ROCTx, which tells profilers of ranges: rocprofiler-sdk's library.
pub mod roctx {
    roctx!(Roctx);
}

/// The same from roctracer's older library.
pub mod roctx64 {
    roctx!(Roctx64);
}

/// rocBLAS: dense linear algebra.
#[cfg(feature = "rocblas")]
#[allow(missing_docs, nonstandard_style)]
pub mod rocblas {
    include!("generated/rocblas.rs");
}

/// rocFFT: Fourier transforms.
#[cfg(feature = "rocfft")]
#[allow(missing_docs, nonstandard_style)]
pub mod rocfft {
    include!("generated/rocfft.rs");
}

/// MIOpen: convolution, pooling and batch normalisation.
#[cfg(feature = "miopen")]
#[allow(missing_docs, nonstandard_style)]
pub mod miopen {
    include!("generated/miopen.rs");
}

/// RCCL: collectives between GPUs.
#[cfg(feature = "rccl")]
#[allow(missing_docs, nonstandard_style)]
pub mod rccl {
    include!("generated/rccl.rs");
}

/// All of [`hip`], and what else it takes to offer CUDA's interface on it.
#[cfg(feature = "full")]
#[allow(missing_docs, nonstandard_style)]
pub mod hip_full {
    include!("generated/hip_full.rs");
}

/// All of [`hiprtc`], and what else it takes to offer CUDA's interface on it.
#[cfg(feature = "full")]
#[allow(missing_docs, nonstandard_style)]
pub mod hiprtc_full {
    include!("generated/hiprtc_full.rs");
}

/// All of [`rocblas`], and what else it takes to offer CUDA's interface on it.
#[cfg(feature = "full")]
#[allow(missing_docs, nonstandard_style)]
pub mod rocblas_full {
    include!("generated/rocblas_full.rs");
}
