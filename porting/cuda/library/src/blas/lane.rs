//! A rocBLAS handle and its workspace, for one stream.
//!
//! Programs move a cuBLAS handle between streams freely. A rocBLAS handle that did so would let
//! those streams race on its workspace.

use std::ffi::c_void;
use std::ptr::null_mut;

use amdrt_hip_sys::hip_full::hipStream_t;
use amdrt_hip_sys::rocblas_full::{Api, rocblas_handle};

use super::status::{Result, check};
use crate::runtime::memory::with_room;

pub struct Lane {
    api: &'static Api,
    pub raw: rocblas_handle,
    /// Tells the stream apart from others.
    pub key: usize,
    /// Whether a graph has its workspace. It may be replayed at any time, so the lane stays put.
    pub in_graph: bool,
    /// The last is in use. Queued work and graphs may still use the others.
    workspaces: Vec<*mut c_void>,
    pub workspace_bytes: usize,
}

impl Lane {
    /// Makes one on the current device, which rocBLAS must have code for.
    pub fn new(api: &'static Api, workspace_bytes: usize) -> Result<Self> {
        let mut raw: rocblas_handle = null_mut();
        // SAFETY: `raw` is writable.
        check(unsafe { api.rocblas_create_handle(&mut raw) })?;
        let mut lane: Self = Self {
            api,
            raw,
            key: 0,
            in_graph: false,
            workspaces: Vec::new(),
            workspace_bytes: 0,
        };
        // Left to itself, rocBLAS would take memory from ROCm's unreliable pools.
        lane.grow(workspace_bytes)?;
        Ok(lane)
    }

    /// # Safety
    ///
    /// `stream` is null or live, and the lane's earlier work is done.
    pub unsafe fn bind(&mut self, stream: hipStream_t, key: usize) -> Result {
        // SAFETY: the caller's promise.
        check(unsafe { self.api.rocblas_set_stream(self.raw, stream) })?;
        self.key = key;
        Ok(())
    }

    pub fn grow(&mut self, bytes: usize) -> Result {
        let mut workspace: *mut c_void = null_mut();
        // SAFETY: `workspace` is writable.
        with_room(|| unsafe { hip!(hipMalloc(&mut workspace, bytes)) })?;
        self.workspaces.push(workspace);
        self.workspace_bytes = bytes;
        // SAFETY: the memory lives as long as the handle.
        check(unsafe { self.api.rocblas_set_workspace(self.raw, workspace, bytes) })
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        // SAFETY: all are the lane's own, and `hipFree` waits for the work that uses them.
        unsafe {
            for &workspace in &self.workspaces {
                let _ = hip!(hipFree(workspace));
            }
            let _ = self.api.rocblas_destroy_handle(self.raw);
        }
    }
}
