//! Which device and stream a call uses: each thread's `with` blocks, and the defaults.

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};

use pyo3::prelude::*;

use crate::device;
use crate::error::Result;
use crate::runtime::{detached, lock, refuse_if_forked};
use crate::stream::Stream;

/// One open `with` block.
struct Scope {
    /// The address of the context manager, which its `with` statement keeps alive.
    opener: usize,
    stream: Stream,
    /// In a capture, what takes this thread's work in place of `stream`.
    recorder: Option<Arc<amdrt::Stream>>,
}

thread_local! {
    static SCOPES: RefCell<Vec<Scope>> = const { RefCell::new(Vec::new()) };
}

static DEFAULT_DEVICE: OnceLock<amdrt::Device> = OnceLock::new();
static DEFAULT_STREAMS: Mutex<Vec<Stream>> = Mutex::new(Vec::new());

pub fn enter(opener: &Bound<'_, PyAny>, stream: Stream, recorder: Option<Arc<amdrt::Stream>>) {
    let scope = Scope {
        opener: opener.as_ptr() as usize,
        stream,
        recorder,
    };
    let _ = SCOPES.try_with(|scopes| scopes.borrow_mut().push(scope));
}

/// Closes the innermost block of `opener`. Generators can close blocks in any order.
pub fn exit(opener: &Bound<'_, PyAny>) {
    let opener = opener.as_ptr() as usize;
    let _ = SCOPES.try_with(|scopes| {
        let mut scopes = scopes.borrow_mut();
        let index = scopes.iter().rposition(|scope| scope.opener == opener);
        index.map(|index| scopes.remove(index))
    });
}

fn innermost<T>(pick: impl FnMut(&Scope) -> Option<T>) -> Option<T> {
    let found = SCOPES.try_with(|scopes| scopes.borrow().iter().rev().find_map(pick));
    found.ok().flatten()
}

/// The current device.
pub fn device(py: Python<'_>) -> Result<amdrt::Device> {
    let scoped = innermost(|scope| Some(scope.stream.device.clone()));
    if let Some(device) = scoped.or_else(|| DEFAULT_DEVICE.get().cloned()) {
        return Ok(device);
    }
    let device = detached(py, || Ok(amdrt::Device::new()?))?;
    Ok(DEFAULT_DEVICE.get_or_init(|| device).clone())
}

/// The stream that all threads share for `device`.
pub fn default_stream(py: Python<'_>, device: &amdrt::Device) -> Result<Stream> {
    refuse_if_forked()?;
    let mut made: Option<Stream> = None;
    loop {
        let mut streams = lock(&DEFAULT_STREAMS);
        streams.extend(made.take());
        if let Some(stream) = streams.iter().find(|stream| stream.device == *device) {
            return Ok(stream.clone());
        }
        drop(streams);
        made = Some(detached(py, || Ok(Stream::permanent(device.stream()?)))?);
    }
}

/// The current stream of `device`.
pub fn stream_of(py: Python<'_>, device: &amdrt::Device) -> Result<Stream> {
    let scoped = innermost(|scope| (scope.stream.device == *device).then(|| scope.stream.clone()));
    scoped.map_or_else(|| default_stream(py, device), Ok)
}

/// Where this thread's work for `stream` goes: to its capture, if it has one open.
pub fn queue(stream: &Stream) -> Result<Arc<amdrt::Stream>> {
    let queue = stream.queue()?;
    let recorder = innermost(|scope| (scope.stream == *stream).then(|| scope.recorder.clone())?);
    Ok(recorder.unwrap_or(queue))
}

/// Where work on `device` goes, given a call's `stream` argument.
pub fn resolve(
    py: Python<'_>,
    stream: Option<&Stream>,
    device: &amdrt::Device,
) -> Result<Arc<amdrt::Stream>> {
    match stream {
        Some(stream) => stream.require(device).and_then(|()| queue(stream)),
        None => queue(&stream_of(py, device)?),
    }
}

/// The stream that takes this thread's work for `device`, or for the current device: that of the
/// innermost `with` block, or else the device's default stream.
#[pyfunction]
#[pyo3(signature = (device = None))]
pub fn current_stream(py: Python<'_>, device: Option<&Bound<'_, PyAny>>) -> Result<Stream> {
    stream_of(py, &device::named(py, device)?)
}
