//! Marking the point at which memory passes between another library and us.

use std::sync::Arc;

use amdrt::Backend;

use super::native;
use crate::error::Result;
use crate::memory::{Claim, Storage, borrow};

/// How our stream is ordered against the other library's.
#[derive(Clone, Copy)]
pub enum Order {
    /// The other library sees to it.
    Unordered,
    AfterNullStream,
    /// 0 is the null stream.
    Before(usize),
}

/// Queues a step that counts as a write of `storage`. It follows all of our earlier work on the
/// memory, on any stream, and all later work follows it. The GIL must be released.
///
/// # Safety
///
/// A stream in `order` is a live one of the storage's device.
pub unsafe fn hand_over(queue: &amdrt::Stream, storage: &Arc<Storage>, order: Order) -> Result {
    let backend = storage.device.backend();
    borrow(queue, &[Claim::whole(Arc::clone(storage))], |mut views| {
        // SAFETY: only a wait is queued. The caller vouches for its stream, and the null stream
        // always exists.
        Ok(unsafe {
            queue.enqueue(&[views.write()?.access_mut()], move |context| {
                let ours = context.native_stream() as usize;
                match (backend, order) {
                    (Backend::Cpu, _) | (_, Order::Unordered) => Ok(()),
                    (_, Order::AfterNullStream) => native::order(backend, 0, ours),
                    (_, Order::Before(theirs)) => native::order(backend, ours, theirs),
                }
            })
        }?)
    })
}
