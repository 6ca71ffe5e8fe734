//! `amdrt.Graph`, and the `with` block that records one.

use std::sync::{Arc, Mutex, OnceLock, RwLock};

use pyo3::prelude::*;

use crate::device::Device;
use crate::error::{CaptureError, Result, raise};
use crate::memory::hold_off_calls;
use crate::runtime::{Closable, Owned, detached, lock, refuse_if_forked};
use crate::scope;
use crate::stream::Stream;

/// Shared while the driver's graph is built, which a wait for the whole device would break.
pub static BUILDING: RwLock<()> = RwLock::new(());

/// Recorded work, which a stream replays for the cost of about one launch.
///
/// It comes from `with amdrt.capture() as graph:`, and keeps alive the memory and code that it uses.
#[pyclass(module = "amdrt", frozen)]
pub struct Graph {
    device: amdrt::Device,
    /// Set when the `with` block ends well.
    graph: Closable<OnceLock<amdrt::Graph>>,
}

#[pymethods]
impl Graph {
    /// The device that the graph runs on.
    #[getter]
    fn device(&self) -> Device {
        Device(self.device.clone())
    }

    /// Queues the recorded work. In a capture, it copies that work into the new graph.
    #[pyo3(signature = (stream = None))]
    fn replay(&self, py: Python<'_>, stream: Option<&Stream>) -> Result {
        let slot = self.graph.get()?;
        let graph = slot.get().ok_or_else(|| {
            raise::<CaptureError>("the graph's capture is still under way, or has failed")
        })?;
        let queue = scope::resolve(py, stream, &self.device)?;
        detached(py, || {
            let _no_import_is_in_use = hold_off_calls();
            Ok(queue.replay(graph)?)
        })
    }

    /// Lets go of all that the graph holds. Queued replays still run.
    fn close(&self) {
        self.graph.close();
    }

    fn __repr__(&self) -> String {
        format!("<amdrt.Graph on {}>", self.device)
    }
}

/// The context manager that `Stream.capture` returns.
#[pyclass(module = "amdrt", frozen)]
pub struct Capture {
    stream: Stream,
    open: Owned<Mutex<Option<Recording>>>,
}

struct Recording {
    capture: amdrt::Capture,
    graph: Arc<OnceLock<amdrt::Graph>>,
}

impl Capture {
    pub fn new(stream: Stream) -> Self {
        let open = Owned::new(Mutex::new(None));
        Self { stream, open }
    }
}

#[pymethods]
impl Capture {
    fn __enter__(this: &Bound<'_, Self>) -> Result<Graph> {
        refuse_if_forked()?;
        let Self { stream, open } = this.get();
        let queue = scope::queue(stream)?;
        let mut open = lock(open);
        if queue.is_capturing() || open.is_some() {
            return Err(raise::<CaptureError>("the stream is already capturing"));
        }
        let capture = amdrt::Capture::new(&queue);
        let recorder = Arc::new(capture.stream().clone());
        scope::enter(this.as_any(), stream.clone(), Some(recorder));
        let graph = Arc::new(OnceLock::new());
        let made = Graph {
            device: stream.device.clone(),
            graph: Closable::new("graph", Arc::clone(&graph)),
        };
        *open = Some(Recording { capture, graph });
        Ok(made)
    }

    #[pyo3(signature = (kind, _error, _traceback, /))]
    fn __exit__(
        this: &Bound<'_, Self>,
        kind: &Bound<'_, PyAny>,
        _error: &Bound<'_, PyAny>,
        _traceback: &Bound<'_, PyAny>,
    ) -> Result {
        scope::exit(this.as_any());
        let recording = lock(&this.get().open).take();
        match recording {
            Some(Recording { capture, graph }) if kind.is_none() => detached(this.py(), || {
                let _building = BUILDING.read();
                let built = capture.finish()?;
                graph.get_or_init(|| built);
                Ok(())
            }),
            _ => Ok(()),
        }
    }
}
