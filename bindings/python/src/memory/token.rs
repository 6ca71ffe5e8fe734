//! Ordering imports that cover the same memory.
//!
//! The runtime takes each import for a buffer of its own. So overlapping ones share a token, and
//! every use of an import is bracketed by two uses of its tokens, with nothing let in between.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use amdrt::interop::Tracked;

/// A replay takes no token's lock, so this keeps it from between the brackets of a call. It is
/// taken after the locks of tokens and buffers.
static REPLAYS: RwLock<()> = RwLock::new(());
static ANY_IS_CAPTURED: AtomicBool = AtomicBool::new(false);

/// What overlapping imports have in common.
pub struct Token {
    pub(super) uses: RwLock<Tracked<()>>,
    /// Whether a graph has ever recorded a use. It is read and set with `uses` locked.
    is_captured: AtomicBool,
}

impl Token {
    pub fn new(device: &amdrt::Device) -> Self {
        Self {
            uses: RwLock::new(Tracked::new(device, ())),
            is_captured: AtomicBool::new(false),
        }
    }
}

/// For a call on `queue` that has locked these tokens: holds off the replays that could use them.
pub(super) fn hold_off_replays<'a>(
    queue: &amdrt::Stream,
    mut tokens: impl Iterator<Item = &'a Token>,
) -> Option<RwLockReadGuard<'static, ()>> {
    if queue.is_capturing() {
        tokens.for_each(|token| token.is_captured.store(true, SeqCst));
        ANY_IS_CAPTURED.store(true, SeqCst);
        return None;
    }
    let is_captured = tokens.any(|token| token.is_captured.load(SeqCst));
    is_captured.then(|| REPLAYS.read().unwrap_or_else(PoisonError::into_inner))
}

/// For a replay: holds off the calls on imports that it could use. The GIL must be released.
pub fn hold_off_calls() -> Option<RwLockWriteGuard<'static, ()>> {
    let is_needed = ANY_IS_CAPTURED.load(SeqCst);
    is_needed.then(|| REPLAYS.write().unwrap_or_else(PoisonError::into_inner))
}
