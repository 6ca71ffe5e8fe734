//! Ranks on RCCL and NCCL.
//!
//! Each communicator has two threads: a [`caller`] that makes it and queues its work, and a
//! [`watchdog`] that alone ends it. It is made non-blocking, so that it can be aborted while it
//! waits for other ranks.

mod caller;
mod chips;
mod event;
mod exit;
mod library;
mod watchdog;

use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

use amdrt::interop::{Access, Context, name_work};
use amdrt::{Backend, Device, Result, Stream};
use amdrt_cuda_sys::nccl;
use amdrt_hip_sys::rccl;

use caller::Caller;
pub(super) use library::Library;
use library::Native;
use watchdog::Watchdog;

use crate::group::Link;
use crate::job::Job;
use crate::support::broken;

pub(super) fn library_for(device: &Device) -> Result<&'static dyn Library> {
    if device.backend() != Backend::Hip {
        return Ok(nccl::load()?);
    }
    let api: &'static rccl::Api = rccl::load()?;
    chips::check(api.path(), &device.target().to_string())?;
    Ok(api)
}

/// Any call on a device leaves it current on this thread, which is where the libraries look.
pub(super) fn make_current(device: &Device) -> Result<()> {
    device.free_memory().map(drop)
}

/// Dropping it has the watchdog end the communicator, once its work has finished.
pub(crate) struct Rank {
    watchdog: Arc<Watchdog>,
    caller: Caller,
}

impl Rank {
    /// Makes the communicator named `id`.
    pub(super) fn start(
        library: &'static dyn Library,
        id: Vec<u8>,
        link: &Arc<Link>,
        device: &Device,
        timeout: Duration,
    ) -> Result<Self> {
        let rank: Self = Self {
            caller: Caller::start(link, device)?,
            watchdog: Watchdog::start(library, link, device, timeout)?,
        };
        let (watchdog, place): (Arc<Watchdog>, (usize, usize)) =
            (Arc::clone(&rank.watchdog), (link.rank, link.size));
        let create = move || watchdog.request(|slot| library.create(&id, place.0, place.1, slot));
        let made: Result<()> = (rank.caller.run("setting up the group", timeout, create))
            // Before the drop, so that the watchdog aborts what was begun and does not wait for it.
            .inspect_err(|error| link.give_up(error));
        exit::renew();
        made.map(|()| rank)
    }

    /// # Safety
    ///
    /// As for `Communicator::run`, and the job's partners have agreed to it.
    pub(super) unsafe fn queue(
        &self,
        stream: &Stream,
        job: Job,
        uses: &[Access<'_>],
        timeout: Duration,
    ) -> Result<()> {
        let (watchdog, caller): (Arc<Watchdog>, Caller) =
            (Arc::clone(&self.watchdog), self.caller.clone());
        let submit = move |context: &mut Context<'_>| {
            name_work(job.kind.name());
            let (owner, queue): (Arc<Watchdog>, usize) =
                (Arc::clone(&watchdog), context.native_stream() as usize);
            let launch = move || {
                owner.request(|slot| {
                    let native: Native = slot.ok_or_else(|| broken("the group has ended"))?;
                    // SAFETY: the communicator is live, locked and ready, and the stream is its
                    // device's. The spans are declared, and the partners' lengths match them.
                    unsafe { owner.library.launch(native, job, queue as *mut c_void) }
                })
            };
            let queue_work = || caller.run("starting a collective", timeout, launch);
            watchdog.watch(context.native_stream(), timeout, queue_work)
        };
        // SAFETY: the work is on the context's stream, and touches the declared spans and the
        // library's own memory. It is queued before `submit` returns, or else the device is lost,
        // and its memory is never used again.
        unsafe { stream.enqueue(uses, submit) }
    }
}

impl Drop for Rank {
    fn drop(&mut self) {
        self.watchdog.close();
        exit::renew();
    }
}
