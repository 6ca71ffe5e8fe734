//! `cublasHandle_t`: its life, its settings, and running a routine under them.

use std::ffi::{CStr, c_int, c_uint, c_void};
use std::ptr::null_mut;
use std::sync::{Mutex, MutexGuard};

use amdrt::Device;
use amdrt_blas::{Engine, Options, Route};
use amdrt_hip_sys::rocblas_full::{
    self, Api, rocblas_atomics_mode, rocblas_handle, rocblas_pointer_mode,
};

use super::builtin::{Builtin, Call};
use super::lane::Lane;
use super::status::{Blas, Failure, Result, check};
use crate::runtime::bodies::has_captured;
use crate::scope::{Relaxed, current_device, is_capturing};
use crate::status::{Status, explain, put, require};
use crate::stream::Stream;
use crate::sync;

/// Past this many streams, a handle waits for the device and reuses the oldest lane that no graph has.
const LANES: usize = 16;
const LARGEST_WORKSPACE: usize = 4 << 30;

/// A `cublasHandle_t` points to one. Threads may share it, which rocBLAS's do not allow.
pub type Handle = Mutex<State>;

pub struct State {
    stream: Stream,
    /// Whether scalars are in device memory.
    pub on_device: bool,
    math: c_uint,
    atomics: c_uint,
    backend: Backend,
}

enum Backend {
    Rocblas {
        api: &'static Api,
        lanes: Vec<Lane>,
        workspace_bytes: usize,
    },
    /// With the reason that rocBLAS cannot be used.
    Builtin(Builtin, Route),
}

/// # Safety
///
/// `handle` is null or lives for `'a`.
#[inline]
pub unsafe fn lock<'a>(handle: *const Handle) -> Result<MutexGuard<'a, State>> {
    // SAFETY: the caller's promise.
    let handle: &Handle = unsafe { handle.as_ref() }.ok_or(Failure::NotInitialized)?;
    Ok(sync::lock(handle))
}

impl Backend {
    fn new() -> Result<Self> {
        let _relaxed: Relaxed = Relaxed::enter()?;
        let device: Device = Device::open(&format!("hip:{}", current_device()?))?;
        // This looks at rocBLAS's files, since a call to it on the wrong chip aborts the process.
        let route: Route = Options::new().route(&device)?;
        if route.engine() != Engine::Rocblas {
            return Ok(Self::Builtin(Builtin::new(&device)?, route));
        }
        let api: &Api = rocblas_full::load().map_err(Status::from)?;
        // Kernels that split the inner dimension through memory are mostly tuned for Instinct.
        let instinct: bool = device.target().to_string().starts_with("gfx9");
        let workspace_bytes: usize = if instinct { 32 << 20 } else { 4 << 20 };
        Ok(Self::Rocblas {
            api,
            lanes: vec![Lane::new(api, workspace_bytes)?],
            workspace_bytes,
        })
    }
}

impl State {
    /// How to call the built-in kernels, if those are what the handle runs on.
    pub fn builtin(&self) -> Option<Call<'_>> {
        match &self.backend {
            Backend::Builtin(builtin, _) => Some(builtin.call(self.stream.hip(), self.on_device)),
            Backend::Rocblas { .. } => None,
        }
    }

    /// Calls rocBLAS on the handle's stream, again if it asks for more workspace.
    ///
    /// # Safety
    ///
    /// The handle's stream is live.
    pub unsafe fn rocblas(
        &mut self,
        name: &str,
        call: impl Fn(&Api, rocblas_handle) -> Result,
    ) -> Result {
        let (api, lanes, bytes) = match &mut self.backend {
            Backend::Rocblas {
                api,
                lanes,
                workspace_bytes,
            } => (*api, lanes, *workspace_bytes),
            Backend::Builtin(_, route) => {
                explain(format_args!(
                    "{name} needs rocBLAS, but this GPU uses {route}"
                ));
                return Err(Failure::ArchMismatch);
            }
        };
        // rocBLAS loads code on first use, which may be in a capture.
        let _relaxed: Relaxed = Relaxed::enter()?;
        let key: usize = self.stream.key();
        // SAFETY: the stream is live.
        let capturing: bool = has_captured() && unsafe { is_capturing(self.stream.hip()) }?;
        let index: usize = match lanes.iter().position(|lane| lane.key == key) {
            Some(index) => index,
            None => {
                // SAFETY: the stream is live, and the lane is new or the device has gone idle.
                unsafe {
                    let oldest: Option<usize> = lanes.iter().position(|lane| !lane.in_graph);
                    let full: bool = lanes.iter().filter(|lane| !lane.in_graph).count() >= LANES;
                    let mut lane: Lane = match oldest {
                        Some(oldest)
                            if full && !capturing && hip!(hipDeviceSynchronize()).is_ok() =>
                        {
                            lanes.remove(oldest)
                        }
                        _ => Lane::new(api, bytes)?,
                    };
                    lane.bind(self.stream.hip(), key)?;
                    lanes.push(lane);
                }
                lanes.len() - 1
            }
        };
        let lane: &mut Lane = &mut lanes[index];
        lane.in_graph |= capturing;
        // SAFETY: the lane's handle is live, and both libraries number these modes alike.
        unsafe {
            check(
                api.rocblas_set_pointer_mode(lane.raw, rocblas_pointer_mode(self.on_device.into())),
            )?;
            check(api.rocblas_set_atomics_mode(lane.raw, rocblas_atomics_mode(self.atomics)))?;
        }
        loop {
            match call(api, lane.raw) {
                Err(Failure::AllocFailed) if lane.workspace_bytes < LARGEST_WORKSPACE => {
                    lane.grow(lane.workspace_bytes * 2)?;
                }
                outcome => return outcome,
            }
        }
    }
}

/// rocBLAS's own major, minor and patch numbers.
fn version() -> Result<[c_int; 3]> {
    let api: &Api = rocblas_full::load().map_err(Status::from)?;
    let mut text: [u8; 256] = [0; 256];
    // SAFETY: it writes no more than the length that it is given.
    check(unsafe { api.rocblas_get_version_string(text.as_mut_ptr().cast(), text.len()) })?;
    Ok(crate::version::parts(
        CStr::from_bytes_until_nul(&text).unwrap_or_default(),
    ))
}

export! { Blas;
    fn cublasCreate_v2(handle: *mut *mut Handle) {
        put(handle, null_mut())?;
        let backend: Backend = Backend::new()?;
        let state: State = State { stream: Stream::NULL, on_device: false, math: 0, atomics: 0, backend };
        Ok(put(handle, Box::into_raw(Box::new(Mutex::new(state))))?)
    }

    fn cublasDestroy_v2(handle: *mut Handle) {
        drop(lock(handle)?);
        let _relaxed: Option<Relaxed> = Relaxed::enter().ok();
        drop(Box::from_raw(handle));
        Ok(())
    }

    fn cublasGetVersion_v2(_handle: *const Handle, target: *mut c_int) {
        let [major, minor, patch] = version()?;
        Ok(put(target, major * 10000 + minor * 100 + patch)?)
    }

    fn cublasGetProperty(part: c_uint, target: *mut c_int) {
        Ok(put(target, *version()?.get(part as usize).ok_or(Failure::InvalidValue)?)?)
    }

    fn cublasSetStream_v2(handle: *const Handle, stream: Stream) {
        lock(handle)?.stream = stream;
        Ok(())
    }

    fn cublasGetStream_v2(handle: *const Handle, stream: *mut Stream) {
        Ok(put(stream, lock(handle)?.stream)?)
    }

    fn cublasSetPointerMode_v2(handle: *const Handle, mode: c_uint) {
        require(mode <= 1)?;
        lock(handle)?.on_device = mode == 1;
        Ok(())
    }

    fn cublasGetPointerMode_v2(handle: *const Handle, mode: *mut c_uint) {
        Ok(put(mode, lock(handle)?.on_device.into())?)
    }

    /// Each mode only allows less precision, so computing in full meets them all.
    fn cublasSetMathMode(handle: *const Handle, mode: c_uint) {
        require(mode < 32)?;
        lock(handle)?.math = mode;
        Ok(())
    }

    fn cublasGetMathMode(handle: *const Handle, mode: *mut c_uint) { Ok(put(mode, lock(handle)?.math)?) }

    fn cublasSetAtomicsMode(handle: *const Handle, mode: c_uint) {
        require(mode <= 1)?;
        lock(handle)?.atomics = mode;
        Ok(())
    }

    fn cublasGetAtomicsMode(handle: *const Handle, mode: *mut c_uint) {
        Ok(put(mode, lock(handle)?.atomics)?)
    }

    /// The memory is left unused: it was sized for cuBLAS, and each lane has its own.
    fn cublasSetWorkspace_v2(handle: *const Handle, workspace: *mut c_void, _bytes: usize) {
        drop(lock(handle)?);
        Ok(require(workspace.addr().is_multiple_of(256))?)
    }
}
