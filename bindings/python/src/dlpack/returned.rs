//! Taking back lent memory.
//!
//! A consumer calls the deleter when it drops its tensor, and may still have work queued on it.
//! The memory must not reach its next owner before that has run.

use std::sync::{Arc, Mutex};

use super::handover::{Order, hand_over};
use super::{Inbox, native};
use crate::error::Result;
use crate::memory::Storage;
use crate::runtime::lock;

/// How much may be in quarantine before one wait for the whole device releases it.
const QUARANTINE_LOANS: usize = 256;
const QUARANTINE_BYTES: usize = 256 << 20;

/// Where a consumer said that it would use the memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Consumer {
    Host,
    NullStream,
    /// It may have been destroyed by the time that the memory comes back.
    Stream(usize),
    Unknown,
}

pub struct Loan {
    pub storage: Arc<Storage>,
    pub consumer: Consumer,
    /// An ordinary stream of the storage's device.
    pub queue: Arc<amdrt::Stream>,
}

static RETURNED: Inbox<Loan> = Inbox::new();
/// Loans whose consumer's stream cannot be waited for by itself.
static QUARANTINE: Mutex<Vec<Loan>> = Mutex::new(Vec::new());

pub(super) fn post(loan: Loan) {
    RETURNED.post(loan);
}

/// Deals with the loans that have ended. The GIL must be released, and no array borrowed.
pub fn take_back_exports() {
    for loan in RETURNED.take() {
        match loan.consumer {
            Consumer::Host => {}
            Consumer::NullStream if follow_null_stream(&loan).is_ok() => {}
            _ => quarantine(loan),
        }
    }
}

/// Orders all later uses of the memory, by its next owner too, behind the null stream's work.
fn follow_null_stream(Loan { storage, queue, .. }: &Loan) -> Result {
    // SAFETY: no stream is named.
    unsafe { hand_over(queue, storage, Order::AfterNullStream) }
}

fn quarantine(loan: Loan) {
    let mut loans = lock(&QUARANTINE);
    if !loans
        .iter()
        .any(|held| Arc::ptr_eq(&held.storage, &loan.storage))
    {
        loans.push(loan);
    }
    // Memory that an array still holds would not be freed anyway.
    let unused = loans
        .iter()
        .filter(|loan| Arc::strong_count(&loan.storage) == 1);
    let bytes: usize = unused.map(|loan| loan.storage.addresses.len()).sum();
    let is_full = loans.len() > QUARANTINE_LOANS || bytes > QUARANTINE_BYTES;
    drop(loans);
    if is_full {
        end_quarantine();
    }
}

/// Waits for the devices that have memory in quarantine, and releases it. The GIL must be released.
pub fn end_quarantine() {
    let mut loans = std::mem::take(&mut *lock(&QUARANTINE));
    while let Some(loan) = loans.pop() {
        let device = loan.storage.device.clone();
        let waited = native::wait_for_all_libraries(&loan.queue);
        let same = loans.extract_if(.., |other| other.storage.device == device);
        let ended: Vec<Loan> = same.chain([loan]).collect();
        if waited.is_err() {
            lock(&QUARANTINE).extend(ended);
        }
    }
}
