//! What moves the data: a vendor's library, or the CPU's streams.

mod cpu;
mod gpu;

use std::sync::Arc;
use std::time::Duration;

use amdrt::interop::Access;
use amdrt::{Backend, Device, Result, Stream};

pub(crate) use cpu::Staged;

use crate::group::{Call, Link, Parcel, Parcels};
use crate::job::Job;
use crate::support::broken;

/// All that a rank can make sure of alone: that its library is there, and suits its device.
pub(crate) struct Recipe(Option<&'static dyn gpu::Library>);

impl Recipe {
    pub(crate) fn for_device(device: &Device) -> Result<Self> {
        match device.backend() {
            Backend::Cpu => Ok(Self(None)),
            _ => gpu::library_for(device).map(Some).map(Self),
        }
    }

    pub(crate) fn start(
        self,
        link: &Arc<Link>,
        device: &Device,
        timeout: Duration,
    ) -> Result<Engine> {
        let call =
            |step: &str| Call::Collective(format!("{step} on the {} back end", device.backend()));
        let Some(library) = self.0 else {
            return link.agree(call("join"), None, timeout).map(|_| Engine::Cpu);
        };
        gpu::make_current(device)?;
        let id: Option<Vec<u8>> = (link.rank == 0).then(|| library.unique_id()).transpose()?;
        let parcels: Parcels = link.agree(call("join"), id.map(Parcel::Id), timeout)?;
        let Some(Parcel::Id(id)) = parcels.get(&0) else {
            return Err(broken("rank 0 did not name the group"));
        };
        let rank: gpu::Rank = gpu::Rank::start(library, id.clone(), link, device, timeout)?;
        link.agree(call("the end of join"), None, timeout)?;
        Ok(Engine::Gpu(rank))
    }
}

pub(crate) enum Engine {
    Cpu,
    Gpu(gpu::Rank),
}

impl Engine {
    /// Agrees on `job` with its partners, and queues it.
    ///
    /// # Safety
    ///
    /// As for `Communicator::run`, with `uses` for its views.
    pub(crate) unsafe fn run(
        &self,
        link: &Link,
        stream: &Stream,
        job: Job,
        uses: &[Access<'_>],
        timeout: Duration,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the second step comes only after the ranks agree.
        let queued: Result<()> = unsafe {
            match self {
                Self::Cpu => {
                    let staged: Option<Parcel> = cpu::stage(link, stream, job, uses)?;
                    let inputs: Parcels = link.agree(job.call(), staged, timeout)?;
                    cpu::finish(link, stream, job, uses, inputs, timeout)
                }
                Self::Gpu(rank) => {
                    link.agree(job.call(), None, timeout)?;
                    rank.queue(stream, job, uses, timeout)
                }
            }
        };
        queued.inspect_err(|error| link.give_up(error))
    }
}
