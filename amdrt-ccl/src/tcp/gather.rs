//! Rank 0's side of meeting.

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use amdrt::{Error, Result};

use super::wire::{self, Reader};
use super::{Address, Hello};
use crate::group::{Down, Hub, Link, Mailbox, Route, Up};
use crate::support::{Deadline, broken, clipped, invalid, name_ranks, spawn, summary};

/// Connections that have not said who they are. Past this the oldest is closed, and if that was a
/// rank it connects again.
const MAX_STRANGERS: usize = 64;
const INTERVAL: Duration = Duration::from_millis(5);

pub(super) fn as_root(address: &Address, own: &Hello, deadline: Deadline) -> Result<Link> {
    let listener: TcpListener = listen(address).map_err(|error| {
        broken(format!("rank 0 cannot listen on {address}: {error}")).with_remedy(
            "start only one rank 0, and if another program has the port, give every rank a free \
             one (from the environment: AMDRT_CCL_PORT)",
        )
    })?;
    let mut room: Room<'_> = Room {
        own,
        strangers: VecDeque::new(),
        seats: (1..own.size).map(|_| None).collect(),
    };
    let outcome: Result<()> = room.fill(&listener, address, deadline);
    // Before any rank goes on, so that one which joins a second group cannot reach this listener.
    drop(listener);
    let ranks: Vec<Reader> = room.seats.into_iter().flatten().collect();
    if let Err(error) = outcome {
        ranks.iter().for_each(|rank| refuse(rank, &error));
        return Err(error);
    }
    start_hub(ranks)
}

/// A loopback address stays private. Any other may be a name that this machine resolves
/// differently from the rest, so every interface is used.
fn listen(address: &Address) -> io::Result<TcpListener> {
    let bind = |ip: IpAddr| TcpListener::bind((ip, address.port));
    let is_ipv4 = |all: Vec<SocketAddr>| all.iter().all(SocketAddr::is_ipv4);
    let listener: TcpListener = match address.host.parse::<IpAddr>() {
        Ok(ip) if ip.is_loopback() => bind(ip),
        _ if address.host == "localhost" => bind(Ipv4Addr::LOCALHOST.into()),
        _ if address.resolve().is_ok_and(is_ipv4) => bind(Ipv4Addr::UNSPECIFIED.into()),
        _ => bind(Ipv6Addr::UNSPECIFIED.into()).or_else(|_| bind(Ipv4Addr::UNSPECIFIED.into())),
    }?;
    listener.set_nonblocking(true)?;
    Ok(listener)
}

/// The connections so far. None of them blocks, so a slow one holds up no other.
struct Room<'a> {
    own: &'a Hello,
    strangers: VecDeque<Reader>,
    /// For the ranks from 1 on.
    seats: Vec<Option<Reader>>,
}

impl Room<'_> {
    fn fill(
        &mut self,
        listener: &TcpListener,
        address: &Address,
        deadline: Deadline,
    ) -> Result<()> {
        loop {
            let accepted: io::Result<()> = self.accept(listener);
            self.hear_strangers()?;
            let expired: Option<String> = self.hear_ranks();
            if self.seats.iter().all(Option::is_some) {
                return Ok(());
            }
            let own_time = || format!("{:?}", deadline.timeout);
            if let Some(time) = expired.or_else(|| deadline.has_passed().then(own_time)) {
                let absent = (1..self.own.size).filter(|rank| self.seats[rank - 1].is_none());
                let mut message: String = format!(
                    "{} did not join at {address} within {time}",
                    name_ranks(absent)
                );
                if let Err(error) = accepted {
                    message += &format!(", and rank 0 cannot accept connections: {error}");
                }
                return Err(broken(message));
            }
            std::thread::sleep(INTERVAL);
        }
    }

    /// Takes no more at once than can wait, so that each is heard before it can be pushed out.
    fn accept(&mut self, listener: &TcpListener) -> io::Result<()> {
        for _ in 0..MAX_STRANGERS {
            let socket = match listener.accept() {
                Err(error) if error.kind() == ErrorKind::WouldBlock => break,
                accepted => accepted?.0,
            };
            socket.set_nonblocking(true)?;
            if self.strangers.len() == MAX_STRANGERS {
                self.strangers.pop_front();
            }
            self.strangers.push_back(Reader::new(socket)?);
        }
        Ok(())
    }

    /// Frees the seats of ranks that have gone. Returns the time-out of one that is out of time.
    fn hear_ranks(&mut self) -> Option<String> {
        let mut expired: Option<String> = None;
        for seat in &mut self.seats {
            match seat.as_mut().map(Reader::poll::<Up>) {
                None | Some(Ok(None)) => {}
                Some(Ok(Some(Up::Expire(time)))) => expired = Some(clipped(&time, 40)),
                Some(_) => *seat = None,
            }
        }
        expired
    }

    fn hear_strangers(&mut self) -> Result<()> {
        for mut stranger in std::mem::take(&mut self.strangers) {
            match stranger.poll::<Hello>() {
                Ok(None) => self.strangers.push_back(stranger),
                Ok(Some(hello)) => self.admit(stranger, &hello)?,
                Err(_) => {}
            }
        }
        Ok(())
    }

    /// Another job's rank is only sent away. A wrong one of this job ends the meeting, since the
    /// job can never be complete.
    fn admit(&mut self, newcomer: Reader, hello: &Hello) -> Result<()> {
        let &Hello { rank, size, .. } = hello;
        if hello.job != self.own.job {
            refuse(
                &newcomer,
                &broken("the rank 0 there belongs to another job"),
            );
            return Ok(());
        }
        let problem: String = match self.seats.get_mut(rank.wrapping_sub(1)) {
            _ if hello.protocol != self.own.protocol => {
                format!(
                    "rank {rank} and rank 0 have releases of amdrt-ccl that do not work together"
                )
            }
            _ if size != self.own.size => {
                format!(
                    "rank {rank} has a world size of {size}, but rank 0 has {}",
                    self.own.size
                )
            }
            Some(seat) if seat.as_ref().is_none_or(Reader::is_closed) => {
                *seat = Some(newcomer);
                return Ok(());
            }
            _ => format!("two processes claim to be rank {rank}"),
        };
        let error: Error = invalid(problem);
        refuse(&newcomer, &error);
        Err(error)
    }
}

fn refuse(rank: &Reader, error: &Error) {
    wire::send(&rank.socket, &Down::Failed(summary(error)));
}

/// Each connection gets a thread, which ends when that rank's link is dropped.
fn start_hub(ranks: Vec<Reader>) -> Result<Link> {
    let mailbox: Arc<Mailbox> = Arc::default();
    let mut routes: Vec<Route> = vec![Route::Local(Arc::clone(&mailbox))];
    for rank in &ranks {
        (rank.socket.set_nonblocking(false)).map_err(|error| broken(error.to_string()))?;
        routes.push(Route::Remote(Arc::clone(&rank.socket)));
    }
    ranks
        .iter()
        .for_each(|rank| wire::send(&rank.socket, &Down::Welcome));
    let hub: Arc<Hub> = Hub::new(routes);
    let link: Link = Link::local(0, ranks.len() + 1, Arc::clone(&hub), mailbox);
    for (rank, reader) in (1..).zip(ranks) {
        let hub: Arc<Hub> = Arc::clone(&hub);
        let serve = move || {
            let why: io::Error = reader.relay(|message| hub.receive(rank, message));
            // The hub ignores this from a rank that has left.
            hub.receive(rank, Up::Fail(format!("rank {rank} is gone: {why}")));
        };
        spawn("amdrt-ccl-hub", serve).inspect_err(|error| link.give_up(error))?;
    }
    Ok(link)
}
