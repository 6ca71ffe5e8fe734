//! Buffers.

use std::mem::MaybeUninit;
use std::sync::RwLock;

use amdrt::{DeviceBuffer, Stream};

use crate::guard::call;
use crate::handle::{self, Object};
use crate::parameters::give;
use crate::status::amdrt_status;
use crate::stream::{self, amdrt_stream};

pub struct amdrt_buffer_t {
    pub(crate) bytes: usize,
    pub(crate) address: usize,
    /// Only `borrow` takes this lock.
    pub(crate) memory: RwLock<DeviceBuffer<u8>>,
}

/// Bytes in a device's memory. Any stream of that device may use them.
pub type amdrt_buffer = *mut amdrt_buffer_t;

impl Object for amdrt_buffer_t {
    const KIND: &'static str = "buffer";
}

impl amdrt_buffer_t {
    pub(crate) fn new(memory: DeviceBuffer<u8>) -> Self {
        Self {
            bytes: memory.len(),
            address: memory.device_ptr().get().expose_provenance(),
            memory: RwLock::new(memory),
        }
    }
}

/// The header has this from its preamble, since its value has no literal.
pub(crate) const AMDRT_WHOLE: usize = usize::MAX;

/// A size that may be [`AMDRT_WHOLE`], as a claim takes it.
pub(crate) fn unless_whole(bytes: usize) -> Option<usize> {
    (bytes != AMDRT_WHOLE).then_some(bytes)
}

/// Allocates `bytes` zeros, aligned to 256, from the stream's pool. During a capture they are
/// zeroed at once, and again by every replay.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_buffer_create(
    stream: amdrt_stream,
    bytes: usize,
    out: Option<&mut MaybeUninit<amdrt_buffer>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            Ok(amdrt_buffer_t::new(stream::get(stream)?.zeros(bytes)?))
        })
    })
}

/// As amdrt_buffer_create, but queues no zeroing. Write each byte before you read it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_buffer_create_uninitialized(
    stream: amdrt_stream,
    bytes: usize,
    out: Option<&mut MaybeUninit<amdrt_buffer>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let stream: Stream = stream::get(stream)?;
            // SAFETY: the header passes the condition on.
            Ok(amdrt_buffer_t::new(unsafe { stream.uninit(bytes) }?))
        })
    })
}

/// Destroys the handle, without waiting. Work and graphs that use the memory keep it.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_buffer_destroy(buffer: amdrt_buffer) -> amdrt_status {
    call(|| handle::destroy(buffer))
}

/// The buffer's size in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_buffer_get_size(
    buffer: amdrt_buffer,
    out: Option<&mut MaybeUninit<usize>>,
) -> amdrt_status {
    call(|| give(out, || Ok(handle::get(buffer)?.bytes)))
}
