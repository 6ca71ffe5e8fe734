//! Status codes, and the failures behind them.

use std::ffi::{CStr, c_char};

use amdrt::ErrorKind;

/// AMDRT_OK or an AMDRT_ERROR_* code. Later versions may add codes.
pub type amdrt_status = i32;

/// Success.
pub const AMDRT_OK: amdrt_status = 0;
/// A pointer, size, shape, range, constant or name breaks a rule of the call.
pub const AMDRT_ERROR_INVALID_ARGUMENT: amdrt_status = 1;
/// A handle is null, destroyed, or of another kind.
pub const AMDRT_ERROR_INVALID_HANDLE: amdrt_status = 2;
/// Memory that the call writes overlaps another of its operands.
pub const AMDRT_ERROR_OVERLAP: amdrt_status = 3;
/// A kernel's parameters differ from the arguments that were passed.
pub const AMDRT_ERROR_SIGNATURE_MISMATCH: amdrt_status = 4;
/// A buffer, kernel, plan or graph belongs to another device.
pub const AMDRT_ERROR_WRONG_DEVICE: amdrt_status = 5;
/// The call is not allowed during a capture, or needs one.
pub const AMDRT_ERROR_CAPTURE: amdrt_status = 6;
/// The device, kernel, variable or file does not exist.
pub const AMDRT_ERROR_NOT_FOUND: amdrt_status = 7;
/// A GPU is present but cannot be used until the machine's set-up changes.
pub const AMDRT_ERROR_DEVICE_UNAVAILABLE: amdrt_status = 8;
/// A vendor's library or the host's C++ compiler could not be loaded.
pub const AMDRT_ERROR_LIBRARY_MISSING: amdrt_status = 9;
/// This device, library or version of amdrt cannot do what was asked.
pub const AMDRT_ERROR_UNSUPPORTED: amdrt_status = 10;
/// The memory could not be had, or the pool's limit would be passed.
pub const AMDRT_ERROR_OUT_OF_MEMORY: amdrt_status = 11;
/// Kernel source did not compile. The message holds the compiler's log.
pub const AMDRT_ERROR_COMPILE: amdrt_status = 12;
/// Device code is damaged, or was built for another target.
pub const AMDRT_ERROR_INVALID_BINARY: amdrt_status = 13;
/// A kernel faulted. The device does no further work in this process.
pub const AMDRT_ERROR_DEVICE_LOST: amdrt_status = 14;
/// A file could not be read or written.
pub const AMDRT_ERROR_IO: amdrt_status = 15;
/// The driver or a vendor's library failed for another reason.
pub const AMDRT_ERROR_DRIVER: amdrt_status = 16;
/// A callback failed, or made a call that callbacks may not make.
pub const AMDRT_ERROR_CALLBACK: amdrt_status = 17;
/// A bug in amdrt stopped the call.
pub const AMDRT_ERROR_INTERNAL: amdrt_status = 18;

/// The name of a code, such as "AMDRT_ERROR_OVERLAP", in static memory. It is never null.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_status_name(status: amdrt_status) -> *const c_char {
    let name: &CStr = match status {
        AMDRT_OK => c"AMDRT_OK",
        AMDRT_ERROR_INVALID_ARGUMENT => c"AMDRT_ERROR_INVALID_ARGUMENT",
        AMDRT_ERROR_INVALID_HANDLE => c"AMDRT_ERROR_INVALID_HANDLE",
        AMDRT_ERROR_OVERLAP => c"AMDRT_ERROR_OVERLAP",
        AMDRT_ERROR_SIGNATURE_MISMATCH => c"AMDRT_ERROR_SIGNATURE_MISMATCH",
        AMDRT_ERROR_WRONG_DEVICE => c"AMDRT_ERROR_WRONG_DEVICE",
        AMDRT_ERROR_CAPTURE => c"AMDRT_ERROR_CAPTURE",
        AMDRT_ERROR_NOT_FOUND => c"AMDRT_ERROR_NOT_FOUND",
        AMDRT_ERROR_DEVICE_UNAVAILABLE => c"AMDRT_ERROR_DEVICE_UNAVAILABLE",
        AMDRT_ERROR_LIBRARY_MISSING => c"AMDRT_ERROR_LIBRARY_MISSING",
        AMDRT_ERROR_UNSUPPORTED => c"AMDRT_ERROR_UNSUPPORTED",
        AMDRT_ERROR_OUT_OF_MEMORY => c"AMDRT_ERROR_OUT_OF_MEMORY",
        AMDRT_ERROR_COMPILE => c"AMDRT_ERROR_COMPILE",
        AMDRT_ERROR_INVALID_BINARY => c"AMDRT_ERROR_INVALID_BINARY",
        AMDRT_ERROR_DEVICE_LOST => c"AMDRT_ERROR_DEVICE_LOST",
        AMDRT_ERROR_IO => c"AMDRT_ERROR_IO",
        AMDRT_ERROR_DRIVER => c"AMDRT_ERROR_DRIVER",
        AMDRT_ERROR_CALLBACK => c"AMDRT_ERROR_CALLBACK",
        AMDRT_ERROR_INTERNAL => c"AMDRT_ERROR_INTERNAL",
        _ => c"unknown status",
    };
    name.as_ptr()
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) status: amdrt_status,
    pub(crate) message: String,
}

impl Failure {
    #[cold]
    pub(crate) fn new(status: amdrt_status, message: impl Into<String>) -> Self {
        let message: String = message.into();
        Self { status, message }
    }
}

#[cold]
pub(crate) fn invalid(message: impl Into<String>) -> Failure {
    Failure::new(AMDRT_ERROR_INVALID_ARGUMENT, message)
}

impl From<amdrt::Error> for Failure {
    #[cold]
    fn from(error: amdrt::Error) -> Self {
        let status: amdrt_status = match error.kind() {
            ErrorKind::InvalidArgument => AMDRT_ERROR_INVALID_ARGUMENT,
            ErrorKind::SignatureMismatch => AMDRT_ERROR_SIGNATURE_MISMATCH,
            ErrorKind::WrongDevice => AMDRT_ERROR_WRONG_DEVICE,
            ErrorKind::Capture => AMDRT_ERROR_CAPTURE,
            ErrorKind::NotFound => AMDRT_ERROR_NOT_FOUND,
            ErrorKind::DeviceUnavailable => AMDRT_ERROR_DEVICE_UNAVAILABLE,
            ErrorKind::LibraryMissing => AMDRT_ERROR_LIBRARY_MISSING,
            ErrorKind::Unsupported => AMDRT_ERROR_UNSUPPORTED,
            ErrorKind::OutOfMemory => AMDRT_ERROR_OUT_OF_MEMORY,
            ErrorKind::Compile => AMDRT_ERROR_COMPILE,
            ErrorKind::InvalidBinary => AMDRT_ERROR_INVALID_BINARY,
            ErrorKind::DeviceLost => AMDRT_ERROR_DEVICE_LOST,
            ErrorKind::Io => AMDRT_ERROR_IO,
            _ => AMDRT_ERROR_DRIVER,
        };
        Self::new(status, error.to_string())
    }
}
