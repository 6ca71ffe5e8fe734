//! Each thread's last error message.
//!
//! It is kept under a POSIX key, not in a `thread_local!`. A key can still be set from other keys'
//! destructors and from exit handlers, and what is set there is freed too.

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

/// `None` if the process has run out of keys.
fn key() -> Option<libc::pthread_key_t> {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    *KEY.get_or_init(|| {
        let mut key: libc::pthread_key_t = 0;
        // SAFETY: `key` is writable, and its values will all come from `strndup`.
        (unsafe { libc::pthread_key_create(&mut key, Some(libc::free)) } == 0).then_some(key)
    })
}

pub(crate) fn set(message: &str) {
    let Some(key) = key() else { return };
    // SAFETY: `strndup` reads no more than the message's length. The key's value is null or from
    // `strndup`, and only this thread's; whichever of the two copies it does not keep is freed.
    unsafe {
        let new: *mut c_void = libc::strndup(message.as_ptr().cast(), message.len()).cast();
        let old: *mut c_void = libc::pthread_getspecific(key);
        let kept: bool = libc::pthread_setspecific(key, new) == 0;
        libc::free(if kept { old } else { new });
    }
}

/// The message of this thread's latest failed call, or "" if there was none. It is UTF-8, and is
/// valid until this thread's next failure or its end. A call that succeeds leaves it alone.
/// Destroying a null handle is a failure too, so read the message before you clean up.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_last_error() -> *const c_char {
    // SAFETY: the key was created, and is never deleted.
    let message: Option<*mut c_void> = key().map(|key| unsafe { libc::pthread_getspecific(key) });
    match message {
        Some(message) if !message.is_null() => message.cast(),
        _ => c"".as_ptr(),
    }
}
