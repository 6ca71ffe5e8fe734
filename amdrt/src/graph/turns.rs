//! Keeps native captures apart from the calls that would break them.
//!
//! In HIP, a `hipMemcpy`, `hipMemset` or `hipDeviceSynchronize` on any thread and any device fails
//! while a stream is capturing, whatever its mode, and invalidates every capture in the process.
//! Vendors' libraries make such calls as they set up and end. Either side can also wait for the
//! device, and so for the other, so each call says how long they may hold each other up.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::device::holds_quiet;
use crate::sync::lock;

static PROCESS: Queue = Queue::new();

/// Runs `work`, which may make a call that a driver forbids during a capture, while no graph is
/// being built in this process.
///
/// That is a wait for the whole device, on any thread, and on HIP also `hipMemcpy` or `hipMemset`.
/// Graphs that are being built hold `work` back, and it holds new ones back, for `patience` in all.
/// After that both go ahead: a broken capture is repeated, but the call that broke it fails.
///
/// The closure of [`Graph::capture`](crate::Graph::capture) may call this, since the graph is built
/// only afterwards. Where this thread's device already builds no other graph, as in the `Drop` of a
/// [`Tracked`](crate::interop::Tracked) value or of a handle, `work` runs at once.
///
/// ```
/// use std::time::Duration;
///
/// let plan = amdrt::interop::between_captures(Duration::from_secs(5), || "a vendor's plan");
/// assert_eq!(plan, "a vendor's plan");
/// ```
pub fn between_captures<R>(patience: Duration, work: impl FnOnce() -> R) -> R {
    // A build that has its turn may be waiting for this thread's clean-up to end.
    if holds_quiet() {
        return work();
    }
    let _turn: Option<Turn<'_>> = PROCESS.enter(Kind::Call(Instant::now().checked_add(patience)));
    work()
}

/// Waits for the earlier calls of [`between_captures`], and holds back later ones until the drop.
pub(super) fn for_capture() -> Option<Turn<'static>> {
    PROCESS.enter(Kind::Capture)
}

#[derive(Clone, Copy)]
enum Kind {
    Capture,
    /// With the end of its patience, if the clock reaches that far.
    Call(Option<Instant>),
}

impl Kind {
    /// How much longer the later of the two must wait for the other.
    fn conflict(self, other: Self) -> Duration {
        match (self, other) {
            (Self::Capture, Self::Call(end)) | (Self::Call(end), Self::Capture) => end
                .map_or(Duration::MAX, |end| {
                    end.saturating_duration_since(Instant::now())
                }),
            _ => Duration::ZERO,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct ThreadId(usize);

impl ThreadId {
    /// The standard library's can panic in a C program's thread-local destructor.
    fn current() -> Self {
        thread_local!(static MARK: u8 = const { 0 });
        Self(MARK.with(|mark| std::ptr::from_ref(mark).addr()))
    }
}

/// Threads in their order of arrival, so that neither kind starves the other.
struct Queue {
    threads: Mutex<Vec<(ThreadId, Kind)>>,
    left: Condvar,
}

impl Queue {
    const fn new() -> Self {
        Self {
            threads: Mutex::new(Vec::new()),
            left: Condvar::new(),
        }
    }

    /// `None` at once if this thread has a turn already, which others may be waiting for.
    fn enter(&self, kind: Kind) -> Option<Turn<'_>> {
        let own: ThreadId = ThreadId::current();
        let mut threads: MutexGuard<'_, Vec<(ThreadId, Kind)>> = lock(&self.threads);
        if threads.iter().any(|&(thread, _)| thread == own) {
            return None;
        }
        threads.push((own, kind));
        loop {
            let earlier = threads.iter().take_while(|&&(thread, _)| thread != own);
            let longest: Option<Duration> = earlier.map(|&(_, other)| kind.conflict(other)).max();
            let Some(limit) = longest.filter(|limit| !limit.is_zero()) else {
                return Some(Turn { queue: self, own });
            };
            (threads, _) =
                (self.left.wait_timeout(threads, limit)).unwrap_or_else(PoisonError::into_inner);
        }
    }
}

pub(super) struct Turn<'a> {
    queue: &'a Queue,
    own: ThreadId,
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.queue.threads).retain(|&(thread, _)| thread != self.own);
        self.queue.left.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    const CALL: Kind = Kind::Call(None);

    /// Whether another thread gets a turn.
    fn enters(queue: &Queue, kind: Kind) -> bool {
        thread::scope(|scope| scope.spawn(|| queue.enter(kind).is_some()).join().unwrap())
    }

    #[test]
    fn the_two_kinds_alternate_in_their_order_of_arrival() {
        for [first, second] in [[Kind::Capture, CALL], [CALL, Kind::Capture]] {
            let (queue, order) = (&Queue::new(), &Mutex::new(Vec::new()));
            let turn = queue.enter(first);
            thread::scope(|scope| {
                for (place, kind) in [(1, second), (2, first), (3, second)] {
                    scope.spawn(move || {
                        let _turn = queue.enter(kind);
                        lock(order).push(place);
                    });
                    while lock(&queue.threads).len() <= place && lock(order).is_empty() {
                        thread::yield_now();
                    }
                }
                lock(order).push(0);
                drop(turn);
            });
            assert_eq!(*lock(order), [0, 1, 2, 3]);
        }
    }

    #[test]
    fn threads_of_one_kind_share_a_turn_and_none_waits_for_itself() {
        for [kind, other] in [[Kind::Capture, CALL], [CALL, Kind::Capture]] {
            let queue = Queue::new();
            let _turn = queue.enter(kind);
            assert!(enters(&queue, kind));
            assert!(queue.enter(other).is_none());
            assert_eq!(lock(&queue.threads).len(), 1);
        }
    }

    #[test]
    fn either_kind_goes_ahead_when_the_calls_patience_ends() {
        for call_first in [true, false] {
            let (queue, end) = (Queue::new(), Instant::now() + Duration::from_millis(20));
            let mut kinds = [Kind::Capture, Kind::Call(Some(end))];
            kinds.rotate_left(call_first.into());
            let _turn = queue.enter(kinds[0]);
            assert!(enters(&queue, kinds[1]) && Instant::now() >= end);
        }
    }
}
