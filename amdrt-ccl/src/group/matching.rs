//! Which calls belong together.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One direction of a transfer: the other rank, and the elements in words.
#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub(crate) peer: usize,
    pub(crate) data: String,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Call {
    /// A call of every rank, in words that hold all that must be equal.
    Collective(String),
    Transfer {
        send: Option<Leg>,
        receive: Option<Leg>,
    },
}

impl Call {
    /// The ranks that must make a matching call, in a group of `size`.
    pub(crate) fn partners(&self, size: usize) -> impl Iterator<Item = usize> + use<> {
        let peer = |leg: &Option<Leg>| leg.as_ref().map(|leg| leg.peer);
        let (all, to, from): (usize, Option<usize>, Option<usize>) = match self {
            Self::Collective(_) => (size, None, None),
            Self::Transfer { send, receive } => (0, peer(send), peer(receive)),
        };
        (0..all).chain(to).chain(from.filter(|_| from != to))
    }

    /// Whether `other`, the call of the partner `peer`, has all that this call of `rank` needs.
    fn is_met_by(&self, rank: usize, other: &Self, peer: usize) -> bool {
        let meets = |ours: &Option<Leg>, theirs: &Option<Leg>| match (ours, theirs) {
            (Some(ours), Some(theirs)) if ours.peer == peer => {
                theirs.peer == rank && theirs.data == ours.data
            }
            (Some(ours), None) => ours.peer != peer,
            _ => true,
        };
        match (self, other) {
            (
                Self::Transfer { send, receive },
                Self::Transfer {
                    send: sent,
                    receive: received,
                },
            ) => meets(send, received) && meets(receive, sent),
            _ => self == other,
        }
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (send, receive): (&Option<Leg>, &Option<Leg>) = match self {
            Self::Collective(words) => return f.write_str(words),
            Self::Transfer { send, receive } => (send, receive),
        };
        let legs = [("send", "to", send), ("receive", "from", receive)].into_iter();
        let words = legs.filter_map(|(verb, way, leg)| {
            let Leg { peer, data } = leg.as_ref()?;
            Some(format!("{verb} of {data} {way} rank {peer}"))
        });
        f.write_str(&words.collect::<Vec<String>>().join(" with "))
    }
}

/// The ranks that `first` waits for, directly or through others, and itself. It is `None` while
/// one of them has made no call.
pub(super) fn circle(calls: &[Option<Call>], first: usize) -> Option<Vec<usize>> {
    let mut members: Vec<usize> = vec![first];
    let mut is_member: Vec<bool> = vec![false; calls.len()];
    is_member[first] = true;
    let mut next: usize = 0;
    while next < members.len() && members.len() < calls.len() {
        for partner in calls[members[next]].as_ref()?.partners(calls.len()) {
            calls[partner].as_ref()?;
            if !std::mem::replace(&mut is_member[partner], true) {
                members.push(partner);
            }
        }
        next += 1;
    }
    members.sort_unstable();
    Some(members)
}

/// Describes two calls of a [`circle`] that do not match, if there are any.
pub(super) fn disagreement(calls: &[Option<Call>], members: &[usize]) -> Option<String> {
    let mut compared_all: bool = false;
    members.iter().find_map(|&rank| {
        let call: &Call = calls[rank].as_ref()?;
        // Once one collective equals every other call, all are equal.
        if matches!(call, Call::Collective(_)) && std::mem::replace(&mut compared_all, true) {
            return None;
        }
        call.partners(calls.len()).find_map(|peer| {
            let other: &Call = calls[peer].as_ref()?;
            (!call.is_met_by(rank, other, peer))
                .then(|| format!("rank {rank} called {call}, but rank {peer} called {other}"))
        })
    })
}
