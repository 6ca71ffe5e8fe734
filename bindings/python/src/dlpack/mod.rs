//! Sharing memory with other libraries through DLPack.
//!
//! A deleter can be called on any thread and at any time, and can run any Python code. So ours
//! only leaves a note, and others' are called only between calls, with no lock held.

mod abi;
mod export;
mod handover;
mod import;
mod native;
mod returned;

pub use export::export_capsule;
pub use import::{give_back_imports, import_capsule, import_stream};
pub use native::native_stream;
pub use returned::{end_quarantine, take_back_exports};

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use pyo3::exceptions::PyBufferError;

use crate::error::{CaptureError, Failure, Result, raise};
use crate::runtime::lock;

fn refuse(message: impl Into<String>) -> Failure {
    raise::<PyBufferError>(message)
}

fn refuse_in_capture(queue: &amdrt::Stream) -> Result {
    if queue.is_capturing() {
        return Err(raise::<CaptureError>(
            "an exchange through DLPack cannot be captured in a graph\nhelp: make it beforehand",
        ));
    }
    Ok(())
}

/// Notes for a later call. Finding none takes no lock.
struct Inbox<T> {
    has_notes: AtomicBool,
    notes: Mutex<Vec<T>>,
}

impl<T> Inbox<T> {
    const fn new() -> Self {
        Self {
            has_notes: AtomicBool::new(false),
            notes: Mutex::new(Vec::new()),
        }
    }

    fn post(&self, note: T) {
        lock(&self.notes).push(note);
        self.has_notes.store(true, SeqCst);
    }

    fn take(&self) -> Vec<T> {
        if !self.has_notes.load(SeqCst) {
            return Vec::new();
        }
        self.has_notes.store(false, SeqCst);
        std::mem::take(&mut lock(&self.notes))
    }
}
