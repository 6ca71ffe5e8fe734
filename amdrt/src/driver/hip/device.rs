//! Listing AMD GPUs, and reading HIP's statuses.

use std::ffi::c_int;

use amdrt_hip_sys::MissingSymbol;
use amdrt_hip_sys::hip::{self, Api, hipDeviceProp_tR0600, hipError_t};

use super::watchdog::Watchdog;
use crate::driver::vendor::{array_text, call, count, failure, status_text};
use crate::driver::{Found, Health, exit};
use crate::{Error, ErrorKind, Properties, Result, Target};

#[derive(Clone, Copy)]
pub(super) struct Hip {
    pub(super) api: &'static Api,
    pub(super) ordinal: c_int,
    pub(super) health: &'static Health,
    pub(super) watchdog: &'static Watchdog,
    /// Whether the bus carries atomics, which a kernel's `printf` needs.
    pub(super) host_atomics: bool,
}

pub(crate) fn enumerate() -> Result<Vec<Found>> {
    let api = hip::load()?;
    let open = |ordinal| Hip {
        api,
        ordinal,
        health: Box::leak(Box::default()),
        watchdog: Box::leak(Box::default()),
        host_atomics: false,
    };
    let (runtime, mut devices) = (open(0), 0);
    // SAFETY: the pointer is to a local.
    unsafe { call!(runtime.hipGetDeviceCount(&mut devices)) }?;
    exit::install();
    (0..devices).map(|index| open(index).describe()).collect()
}

impl Hip {
    fn describe(mut self) -> Result<Found> {
        let mut raw = hipDeviceProp_tR0600::default();
        // SAFETY: this symbol fills this version of the struct in ROCm 6 and 7. The unversioned
        // one fills an older layout.
        unsafe { call!(self.hipGetDevicePropertiesR0600(&mut raw, self.ordinal)) }?;
        self.host_atomics = raw.hostNativeAtomicSupported != 0;
        let target = Target::hip(&array_text(&raw.gcnArchName))?;
        let name = array_text(&raw.name);
        let (domain, bus, slot) = (raw.pciDomainID, raw.pciBusID, raw.pciDeviceID);
        let properties = Properties {
            // A chip that is newer than the system's list of products has no name.
            name: match name.is_empty() {
                true => format!("AMD {target}"),
                false => name,
            },
            target,
            wave_size: count(raw.warpSize),
            total_memory: raw.totalGlobalMem,
            compute_units: count(raw.multiProcessorCount),
            max_block_threads: count(raw.maxThreadsPerBlock),
            max_block: raw.maxThreadsDim.map(count),
            max_grid: raw.maxGridSize.map(count),
            max_shared_bytes: raw.sharedMemPerBlock,
            integrated: raw.integrated != 0,
            pci_bus_id: Some(format!("{domain:04x}:{bus:02x}:{slot:02x}.0")),
        };
        let driver = Box::new(self);
        Ok(Found { driver, properties })
    }

    #[inline]
    pub(super) fn check(
        &self,
        call: &'static str,
        function: impl FnOnce() -> Result<hipError_t, MissingSymbol>,
    ) -> Result<()> {
        let _call = exit::Call::begin()?;
        match function()? {
            hipError_t::hipSuccess => Ok(()),
            status => {
                // From ROCm 7 on a failure stays the thread's last error, and rocBLAS and other
                // libraries would report it as their own.
                // SAFETY: it takes no arguments.
                let _ = unsafe { self.api.hipGetLastError() };
                Err(self.error(call, status))
            }
        }
    }

    /// Runs a query, and returns whether the work has finished.
    pub(super) fn ready(
        &self,
        call: &'static str,
        query: impl FnOnce() -> Result<hipError_t, MissingSymbol>,
    ) -> Result<bool> {
        let _call = exit::Call::begin()?;
        match query() {
            Ok(hipError_t::hipErrorNotReady) => Ok(false),
            // The query may have waited, and the device been given up meanwhile.
            status => {
                self.check(call, || status)?;
                self.health.check()?;
                Ok(true)
            }
        }
    }

    /// After a fault every call returns its status, also one that has no other way to fail.
    fn has_faulted(&self) -> bool {
        // SAFETY: the pointer is to a temporary.
        unsafe { self.api.hipGetDevice(&mut 0) }
            .is_ok_and(|status| status != hipError_t::hipSuccess)
    }

    #[cold]
    fn error(&self, call: &'static str, status: hipError_t) -> Error {
        let kind = match status {
            _ if call != "hipGetDeviceCount" && self.has_faulted() => ErrorKind::DeviceLost,
            hipError_t::hipErrorOutOfMemory => ErrorKind::OutOfMemory,
            hipError_t::hipErrorNoDevice
            | hipError_t::hipErrorInvalidDevice
            | hipError_t::hipErrorNotFound => ErrorKind::NotFound,
            hipError_t::hipErrorNotSupported => ErrorKind::Unsupported,
            hipError_t::hipErrorInvalidImage
            | hipError_t::hipErrorInvalidKernelFile
            | hipError_t::hipErrorNoBinaryForGpu
            | hipError_t::hipErrorSharedObjectInitFailed
            | hipError_t::hipErrorSharedObjectSymbolNotFound => ErrorKind::InvalidBinary,
            // From a launch, with no fault, this means a block beyond the kernel's launch bounds.
            hipError_t::hipErrorLaunchFailure if call == "hipModuleLaunchKernel" => {
                ErrorKind::Driver
            }
            hipError_t::hipErrorIllegalAddress
            | hipError_t::hipErrorLaunchFailure
            | hipError_t::hipErrorLaunchTimeOut
            | hipError_t::hipErrorAssert
            | hipError_t::hipErrorECCNotCorrectable => ErrorKind::DeviceLost,
            hipError_t(900..=908) => ErrorKind::Capture,
            _ => ErrorKind::Driver,
        };
        // SAFETY: HIP returns a static string for any status.
        let text = unsafe { status_text(self.api.hipGetErrorString(status).unwrap_or_default()) };
        failure(self.health, kind, text, (call, status.0))
    }
}
