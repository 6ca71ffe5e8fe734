//! Events that only the watchdog looks at.
//!
//! The runtime's own would not do: it lends them to threads that wait, and HIP keeps an event
//! locked while a thread waits for it.

use std::ffi::c_void;
use std::ptr::null_mut;

use amdrt::{Backend, Error, ErrorKind, Result};
use amdrt_cuda_sys::cuda::{self, CUevent, CUevent_flags, CUresult};
use amdrt_hip_sys::hip::{self, hipError_t, hipEvent_t};

pub(super) enum Event {
    Hip(&'static hip::Api, hipEvent_t),
    Cuda(&'static cuda::Api, CUevent),
}

// SAFETY: an event is not tied to a thread.
unsafe impl Send for Event {}

/// Success is 0 for both vendors.
fn check(call: &'static str, status: u32) -> Result<()> {
    match status {
        0 => Ok(()),
        _ => Err(
            Error::new(ErrorKind::Driver, "the GPU failed during a collective")
                .with_call(call, status.into()),
        ),
    }
}

impl Event {
    /// Makes an event on the current device.
    pub(super) fn new(backend: Backend) -> Result<Self> {
        if backend == Backend::Hip {
            let (api, mut event): (&hip::Api, hipEvent_t) = (hip::load()?, null_mut());
            // SAFETY: the pointer is to a local.
            let status =
                unsafe { api.hipEventCreateWithFlags(&mut event, hip::hipEventDisableTiming) }?;
            return check("hipEventCreateWithFlags", status.0).map(|()| Self::Hip(api, event));
        }
        let (api, mut event): (&cuda::Api, CUevent) = (cuda::load()?, null_mut());
        // SAFETY: the pointer is to a local.
        let status =
            unsafe { api.cuEventCreate(&mut event, CUevent_flags::CU_EVENT_DISABLE_TIMING.0) }?;
        check("cuEventCreate", status.0).map(|()| Self::Cuda(api, event))
    }

    /// # Safety
    ///
    /// `stream` is a native stream of this event's device.
    pub(super) unsafe fn record(&self, stream: *mut c_void) -> Result<()> {
        // SAFETY: the event is live, and the caller promises the rest.
        unsafe {
            match *self {
                Self::Hip(api, event) => check(
                    "hipEventRecord",
                    api.hipEventRecord(event, stream.cast())?.0,
                ),
                Self::Cuda(api, event) => {
                    check("cuEventRecord", api.cuEventRecord(event, stream.cast())?.0)
                }
            }
        }
    }

    pub(super) fn is_complete(&self) -> Result<bool> {
        // SAFETY: the event is live.
        unsafe {
            match *self {
                Self::Hip(api, event) => match api.hipEventQuery(event)? {
                    hipError_t::hipErrorNotReady => Ok(false),
                    status => check("hipEventQuery", status.0).map(|()| true),
                },
                Self::Cuda(api, event) => match api.cuEventQuery(event)? {
                    CUresult::CUDA_ERROR_NOT_READY => Ok(false),
                    status => check("cuEventQuery", status.0).map(|()| true),
                },
            }
        }
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        // SAFETY: the event is ours, and may be destroyed while it is pending. A failure leaks it.
        unsafe {
            match *self {
                Self::Hip(api, event) => _ = api.hipEventDestroy(event),
                Self::Cuda(api, event) => _ = api.cuEventDestroy_v2(event),
            }
        }
    }
}
