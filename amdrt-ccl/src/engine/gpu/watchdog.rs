//! The thread that follows a communicator's work, and ends the communicator.
//!
//! A collective's kernel waits for its peers for ever. Aborting releases it, but the stream then
//! goes on as if the buffers were right. So the device is marked as lost first.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::Thread;
use std::time::{Duration, Instant};

use amdrt::interop::{between_captures, check_device, lose_device};
use amdrt::{Device, Error, Result};

use super::event::Event;
use super::library::{Library, Native};
use super::{exit, make_current};
use crate::group::Link;
use crate::support::{Deadline, broken, lock, spawn, summary};

const INTERVAL: Duration = Duration::from_millis(50);

/// An aborted kernel passes nonsense to its neighbours, whose kernels then finish. This is the
/// time that they have to hear of the failure before it can.
const NOTICE: Duration = Duration::from_secs(1);

/// How long ending a communicator may take. The library can wait for the other ranks to end theirs.
const PARTING: Duration = Duration::from_secs(10);

/// How long the end of a communicator and the building of a graph may wait for each other. RCCL
/// calls `hipDeviceSynchronize` then, and carries on if a capture makes that fail.
const COURTESY: Duration = Duration::from_secs(2);

pub(super) struct Watchdog {
    pub(super) library: &'static dyn Library,
    link: Arc<Link>,
    /// Locked for each call into the library. It is `None` before the start and after the end.
    native: Mutex<Option<Native>>,
    device: Device,
    /// How long rank 0's exit waits for the other ranks to leave.
    linger: Duration,
    state: Mutex<State>,
    thread: OnceLock<Thread>,
    /// Set once no work is left to wait for.
    parting: OnceLock<Deadline>,
}

#[derive(Default)]
struct State {
    /// Unfinished work, oldest first.
    running: VecDeque<Work>,
    spare_events: Vec<Event>,
    /// No more work is taken.
    closed: bool,
}

struct Work {
    /// `None` while it is being queued, and for good if that fails.
    end: Option<Event>,
    deadline: Deadline,
}

impl Watchdog {
    pub(super) fn start(
        library: &'static dyn Library,
        link: &Arc<Link>,
        device: &Device,
        linger: Duration,
    ) -> Result<Arc<Self>> {
        let watchdog: Arc<Self> = Arc::new(Self {
            library,
            link: Arc::clone(link),
            native: Mutex::default(),
            device: device.clone(),
            linger,
            state: Mutex::default(),
            thread: OnceLock::new(),
            parting: OnceLock::new(),
        });
        let (entry, own): (exit::Entry, Arc<Self>) =
            (exit::Entry::new(&watchdog), Arc::clone(&watchdog));
        let thread: Thread = spawn("amdrt-ccl-watchdog", move || {
            own.run();
            drop(entry);
        })?;
        watchdog.thread.get_or_init(|| thread);
        Ok(watchdog)
    }

    /// Has `ask` make a request of the library, and waits until that has been carried out or the
    /// group has failed. Nothing else uses the communicator meanwhile.
    pub(super) fn request(
        &self,
        ask: impl FnOnce(&mut Option<Native>) -> Result<()>,
    ) -> Result<()> {
        /// Starting a kernel takes less than this, and connecting ranks far longer.
        const EAGER: Duration = Duration::from_millis(1);
        let slot: &mut Option<Native> = &mut lock(&self.native);
        if self.parting.get().is_some() {
            return Err(self.closed());
        }
        ask(slot)?;
        let native: Native = slot.ok_or_else(|| broken("the library made no communicator"))?;
        let eager: Deadline = Deadline::after(EAGER);
        // SAFETY: the communicator is live, and its lock is held.
        while !unsafe { self.library.is_ready(native) }? {
            self.link.check()?;
            match eager.has_passed() {
                true => std::thread::sleep(EAGER / 4),
                false => std::thread::yield_now(),
            }
        }
        Ok(())
    }

    fn closed(&self) -> Error {
        (self.link.check().err()).unwrap_or_else(|| broken("the process is exiting"))
    }

    /// Has `queue` put work on `stream`, which is a native stream of the device, and follows it.
    pub(super) fn watch(
        &self,
        stream: *mut c_void,
        timeout: Duration,
        queue: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let mut state: MutexGuard<'_, State> = lock(&self.state);
        if state.closed {
            return Err(self.closed());
        }
        let end: Event =
            (state.spare_events.pop()).map_or_else(|| Event::new(self.device.backend()), Ok)?;
        // First, so that the watchdog never takes the communicator for idle meanwhile.
        let deadline: Deadline = Deadline::after(timeout);
        state.running.push_back(Work {
            end: None,
            deadline,
        });
        drop(state);

        // SAFETY: the stream is this device's.
        if let Err(error) = queue().and_then(|()| unsafe { end.record(stream) }) {
            // Some of the work may be on the stream, or may still get there.
            return Err(self.lose(&self.link.failure().unwrap_or_else(|| summary(&error))));
        }
        if let Some(work) = lock(&self.state).running.back_mut() {
            work.end = Some(end);
        }
        Ok(())
    }

    /// Takes no more work, and ends the communicator after what it has.
    pub(super) fn close(&self) {
        lock(&self.state).closed = true;
        self.thread.get().map(Thread::unpark);
    }

    /// Whether an exit that began at `start` must still wait, for this rank's work, for the
    /// library, or for ranks that need this process's hub.
    pub(super) fn holds_exit(&self, start: Instant) -> bool {
        !self.parting.get().is_some_and(Deadline::has_passed)
            || (self.link.serves_others() && start.elapsed() < self.linger)
    }

    fn run(&self) {
        if let Err(error) = make_current(&self.device) {
            self.link.give_up(&error);
        }
        let failure: Option<String> = loop {
            if let Err(error) = self.inspect() {
                self.link.give_up(&error);
            }
            let failure: Option<String> = self.link.failure();
            let mut state: MutexGuard<'_, State> = lock(&self.state);
            state.closed |= failure.is_some();
            if failure.is_some() || (state.closed && state.running.is_empty()) {
                break failure.filter(|_| !state.running.is_empty());
            }
            drop(state);
            std::thread::park_timeout(INTERVAL);
        };
        if let Some(reason) = failure {
            self.lose(&reason);
            std::thread::sleep(NOTICE);
        }
        self.end();
        // An exit waits only for the watchdogs that run.
        while self.link.serves_others() {
            std::thread::sleep(INTERVAL);
        }
    }

    /// Forgets the work that has finished, and fails if the rest never will.
    fn inspect(&self) -> Result<()> {
        let state: &mut State = &mut lock(&self.state);
        while let Some(Work { end, deadline }) = state.running.front() {
            // Another group's abort lets this work run on nonsense, and send that to its peers.
            check_device(&self.device)?;
            if !end.as_ref().map_or(Ok(false), Event::is_complete)? {
                if deadline.has_passed() {
                    let timeout: Duration = deadline.timeout;
                    return Err(broken(format!(
                        "the work did not finish within {timeout:?}"
                    )));
                }
                return match self.native.try_lock().as_deref() {
                    // SAFETY: the communicator is live, and its lock is held.
                    Ok(&Some(native)) => unsafe { self.library.is_ready(native) }.map(drop),
                    // Whoever holds it is asking the same.
                    _ => Ok(()),
                };
            }
            (state.spare_events).extend(state.running.pop_front().and_then(|work| work.end));
            if let Some(next) = state.running.front_mut() {
                next.deadline = Deadline::after(next.deadline.timeout);
            }
        }
        Ok(())
    }

    fn lose(&self, reason: &str) -> Error {
        lose_device(&self.device, &format!("a collective was cut off: {reason}"))
    }

    /// Nobody is left to hear of a failure here, which at worst leaks the communicator.
    fn end(&self) {
        self.parting.get_or_init(|| Deadline::after(PARTING));
        let is_sound: bool = self.link.failure().is_none();
        self.link.leave();
        // This waits for a call that is under way: an abort would free what that is using.
        let native: Option<Native> = lock(&self.native).take();
        if let Some(native) = native {
            // SAFETY: this thread has taken the only handle, and ends the communicator once.
            _ = between_captures(COURTESY, || unsafe {
                match is_sound && self.flush(native).unwrap_or(false) {
                    true => self.library.destroy(native),
                    false => self.library.abort(native),
                }
            });
        }
        // Here and not in a drop, which could come inside a callback or after the driver's exit.
        let state: &mut State = &mut lock(&self.state);
        state.running.clear();
        state.spare_events.clear();
    }

    /// Returns whether the library finished its part in time.
    ///
    /// # Safety
    ///
    /// The communicator is live, and this thread's alone.
    unsafe fn flush(&self, native: Native) -> Result<bool> {
        let deadline: Deadline = Deadline::after(PARTING / 2);
        // SAFETY: the caller's promise.
        unsafe {
            self.library.finalize(native)?;
            while !self.library.is_ready(native)? {
                if deadline.has_passed() {
                    return Ok(false);
                }
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        Ok(true)
    }
}
