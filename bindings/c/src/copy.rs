//! Copies and fills.
//!
//! The host's bytes are only ever copied. C may have left some unset, such as a struct's padding;
//! they were written where this crate's compiler cannot see, so to it they are arbitrary bytes.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use amdrt::Stream;
use amdrt::bytemuck::{Pod, pod_read_unaligned};

use crate::borrow::{Loans, Ticket};
use crate::buffer::{amdrt_buffer, amdrt_buffer_t, unless_whole};
use crate::guard::call;
use crate::handle;
use crate::parameters::{slice, start};
use crate::status::{Result, amdrt_status, invalid};
use crate::stream::{self, amdrt_stream, begin};

/// Allocates a buffer, and uploads `bytes` bytes into it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_buffer_create_from(
    stream: amdrt_stream,
    from: *const c_void,
    bytes: usize,
    out: Option<&mut MaybeUninit<amdrt_buffer>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            // SAFETY: the header asks for that many bytes.
            let from: &[u8] = unsafe { slice("from", from.cast(), bytes) }?;
            Ok(amdrt_buffer_t::new(stream::get(stream)?.upload(from)?))
        })
    })
}

/// Queues a copy from the host. `from` has been read when this returns, so it may change at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_upload(
    stream: amdrt_stream,
    to: amdrt_buffer,
    to_offset: usize,
    from: *const c_void,
    bytes: usize,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let to: Ticket = claims.write("to", to, to_offset, bytes)?;
        // SAFETY: the header asks for that many bytes.
        let from: &[u8] = unsafe { slice("from", from.cast(), bytes) }?;
        claims.borrow(|loans| Ok(stream.copy_from_host(from, loans.view_mut(to)?)?))
    })
}

/// Copies to the host, after the work that writes the buffer, and waits until that is done.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_download(
    stream: amdrt_stream,
    to: *mut c_void,
    from: amdrt_buffer,
    from_offset: usize,
    bytes: usize,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let from: Ticket = claims.read("from", from, from_offset, bytes)?;
        let to: *mut u8 = start("to", to.cast::<u8>(), bytes)?.cast_mut();
        // SAFETY: the header asks for room for that many bytes, and `start` checked the pointer.
        let to: &mut [u8] = unsafe { std::slice::from_raw_parts_mut(to, bytes) };
        claims.borrow(|loans| Ok(stream.copy_to_host(loans.view(from)?, to)?))
    })
}

/// Queues a copy between buffers, or between ranges of one that do not overlap. `to` is on the
/// stream's device. If `from` is on another, the data passes through the host and the call waits.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_copy(
    stream: amdrt_stream,
    to: amdrt_buffer,
    to_offset: usize,
    from: amdrt_buffer,
    from_offset: usize,
    bytes: usize,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let to: Ticket = claims.write("to", to, to_offset, bytes)?;
        let from: Ticket = claims.read("from", from, from_offset, bytes)?;
        claims.borrow(|loans| {
            Ok(stream.copy_from_peer(loans.view::<u8>(from)?, loans.view_mut(to)?)?)
        })
    })
}

/// Queues filling a range with copies of a value of 1, 2, 4, 8 or 16 bytes. `bytes` is a multiple
/// of `value_bytes`, or AMDRT_WHOLE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_fill(
    stream: amdrt_stream,
    to: amdrt_buffer,
    to_offset: usize,
    bytes: usize,
    value: *const c_void,
    value_bytes: usize,
) -> amdrt_status {
    fn fill<T: Pod>(
        stream: &Stream,
        loans: &mut Loans<'_>,
        to: Ticket,
        value: &[u8],
    ) -> Result<()> {
        Ok(stream.fill(loans.view_mut::<T>(to)?, pod_read_unaligned(value))?)
    }
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let to: Ticket = claims.write("to", to, to_offset, unless_whole(bytes))?;
        let fill: fn(&Stream, &mut Loans<'_>, Ticket, &[u8]) -> Result<()> = match value_bytes {
            1 => fill::<[u8; 1]>,
            2 => fill::<[u8; 2]>,
            4 => fill::<[u8; 4]>,
            8 => fill::<[u8; 8]>,
            16 => fill::<[u8; 16]>,
            n => {
                return Err(invalid(format!(
                    "a value has 1, 2, 4, 8 or 16 bytes, not {n}"
                )));
            }
        };
        // SAFETY: the header asks for that many bytes.
        let value: &[u8] = unsafe { slice("value", value.cast(), value_bytes) }?;
        claims.borrow(|loans| fill(&stream, loans, to, value))
    })
}
