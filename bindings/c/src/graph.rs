//! Capturing and replaying graphs.

use std::mem::MaybeUninit;
use std::sync::{Arc, RwLock};

use amdrt::{Capture, Graph, LaunchConfig, Stream};

use crate::guard::call;
use crate::handle::{self, Object, exclusive, shared};
use crate::launch::argument::{amdrt_arg, with_arguments};
use crate::launch::{amdrt_kernel, amdrt_kernel_t, amdrt_launch_config};
use crate::status::{AMDRT_ERROR_CAPTURE, Failure, Result, amdrt_status};
use crate::stream::{self, amdrt_stream, amdrt_stream_t};

pub struct amdrt_graph_t(RwLock<Graph>);

/// Recorded work that replays for the cost of about one launch. It keeps the buffers, modules and
/// plans that it uses, also after their handles are destroyed.
pub type amdrt_graph = *mut amdrt_graph_t;

impl Object for amdrt_graph_t {
    const KIND: &'static str = "graph";
}

fn take_capture(stream: amdrt_stream) -> Result<Capture> {
    let stream: Arc<amdrt_stream_t> = handle::get(stream)?;
    let capture: Option<Capture> = exclusive(&stream.capture).take();
    capture.ok_or_else(|| Failure::new(AMDRT_ERROR_CAPTURE, "no capture was begun on this stream"))
}

/// Makes the stream record its work instead of running it: launches, operators, fills, copies on
/// the device and other graphs. Copies of host memory, events, callbacks and waiting fail with
/// AMDRT_ERROR_CAPTURE, which does not spoil the capture. Other streams go on as usual.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_capture_begin(stream: amdrt_stream) -> amdrt_status {
    call(|| {
        let stream: Arc<amdrt_stream_t> = handle::get(stream)?;
        let capture: &mut Option<Capture> = &mut exclusive(&stream.capture);
        if capture.is_some() || stream.stream.is_capturing() {
            let message: &str = "this stream belongs to a capture already";
            return Err(Failure::new(AMDRT_ERROR_CAPTURE, message));
        }
        *capture = Some(Capture::new(&stream.stream));
        Ok(())
    })
}

/// Ends the capture, joins its branches, and creates its graph.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_capture_end(
    stream: amdrt_stream,
    out: Option<&mut MaybeUninit<amdrt_graph>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            Ok(amdrt_graph_t(RwLock::new(take_capture(stream)?.finish()?)))
        })
    })
}

/// Ends the capture, and discards what it recorded.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_capture_cancel(stream: amdrt_stream) -> amdrt_status {
    call(|| take_capture(stream).map(drop))
}

/// Destroys the handle, without waiting. Queued replays still run.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_graph_destroy(graph: amdrt_graph) -> amdrt_status {
    call(|| handle::destroy(graph))
}

/// Queues the graph's work on any stream of its device.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_graph_replay(stream: amdrt_stream, graph: amdrt_graph) -> amdrt_status {
    call(|| {
        let stream: Stream = stream::get(stream)?;
        let graph: Arc<amdrt_graph_t> = handle::get(graph)?;
        Ok(stream.replay(&shared(&graph.0))?)
    })
}

/// Gives one recorded launch of `kernel` a new shape and arguments, as amdrt_launch takes them.
/// `nth` counts that kernel's launches from 0. Replays that are queued already keep the old ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_graph_update(
    graph: amdrt_graph,
    kernel: amdrt_kernel,
    nth: usize,
    config: amdrt_launch_config,
    args: *const amdrt_arg,
    count: usize,
) -> amdrt_status {
    call(|| {
        let graph: Arc<amdrt_graph_t> = handle::get(graph)?;
        let kernel: Arc<amdrt_kernel_t> = handle::get(kernel)?;
        let config: LaunchConfig = config.checked()?;
        let graph: &mut Graph = &mut exclusive(&graph.0);
        // SAFETY: the header asks for that many arguments, and passes the launch's conditions on.
        unsafe {
            with_arguments(args, count, |arguments| {
                graph.update(&kernel.0, nth, config, arguments)
            })
        }
    })
}
