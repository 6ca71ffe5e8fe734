//! The calls between two ranks.

use amdrt::bytemuck::Pod;
use amdrt::{Result, Stream, View, ViewMut};

use crate::Communicator;
use crate::job::{Job, Kind, Span};
use crate::rendezvous::check_rank;
use crate::support::invalid;

/// Transfers. Both sides give the same element type and length.
impl Communicator {
    /// Sends `data` to rank `to`. The call waits for that rank's call that receives it.
    ///
    /// Ranks that all send first would wait for each other, and get an error instead. Use
    /// [`exchange`](Self::exchange) there.
    pub fn send<'a, T: Pod>(
        &mut self,
        stream: &Stream,
        data: impl Into<View<'a, T>>,
        to: usize,
    ) -> Result<()> {
        let data: View<'a, T> = data.into();
        self.check_peer(to)?;
        self.check_device("buffer", &data.device())?;
        let (to, from): (Option<usize>, Option<usize>) = (Some(to), None);
        let job: Job = Job {
            kind: Kind::Transfer { to, from },
            input: Span::of(data),
            output: Span::of(data),
        };
        // SAFETY: the input is the declared view, a send has no output, and the peer exists.
        unsafe { self.run(stream, job, &[data.access()]) }
    }

    /// Fills `data` with what rank `from` sends. The call waits for that rank's.
    pub fn receive<'a, T: Pod>(
        &mut self,
        stream: &Stream,
        data: impl Into<ViewMut<'a, T>>,
        from: usize,
    ) -> Result<()> {
        self.check_peer(from)?;
        let (to, from): (Option<usize>, Option<usize>) = (None, Some(from));
        // SAFETY: the peer exists, and nothing is sent.
        unsafe { self.in_place(stream, Kind::Transfer { to, from }, data.into()) }
    }

    /// Sends `sent` to rank `to` while it fills `received` from rank `from`.
    ///
    /// Neither waits for the other, so pairs can swap and a ring can shift. Each half meets one
    /// half of another `exchange`, or a `receive` or `send`. If `to` is `from`, that rank must call
    /// `exchange` too. A rank may exchange with itself.
    pub fn exchange<'a, 'b, T: Pod, U: Pod>(
        &mut self,
        stream: &Stream,
        sent: impl Into<View<'a, T>>,
        to: usize,
        received: impl Into<ViewMut<'b, U>>,
        from: usize,
    ) -> Result<()> {
        if (to, from) != (self.rank(), self.rank()) {
            self.check_peer(to)?;
            self.check_peer(from)?;
        }
        let (to, from): (Option<usize>, Option<usize>) = (Some(to), Some(from));
        // SAFETY: both peers exist, and each length is compared only with that peer's.
        unsafe {
            self.between(
                stream,
                Kind::Transfer { to, from },
                sent.into(),
                received.into(),
            )
        }
    }

    fn check_peer(&self, peer: usize) -> Result<()> {
        if peer == self.rank() {
            return Err(invalid(format!("rank {peer} cannot wait for itself"))
                .with_remedy("use `Stream::copy`, or name this rank on both sides of `exchange`"));
        }
        check_rank(peer, self.size())
    }
}
