//! Where the hub's messages wait for a rank.

use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use amdrt::{Error, Result};

use super::{Down, Parcels};
use crate::support::{broken, invalid, lock};

#[derive(Default)]
pub(crate) struct Mailbox {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    answer: Option<Result<Parcels>>,
    /// The first reason why the group failed.
    failure: Option<String>,
}

impl Mailbox {
    pub(crate) fn deliver(&self, message: Down) {
        let state: &mut State = &mut lock(&self.state);
        match message {
            Down::Welcome => {}
            Down::Go(parcels) => state.answer = Some(Ok(parcels)),
            Down::Mismatch(reason) => state.answer = Some(Err(mismatch(&reason))),
            Down::Absent(rank) => state.answer = Some(Err(absent(rank))),
            Down::Failed(reason) => _ = state.failure.get_or_insert(reason),
        }
        self.changed.notify_all();
    }

    pub(super) fn failure(&self) -> Option<String> {
        lock(&self.state).failure.clone()
    }

    /// The answer to the rank's call, or `None` if none came within `time`.
    pub(super) fn wait(&self, time: Duration) -> Option<Result<Parcels>> {
        let is_empty = |state: &mut State| state.answer.is_none() && state.failure.is_none();
        let waited = (self.changed).wait_timeout_while(lock(&self.state), time, is_empty);
        let state: &mut State = &mut waited.unwrap_or_else(PoisonError::into_inner).0;
        if let Some(reason) = &state.failure {
            return Some(Err(failed(reason)));
        }
        state.answer.take()
    }
}

pub(super) fn failed(reason: &str) -> Error {
    broken(format!("the group has failed: {reason}"))
        .with_remedy("look at that rank's output, and raise the time-out if it was only slow")
}

fn mismatch(reason: &str) -> Error {
    invalid(format!("the ranks disagree: {reason}")).with_remedy(
        "make the same collectives in the same order on every rank, and use `exchange` where \
         ranks send to each other, on both sides",
    )
}

fn absent(rank: usize) -> Error {
    broken(format!("rank {rank} has left the group"))
        .with_remedy("if it ended with an error, look at its output")
}
