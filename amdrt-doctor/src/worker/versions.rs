//! Asks each vendor library for its version.

use std::ffi::{CStr, c_int};

use amdrt_cuda_sys::cuda::{self, libraryPropertyType};
use amdrt_cuda_sys::{cublas, cudnn, cufft, nccl, nvrtc};
use amdrt_hip_sys::{hip, miopen, rccl, rocblas, rocfft};
use amdrt_loader::LibraryId;

/// The version, if the library tells it. hiprtc is not asked, since it answers 9.0 in every release.
pub(super) fn of(id: LibraryId) -> Option<String> {
    // Each library's status for success is 0.
    macro_rules! call {
        ($module:ident.$function:ident($($argument:expr),*)) => {
            ($module::load().ok()?.$function($($argument),*).ok()?.0 == 0).then_some(())?
        };
    }
    let (mut first, mut second, mut third): (c_int, c_int, c_int) = (0, 0, 0);
    let mut text: [u8; 256] = [0; 256];
    let read = |text: &[u8]| {
        Some(
            CStr::from_bytes_until_nul(text)
                .ok()?
                .to_str()
                .ok()?
                .to_owned(),
        )
    };
    macro_rules! by_parts {
        ($module:ident.$function:ident) => {{
            call!($module.$function(libraryPropertyType::MAJOR_VERSION, &mut first));
            call!($module.$function(libraryPropertyType::MINOR_VERSION, &mut second));
            call!($module.$function(libraryPropertyType::PATCH_LEVEL, &mut third));
            format!("{first}.{second}.{third}")
        }};
    }
    // SAFETY: every pointer is to a local, and a buffer's length is passed with it. None of these
    // functions needs a handle or an earlier call.
    let version: String = unsafe {
        match id {
            LibraryId::Hip => {
                call!(hip.hipRuntimeGetVersion(&mut first));
                dotted(first.into(), 10_000_000, 100_000)
            }
            LibraryId::Rocblas => {
                call!(rocblas.rocblas_get_version_string(text.as_mut_ptr().cast(), text.len()));
                read(&text)?
            }
            LibraryId::Rocfft => {
                call!(rocfft.rocfft_get_version_string(text.as_mut_ptr().cast(), text.len()));
                read(&text)?
            }
            LibraryId::Miopen => {
                let (mut major, mut minor, mut patch): (usize, usize, usize) = (0, 0, 0);
                call!(miopen.miopenGetVersion(&mut major, &mut minor, &mut patch));
                format!("{major}.{minor}.{patch}")
            }
            LibraryId::Rccl => {
                call!(rccl.ncclGetVersion(&mut first));
                dotted(first.into(), 10_000, 100)
            }
            LibraryId::Nccl => {
                call!(nccl.ncclGetVersion(&mut first));
                dotted(first.into(), 10_000, 100)
            }
            LibraryId::Cuda => {
                call!(cuda.cuDriverGetVersion(&mut first));
                format!("{}.{}", first / 1000, first % 1000 / 10)
            }
            LibraryId::Nvrtc => {
                call!(nvrtc.nvrtcVersion(&mut first, &mut second));
                format!("{first}.{second}")
            }
            LibraryId::Cublas => by_parts!(cublas.cublasGetProperty),
            LibraryId::Cufft => by_parts!(cufft.cufftGetProperty),
            LibraryId::Cudnn => {
                let number: usize = cudnn::load().ok()?.cudnnGetVersion().ok()?;
                dotted(number.try_into().ok()?, 10_000, 100)
            }
            _ => return None,
        }
    };
    // ROCm's strings end in a commit, which distributions leave empty.
    Some(version.trim_end_matches(['.', '-']).to_owned())
}

/// A version that is packed into one number, given what its major and its minor are multiplied by.
fn dotted(number: i64, major: i64, minor: i64) -> String {
    let (first, second): (i64, i64) = (number / major, number % major / minor);
    format!("{first}.{second}.{}", number % minor)
}
