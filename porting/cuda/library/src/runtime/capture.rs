//! Recording a stream's work as a graph.

use std::cell::RefCell;
use std::ffi::{c_uint, c_ulonglong};
use std::ptr::{null, null_mut};
use std::sync::atomic::{AtomicBool, Ordering};

use amdrt_hip_sys::hip_full::{
    hipGraph_t, hipGraphNode_t, hipStreamCaptureMode, hipStreamCaptureStatus,
};

use super::Runtime;
use super::graph::{Edge, ordinary};
use crate::status::{Result, Status, put};
use crate::stream::Stream;

thread_local! {
    /// The edges that `cudaStreamGetCaptureInfo` last pointed this thread to.
    static EDGES: RefCell<Vec<Edge>> = const { RefCell::new(Vec::new()) };
}

static HAS_CAPTURED: AtomicBool = AtomicBool::new(false);

/// Whether the program has ever begun a capture. If not, HIP need not be asked about a stream.
pub fn has_captured() -> bool {
    HAS_CAPTURED.load(Ordering::Relaxed)
}

fn prepare() {
    HAS_CAPTURED.store(true, Ordering::Relaxed);
    crate::fft::prepare_for_capture();
}

export! { Runtime;
    fn cudaStreamBeginCapture(stream: Stream, mode: hipStreamCaptureMode) per_thread(stream) {
        prepare();
        hip!(hipStreamBeginCapture(stream.hip(), mode))
    }

    fn cudaStreamBeginCaptureToGraph(
        stream: Stream, graph: hipGraph_t, after: *const hipGraphNode_t, edges: *const Edge,
        count: usize, mode: hipStreamCaptureMode,
    ) per_thread(stream) {
        ordinary(edges, count)?;
        prepare();
        hip!(hipStreamBeginCaptureToGraph(stream.hip(), graph, after, null(), count, mode))
    }

    fn cudaStreamEndCapture(stream: Stream, graph: *mut hipGraph_t) per_thread(stream) {
        const INVALIDATED: Status = Status(901);
        let outcome: Result = hip!(hipStreamEndCapture(stream.hip(), graph));
        if outcome == Err(INVALIDATED) {
            // HIP leaves the stream unusable until a capture on it has ended well.
            let mut empty: hipGraph_t = null_mut();
            hip!(hipStreamBeginCapture(stream.hip(), hipStreamCaptureMode::hipStreamCaptureModeRelaxed))
                .and_then(|()| hip!(hipStreamEndCapture(stream.hip(), &mut empty)))
                .and_then(|()| hip!(hipGraphDestroy(empty)))?;
        }
        outcome
    }

    fn cudaStreamIsCapturing(stream: Stream, status: *mut hipStreamCaptureStatus) per_thread(stream) {
        hip!(hipStreamIsCapturing(stream.hip(), status))
    }

    fn cudaStreamGetCaptureInfo(
        stream: Stream, status: *mut hipStreamCaptureStatus, id: *mut c_ulonglong,
        graph: *mut hipGraph_t, after: *mut *const hipGraphNode_t, edges: *mut *const Edge,
        count: *mut usize,
    ) per_thread(stream) {
        let (mut nodes, mut length): (*const hipGraphNode_t, usize) = (null(), 0);
        hip!(hipStreamGetCaptureInfo_v2(stream.hip(), status, id, graph, &mut nodes, &mut length))?;
        // Each of these is optional.
        let _ = (put(after, nodes), put(count, length));
        if !edges.is_null() {
            EDGES.with_borrow_mut(|list| {
                list.resize(length.max(list.len()), Edge::default());
                put(edges, list.as_ptr())
            })?;
        }
        Ok(())
    }

    fn cudaStreamUpdateCaptureDependencies(
        stream: Stream, after: *mut hipGraphNode_t, edges: *const Edge, count: usize, flags: c_uint,
    ) per_thread(stream) {
        ordinary(edges, count)?;
        hip!(hipStreamUpdateCaptureDependencies(stream.hip(), after, count, flags))
    }

    fn cudaThreadExchangeStreamCaptureMode(mode: *mut hipStreamCaptureMode) {
        hip!(hipThreadExchangeStreamCaptureMode(mode))
    }
}
