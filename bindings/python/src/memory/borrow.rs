//! Borrowing the arrays of one call.
//!
//! What a call writes may not overlap anything else that it is given. Between threads, locks take
//! the place of borrows: all are taken in one order, with the GIL released, and held only while
//! the work is being queued.

use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use amdrt::interop::{Access, Tracked};
use amdrt::{DeviceBuffer, View, ViewMut};

use super::Storage;
use super::token::hold_off_replays;
use crate::error::{AliasError, Failure, Result, WrongDeviceError, raise, wrong_type};

/// A request to read, or to write, some bytes of a storage.
pub struct Claim {
    storage: Arc<Storage>,
    bytes: Range<usize>,
    write: bool,
}

impl Claim {
    pub fn new(storage: Arc<Storage>, bytes: Range<usize>, write: bool) -> Self {
        Self {
            storage,
            bytes,
            write,
        }
    }

    /// A request to write all of `storage`.
    pub fn whole(storage: Arc<Storage>) -> Self {
        let bytes = 0..storage.addresses.len();
        Self::new(storage, bytes, true)
    }

    /// By address, since two imports can cover the same memory.
    pub fn overlaps(&self, other: &Self) -> bool {
        let place = |claim: &Self| {
            let base = claim.storage.addresses.start;
            base + claim.bytes.start..base + claim.bytes.end
        };
        let (ours, theirs) = (place(self), place(other));
        self.storage.device == other.storage.device
            && ours.start.max(theirs.start) < ours.end.min(theirs.end)
    }
}

/// A claim that has been granted.
pub enum Granted<'a> {
    Read(View<'a, u8>),
    Write(ViewMut<'a, u8>),
}

/// The views of a call's claims, in their order.
pub struct Views<'a>(std::vec::IntoIter<Option<Granted<'a>>>);

impl<'a> Views<'a> {
    pub fn next(&mut self) -> Result<Granted<'a>> {
        self.0.next().flatten().ok_or_else(missing)
    }

    pub fn read(&mut self) -> Result<View<'a, u8>> {
        Ok(match self.next()? {
            Granted::Read(view) => view,
            Granted::Write(view) => view.into(),
        })
    }

    pub fn write(&mut self) -> Result<ViewMut<'a, u8>> {
        match self.next()? {
            Granted::Read(_) => Err(missing()),
            Granted::Write(view) => Ok(view),
        }
    }
}

pub(super) fn missing() -> Failure {
    wrong_type("an array is missing")
}

enum Guard<'a, T> {
    Shared(RwLockReadGuard<'a, T>),
    Exclusive(RwLockWriteGuard<'a, T>),
}

/// Takes each lock once, in the order of their addresses, and exclusively if any request says so.
fn lock_all<'a, T>(
    requests: impl Iterator<Item = (&'a RwLock<T>, bool)>,
) -> Vec<(&'a RwLock<T>, Guard<'a, T>)> {
    let mut requests: Vec<_> = requests.collect();
    requests.sort_unstable_by_key(|&(lock, write)| (std::ptr::from_ref(lock), !write));
    requests.dedup_by_key(|&mut (lock, _)| std::ptr::from_ref(lock));
    let take = |(lock, write): (&'a RwLock<T>, bool)| {
        let guard = match write {
            true => Guard::Exclusive(lock.write().unwrap_or_else(PoisonError::into_inner)),
            false => Guard::Shared(lock.read().unwrap_or_else(PoisonError::into_inner)),
        };
        (lock, guard)
    };
    requests.into_iter().map(take).collect()
}

/// Calls `work`, which queues on `queue`, with a view for each claim. The GIL must be released.
pub fn borrow<T>(
    queue: &amdrt::Stream,
    claims: &[Claim],
    work: impl FnOnce(Views<'_>) -> Result<T>,
) -> Result<T> {
    check(&queue.device(), claims)?;
    let mut tokens = lock_all(claims.iter().flat_map(|claim| {
        let tokens = claim.storage.tokens.iter();
        tokens.map(|token| (&token.uses, claim.write))
    }));
    let mut buffers = lock_all(claims.iter().map(|c| (&c.storage.buffer, c.write)));
    let mut views: Vec<Option<Granted<'_>>> = claims.iter().map(|_| None).collect();
    for (lock, guard) in &mut buffers {
        let is_here = |claim: &Claim| std::ptr::eq(&claim.storage.buffer, *lock);
        carve(guard, claims, &is_here, &mut views)?;
    }
    let views = Views(views.into_iter());
    if tokens.is_empty() {
        return work(views);
    }
    let all = claims.iter().flat_map(|claim| &claim.storage.tokens);
    let _no_replay_is_queued = hold_off_replays(queue, all.map(Arc::as_ref));
    let uses: Vec<Access<'_>> = tokens.iter_mut().map(|(_, guard)| access(guard)).collect();
    // SAFETY: nothing is queued. Before the work this waits for other uses of the tokens, and
    // after the work it makes later uses wait.
    let touch = || unsafe { queue.enqueue(&uses, |_| Ok(())) };
    touch()?;
    let result = work(views);
    touch()?;
    result
}

fn access<'a>(token: &'a mut Guard<'_, Tracked<()>>) -> Access<'a> {
    match token {
        Guard::Shared(token) => token.access(),
        Guard::Exclusive(token) => token.access_mut(),
    }
}

fn check(device: &amdrt::Device, claims: &[Claim]) -> Result {
    for (index, claim) in claims.iter().enumerate() {
        if claim.storage.device != *device {
            return Err(raise::<WrongDeviceError>(format!(
                "an array of {} was used on {device}\nhelp: move it with `array.to(device)`",
                claim.storage.device
            )));
        }
        let clashes = |other: &Claim| (claim.write || other.write) && claim.overlaps(other);
        if claims[..index].iter().any(clashes) {
            return Err(raise::<AliasError>(
                "an array that this call writes overlaps another of its arrays\n\
                 help: write to a separate array, or pass a copy of the input",
            ));
        }
    }
    Ok(())
}

/// Cuts one buffer into the views of its claims, whose writes overlap nothing.
fn carve<'a>(
    buffer: &'a mut Guard<'_, DeviceBuffer<u8>>,
    claims: &[Claim],
    is_here: &dyn Fn(&Claim) -> bool,
    views: &mut [Option<Granted<'a>>],
) -> Result {
    let here = |write: bool| {
        let claims = claims.iter().enumerate();
        claims.filter(move |(_, claim)| claim.write == write && is_here(claim))
    };
    let grant_reads = |gap: View<'a, u8>, at: usize, views: &mut [Option<Granted<'a>>]| {
        for (index, Claim { bytes, .. }) in here(false) {
            if at <= bytes.start && bytes.end <= at + gap.len() {
                let view = gap.slice(bytes.start - at..bytes.end - at)?;
                views[index] = Some(Granted::Read(view));
            }
        }
        Ok(())
    };
    let mut rest = match buffer {
        Guard::Shared(buffer) => return grant_reads(buffer.view(), 0, views),
        Guard::Exclusive(buffer) => buffer.view_mut(),
    };
    let mut writes: Vec<(usize, &Claim)> = here(true).collect();
    writes.sort_unstable_by_key(|(_, claim)| (claim.bytes.start, claim.bytes.end));
    let mut at = 0;
    for (index, Claim { bytes, .. }) in writes {
        let (gap, tail) = rest.split_at(bytes.start - at)?;
        let (written, tail) = tail.split_at(bytes.len())?;
        grant_reads(gap.into(), at, views)?;
        views[index] = Some(Granted::Write(written));
        (rest, at) = (tail, bytes.end);
    }
    grant_reads(rest.into(), at, views)
}
