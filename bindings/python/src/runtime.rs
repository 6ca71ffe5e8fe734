//! The way from Python into the runtime.
//!
//! Every call that can block or take an array's lock goes through [`detached`], and nothing in
//! there attaches to the interpreter. So no thread waits for the GIL while it holds a lock, and
//! none waits for such a lock while it holds the GIL.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::prelude::*;

use crate::dlpack;
use crate::error::{ClosedError, DeviceUnavailableError, Result, raise};

/// A wait spins, then yields, and from the second age on sleeps a small share of its age at a time.
const SPIN: Duration = Duration::from_micros(20);
const AWAKE: Duration = Duration::from_millis(1);
const LONGEST_SLEEP: Duration = Duration::from_micros(500);
const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(50);

static STARTED: AtomicBool = AtomicBool::new(false);
static FORKED: AtomicBool = AtomicBool::new(false);

/// Runs in the child of a fork, which has none of the parent's threads or GPU contexts.
#[pyfunction]
pub fn after_fork() {
    FORKED.store(STARTED.load(Relaxed), Relaxed);
    crate::exit::skip_inherited_handlers();
}

/// Whether this process was forked from one that had used a device.
pub fn is_forked() -> bool {
    FORKED.load(Relaxed)
}

pub fn refuse_if_forked() -> Result {
    if is_forked() {
        return Err(raise::<DeviceUnavailableError>(
            "this process was forked from one that had used amdrt, so it cannot use a device\n\
             help: use multiprocessing's \"spawn\" or \"forkserver\" start method",
        ));
    }
    Ok(())
}

/// Runs `work` with the GIL released. What DLPack's deleters have left to do is done around it.
pub fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    refuse_if_forked()?;
    STARTED.store(true, Relaxed);
    let result = py.detach(|| {
        dlpack::take_back_exports();
        work()
    });
    dlpack::give_back_imports(py);
    result
}

/// Asks `is_done` until it says so, or `patience` has run out. The wait began at `start`.
fn poll(
    start: Instant,
    patience: Duration,
    is_done: impl Fn() -> amdrt::Result<bool>,
) -> Result<bool> {
    let deadline = Instant::now() + patience;
    while !is_done()? {
        let now = Instant::now();
        match now - start {
            _ if now > deadline => return Ok(false),
            age if age < SPIN => std::hint::spin_loop(),
            age if age < AWAKE => std::thread::yield_now(),
            age => std::thread::sleep(LONGEST_SLEEP.min(age / 64)),
        }
    }
    Ok(true)
}

/// Waits until `is_done` says so, with the GIL released. A signal's exception ends the wait.
pub fn wait_until(py: Python<'_>, is_done: impl Fn() -> amdrt::Result<bool> + Sync) -> Result {
    let start = Instant::now();
    while !detached(py, || poll(start, BETWEEN_SIGNAL_CHECKS, &is_done))? {
        py.check_signals()?;
    }
    Ok(())
}

/// Waits for the work that is on `stream` now. Other threads could keep the stream busy for good,
/// so a wait that is not short goes on with an event.
pub fn wait_for(py: Python<'_>, stream: &amdrt::Stream) -> Result {
    let pending = detached(py, || {
        if !poll(Instant::now(), AWAKE, || stream.is_idle())? {
            return Ok(Some(stream.record()?));
        }
        // With nothing left to wait for, this only releases what the work had kept alive.
        stream.synchronize()?;
        Ok(None)
    })?;
    let Some(event) = pending else {
        return Ok(());
    };
    wait_until(py, || event.is_complete())?;
    detached(py, || match stream.is_idle()? {
        true => Ok(stream.synchronize()?),
        false => Ok(()),
    })
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// An object of the runtime. The child of a fork leaks it, since dropping it takes locks that a
/// thread of the parent may have held.
pub struct Owned<T>(ManuallyDrop<T>);

impl<T> Owned<T> {
    pub fn new(value: T) -> Self {
        Self(ManuallyDrop::new(value))
    }
}

impl<T> Deref for Owned<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        if !is_forked() {
            // SAFETY: this is the value's last use.
            unsafe { ManuallyDrop::drop(&mut self.0) }
        }
    }
}

/// An object that Python can close. Calls under way keep it until they return.
pub struct Closable<T> {
    what: &'static str,
    /// Locked only with the GIL held, and for an instant.
    value: Owned<Mutex<Option<Arc<T>>>>,
}

impl<T> Closable<T> {
    pub fn new(what: &'static str, value: impl Into<Arc<T>>) -> Self {
        let value = Owned::new(Mutex::new(Some(value.into())));
        Self { what, value }
    }

    pub fn get(&self) -> Result<Arc<T>> {
        let value = lock(&self.value).clone();
        value.ok_or_else(|| raise::<ClosedError>(format!("the {} is closed", self.what)))
    }

    pub fn close(&self) {
        let value = lock(&self.value).take();
        drop(Owned::new(value));
    }

    pub fn is_closed(&self) -> bool {
        lock(&self.value).is_none()
    }
}
