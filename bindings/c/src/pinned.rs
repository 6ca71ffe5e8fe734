//! Pinned host memory.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::{Arc, RwLock};

use amdrt::{PinnedBuffer, Stream};

use crate::borrow::{Claims, Ticket};
use crate::buffer::amdrt_buffer;
use crate::device::{self, amdrt_device};
use crate::guard::call;
use crate::handle::{self, Object, exclusive, shared};
use crate::parameters::give;
use crate::status::amdrt_status;
use crate::stream::{self, amdrt_stream};

pub struct amdrt_pinned_t(RwLock<PinnedBuffer<u8>>);

/// Page-locked host memory. Copies of it run at the bus's full speed, and return at once.
pub type amdrt_pinned = *mut amdrt_pinned_t;

impl Object for amdrt_pinned_t {
    const KIND: &'static str = "pinned";
}

/// A range that overflows stays too long for any memory.
fn range(offset: usize, bytes: usize) -> Range<usize> {
    offset..offset.saturating_add(bytes)
}

/// Allocates `bytes` zeros, for copies to and from `device`.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pinned_create(
    device: amdrt_device,
    bytes: usize,
    out: Option<&mut MaybeUninit<amdrt_pinned>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let memory: PinnedBuffer<u8> = PinnedBuffer::zeros(&device::get(device)?, bytes)?;
            Ok(amdrt_pinned_t(RwLock::new(memory)))
        })
    })
}

/// Destroys the handle, without waiting. Queued copies keep the memory.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pinned_destroy(pinned: amdrt_pinned) -> amdrt_status {
    call(|| handle::destroy(pinned))
}

/// Waits for the memory's queued copies, and gives its address, which never changes. You may use
/// the memory until you queue another copy of it or destroy it.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_pinned_access(
    pinned: amdrt_pinned,
    out: Option<&mut MaybeUninit<*mut c_void>>,
) -> amdrt_status {
    call(|| {
        give(out, || {
            let pinned: Arc<amdrt_pinned_t> = handle::get(pinned)?;
            Ok(exclusive(&pinned.0).as_mut_slice()?.as_mut_ptr().cast())
        })
    })
}

/// Queues a copy from pinned memory.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_upload_pinned(
    stream: amdrt_stream,
    to: amdrt_buffer,
    to_offset: usize,
    from: amdrt_pinned,
    from_offset: usize,
    bytes: usize,
) -> amdrt_status {
    call(|| {
        let stream: Stream = stream::get(stream)?;
        let from: Arc<amdrt_pinned_t> = handle::get_named("from", from)?;
        let mut claims: Claims = Claims::default();
        let to: Ticket = claims.write("to", to, to_offset, bytes)?;
        let from: &PinnedBuffer<u8> = &shared(&from.0);
        claims.borrow(|loans| {
            Ok(stream.copy_from_pinned(from, range(from_offset, bytes), loans.view_mut(to)?)?)
        })
    })
}

/// Queues a copy into pinned memory. amdrt_pinned_access waits for it.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_download_pinned(
    stream: amdrt_stream,
    to: amdrt_pinned,
    to_offset: usize,
    from: amdrt_buffer,
    from_offset: usize,
    bytes: usize,
) -> amdrt_status {
    call(|| {
        let stream: Stream = stream::get(stream)?;
        let to: Arc<amdrt_pinned_t> = handle::get_named("to", to)?;
        let mut claims: Claims = Claims::default();
        let from: Ticket = claims.read("from", from, from_offset, bytes)?;
        let to: &mut PinnedBuffer<u8> = &mut exclusive(&to.0);
        claims.borrow(|loans| {
            Ok(stream.copy_to_pinned(loans.view(from)?, to, range(to_offset, bytes))?)
        })
    })
}
