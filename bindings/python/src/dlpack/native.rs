//! Ordering our streams with those of other libraries, through the vendors' own calls.

use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use amdrt::{Backend, Error, ErrorKind, Result};
use amdrt_cuda_sys::cuda::{self, CUevent_flags};
use amdrt_hip_sys::hip;

/// Calls a function of a vendor's table, whose status is zero for success.
macro_rules! call {
    ($api:ident.$function:ident($($argument:expr),*)) => {
        match $api.$function($($argument),*).map(|status| i64::from(status.0)) {
            Ok(0) => Ok(()),
            Ok(code) => {
                let error = Error::new(ErrorKind::Driver, "cannot order shared memory's uses");
                Err(error.with_call(stringify!($function), code))
            }
            Err(missing) => Err(Error::from(missing)),
        }
    };
}

/// The `hipStream_t` or `CUstream` behind `queue`, or 0 on the CPU.
pub fn native_stream(queue: &amdrt::Stream) -> Result<usize> {
    let handle = Arc::new(AtomicUsize::new(0));
    let found = Arc::clone(&handle);
    // SAFETY: nothing is queued.
    unsafe {
        queue.outside_capture().enqueue(&[], move |context| {
            found.store(context.native_stream() as usize, Relaxed);
            Ok(())
        })
    }?;
    Ok(handle.load(Relaxed))
}

/// Makes later work on `waiter` wait for what is queued on `first`.
///
/// # Safety
///
/// Both are live streams of the current device, which is a GPU of `backend`. 0 is the null stream.
pub unsafe fn order(backend: Backend, first: usize, waiter: usize) -> Result<()> {
    if backend == Backend::Hip {
        let (api, mut event) = (hip::load()?, null_mut());
        // SAFETY: the caller vouches for the streams. A destroyed event lasts until it is reached.
        unsafe {
            call!(api.hipEventCreateWithFlags(&mut event, hip::hipEventDisableTiming))?;
            let ordered = call!(api.hipEventRecord(event, first as _))
                .and_then(|()| call!(api.hipStreamWaitEvent(waiter as _, event, 0)));
            ordered.and(call!(api.hipEventDestroy(event)))
        }
    } else {
        let (api, mut event) = (cuda::load()?, null_mut());
        // SAFETY: as above.
        unsafe {
            call!(api.cuEventCreate(&mut event, CUevent_flags::CU_EVENT_DISABLE_TIMING.0))?;
            let ordered = call!(api.cuEventRecord(event, first as _))
                .and_then(|()| call!(api.cuStreamWaitEvent(waiter as _, event, 0)));
            ordered.and(call!(api.cuEventDestroy_v2(event)))
        }
    }
}

/// Blocks until the streams of every library are idle on the GPU of `queue`.
pub fn wait_for_all_libraries(queue: &amdrt::Stream) -> Result<()> {
    let _no_graph_is_built = crate::graph::BUILDING.write();
    // SAFETY: nothing is queued, and the calls take no arguments.
    unsafe {
        queue.enqueue(&[], |context| match context.device().backend() {
            Backend::Hip => {
                let api = hip::load()?;
                call!(api.hipDeviceSynchronize())
            }
            _ => {
                let api = cuda::load()?;
                call!(api.cuCtxSynchronize())
            }
        })
    }
}
