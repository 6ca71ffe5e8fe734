//! A rank of a group, and the steps that all of its calls share.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use amdrt::interop::{Access, Tracked};
use amdrt::{Device, Error, ErrorKind, Result, Stream};

use crate::Rendezvous;
use crate::engine::{Engine, Recipe};
use crate::group::{Call, Link};
use crate::job::Job;
use crate::rendezvous::check_timeout;

/// One rank of a group.
///
/// Each call waits until the ranks that take part have made theirs, and compares the operation,
/// element type, length and root. It then queues the work on the stream and returns, without
/// waiting for the device. A communicator's work runs in the order of its calls, even on
/// different streams, and cannot be captured in a graph.
///
/// | Error | Means | Afterwards |
/// |---|---|---|
/// | [`InvalidArgument`](ErrorKind::InvalidArgument) | The arguments are wrong, or the ranks disagree | Nothing was done, and the group goes on |
/// | [`Communication`](ErrorKind::Communication) | A rank left, died or ran out of time | Nothing was done. Unless it only left, the group has ended |
/// | [`DeviceLost`](ErrorKind::DeviceLost), from any call on the device | The group ended with work under way | No half-finished buffer can be read |
///
/// Dropping it does not wait: its work finishes, and then the rank leaves the group. The
/// process's exit waits for that, and rank 0's also until the other ranks have left, for at most
/// the time-out that it joined with.
pub struct Communicator {
    engine: Engine,
    link: Arc<Link>,
    device: Device,
    timeout: Duration,
    /// All work writes this, which keeps it in order across streams.
    turn: Tracked<()>,
}

impl Communicator {
    /// Joins the launcher's group on the local rank's device. This is short for
    /// [`Rendezvous::from_env`], [`Rendezvous::device`] and [`Rendezvous::join`].
    pub fn from_env() -> Result<Self> {
        let rendezvous: Rendezvous = Rendezvous::from_env()?;
        let device: Device = rendezvous.device()?;
        rendezvous.join(&device)
    }

    pub(crate) fn start(
        recipe: Recipe,
        link: Link,
        device: &Device,
        timeout: Duration,
    ) -> Result<Self> {
        let link: Arc<Link> = Arc::new(link);
        let engine: Result<Engine> = recipe.start(&link, device, timeout);
        Ok(Self {
            engine: engine.inspect_err(|error| link.give_up(error))?,
            link,
            device: device.clone(),
            timeout,
            turn: Tracked::new(device, ()),
        })
    }

    /// This rank's number, from 0.
    pub fn rank(&self) -> usize {
        self.link.rank
    }

    /// The number of ranks.
    pub fn size(&self) -> usize {
        self.link.size
    }

    /// The device that this rank's streams and buffers belong to.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Sets the time-out of later calls. It limits the wait for the other ranks' calls, and then
    /// the time from queueing the work, or from the end of this communicator's previous work, to
    /// its end.
    ///
    /// Zero is refused. [`Duration::MAX`] sets no limit.
    pub fn set_timeout(&mut self, timeout: Duration) -> Result<()> {
        check_timeout(timeout)?;
        self.timeout = timeout;
        Ok(())
    }

    /// Blocks until every rank has called this, and has finished the work queued so far on its
    /// `stream` and its communicator.
    pub fn barrier(&mut self, stream: &Stream) -> Result<()> {
        self.check(stream)?;
        // SAFETY: it queues nothing.
        unsafe { stream.enqueue(&[self.turn.access_mut()], |_| Ok(())) }?;
        stream.synchronize()?;
        let call: Call = Call::Collective("barrier".to_owned());
        self.link.agree(call, None, self.timeout).map(drop)
    }

    /// Agrees on `job` with its partners, and queues it.
    ///
    /// # Safety
    ///
    /// The job's input lies in one of `views`, and its output in one that is declared as written.
    /// Their lengths are in the ratio that its kind needs, and the ranks that it names exist.
    pub(crate) unsafe fn run(
        &mut self,
        stream: &Stream,
        job: Job,
        views: &[Access<'_>],
    ) -> Result<()> {
        self.check(stream)?;
        let uses: Vec<Access<'_>> = [views, &[self.turn.access_mut()]].concat();
        // SAFETY: the caller's promise.
        unsafe {
            self.engine
                .run(&self.link, stream, job, &uses, self.timeout)
        }
    }

    /// Refuses what would otherwise fail only after the other ranks count on this one.
    pub(crate) fn check_device(&self, what: &str, device: &Device) -> Result<()> {
        if *device == self.device {
            return Ok(());
        }
        let message: String = format!(
            "a {what} of {device:?} was given to a rank on {:?}",
            self.device
        );
        Err(Error::new(ErrorKind::WrongDevice, message))
    }

    fn check(&self, stream: &Stream) -> Result<()> {
        self.check_device("stream", &stream.device())?;
        if stream.is_capturing() {
            let message: &str = "a collective cannot be captured in a graph, since ranks could not check its replays";
            return Err(Error::new(ErrorKind::Capture, message).with_remedy(
                "capture the work before and after it, and call it between the replays",
            ));
        }
        // This fails on a lost device, and inside a callback.
        // SAFETY: it queues nothing.
        unsafe { stream.enqueue(&[], |_| Ok(())) }?;
        self.link.check()
    }
}

impl fmt::Debug for Communicator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rank, size): (usize, usize) = (self.rank(), self.size());
        write!(f, "Communicator(rank {rank} of {size} on {})", self.device)
    }
}
