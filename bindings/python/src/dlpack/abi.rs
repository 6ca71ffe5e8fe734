//! The structures and constants of DLPack 1.

use std::ffi::{CStr, c_void};

use amdrt::Backend;

pub const VERSION: [u32; 2] = [1, 0];
pub const READ_ONLY: u64 = 1;
pub const COPIED: u64 = 2;

const CPU: i32 = 1;
const CUDA: i32 = 2;
const CUDA_HOST: i32 = 3;
const ROCM: i32 = 10;
const ROCM_HOST: i32 = 11;
const CUDA_MANAGED: i32 = 13;

/// A device's type and number.
pub fn device_code(device: &amdrt::Device) -> [i32; 2] {
    match device.backend() {
        Backend::Hip => [ROCM, device.ordinal() as i32],
        Backend::Cuda => [CUDA, device.ordinal() as i32],
        _ => [CPU, 0],
    }
}

/// The name of the device that can use such memory.
pub fn device_name([kind, ordinal]: [i32; 2]) -> Option<String> {
    match kind {
        CPU | CUDA_HOST | ROCM_HOST => Some("cpu".to_owned()),
        CUDA | CUDA_MANAGED => Some(format!("cuda:{ordinal}")),
        ROCM => Some(format!("hip:{ordinal}")),
        _ => None,
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Tensor {
    pub data: *mut c_void,
    pub device: [i32; 2],
    pub ndim: i32,
    pub code: u8,
    pub bits: u8,
    pub lanes: u16,
    pub shape: *mut i64,
    /// In elements. Null means row-major.
    pub strides: *mut i64,
    pub byte_offset: u64,
}

#[repr(C)]
pub struct Legacy {
    pub tensor: Tensor,
    pub context: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
}

#[repr(C)]
pub struct Versioned {
    pub version: [u32; 2],
    pub context: *mut c_void,
    pub deleter: Option<unsafe extern "C" fn(*mut Self)>,
    pub flags: u64,
    pub tensor: Tensor,
}

/// What a capsule holds.
pub trait Managed: Sized {
    const NAME: &CStr;
    /// The capsule's name once a consumer has taken the tensor.
    const USED_NAME: &CStr;

    fn new(tensor: Tensor, flags: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self;
}

impl Managed for Legacy {
    const NAME: &CStr = c"dltensor";
    const USED_NAME: &CStr = c"used_dltensor";

    fn new(tensor: Tensor, _: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        Self {
            tensor,
            context: std::ptr::null_mut(),
            deleter: Some(deleter),
        }
    }
}

impl Managed for Versioned {
    const NAME: &CStr = c"dltensor_versioned";
    const USED_NAME: &CStr = c"used_dltensor_versioned";

    fn new(tensor: Tensor, flags: u64, deleter: unsafe extern "C" fn(*mut Self)) -> Self {
        Self {
            version: VERSION,
            context: std::ptr::null_mut(),
            deleter: Some(deleter),
            flags,
            tensor,
        }
    }
}
