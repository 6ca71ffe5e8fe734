//! What a rank and the hub say to each other.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::engine::Staged;

/// What a rank hands to its partners along with a call.
#[derive(Serialize, Deserialize)]
pub(crate) enum Parcel {
    /// The vendor's name for a new group.
    Id(Vec<u8>),
    /// A CPU rank's input. Those ranks share a process.
    #[serde(skip)]
    Staged(Arc<Staged>),
}

/// The parcels of one call, by the rank that gave each.
pub(crate) type Parcels = Arc<BTreeMap<usize, Parcel>>;

/// From a rank to the hub.
#[derive(Serialize, Deserialize)]
pub(crate) enum Up {
    Propose(Call, Option<Parcel>),
    /// The rank's time-out, in words, has passed while it waited for an answer.
    Expire(String),
    Fail(String),
    /// The rank makes no more calls, and needs nothing more from the others.
    Leave,
}

/// From the hub to a rank.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Down {
    /// Every rank has connected.
    Welcome,
    /// The partners' calls match, and each of them will queue its part.
    Go(Parcels),
    /// The partners' calls do not match, and none is made.
    Mismatch(String),
    /// This partner has left, so the call is not made.
    Absent(usize),
    /// The group can do no more.
    Failed(String),
}
