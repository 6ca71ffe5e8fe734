//! The one place in a group where calls meet.

use std::collections::BTreeMap;
use std::net::TcpStream;
use std::sync::{Arc, Mutex};

use super::matching::{circle, disagreement};
use super::{Call, Down, Mailbox, Parcel, Up};
use crate::support::{clipped, lock, name_ranks};
use crate::tcp::wire;

/// Even if every character needs an escape, a reason of this length fits in a message.
const REASON_CHARACTERS: usize = 1000;

/// The way from the hub to a rank.
pub(crate) enum Route {
    Local(Arc<Mailbox>),
    Remote(Arc<TcpStream>),
}

pub(crate) struct Hub(Mutex<State>);

/// Each list has an entry for each rank.
struct State {
    /// `None` once the rank has left.
    routes: Vec<Option<Route>>,
    /// The calls that have no answer yet.
    calls: Vec<Option<Call>>,
    parcels: Vec<Option<Parcel>>,
    failed: bool,
}

impl Hub {
    pub(crate) fn new(routes: Vec<Route>) -> Arc<Self> {
        Arc::new(Self(Mutex::new(State {
            calls: routes.iter().map(|_| None).collect(),
            parcels: routes.iter().map(|_| None).collect(),
            routes: routes.into_iter().map(Some).collect(),
            failed: false,
        })))
    }

    /// Takes a message from `rank`, and sends every answer that it makes due.
    pub(crate) fn receive(&self, rank: usize, message: Up) {
        let state: &mut State = &mut lock(&self.0);
        if state.failed || state.routes[rank].is_none() {
            return;
        }
        match message {
            Up::Propose(call, parcel) => state.propose(rank, call, parcel),
            Up::Expire(timeout) => state.expire(rank, &timeout),
            Up::Fail(reason) => state.fail(&reason),
            Up::Leave => state.leave(rank),
        }
    }

    /// Whether a rank of another process still needs the hub.
    pub(super) fn is_needed(&self) -> bool {
        let state: &State = &lock(&self.0);
        let is_remote = |route: &Option<Route>| matches!(route, Some(Route::Remote(_)));
        !state.failed && state.routes.iter().any(is_remote)
    }
}

impl State {
    fn propose(&mut self, rank: usize, call: Call, parcel: Option<Parcel>) {
        let size: usize = self.routes.len();
        if self.calls[rank].is_some() || call.partners(size).any(|partner| partner >= size) {
            return self.fail(&format!("rank {rank} sent a call that makes no sense"));
        }
        if let Some(absent) = call.partners(size).find(|&p| self.routes[p].is_none()) {
            return self.tell(rank, Down::Absent(absent));
        }
        (self.calls[rank], self.parcels[rank]) = (Some(call), parcel);

        // Every circle that was complete before has been answered, so one that is complete now
        // has this rank in it, and each of its members waits for all the others.
        let Some(members) = circle(&self.calls, rank) else {
            return;
        };
        let parcels: BTreeMap<usize, Parcel> = (members.iter())
            .filter_map(|&member| Some((member, self.parcels[member].take()?)))
            .collect();
        let answer: Down = match disagreement(&self.calls, &members) {
            None => Down::Go(Arc::new(parcels)),
            Some(reason) => Down::Mismatch(clipped(&reason, REASON_CHARACTERS)),
        };
        for member in members {
            self.calls[member] = None;
            self.tell(member, answer.clone());
        }
    }

    fn expire(&mut self, rank: usize, timeout: &str) {
        // Without a call, the answer is on its way.
        let Some(call) = &self.calls[rank] else {
            return;
        };
        let partners = || call.partners(self.calls.len()).filter(|&p| p != rank);
        let silent = || partners().filter(|&partner| self.calls[partner].is_none());
        let missing: String = match silent().next() {
            Some(_) => name_ranks(silent()),
            None => name_ranks(partners()),
        };
        let reason: String = format!("rank {rank} waited {timeout} for {missing} in {call}");
        self.fail(&reason);
    }

    fn fail(&mut self, reason: &str) {
        self.failed = true;
        self.parcels.fill_with(|| None);
        let message: Down = Down::Failed(clipped(reason, REASON_CHARACTERS));
        (0..self.routes.len()).for_each(|rank| self.tell(rank, message.clone()));
    }

    fn leave(&mut self, rank: usize) {
        (self.routes[rank], self.calls[rank], self.parcels[rank]) = (None, None, None);
        let size: usize = self.routes.len();
        for waiting in 0..size {
            let needs_it = |call: &mut Call| call.partners(size).any(|partner| partner == rank);
            if self.calls[waiting].take_if(needs_it).is_some() {
                self.parcels[waiting] = None;
                self.tell(waiting, Down::Absent(rank));
            }
        }
    }

    fn tell(&self, rank: usize, message: Down) {
        match &self.routes[rank] {
            Some(Route::Local(mailbox)) => mailbox.deliver(message),
            Some(Route::Remote(socket)) => wire::send(socket, &message),
            None => {}
        }
    }
}
