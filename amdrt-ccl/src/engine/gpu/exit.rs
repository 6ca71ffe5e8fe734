//! Ends every communicator before the process does.
//!
//! Peers still need what a rank has queued, and rank 0's hub. The libraries' threads crash if the
//! driver's exit handlers run under them. Ours runs first, and waits for the watchdogs, which have
//! time-outs.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::watchdog::Watchdog;
use crate::support::lock;

/// The C library keeps every registration, so their number is bounded.
const MOST_INSTALLED: usize = 1024;

/// The running watchdogs, each with its process: a forked child has none of their threads.
static RUNNING: Mutex<Vec<(u32, Arc<Watchdog>)>> = Mutex::new(Vec::new());

unsafe extern "C" {
    fn atexit(handler: extern "C" fn()) -> c_int;
}

/// The exit waits for a watchdog until this is dropped.
pub(super) struct Entry(Arc<Watchdog>);

impl Entry {
    pub(super) fn new(watchdog: &Arc<Watchdog>) -> Self {
        lock(&RUNNING).push((std::process::id(), Arc::clone(watchdog)));
        Self(Arc::clone(watchdog))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        lock(&RUNNING).retain(|(_, watchdog)| !Arc::ptr_eq(watchdog, &self.0));
    }
}

/// Puts the handler ahead of all that have been registered so far.
pub(super) fn renew() {
    static INSTALLED: AtomicUsize = AtomicUsize::new(0);
    if INSTALLED.fetch_add(1, Relaxed) < MOST_INSTALLED {
        // SAFETY: the handler is a plain function that does not unwind.
        let _ = unsafe { atexit(end_all) };
    }
}

extern "C" fn end_all() {
    let start: Instant = Instant::now();
    loop {
        let mut running: Vec<(u32, Arc<Watchdog>)> = lock(&RUNNING).clone();
        running.retain(|(process, watchdog)| {
            *process == std::process::id() && watchdog.holds_exit(start)
        });
        if running.is_empty() {
            return;
        }
        running.iter().for_each(|(_, watchdog)| watchdog.close());
        std::thread::sleep(Duration::from_millis(2));
    }
}
