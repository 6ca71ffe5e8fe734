//! The seam to the three FFT libraries: what each can do, and making and running its plans.

mod cpu;
mod cuda;
mod hip;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use amdrt::interop::{Context, DevicePtr, Tracked, between_captures};
use amdrt::{Backend, Error, ErrorKind, Result, Stream, View, ViewMut};

use crate::layout::Layout;
use crate::transform::{Direction, Geometry};

/// How long a plan may hold back the building of graphs. Both libraries may compile kernels for it,
/// and then make a call that fails during any capture.
const PLANNING: Duration = Duration::from_secs(60);

/// One way to run a [`Geometry`], which takes one plan of the library.
///
/// The layouts are dense, the padded ones of a real transform in place, or, for a complex
/// transform by a library that takes strides, embedded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Job {
    pub(crate) direction: Direction,
    pub(crate) in_place: bool,
    pub(crate) input: Layout,
    pub(crate) output: Layout,
}

/// A library's plan for one [`Job`].
trait Native: Send + Sync {
    fn workspace_bytes(&self) -> usize;

    /// # Safety
    ///
    /// `memory` is declared to `context` and fits the job, as for [`Prepared::execute`].
    unsafe fn execute(self: Arc<Self>, context: &mut Context<'_>, memory: Memory) -> Result<()>;
}

/// In place, `input` is `output`.
#[derive(Clone, Copy)]
struct Memory {
    input: DevicePtr<u8>,
    output: DevicePtr<u8>,
    workspace: DevicePtr<u8>,
}

/// The FFT library of a back end.
#[derive(Clone, Copy)]
pub(crate) struct Library {
    /// Whether complex transforms may have embedded layouts.
    pub(crate) takes_strides: bool,
    /// Whether it applies the normalisation itself.
    pub(crate) scales: bool,
    /// Whether a forward real transform may write to its input. Every inverse one may.
    pub(crate) changes_real_signal: bool,
    /// Called with the device current.
    plan: fn(&Geometry, &Job) -> Result<Arc<dyn Native>>,
}

impl Library {
    pub(crate) fn open(backend: Backend) -> Result<Self> {
        match backend {
            Backend::Hip => hip::open(),
            Backend::Cuda => cuda::open(),
            Backend::Cpu => Ok(cpu::open()),
            other => {
                let message = format!("there is no FFT for the {other} back end");
                Err(Error::new(ErrorKind::Unsupported, message))
            }
        }
    }

    /// Plans `job` at once, also in a capture.
    pub(crate) fn prepare(
        &self,
        stream: &Stream,
        geometry: Geometry,
        job: Job,
    ) -> Result<Prepared> {
        let plan = self.plan;
        let (sender, receiver) = mpsc::channel();
        // SAFETY: the closure queues no work. It runs there to have the device current.
        between_captures(PLANNING, || unsafe {
            stream.outside_capture().enqueue(&[], move |_| {
                sender.send(plan(&geometry, &job)?).map_err(|_| lost())
            })
        })?;
        let native = Tracked::new(&stream.device(), receiver.try_recv().map_err(|_| lost())?);
        Ok(Prepared { job, native })
    }
}

/// What a transform reads.
pub(crate) enum Input<'a> {
    Kept(View<'a, u8>),
    Expendable(ViewMut<'a, u8>),
    InPlace,
}

/// A library's plan, which is destroyed once no work or graph needs it.
pub(crate) struct Prepared {
    pub(crate) job: Job,
    native: Tracked<Arc<dyn Native>>,
}

impl Prepared {
    pub(crate) fn workspace_bytes(&self) -> usize {
        self.native.workspace_bytes()
    }

    /// # Safety
    ///
    /// The views hold the job's layouts and the workspace, and are aligned to a whole complex
    /// number. `input` is `InPlace` exactly if the job is, and `Kept` only if the library does not
    /// write to it.
    pub(crate) unsafe fn execute(
        &mut self,
        stream: &Stream,
        mut input: Input<'_>,
        mut output: ViewMut<'_, u8>,
        mut workspace: ViewMut<'_, u8>,
    ) -> Result<()> {
        let mut memory = Memory {
            input: output.device_ptr(),
            output: output.device_ptr(),
            workspace: workspace.device_ptr(),
        };
        let written = output.access_mut();
        let read;
        (memory.input, read) = match &mut input {
            Input::Kept(view) => (view.device_ptr(), view.access()),
            Input::Expendable(view) => (view.device_ptr(), view.access_mut()),
            Input::InPlace => (memory.output, written),
        };
        // A graph keeps this closure. With a weak reference, it is still the runtime that drops the
        // plan, with the device current.
        let native = Arc::downgrade(&self.native);
        let uses = [
            read,
            written,
            workspace.access_mut(),
            self.native.access_mut(),
        ];
        // SAFETY: the plan and all its memory are declared, and the caller vouches for their fit.
        unsafe {
            stream.enqueue(&uses, move |context| {
                native.upgrade().ok_or_else(lost)?.execute(context, memory)
            })
        }
    }
}

fn lost() -> Error {
    Error::new(ErrorKind::Driver, "the runtime lost an FFT plan")
}
