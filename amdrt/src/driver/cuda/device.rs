//! Listing NVIDIA GPUs, and reading the CUDA driver's statuses.

use std::ffi::c_int;
use std::sync::atomic::AtomicUsize;

use amdrt_cuda_sys::MissingSymbol;
use amdrt_cuda_sys::cuda::{self, Api, CUdevice, CUdevice_attribute as Attribute, CUresult};

use crate::driver::vendor::{array_text, call, count, failure, status_text};
use crate::driver::{Found, Health};
use crate::{Error, ErrorKind, Properties, Result, Target};

pub(super) struct Cuda {
    pub(super) api: &'static Api,
    pub(super) device: CUdevice,
    pub(super) health: Health,
    /// The primary context, which other CUDA code in the process shares. It is 0 until first
    /// needed, since it takes hundreds of megabytes of the GPU's memory.
    pub(super) context: AtomicUsize,
    pub(super) max_shared_bytes: c_int,
}

pub(crate) fn enumerate() -> Result<Vec<Found>> {
    let api = cuda::load()?;
    let open = || Cuda {
        api,
        device: 0,
        health: Health::default(),
        context: AtomicUsize::new(0),
        max_shared_bytes: 0,
    };
    let (driver, mut devices) = (open(), 0);
    // SAFETY: the flags must be 0, and the pointer is to a local.
    unsafe {
        call!(driver.cuInit(0))?;
        call!(driver.cuDeviceGetCount(&mut devices))?;
    }
    (0..devices).map(|index| open().describe(index)).collect()
}

impl Cuda {
    fn describe(mut self, ordinal: c_int) -> Result<Found> {
        let (mut device, mut name, mut bus, mut total_memory) = (0, [0; 256], [0; 32], 0);
        // SAFETY: the pointers are to locals, and the lengths are those of the arrays.
        unsafe {
            call!(self.cuDeviceGet(&mut device, ordinal))?;
            call!(self.cuDeviceGetName(name.as_mut_ptr(), 256, device))?;
            call!(self.cuDeviceGetPCIBusId(bus.as_mut_ptr(), 32, device))?;
            call!(self.cuDeviceTotalMem_v2(&mut total_memory, device))?;
        }
        self.device = device;
        let get = |attribute| {
            let mut value = 0;
            // SAFETY: the pointer is to a local.
            unsafe { call!(self.cuDeviceGetAttribute(&mut value, attribute, self.device)) }
                .map(|()| count(value))
        };
        let shared = get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?;
        let properties = Properties {
            name: array_text(&name),
            target: Target::cuda(
                get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
                get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            ),
            wave_size: get(Attribute::CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            total_memory,
            compute_units: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            max_block_threads: get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_block: [
                get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            max_grid: [
                get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            max_shared_bytes: shared as usize,
            integrated: get(Attribute::CU_DEVICE_ATTRIBUTE_INTEGRATED)? != 0,
            pci_bus_id: Some(array_text(&bus).to_ascii_lowercase()),
        };
        self.max_shared_bytes = shared as c_int;
        let driver = Box::new(self);
        Ok(Found { driver, properties })
    }

    #[inline]
    pub(super) fn check(
        &self,
        call: &'static str,
        function: impl FnOnce() -> Result<CUresult, MissingSymbol>,
    ) -> Result<()> {
        match function()? {
            CUresult::CUDA_SUCCESS => Ok(()),
            status => Err(self.error(call, status)),
        }
    }

    /// The result of a query: whether the work has finished.
    pub(super) fn ready(
        &self,
        call: &'static str,
        status: Result<CUresult, MissingSymbol>,
    ) -> Result<bool> {
        match status {
            Ok(CUresult::CUDA_ERROR_NOT_READY) => Ok(false),
            status => {
                self.check(call, || status)?;
                self.health.check()?;
                Ok(true)
            }
        }
    }

    #[cold]
    fn error(&self, call: &'static str, status: CUresult) -> Error {
        let kind = match status {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => ErrorKind::OutOfMemory,
            CUresult::CUDA_ERROR_NO_DEVICE
            | CUresult::CUDA_ERROR_INVALID_DEVICE
            | CUresult::CUDA_ERROR_NOT_FOUND => ErrorKind::NotFound,
            CUresult::CUDA_ERROR_NOT_SUPPORTED => ErrorKind::Unsupported,
            CUresult::CUDA_ERROR_INVALID_IMAGE
            | CUresult::CUDA_ERROR_INVALID_PTX
            | CUresult::CUDA_ERROR_INVALID_SOURCE
            | CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION
            | CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU => ErrorKind::InvalidBinary,
            CUresult::CUDA_ERROR_ILLEGAL_ADDRESS
            | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION
            | CUresult::CUDA_ERROR_MISALIGNED_ADDRESS
            | CUresult::CUDA_ERROR_INVALID_ADDRESS_SPACE
            | CUresult::CUDA_ERROR_INVALID_PC
            | CUresult::CUDA_ERROR_HARDWARE_STACK_ERROR
            | CUresult::CUDA_ERROR_LAUNCH_FAILED
            | CUresult::CUDA_ERROR_LAUNCH_TIMEOUT
            | CUresult::CUDA_ERROR_ASSERT
            | CUresult::CUDA_ERROR_ECC_UNCORRECTABLE => ErrorKind::DeviceLost,
            CUresult(900..=908) => ErrorKind::Capture,
            _ => ErrorKind::Driver,
        };
        let mut text = std::ptr::null();
        // SAFETY: the driver stores a static string, or null for a status that it does not know.
        let text = unsafe {
            let _ = self.api.cuGetErrorString(status, &mut text);
            status_text(text)
        };
        failure(&self.health, kind, text, (call, status.0))
    }
}
