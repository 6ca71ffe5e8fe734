//! How ranks agree on each call before any of them queues it, and learn of each other's failures.
//!
//! Each rank has a [`Link`] to the group's one [`Hub`], which lives with rank 0. A rank proposes a
//! call and waits. The hub answers once all of the call's partners have proposed theirs. Threads
//! call the hub directly, and processes send the same messages over TCP. No data goes this way.

mod hub;
mod link;
mod mailbox;
mod matching;
mod message;

pub(crate) use hub::{Hub, Route};
pub(crate) use link::{GRACE, Link};
pub(crate) use mailbox::Mailbox;
pub(crate) use matching::{Call, Leg};
pub(crate) use message::{Down, Parcel, Parcels, Up};
