//! Errors, locks, deadlines and threads, as every module makes them.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{Builder, Thread};
use std::time::{Duration, Instant};

use amdrt::{Error, ErrorKind, Result};

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidArgument, message.into())
}

#[cold]
pub(crate) fn broken(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Communication, message.into())
}

/// What went wrong, without the remedy, for telling other ranks.
pub(crate) fn summary(error: &Error) -> String {
    let text: String = error.to_string();
    text.lines().next().unwrap_or_default().to_owned()
}

/// At most `characters` of `text`.
pub(crate) fn clipped(text: &str, characters: usize) -> String {
    text.chars().take(characters).collect()
}

/// Names ranks in a sentence: "rank 3", "ranks 1, 2", or the first few and how many more.
pub(crate) fn name_ranks(ranks: impl Iterator<Item = usize>) -> String {
    const SHOWN: usize = 8;
    let all: Vec<String> = ranks.map(|rank| rank.to_string()).collect();
    match all.len() {
        1 => format!("rank {}", all[0]),
        0..=SHOWN => format!("ranks {}", all.join(", ")),
        count => format!(
            "ranks {} and {} more",
            all[..SHOWN].join(", "),
            count - SHOWN
        ),
    }
}

/// No lock here guards state that a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<Thread> {
    match Builder::new().name(name.to_owned()).spawn(work) {
        Ok(handle) => Ok(handle.thread().clone()),
        Err(error) => {
            let message: String = format!("cannot start the thread {name}: {error}");
            Err(Error::new(ErrorKind::OutOfMemory, message))
        }
    }
}

/// A time-out that has begun. It adds nothing to an `Instant`, so any length is safe.
#[derive(Clone, Copy)]
pub(crate) struct Deadline {
    start: Instant,
    pub(crate) timeout: Duration,
}

impl Deadline {
    pub(crate) fn after(timeout: Duration) -> Self {
        let start: Instant = Instant::now();
        Self { start, timeout }
    }

    pub(crate) fn left(&self) -> Duration {
        self.timeout.saturating_sub(self.start.elapsed())
    }

    pub(crate) fn has_passed(&self) -> bool {
        self.left().is_zero()
    }
}
