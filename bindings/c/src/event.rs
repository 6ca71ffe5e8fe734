//! Events.

use std::mem::MaybeUninit;
use std::sync::Arc;

use amdrt::Event;

use crate::guard::call;
use crate::handle::{self, Object};
use crate::parameters::give;
use crate::status::amdrt_status;
use crate::stream::{self, amdrt_stream};

pub struct amdrt_event_t(Event);

/// A point in a stream's work, to wait for or to measure time from.
pub type amdrt_event = *mut amdrt_event_t;

impl Object for amdrt_event_t {
    const KIND: &'static str = "event";
}

/// Creates an event at the point after all work queued so far.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_event_record(
    stream: amdrt_stream,
    out: Option<&mut MaybeUninit<amdrt_event>>,
) -> amdrt_status {
    call(|| handle::create(out, || Ok(amdrt_event_t(stream::get(stream)?.record()?))))
}

/// Destroys the handle.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_event_destroy(event: amdrt_event) -> amdrt_status {
    call(|| handle::destroy(event))
}

/// Waits until the work before the event has finished.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_event_synchronize(event: amdrt_event) -> amdrt_status {
    call(|| Ok(handle::get(event)?.0.synchronize()?))
}

/// Gives 1 if the work before the event has finished, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_event_is_complete(
    event: amdrt_event,
    out: Option<&mut MaybeUninit<u32>>,
) -> amdrt_status {
    call(|| give(out, || Ok(handle::get(event)?.0.is_complete()?.into())))
}

/// Waits for both events, and gives the device's time between them. `end` must not come first.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_event_elapsed_seconds(
    start: amdrt_event,
    end: amdrt_event,
    out: Option<&mut MaybeUninit<f64>>,
) -> amdrt_status {
    call(|| {
        give(out, || {
            let start: Arc<amdrt_event_t> = handle::get_named("start", start)?;
            let end: Arc<amdrt_event_t> = handle::get_named("end", end)?;
            Ok(end.0.elapsed_since(&start.0)?.as_secs_f64())
        })
    })
}

/// Makes later work on `stream` wait for `event`, of the same device. The host does not wait.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_stream_wait(stream: amdrt_stream, event: amdrt_event) -> amdrt_status {
    call(|| Ok(stream::get(stream)?.wait(&handle::get(event)?.0)?))
}
