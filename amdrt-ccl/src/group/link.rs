//! One rank's side of the group.

use std::net::{Shutdown, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use amdrt::{Error, Result};

use super::mailbox::failed;
use super::{Call, Down, Hub, Mailbox, Parcel, Parcels, Route, Up};
use crate::support::{clipped, lock, summary};
use crate::tcp::wire;

/// How long a rank whose time-out has passed waits for rank 0 to say who is missing.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

enum Way {
    Local(Arc<Hub>),
    /// Locked so that two threads' messages do not mix.
    Remote(Mutex<Arc<TcpStream>>),
}

/// Dropping it leaves the group.
pub(crate) struct Link {
    pub(crate) rank: usize,
    pub(crate) size: usize,
    way: Way,
    mailbox: Arc<Mailbox>,
}

impl Link {
    /// The links of a group whose ranks are all in this process.
    pub(crate) fn threads(size: usize) -> Vec<Self> {
        let mailboxes: Vec<Arc<Mailbox>> = (0..size).map(|_| Arc::default()).collect();
        let hub: Arc<Hub> = Hub::new(mailboxes.iter().cloned().map(Route::Local).collect());
        let link = |(rank, mailbox)| Self::local(rank, size, Arc::clone(&hub), mailbox);
        mailboxes.into_iter().enumerate().map(link).collect()
    }

    pub(crate) fn local(rank: usize, size: usize, hub: Arc<Hub>, mailbox: Arc<Mailbox>) -> Self {
        Self {
            rank,
            size,
            way: Way::Local(hub),
            mailbox,
        }
    }

    pub(crate) fn remote(
        rank: usize,
        size: usize,
        socket: Arc<TcpStream>,
        mailbox: Arc<Mailbox>,
    ) -> Self {
        Self {
            rank,
            size,
            way: Way::Remote(Mutex::new(socket)),
            mailbox,
        }
    }

    /// Waits until the partners of `call` have made matching calls. After that, this rank must do
    /// its part or [fail](Self::fail). One thread at a time may call this.
    pub(crate) fn agree(
        &self,
        call: Call,
        parcel: Option<Parcel>,
        timeout: Duration,
    ) -> Result<Parcels> {
        self.check()?;
        self.send(Up::Propose(call, parcel));
        if let Some(answer) = self.mailbox.wait(timeout) {
            return answer;
        }
        self.send(Up::Expire(format!("{timeout:?}")));
        self.mailbox.wait(GRACE).unwrap_or_else(|| {
            let reason: String = format!("rank {} waited {timeout:?} for rank 0", self.rank);
            self.fail(&reason);
            Err(failed(&reason))
        })
    }

    /// Why the group has failed, if it has.
    pub(crate) fn failure(&self) -> Option<String> {
        self.mailbox.failure()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.failure().map_or(Ok(()), |reason| Err(failed(&reason)))
    }

    /// Ends the group on every rank.
    pub(crate) fn fail(&self, reason: &str) {
        self.send(Up::Fail(clipped(reason, 1000)));
        self.mailbox.deliver(Down::Failed(reason.to_owned()));
    }

    /// Ends the group, since `error` keeps this rank from doing its part.
    pub(crate) fn give_up(&self, error: &Error) {
        self.fail(&format!("on rank {}, {}", self.rank, summary(error)));
    }

    /// Tells the others that no more calls will come. A second time does nothing.
    pub(crate) fn leave(&self) {
        self.send(Up::Leave);
    }

    /// Whether other processes still agree on calls, and hear of failures, through this one.
    pub(crate) fn serves_others(&self) -> bool {
        matches!(&self.way, Way::Local(hub) if hub.is_needed())
    }

    fn send(&self, message: Up) {
        match &self.way {
            Way::Local(hub) => hub.receive(self.rank, message),
            Way::Remote(socket) => wire::send(&lock(socket), &message),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.leave();
        if let Way::Remote(socket) = &self.way {
            // This ends the thread that reads it. A socket that is closed already needs nothing.
            let _ = lock(socket).shutdown(Shutdown::Both);
        }
    }
}
