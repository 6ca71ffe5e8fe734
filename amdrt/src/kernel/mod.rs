//! Kernels, their signatures, and launching them.

mod arguments;
mod config;
mod dynamic;
mod signature;

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

pub use arguments::{Argument, Arguments};
pub use config::{Dim3, LaunchConfig};
pub use dynamic::{Dynamic, DynamicArgument};
pub use signature::{In, Out, Parameter, Signature};

use crate::code::KernelInfo;
use crate::driver::{FunctionLimits, RawFunction, RawLaunch};
use crate::graph::{Action, RecordedLaunch};
use crate::inspect::ParameterReport;
use crate::trace::{Row, Work};
use crate::track::{Access, Resource, Timeline};
use crate::{Device, Result, Stream};

/// A kernel in a loaded module.
pub(crate) struct Function {
    pub(crate) raw: RawFunction,
    pub(crate) info: KernelInfo,
    pub(crate) limits: FunctionLimits,
    pub(crate) module: Arc<Resource>,
}

impl Function {
    /// What a launch with these buffers uses.
    #[inline]
    pub(crate) fn uses<'a>(
        &'a self,
        buffers: &'a [Option<Access<'a>>],
    ) -> impl Iterator<Item = Access<'a>> + Clone {
        let module = Access::execute(&self.module);
        std::iter::once(module).chain(buffers.iter().flatten().copied())
    }

    /// # Safety
    ///
    /// As for the driver's `launch`, on the timeline's stream.
    #[inline]
    unsafe fn launch(&self, timeline: &Timeline, launch: RawLaunch<'_>) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match timeline.trace {
                None => timeline.device.driver.launch(timeline.raw, launch),
                Some(row) => self.launch_traced(timeline, row, launch),
            }
        }
    }

    /// Kept apart, so that an untraced launch prepares nothing for it.
    ///
    /// # Safety
    ///
    /// As for [`Self::launch`].
    #[cold]
    #[inline(never)]
    unsafe fn launch_traced(
        &self,
        timeline: &Timeline,
        row: &Row,
        launch: RawLaunch<'_>,
    ) -> Result<()> {
        row.time(Work::Kernel(&self.info.name, launch.config), || {
            // SAFETY: the caller's promise.
            unsafe { timeline.device.driver.launch(timeline.raw, launch) }
        })
    }
}

/// A kernel whose parameters have been checked against the [`Signature`] `S`, so that rustc checks
/// the arguments of each launch.
///
/// ```
/// use amdrt::{Device, In, LaunchConfig, Module, Out, Source};
///
/// let source = Source::new("twice.hip", "
///     __global__ void twice(unsigned n, const float* x, float* y) {
///         unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
///         if (i < n) y[i] = 2 * x[i];
///     }");
/// let device = Device::new()?;
/// let stream = device.stream()?;
/// // SAFETY: the source is ours, and has no initialisers.
/// let module = unsafe { Module::compile(&device, &source) }?;
/// let twice = module.kernel::<(u32, In<f32>, Out<f32>)>("twice")?;
///
/// let x = stream.upload(&[1.0, 2.0, 3.0])?;
/// let mut y = stream.zeros(3)?;
/// // SAFETY: the kernel touches the first three elements of each buffer.
/// unsafe { stream.launch(&twice, LaunchConfig::linear(3, 256), (3, &x, &mut y)) }?;
/// assert_eq!(stream.download(&y)?, [2.0, 4.0, 6.0]);
/// # Ok::<(), amdrt::Error>(())
/// ```
pub struct Kernel<S> {
    pub(crate) function: Arc<Function>,
    signature: PhantomData<fn(S) -> S>,
}

impl<S> Kernel<S> {
    pub(crate) fn new(function: Arc<Function>) -> Self {
        Self {
            function,
            signature: PhantomData,
        }
    }

    /// The kernel's name.
    pub fn name(&self) -> &str {
        &self.function.info.name
    }

    /// The device that the kernel is loaded on.
    pub fn device(&self) -> Device {
        Device(self.function.module.device)
    }

    /// The kernel's parameters, in order.
    pub fn parameters(&self) -> Vec<ParameterReport> {
        let params = self.function.info.params.iter();
        params.copied().map(ParameterReport).collect()
    }

    /// The most threads in a block of this kernel, given its registers and launch bounds.
    pub fn max_block_threads(&self) -> u32 {
        self.function.limits.max_block_threads
    }

    /// The bytes of shared memory that the kernel declares. The CPU reports 0.
    pub fn static_shared_bytes(&self) -> usize {
        self.function.limits.static_shared_bytes
    }

    /// How many blocks of this size, with this much dynamic shared memory, one
    /// [compute unit](crate::Properties::compute_units) runs at a time.
    pub fn occupancy(&self, block_threads: u32, shared_bytes: usize) -> Result<u32> {
        let function = &*self.function;
        let config = LaunchConfig::new(1, block_threads).shared_bytes(shared_bytes);
        config.check(function)?;
        let driver = function.module.device.enter()?;
        // SAFETY: the function is this device's, and `self` keeps its module loaded.
        unsafe { driver.occupancy(function.raw, block_threads, shared_bytes) }
    }
}

impl<S> Clone for Kernel<S> {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.function))
    }
}

impl<S> fmt::Debug for Kernel<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Kernel({} on {})", self.name(), self.device())
    }
}

/// Launches.
impl Stream {
    /// Queues a kernel. A grid with no blocks does nothing.
    ///
    /// # Safety
    ///
    /// With this grid and these arguments, the kernel must touch only the views that it is given
    /// and its module's variables, write only the views passed as [`Out`], and be free of data
    /// races and other undefined behaviour. If it uses the module's variables, no other thread may
    /// queue work on them during this call, and launches on other streams must not race with it
    /// for them. In a capture, all this must hold for every replay.
    #[inline]
    pub unsafe fn launch<S: Signature>(
        &self,
        kernel: &Kernel<S>,
        config: LaunchConfig,
        arguments: impl Arguments<S>,
    ) -> Result<()> {
        let function = &kernel.function;
        config.check(function)?;
        arguments.lower(&function.info, |arguments, buffers| {
            let uses = function.uses(buffers);
            if let Some(recorder) = &self.recorder {
                // SAFETY: `lower` gives one value of the right size per parameter.
                let launch = unsafe { RecordedLaunch::new(function, config, arguments) };
                return recorder.record(uses, Action::Launch(launch));
            }
            let timeline = self.home_timeline();
            let launch = RawLaunch {
                function: function.raw,
                config: &config,
                arguments,
            };
            timeline.submit(uses, || match config.is_empty() {
                true => Ok(()),
                // SAFETY: `submit` checked that the module and buffers are this device's, and
                // orders and protects them. The caller vouches for the kernel.
                false => unsafe { function.launch(timeline, launch) },
            })
        })
    }
}
