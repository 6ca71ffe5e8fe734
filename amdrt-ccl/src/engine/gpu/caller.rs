//! The thread that calls the library for a rank, so that the rank can give up on a call.
//!
//! A non-blocking communicator should make that needless, but RCCL 2.27 waits for the other ranks
//! all the same while it connects them, and `NCCL_COMM_BLOCKING` makes either library do so.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use amdrt::{Device, Result};

use super::make_current;
use crate::group::Link;
use crate::support::{Deadline, broken, spawn};

const INTERVAL: Duration = Duration::from_millis(20);

type Request = Box<dyn FnOnce() + Send>;

/// The thread ends with the last clone, unless the library still holds it.
#[derive(Clone)]
pub(super) struct Caller {
    requests: Sender<Request>,
    link: Arc<Link>,
}

impl Caller {
    pub(super) fn start(link: &Arc<Link>, device: &Device) -> Result<Self> {
        let (requests, received): (Sender<Request>, Receiver<Request>) = mpsc::channel();
        spawn("amdrt-ccl-caller", || {
            received.into_iter().for_each(|request| request())
        })?;
        let (link, device): (Arc<Link>, Device) = (Arc::clone(link), device.clone());
        let caller: Self = Self { requests, link };
        caller.run("opening the device", Duration::MAX, move || {
            make_current(&device)
        })?;
        Ok(caller)
    }

    /// Runs `work` with the device current. If the group fails or time runs out first, this
    /// returns an error and `work` may go on.
    pub(super) fn run(
        &self,
        doing: &str,
        timeout: Duration,
        work: impl FnOnce() -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let deadline: Deadline = Deadline::after(timeout);
        let (reply, replies): (Sender<Result<()>>, Receiver<Result<()>>) = mpsc::channel();
        // A request that cannot be sent is dropped, which shows below.
        let _ = self.requests.send(Box::new(move || _ = reply.send(work())));
        loop {
            match replies.recv_timeout(INTERVAL) {
                Ok(outcome) => return outcome,
                Err(RecvTimeoutError::Timeout) => self.link.check()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(broken(format!("{doing} was dropped")));
                }
            }
            if deadline.has_passed() {
                return Err(broken(format!("{doing} took more than {timeout:?}"))
                    .with_remedy("set NCCL_DEBUG=INFO to see what the library waits for"));
            }
        }
    }
}
