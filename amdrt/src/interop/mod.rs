//! What a library needs to put its own work on a [`Stream`]: amdrt's libraries use nothing else.
//!
//! [`Stream::enqueue`] takes the buffers that some work uses and a closure that submits it. The
//! work is then ordered against other streams, keeps its buffers alive, and can be captured in a
//! graph, like amdrt's own.
//!
//! ```
//! use amdrt::{Device, Result, Stream, ViewMut};
//!
//! fn negate_on_cpu(stream: &Stream, mut data: ViewMut<'_, f32>) -> Result<()> {
//!     assert_eq!(stream.device().backend(), amdrt::Backend::Cpu);
//!     let (start, len) = (data.device_ptr(), data.len());
//!     // SAFETY: the work touches only the declared view, which the CPU keeps in host memory.
//!     unsafe {
//!         stream.enqueue(&[data.access_mut()], move |context| {
//!             context.run_on_host(move || {
//!                 let data = std::slice::from_raw_parts_mut(start.get(), len);
//!                 data.iter_mut().for_each(|x| *x = -*x);
//!             })
//!         })
//!     }
//! }
//!
//! let stream = Device::cpu()?.stream()?;
//! let mut data = stream.upload(&[1.0, -2.0])?;
//! negate_on_cpu(&stream, data.view_mut())?;
//! assert_eq!(stream.download(&data)?, [-1.0, 2.0]);
//! # Ok::<(), amdrt::Error>(())
//! ```

mod context;
mod per_device;
mod pointer;
mod tracked;

use std::sync::Arc;

pub use context::Context;
pub(crate) use context::Locals;
pub use per_device::PerDevice;
pub use pointer::DevicePtr;
pub use tracked::Tracked;

use crate::driver::exit;
use crate::graph::Action;
pub use crate::graph::between_captures;
use crate::trace::Work;
pub use crate::trace::name_work;
pub use crate::track::Access;
use crate::{Device, Error, Result, Stream};

/// Marks `device` as lost, as a kernel's fault does, and returns the error that every later call
/// on it gives. So does a wait that is under way, once it ends.
///
/// A library calls this *before* it cuts off work that it has queued, so that nothing can read
/// the half-written buffers, or what was computed from them, as results. Work that is queued on a
/// GPU still runs, and the device's memory is never reused.
pub fn lose_device(device: &Device, reason: &str) -> Error {
    device.0.driver.health().lose(reason)
}

/// Fails if `device` is known to be lost. It never calls the driver or waits.
///
/// A library whose queued work sends data out of the process asks this while that work runs.
pub fn check_device(device: &Device) -> Result<()> {
    device.0.driver.health().check()
}

/// Foreign work.
impl Stream {
    /// Queues work that other code submits. See [`interop`](crate::interop).
    ///
    /// `submit` runs with the device current, after this stream has been made to wait for
    /// whatever conflicts with `uses`. On an ordinary stream it runs once, before this returns.
    /// In a capture it is kept, and runs whenever the graph is built or replayed as plain
    /// launches; it must queue the same work each time. It must not call into any `Stream`.
    ///
    /// A trace shows the work as one call, which [`name_work`] names, unless `uses` is empty.
    ///
    /// # Safety
    ///
    /// `submit` queues work only through its [`Context`], or on that context's native stream. The
    /// work touches only the views and objects declared in `uses`, and the context's own memory
    /// and handles, and writes only what is declared as written.
    #[inline]
    pub unsafe fn enqueue(
        &self,
        uses: &[Access<'_>],
        submit: impl Fn(&mut Context<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let work: Work<'static> = match uses {
            [] => Work::Nothing,
            _ => Work::Library(std::any::type_name_of_val(&submit)),
        };
        // SAFETY: the caller's promise.
        unsafe { self.enqueue_as(work, uses, submit) }
    }

    /// # Safety
    ///
    /// As for [`Self::enqueue`].
    #[inline]
    pub(crate) unsafe fn enqueue_as(
        &self,
        work: Work<'static>,
        uses: &[Access<'_>],
        submit: impl Fn(&mut Context<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Result<()> {
        let uses = uses.iter().copied();
        if let Some(recorder) = &self.recorder {
            return recorder.record(uses, Action::Submit(work, Arc::new(submit)));
        }
        let _call = exit::Call::begin()?;
        let timeline = self.home_timeline();
        timeline.submit(uses, || {
            timeline.traced(work, || submit(&mut Context::live(timeline, &self.pool)))
        })
    }
}
