//! Running the program's callbacks.
//!
//! A callback can run while its own thread, or one that waits for it, holds the lock of a buffer
//! or a stream. So it may use no handle, except to destroy it, which takes none of those locks.

use std::cell::Cell;
use std::ffi::c_void;

use crate::status::{AMDRT_ERROR_CALLBACK, Failure, Result};

thread_local! {
    // With no destructor, this can be read until the thread is gone.
    static INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// A pointer of the program's, which amdrt only hands back.
#[derive(Clone, Copy)]
pub(crate) struct UserData(usize);

impl UserData {
    pub(crate) fn new(pointer: *mut c_void) -> Self {
        Self(pointer.expose_provenance())
    }

    /// Runs `callback`, a call into C that cannot unwind, on the pointer.
    pub(crate) fn pass_to<R>(self, callback: impl FnOnce(*mut c_void) -> R) -> R {
        let outer: bool = INSIDE.replace(true);
        let result: R = callback(std::ptr::with_exposed_provenance_mut(self.0));
        INSIDE.set(outer);
        result
    }
}

pub(crate) fn refuse_in_callback() -> Result<()> {
    match INSIDE.get() {
        true => Err(Failure::new(
            AMDRT_ERROR_CALLBACK,
            "a callback may destroy handles, but not use them",
        )),
        false => Ok(()),
    }
}
