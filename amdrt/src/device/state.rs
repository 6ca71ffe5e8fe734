//! Everything that the runtime keeps for one device, for as long as the process lives.

use std::cell::Cell;
use std::fmt;
use std::sync::{Mutex, MutexGuard, RwLock};

use crate::driver::{Driver, Found};
use crate::graph::Lane;
use crate::memory::{Pools, Staging};
use crate::stream::in_callback;
use crate::sync::lock;
use crate::track::{EventPool, RetireList, Timelines};
use crate::{Backend, Error, ErrorKind, Properties, Result};

/// Up to this many retired objects wait for the device to fall idle.
const RETIRED_WHILE_BUSY: usize = 16;

pub(crate) struct DeviceState {
    pub(crate) driver: Box<dyn Driver>,
    pub(crate) properties: Properties,
    pub(crate) ordinal: usize,
    /// Held exclusively by a replay, and shared by operations on captured resources.
    pub(crate) gate: RwLock<()>,
    pub(crate) timelines: Timelines,
    pub(crate) events: EventPool,
    pub(crate) retired: RetireList,
    pub(crate) pools: Pools,
    pub(crate) staging: Staging,
    pub(crate) spare_lanes: Mutex<Vec<Lane>>,
    quiet: Mutex<()>,
}

thread_local! {
    static HOLDS_QUIET: Cell<bool> = const { Cell::new(false) };
}

/// Keeps native captures apart from clean-up. Destroying a module or a library's handle can
/// wait for the whole device, which breaks any capture that is under way.
pub(crate) struct Quiet<'a> {
    _guard: MutexGuard<'a, ()>,
}

impl<'a> Quiet<'a> {
    fn new(guard: MutexGuard<'a, ()>) -> Self {
        HOLDS_QUIET.set(true);
        Self { _guard: guard }
    }
}

impl Drop for Quiet<'_> {
    fn drop(&mut self) {
        HOLDS_QUIET.set(false);
    }
}

/// Whether this thread is capturing or cleaning up.
pub(crate) fn holds_quiet() -> bool {
    HOLDS_QUIET.get()
}

/// Runs `work`, which does not unwind, with no retired object or handle destroyed on this thread.
pub(crate) fn without_reaping<R>(work: impl FnOnce() -> R) -> R {
    let outer = HOLDS_QUIET.replace(true);
    let result = work();
    HOLDS_QUIET.set(outer);
    result
}

impl DeviceState {
    pub(crate) fn leak(found: Found, ordinal: usize) -> &'static Self {
        Box::leak(Box::new(Self {
            driver: found.driver,
            properties: found.properties,
            ordinal,
            gate: RwLock::default(),
            timelines: Timelines::default(),
            events: EventPool::default(),
            retired: RetireList::default(),
            pools: Pools::default(),
            staging: Staging::default(),
            spare_lanes: Mutex::default(),
            quiet: Mutex::default(),
        }))
    }

    pub(crate) fn backend(&self) -> Backend {
        self.properties.target.backend()
    }

    /// Makes this device current. Foreign code can change that at any time, so it is not cached.
    #[inline]
    pub(crate) fn enter(&self) -> Result<&dyn Driver> {
        if in_callback() {
            return Err(called_from_callback());
        }
        self.driver.make_current()?;
        Ok(&*self.driver)
    }

    #[inline]
    pub(crate) fn check_owns(&self, owner: &DeviceState) -> Result<()> {
        if std::ptr::eq(self, owner) {
            Ok(())
        } else {
            Err(self.wrong_device(owner))
        }
    }

    #[cold]
    fn wrong_device(&self, owner: &DeviceState) -> Error {
        let message = format!(
            "an object of device {owner} ({}) was used on device {self} ({})",
            owner.properties.target, self.properties.target
        );
        Error::new(ErrorKind::WrongDevice, message)
            .with_remedy("use a stream of the owning device, or move data with `copy_from_peer`")
    }

    /// `None` if this thread is already capturing or cleaning up.
    pub(crate) fn quiet(&self) -> Option<Quiet<'_>> {
        (!holds_quiet()).then(|| Quiet::new(lock(&self.quiet)))
    }

    /// Destroys the retired objects whose work has finished.
    pub(crate) fn reap(&self) -> Result<()> {
        self.enter()?;
        match self.quiet() {
            Some(_quiet) => self.retired.reap(self),
            None => Ok(()),
        }
    }

    /// As [`Self::reap`], but only if that will not stall, or too much has piled up.
    #[inline]
    pub(crate) fn tidy(&self) -> Result<()> {
        let retired = self.retired.len();
        if retired > RETIRED_WHILE_BUSY || (retired > 0 && self.timelines.are_idle()?) {
            self.reap()?;
        }
        Ok(())
    }

    /// Comes before making an object that will be retired, so that a program which never
    /// synchronises does not pile them up. A failure is left for the next real work to report.
    pub(crate) fn make_room_to_retire(&self) {
        let _ = self.tidy();
    }

    /// Gives back to the driver all memory that nothing owns, waiting for its last uses.
    pub(crate) fn trim(&self) -> Result<()> {
        self.reap()?;
        if let Some(_quiet) = self.quiet() {
            self.timelines.drop_parked_handles()?;
            let mut lanes = std::mem::take(&mut *lock(&self.spare_lanes));
            lanes.iter_mut().for_each(Lane::drop_handles);
            lock(&self.spare_lanes).append(&mut lanes);
        }
        self.pools.trim()
    }
}

#[cold]
fn called_from_callback() -> Error {
    Error::invalid("a host callback cannot use a device: drivers deadlock if it does")
        .with_remedy("send a message from the callback, and do the work on another thread")
}

/// The name that `AMDRT_DEVICE` takes.
impl fmt::Display for DeviceState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backend() {
            Backend::Cpu => write!(f, "cpu"),
            backend => write!(f, "{backend}:{}", self.ordinal),
        }
    }
}
