//! HIP's graphs.

use std::ffi::c_int;
use std::ptr::{null, null_mut};

use amdrt_hip_sys::hip::{dim3, hipKernelNodeParams, hipStreamCaptureMode, hipStreamCaptureStatus};

use super::Hip;
use crate::Result;
use crate::driver::vendor::call;
use crate::driver::{GraphDriver, RawGraph, RawLaunch, RawNode, RawStream};

impl GraphDriver for Hip {
    /// ROCm 7.2 starts a graph's other roots before the work ahead of it, and does not wait for its
    /// other leaves. The executor of earlier releases and of Windows drops edges of wide graphs.
    fn orders_branches(&self) -> bool {
        false
    }

    /// Some releases before ROCm 7 take such a stream for one that is not capturing.
    fn refuses_broken_captures(&self) -> bool {
        const ROCM_7: c_int = 70_000_000;
        let mut version: c_int = 0;
        // SAFETY: the pointer is to a local.
        unsafe { call!(self.hipRuntimeGetVersion(&mut version)) }.is_ok() && version >= ROCM_7
    }

    unsafe fn begin_capture(&self, stream: RawStream) -> Result<()> {
        let mode = hipStreamCaptureMode::hipStreamCaptureModeRelaxed;
        // SAFETY: the stream is this driver's.
        unsafe { call!(self.hipStreamBeginCapture(stream.0 as _, mode)) }
    }

    unsafe fn last_node(&self, stream: RawStream) -> Option<RawNode> {
        let mut status = hipStreamCaptureStatus::default();
        let (mut id, mut graph, mut nodes, mut len) = (0, null_mut(), null(), 0);
        // SAFETY: the stream is this driver's, the pointers are to locals, and `nodes` holds `len`
        // nodes until the stream's next call.
        unsafe {
            call!(self.hipStreamGetCaptureInfo_v2(
                stream.0 as _,
                &mut status,
                &mut id,
                &mut graph,
                &mut nodes,
                &mut len,
            ))
            .ok()?;
            (len == 1).then(|| RawNode(*nodes as usize))
        }
    }

    unsafe fn end_capture(&self, stream: RawStream) -> Result<RawGraph> {
        let (mut template, mut executable) = (null_mut(), null_mut());
        // SAFETY: the stream is this driver's, the pointers are to locals, and the template is
        // destroyed only if nothing was made from it.
        unsafe {
            call!(self.hipStreamEndCapture(stream.0 as _, &mut template))?;
            call!(self.hipGraphInstantiateWithFlags(&mut executable, template, 0))
                .inspect_err(|_| drop(call!(self.hipGraphDestroy(template))))?;
        }
        Ok(RawGraph {
            template: template as usize,
            executable: executable as usize,
        })
    }

    unsafe fn replay(&self, stream: RawStream, graph: RawGraph) -> Result<()> {
        // SAFETY: the trait's contract covers the handles and all that the graph uses.
        unsafe { call!(self.hipGraphLaunch(graph.executable as _, stream.0 as _)) }
    }

    unsafe fn update(&self, graph: RawGraph, node: RawNode, launch: RawLaunch<'_>) -> Result<()> {
        let dim = |[x, y, z]: [u32; 3]| dim3 { x, y, z };
        let parameters = hipKernelNodeParams {
            func: launch.function.0 as _,
            gridDim: dim(launch.config.grid),
            blockDim: dim(launch.config.block),
            sharedMemBytes: launch.config.shared_bytes as u32,
            kernelParams: launch.arguments.as_ptr() as _,
            extra: null_mut(),
        };
        let (graph, node) = (graph.executable as _, node.0 as _);
        // SAFETY: the node is this graph's, and HIP copies the arguments before it returns.
        unsafe { call!(self.hipGraphExecKernelNodeSetParams(graph, node, &parameters)) }
    }

    /// Each update takes a new piece of argument memory, which HIP frees only with the executable.
    fn update_budget(&self) -> u64 {
        1024
    }

    unsafe fn destroy(&self, graph: RawGraph) -> Result<()> {
        // SAFETY: both handles are this driver's, and no replay is pending.
        unsafe {
            call!(self.hipGraphExecDestroy(graph.executable as _))?;
            call!(self.hipGraphDestroy(graph.template as _))
        }
    }
}
