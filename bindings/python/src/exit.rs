//! Ending the child of a fork.
//!
//! The vendors' libraries free their GPU objects in exit handlers. A child inherits the handlers
//! but not the objects, and rocFFT's handler crashes there.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_USED_GPU: AtomicBool = AtomicBool::new(false);

pub fn note_use_of(device: &amdrt::Device) {
    HAS_USED_GPU.fetch_or(device.backend() != amdrt::Backend::Cpu, Relaxed);
}

/// If a GPU has been used, makes `exit` skip the C handlers that have been registered so far.
/// Python's own have run by then.
pub fn skip_inherited_handlers() {
    if HAS_USED_GPU.load(Relaxed) {
        #[cfg(all(target_os = "linux", target_env = "gnu"))]
        glibc::install();
    }
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::{c_int, c_void};
    use std::ptr::null_mut;

    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
        fn fflush(file: *mut c_void) -> c_int;
        safe fn _exit(status: c_int) -> !;
    }

    extern "C" fn leave(status: c_int, _: *mut c_void) {
        // SAFETY: null stands for every open file.
        unsafe { fflush(null_mut()) };
        _exit(status);
    }

    /// Handlers run in reverse order, so this one comes before all earlier ones.
    pub fn install() {
        // SAFETY: the handler does not unwind, and Python never unloads an extension.
        unsafe { on_exit(leave, null_mut()) };
    }
}
