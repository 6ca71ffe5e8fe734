//! Checking what C passes, and writing what it gets back.

use std::ffi::{CStr, OsStr, c_char};
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use crate::status::{AMDRT_ERROR_UNSUPPORTED, Failure, Result, invalid};

/// The most entries in an array of strings, arguments or ranges.
const MAX_ENTRIES: usize = 4096;

pub(crate) fn required<T>(name: &str, pointer: Option<T>) -> Result<T> {
    pointer.ok_or_else(|| invalid(format!("`{name}` is null")))
}

/// Fills the output parameter `out` with what `make` returns, or with the default if that fails.
pub(crate) fn give<T: Default>(
    out: Option<&mut MaybeUninit<T>>,
    make: impl FnOnce() -> Result<T>,
) -> Result<()> {
    let out: &mut T = required("out", out)?.write(T::default());
    *out = make()?;
    Ok(())
}

/// Refuses options that a later version has put in the `reserved` words.
pub(crate) fn check_reserved(reserved: &[u64]) -> Result<()> {
    match reserved.iter().all(|&word| word == 0) {
        true => Ok(()),
        false => Err(Failure::new(
            AMDRT_ERROR_UNSUPPORTED,
            "the options' `reserved` words are not zero, so they are uninitialised or meant for a \
             later version of amdrt",
        )),
    }
}

/// The meaning of a constant, from a table of all that it may be.
pub(crate) fn choose<T: Copy>(name: &str, value: u32, meanings: &[(u32, T)]) -> Result<T> {
    let found: Option<&(u32, T)> = meanings.iter().find(|(constant, _)| *constant == value);
    found
        .map(|&(_, meaning)| meaning)
        .ok_or_else(|| invalid(format!("{value} is not a valid `{name}`")))
}

/// Where a slice of `len` elements at `pointer` may start. Null will do for none.
pub(crate) fn start<T>(name: &str, pointer: *const T, len: usize) -> Result<*const T> {
    let bytes: Option<usize> = len.checked_mul(size_of::<T>());
    let fits = |bytes: usize| bytes <= isize::MAX as usize && bytes <= usize::MAX - pointer.addr();
    match len {
        0 => Ok(std::ptr::dangling()),
        _ if pointer.is_null() => Err(invalid(format!("`{name}` is null"))),
        _ if !pointer.is_aligned() => Err(invalid(format!("`{name}` is misaligned"))),
        _ if !bytes.is_some_and(fits) => Err(invalid(format!("`{name}` cannot be {len} long"))),
        _ => Ok(pointer),
    }
}

/// # Safety
///
/// `pointer` is null, or points to `len` elements that do not change during `'a`.
pub(crate) unsafe fn slice<'a, T>(name: &str, pointer: *const T, len: usize) -> Result<&'a [T]> {
    // SAFETY: the caller's promise, and `start` checked the alignment and the size.
    Ok(unsafe { std::slice::from_raw_parts(start(name, pointer, len)?, len) })
}

/// As [`slice`], for at most [`MAX_ENTRIES`].
///
/// # Safety
///
/// As for [`slice`].
pub(crate) unsafe fn entries<'a, T>(name: &str, pointer: *const T, len: usize) -> Result<&'a [T]> {
    if len > MAX_ENTRIES {
        return Err(too_many(name));
    }
    // SAFETY: the caller's promise.
    unsafe { slice(name, pointer, len) }
}

fn too_many(name: &str) -> Failure {
    invalid(format!("`{name}` has more than {MAX_ENTRIES} entries"))
}

/// # Safety
///
/// `pointer` is null, or a C string that does not change during `'a`.
pub(crate) unsafe fn string<'a>(name: &str, pointer: *const c_char) -> Result<&'a CStr> {
    // SAFETY: the caller's promise, and `start` refused null.
    Ok(unsafe { CStr::from_ptr(start(name, pointer, 1)?) })
}

/// # Safety
///
/// `list` is null, or an array of C strings that ends in a null pointer. None of it changes
/// during `'a`.
pub(crate) unsafe fn strings<'a>(name: &str, list: *const *const c_char) -> Result<Vec<&'a CStr>> {
    let mut found: Vec<&CStr> = Vec::new();
    if list.is_null() {
        return Ok(found);
    }
    while found.len() <= MAX_ENTRIES {
        // SAFETY: no entry so far was the last.
        let entry: *const c_char = unsafe { list.add(found.len()).read_unaligned() };
        if entry.is_null() {
            return Ok(found);
        }
        // SAFETY: the caller's promise.
        found.push(unsafe { CStr::from_ptr(entry) });
    }
    Err(too_many(name))
}

pub(crate) fn utf8<'a>(name: &str, string: &'a CStr) -> Result<&'a str> {
    string.to_str().map_err(|error| {
        let at: usize = error.valid_up_to();
        invalid(format!("`{name}` is not UTF-8 at byte {at}"))
    })
}

/// [`string`], then [`utf8`].
///
/// # Safety
///
/// As for [`string`].
pub(crate) unsafe fn text<'a>(name: &str, pointer: *const c_char) -> Result<&'a str> {
    // SAFETY: the caller's promise.
    utf8(name, unsafe { string(name, pointer) }?)
}

/// A path may have any bytes.
pub(crate) fn as_path(string: &CStr) -> &Path {
    Path::new(OsStr::from_bytes(string.to_bytes()))
}
