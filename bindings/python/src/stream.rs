//! `amdrt.Stream` and `amdrt.Event`.

use std::sync::Arc;

use amdrt::Priority;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::device::{self, Device};
use crate::error::{Result, WrongDeviceError, choose, invalid, raise};
use crate::graph::Capture;
use crate::pool::Pool;
use crate::runtime::{Closable, Owned, detached, wait_for, wait_until};
use crate::{dlpack, scope};

const PRIORITIES: [(&str, Priority); 3] = [
    ("low", Priority::Low),
    ("normal", Priority::Normal),
    ("high", Priority::High),
];

/// A queue of work that a device runs in order, while Python goes on.
///
/// Streams that share an array are ordered for you. `with stream:` makes it this thread's current
/// stream. `priority` is "low", "normal" or "high", and `pool` is where its arrays come from.
#[pyclass(module = "amdrt", frozen, eq)]
#[derive(Clone)]
pub struct Stream {
    queue: Arc<Closable<amdrt::Stream>>,
    pub device: amdrt::Device,
    is_default: bool,
}

impl PartialEq for Stream {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
    }
}

impl From<amdrt::Stream> for Stream {
    fn from(stream: amdrt::Stream) -> Self {
        crate::exit::note_use_of(&stream.device());
        Self {
            device: stream.device(),
            queue: Arc::new(Closable::new("stream", stream)),
            is_default: false,
        }
    }
}

impl Stream {
    /// A stream that cannot be closed.
    pub fn permanent(stream: amdrt::Stream) -> Self {
        Self {
            is_default: true,
            ..stream.into()
        }
    }

    /// The queue itself, whatever this thread is capturing.
    pub fn queue(&self) -> Result<Arc<amdrt::Stream>> {
        self.queue.get()
    }

    pub fn require(&self, device: &amdrt::Device) -> Result {
        if self.device != *device {
            let message = format!("a stream of {} cannot work on {device}", self.device);
            return Err(raise::<WrongDeviceError>(message));
        }
        Ok(())
    }

    fn call<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(&amdrt::Stream) -> amdrt::Result<T> + Send,
    ) -> Result<T> {
        let queue = scope::queue(self)?;
        detached(py, || Ok(call(&queue)?))
    }
}

#[pymethods]
impl Stream {
    #[new]
    #[pyo3(signature = (device = None, *, priority = "normal", pool = None))]
    fn new(
        py: Python<'_>,
        device: Option<&Bound<'_, PyAny>>,
        priority: &str,
        pool: Option<&Pool>,
    ) -> Result<Self> {
        let priority = choose("priority", priority, &PRIORITIES)?;
        let device = match (device, pool) {
            (None, Some(pool)) => pool.0.device(),
            _ => device::named(py, device)?,
        };
        detached(py, || {
            let stream = amdrt::Stream::with_priority(&device, priority)?;
            Ok(match pool {
                Some(pool) => stream.with_pool(&pool.0)?.into(),
                None => stream.into(),
            })
        })
    }

    /// The device that runs this stream.
    #[getter]
    fn device(&self) -> Device {
        Device(self.device.clone())
    }

    /// The hipStream_t or CUstream as an integer, or 0 on the CPU.
    #[getter]
    fn handle(&self, py: Python<'_>) -> Result<usize> {
        self.call(py, dlpack::native_stream)
    }

    /// Whether this thread's work on the stream is being recorded into a graph.
    #[getter]
    fn is_capturing(&self) -> Result<bool> {
        Ok(scope::queue(self)?.is_capturing())
    }

    /// Waits until all work queued so far has finished.
    fn synchronize(&self, py: Python<'_>) -> Result {
        let queue = scope::queue(self)?;
        match queue.is_capturing() {
            // The runtime words the refusal.
            true => self.call(py, amdrt::Stream::synchronize),
            false => wait_for(py, &queue),
        }
    }

    /// Whether all work queued so far has finished.
    fn is_idle(&self, py: Python<'_>) -> Result<bool> {
        self.call(py, amdrt::Stream::is_idle)
    }

    /// Marks the point after all work queued so far.
    fn record(&self, py: Python<'_>) -> Result<Event> {
        Ok(Event(Owned::new(self.call(py, amdrt::Stream::record)?)))
    }

    /// Makes later work here wait for `event`. Python does not wait.
    fn wait(&self, py: Python<'_>, event: &Event) -> Result {
        self.call(py, |queue| queue.wait(&event.0))
    }

    /// A new stream whose work starts after all that is queued here. In a capture it is a branch
    /// of the graph.
    fn fork(&self, py: Python<'_>) -> Result<Self> {
        self.call(py, amdrt::Stream::fork).map(Self::from)
    }

    /// Makes later work here wait for all that is queued on `other`. Python does not wait.
    fn join(&self, py: Python<'_>, other: &Self) -> Result {
        let other = scope::queue(other)?;
        self.call(py, |queue| queue.join(&other))
    }

    /// For `with stream.capture() as graph:`, which records the block's work instead of running it.
    fn capture(&self) -> Capture {
        Capture::new(self.clone())
    }

    /// Refuses further work. What is queued still runs.
    fn close(&self) -> Result {
        if self.is_default {
            return Err(invalid("a device's default stream cannot be closed"));
        }
        self.queue.close();
        Ok(())
    }

    fn __enter__<'py>(this: Bound<'py, Self>) -> Result<Bound<'py, Self>> {
        this.get().queue()?;
        scope::enter(this.as_any(), this.get().clone(), None);
        Ok(this)
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(this: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) {
        scope::exit(this.as_any());
    }

    fn __hash__(&self) -> usize {
        Arc::as_ptr(&self.queue) as usize
    }

    fn __repr__(&self) -> String {
        let state = match (self.is_default, self.queue.is_closed()) {
            (true, _) => ", default",
            (_, true) => ", closed",
            _ => "",
        };
        format!("<amdrt.Stream on {}{state}>", self.device)
    }
}

/// A point in a stream's work, from `Stream.record`.
#[pyclass(module = "amdrt", frozen)]
pub struct Event(Owned<amdrt::Event>);

#[pymethods]
impl Event {
    /// The device whose stream recorded this.
    #[getter]
    fn device(&self) -> Device {
        Device(self.0.device())
    }

    /// Whether the work before this point has finished.
    fn is_complete(&self, py: Python<'_>) -> Result<bool> {
        detached(py, || Ok(self.0.is_complete()?))
    }

    /// Waits until the work before this point has finished.
    fn synchronize(&self, py: Python<'_>) -> Result {
        wait_until(py, || self.0.is_complete())
    }

    /// The seconds on the device from `start` to this point. It waits for both.
    fn elapsed_since(&self, py: Python<'_>, start: &Self) -> Result<f64> {
        self.synchronize(py)?;
        detached(py, || Ok(self.0.elapsed_since(&start.0)?.as_secs_f64()))
    }

    fn __repr__(&self) -> String {
        format!("<amdrt.Event on {}>", self.0.device())
    }
}
