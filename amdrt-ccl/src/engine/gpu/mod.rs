//! Ranks on RCCL and NCCL.
//!
//! Their communicators are made non-blocking, so no call into them waits for another rank. Each
//! has a [watchdog](watchdog), which alone ends it.

mod chips;
mod event;
mod exit;
mod library;
mod watchdog;

use std::sync::{Arc, MutexGuard};
use std::time::Duration;

use amdrt::interop::{Access, Context};
use amdrt::{Backend, Device, Result, Stream};
use amdrt_cuda_sys::nccl;
use amdrt_hip_sys::rccl;

pub(super) use library::Library;
use library::Native;
use watchdog::Watchdog;

use crate::group::Link;
use crate::job::Job;
use crate::support::{Deadline, broken, lock};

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
pub(crate) struct Rank(Arc<Watchdog>);

impl Rank {
    /// Makes the communicator named `id`, with `device` current.
    pub(super) fn start(
        library: &'static dyn Library,
        id: &[u8],
        link: &Arc<Link>,
        device: &Device,
        timeout: Duration,
    ) -> Result<Self> {
        let rank: Self = Self(Watchdog::new(library, link, device));
        // Held from before the watchdog runs, so that it cannot end without the communicator.
        let mut slot: MutexGuard<'_, Option<Native>> = lock(&rank.0.native);
        rank.0.start()?;
        let made: Result<()> = (library.create(id, link.rank, link.size, &mut slot))
            .and_then(|native| rank.0.settle(native, "setting up the group", timeout))
            // Now, so that the watchdog aborts what was begun and does not wait for it.
            .inspect_err(|error| link.give_up(error));
        drop(slot);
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
        let watchdog: Arc<Watchdog> = Arc::clone(&self.0);
        let submit = move |context: &mut Context<'_>| {
            watchdog.watch(context.native_stream(), timeout, |native| {
                // SAFETY: the communicator is live and ready, and the stream is its device's. The
                // spans are declared, and every partner passes lengths that match them.
                unsafe {
                    watchdog
                        .library
                        .launch(native, job, context.native_stream())
                }?;
                // Until then, the library's own thread may not have queued the kernel.
                watchdog.settle(native, "starting a collective", timeout)
            })
        };
        // SAFETY: the work is on the context's stream, and touches the declared spans and the
        // library's own memory. If it may outlast an error, the device is lost first.
        unsafe { stream.enqueue(uses, submit) }
    }
}

impl Watchdog {
    /// Waits until the library has done what it was last asked. The caller holds `native`'s lock.
    fn settle(&self, native: Native, doing: &str, timeout: Duration) -> Result<()> {
        /// Starting a kernel takes about this long, and connecting ranks far longer.
        const EAGER: Duration = Duration::from_millis(1);
        let (deadline, eager): (Deadline, Deadline) =
            (Deadline::after(timeout), Deadline::after(EAGER));
        // SAFETY: the communicator is live while its lock is held.
        while !unsafe { self.library.is_ready(native) }? {
            self.link.check()?;
            if deadline.has_passed() {
                let name: &str = self.library.name();
                return Err(
                    broken(format!("{name} spent more than {timeout:?} on {doing}"))
                        .with_remedy("set NCCL_DEBUG=INFO to see what it waits for"),
                );
            }
            match eager.has_passed() {
                true => std::thread::sleep(EAGER / 4),
                false => std::thread::yield_now(),
            }
        }
        Ok(())
    }
}

impl Drop for Rank {
    fn drop(&mut self) {
        self.0.close();
        exit::renew();
    }
}
