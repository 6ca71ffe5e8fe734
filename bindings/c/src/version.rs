//! The version of the library that is loaded.

use std::ffi::c_char;

const fn number(digits: &str) -> u32 {
    match u32::from_str_radix(digits, 10) {
        Ok(number) => number,
        Err(_) => panic!("Cargo's version has numbers"),
    }
}

/// The loaded library's AMDRT_VERSION, which may be later than the header's.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_version() -> u32 {
    const {
        number(env!("CARGO_PKG_VERSION_MAJOR")) * 1_000_000
            + number(env!("CARGO_PKG_VERSION_MINOR")) * 1_000
            + number(env!("CARGO_PKG_VERSION_PATCH"))
    }
}

/// The loaded library's AMDRT_VERSION_STRING, in static memory.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_version_string() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
