//! Streams.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::{Arc, RwLock};

use amdrt::{Capture, Priority, Stream};

use crate::borrow::Claims;
use crate::device::{self, amdrt_device};
use crate::foreign::UserData;
use crate::guard::{call, report};
use crate::handle::{self, Object, shared};
use crate::parameters::{check_reserved, choose, give, required};
use crate::pool::amdrt_pool;
use crate::status::{AMDRT_OK, Result, amdrt_status};

pub struct amdrt_stream_t {
    pub(crate) stream: Stream,
    /// While this is set, the handle's work goes to it. The lock is held for no other call.
    pub(crate) capture: RwLock<Option<Capture>>,
}

/// A queue of work that a device runs in order, while the host goes on. Streams that use the same
/// buffer are ordered for you, so results are those of running the calls one by one.
pub type amdrt_stream = *mut amdrt_stream_t;

impl Object for amdrt_stream_t {
    const KIND: &'static str = "stream";
}

impl amdrt_stream_t {
    fn new(stream: Stream) -> Self {
        let capture: RwLock<Option<Capture>> = RwLock::new(None);
        Self { stream, capture }
    }
}

fn get_named(name: &str, stream: amdrt_stream) -> Result<Stream> {
    let object: Arc<amdrt_stream_t> = handle::get_named(name, stream)?;
    let recording: Option<Stream> = shared(&object.capture).as_ref().map(|c| c.stream().clone());
    Ok(recording.unwrap_or_else(|| object.stream.clone()))
}

/// Where the handle's work goes now.
pub(crate) fn get(stream: amdrt_stream) -> Result<Stream> {
    get_named("stream", stream)
}

/// Starts a call that queues work on buffers.
pub(crate) fn begin(stream: amdrt_stream) -> Result<(Stream, Claims)> {
    Ok((get(stream)?, Claims::default()))
}

/// The default priority.
pub const AMDRT_PRIORITY_NORMAL: u32 = 0;
/// The lowest priority that the device has.
pub const AMDRT_PRIORITY_LOW: u32 = 1;
/// The highest priority that the device has.
pub const AMDRT_PRIORITY_HIGH: u32 = 2;

const PRIORITIES: [(u32, Priority); 3] = [
    (AMDRT_PRIORITY_NORMAL, Priority::Normal),
    (AMDRT_PRIORITY_LOW, Priority::Low),
    (AMDRT_PRIORITY_HIGH, Priority::High),
];

/// The options of amdrt_stream_create.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_stream_options {
    /// Where the stream's buffers and workspace come from. Null is the device's default pool.
    pub pool: amdrt_pool,
    /// An AMDRT_PRIORITY_* constant. It is a hint.
    pub priority: u32,
    /// Zeros.
    pub reserved: [u64; 4],
}

/// A function that a stream calls. `status` is AMDRT_OK unless the device was lost.
pub type amdrt_callback = Option<unsafe extern "C" fn(status: amdrt_status, user: *mut c_void)>;

/// Creates a stream.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_create(
    device: amdrt_device,
    options: Option<&amdrt_stream_options>,
    out: Option<&mut MaybeUninit<amdrt_stream>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let options: amdrt_stream_options = options.copied().unwrap_or_default();
            check_reserved(&options.reserved)?;
            let priority: Priority = choose("priority", options.priority, &PRIORITIES)?;
            let mut stream: Stream = Stream::with_priority(&device::get(device)?, priority)?;
            if !options.pool.is_null() {
                stream = stream.with_pool(&handle::get(options.pool)?.0)?;
            }
            Ok(amdrt_stream_t::new(stream))
        })
    })
}

/// Destroys the handle, and discards a capture that was begun on it. Queued work still runs.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_destroy(stream: amdrt_stream) -> amdrt_status {
    call(|| handle::destroy(stream))
}

/// Waits until all work queued so far has finished.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_synchronize(stream: amdrt_stream) -> amdrt_status {
    call(|| Ok(get(stream)?.synchronize()?))
}

/// Gives 1 if all work queued so far has finished, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_is_idle(
    stream: amdrt_stream,
    out: Option<&mut MaybeUninit<u32>>,
) -> amdrt_status {
    call(|| give(out, || Ok(get(stream)?.is_idle()?.into())))
}

/// Creates a stream whose work starts after the work queued on `stream` so far. During a capture
/// it is one of the graph's at most 64 branches, and refuses work once the capture has ended.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_fork(
    stream: amdrt_stream,
    out: Option<&mut MaybeUninit<amdrt_stream>>,
) -> amdrt_status {
    call(|| handle::create(out, || Ok(amdrt_stream_t::new(get(stream)?.fork()?))))
}

/// Makes later work on `stream` wait for all that has been queued on `other`.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_join(stream: amdrt_stream, other: amdrt_stream) -> amdrt_status {
    call(|| Ok(get(stream)?.join(&get_named("other", other)?)?))
}

/// Queues `callback`, which runs once, on another thread, when the work before it has ended. Later
/// work waits for it. It must not call HIP or CUDA.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_stream_add_callback(
    stream: amdrt_stream,
    callback: amdrt_callback,
    user: *mut c_void,
) -> amdrt_status {
    call(|| {
        let stream: Stream = get(stream)?;
        let callback: unsafe extern "C" fn(amdrt_status, *mut c_void) =
            required("callback", callback)?;
        let user: UserData = UserData::new(user);
        Ok(stream.callback(move |result: amdrt::Result<()>| {
            let status: amdrt_status = match result {
                Ok(()) => AMDRT_OK,
                Err(error) => report("amdrt_stream_add_callback", error.into()),
            };
            // SAFETY: the header says how and where the callback is called.
            user.pass_to(|user| unsafe { callback(status, user) });
        })?)
    })
}
