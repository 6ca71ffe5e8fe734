//! Copies of rows with gaps between them.
//!
//! HIP pins pageable memory for such a copy, and where it cannot, copies nothing and reports
//! success. So those rows go through pinned memory of our own, and the call waits, as CUDA allows.

use std::ffi::{c_int, c_void};
use std::ptr::copy_nonoverlapping;
use std::sync::{Mutex, MutexGuard};

use amdrt_hip_sys::hip_full::{hipMemcpyKind, hipMemoryType, hipPointerAttribute_t, hipStream_t};

use crate::scope::{Relaxed, current_device, is_capturing};
use crate::status::{Result, Status, require};
use crate::sync::lock;

const STAGE_BYTES: usize = 4 << 20;
const ANY: hipMemcpyKind = hipMemcpyKind::hipMemcpyDefault;

/// One side of a copy.
#[derive(Clone, Copy)]
pub struct Rows {
    pub first: *mut c_void,
    /// The bytes from one row to the next.
    pub pitch: usize,
}

impl Rows {
    pub fn new(first: *const c_void, pitch: usize) -> Self {
        Self {
            first: first.cast_mut(),
            pitch,
        }
    }

    fn row(self, index: usize) -> *mut c_void {
        self.first.wrapping_byte_add(index.wrapping_mul(self.pitch))
    }
}

/// The devices and addresses of pinned buffers that no copy is using. A buffer serves only the
/// device that it was made on, since a reset of that device frees it.
fn idle_stages() -> MutexGuard<'static, Vec<(c_int, usize)>> {
    static STAGES: Mutex<Vec<(c_int, usize)>> = Mutex::new(Vec::new());
    lock(&STAGES)
}

/// Frees the idle buffers, which a reset of a device would leave dangling.
pub fn release_stages() {
    let stages: Vec<(c_int, usize)> = std::mem::take(&mut idle_stages());
    for (_, stage) in stages {
        // SAFETY: the buffer was idle, and is off the list.
        let _ = unsafe { hip!(hipHostFree(std::ptr::with_exposed_provenance_mut(stage))) };
    }
}

fn is_pageable(pointer: *const c_void) -> bool {
    let mut about: hipPointerAttribute_t = hipPointerAttribute_t::default();
    // SAFETY: HIP only looks the pointer up, and `about` is writable.
    let known: bool = unsafe { hip!(hipPointerGetAttributes(&mut about, pointer)) }.is_ok();
    !known || about.type_ == hipMemoryType::hipMemoryTypeUnregistered
}

/// Whether a copy between these on `stream` must go through [`copy`], and not straight to HIP.
///
/// # Safety
///
/// `stream` is null or live.
pub unsafe fn needs_stage(
    dst: *const c_void,
    src: *const c_void,
    stream: hipStream_t,
) -> Result<bool> {
    // SAFETY: the caller's promise.
    Ok(is_pageable(dst) != is_pageable(src) && !unsafe { is_capturing(stream) }?)
}

/// Copies `height` rows of `width` bytes, in the order of `stream`.
///
/// # Safety
///
/// Both sides hold that many rows, and `stream` is null or live.
pub unsafe fn copy(
    dst: Rows,
    src: Rows,
    width: usize,
    height: usize,
    stream: hipStream_t,
) -> Result {
    if width == 0 || height == 0 {
        return Ok(());
    }
    if width > dst.pitch.min(src.pitch) {
        /// `cudaErrorInvalidPitchValue`.
        const INVALID_PITCH: Status = Status(12);
        return Err(INVALID_PITCH);
    }
    require(!dst.first.is_null() && !src.first.is_null())?;
    // SAFETY: the caller's promise.
    unsafe {
        if height == 1 || [dst.pitch, src.pitch] == [width; 2] {
            let bytes: usize = width.checked_mul(height).ok_or(Status::INVALID_VALUE)?;
            hip!(hipMemcpyAsync(dst.first, src.first, bytes, ANY, stream))
        } else if !needs_stage(dst.first, src.first, stream)? {
            hip!(hipMemcpy2DAsync(
                dst.first, dst.pitch, src.first, src.pitch, width, height, ANY, stream
            ))
        } else if width > STAGE_BYTES {
            (0..height).try_for_each(|row| {
                hip!(hipMemcpyAsync(
                    dst.row(row),
                    src.row(row),
                    width,
                    ANY,
                    stream
                ))
            })
        } else {
            staged(dst, src, width, height, stream)
        }
    }
}

/// # Safety
///
/// As for [`copy`]. One side is pageable, and a row fits in a stage.
unsafe fn staged(dst: Rows, src: Rows, width: usize, height: usize, stream: hipStream_t) -> Result {
    let _relaxed: Relaxed = Relaxed::enter()?;
    let device: c_int = current_device()?;
    let idle: Option<usize> = (idle_stages()
        .extract_if(.., |stage| stage.0 == device)
        .next())
    .map(|(_, address)| address);
    let mut stage: Rows = Rows::new(std::ptr::with_exposed_provenance(idle.unwrap_or(0)), width);
    let upload: bool = is_pageable(src.first);
    // SAFETY: the caller's promise. The stage is this call's alone, holds `count` rows, and is
    // touched by the host only while the stream has no work on it.
    unsafe {
        if idle.is_none() {
            /// `hipHostMallocPortable`.
            const ANY_DEVICE: u32 = 1;
            hip!(hipHostMalloc(&mut stage.first, STAGE_BYTES, ANY_DEVICE))?;
        }
        let outcome: Result = (0..height)
            .step_by(STAGE_BYTES / width)
            .try_for_each(|first| {
                let count: usize = (height - first).min(STAGE_BYTES / width);
                let (dst, src) = (
                    Rows::new(dst.row(first), dst.pitch),
                    Rows::new(src.row(first), src.pitch),
                );
                let on_host = |to: Rows, from: Rows| {
                    (0..count).for_each(|row| {
                        copy_nonoverlapping::<u8>(from.row(row).cast(), to.row(row).cast(), width)
                    });
                };
                let on_device = |to: Rows, from: Rows| {
                    hip!(hipMemcpy2DAsync(
                        to.first, to.pitch, from.first, from.pitch, width, count, ANY, stream
                    ))?;
                    hip!(hipStreamSynchronize(stream))
                };
                if upload {
                    // Earlier work on the stream, such as a host function, may still write the rows.
                    hip!(hipStreamSynchronize(stream))?;
                    on_host(stage, src);
                    on_device(dst, stage)
                } else {
                    on_device(stage, src).map(|()| on_host(dst, stage))
                }
            });
        idle_stages().push((device, stage.first.expose_provenance()));
        outcome
    }
}
