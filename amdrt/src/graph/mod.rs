//! Work that is recorded once and replayed many times.
//!
//! A capture only writes a script of steps. The driver's graph is built from that script
//! afterwards, so a user's closure never runs while a native stream is capturing, and the same
//! script can be replayed as plain launches.

mod capture;
mod native;
mod recorder;
mod script;
mod turns;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

pub use capture::Capture;
pub(crate) use native::Lane;
use native::Native;
pub(crate) use recorder::Recorder;
pub(crate) use script::{Action, RecordedLaunch};
use script::{Step, chained};
pub use turns::between_captures;

use crate::interop::Context;
use crate::memory::PoolState;
use crate::trace::{Row, Work};
use crate::track::{Held, Timeline};
use crate::{Arguments, Device, Error, ErrorKind, Kernel, LaunchConfig, Result, Signature, Stream};

const PLAIN_VARIABLE: &str = "AMDRT_PLAIN_GRAPHS";

/// Recorded work that a stream can [replay](Stream::replay) for the cost of about one launch.
///
/// A graph keeps alive the buffers, modules and plans that it uses. A replay is ordered against
/// other streams like any other work on them.
///
/// ```
/// use amdrt::{Device, Graph};
///
/// let stream = Device::new()?.stream()?;
/// let mut input = stream.zeros::<u32>(3)?;
/// let mut output = stream.zeros::<u32>(3)?;
/// let graph = Graph::capture(&stream, |stream| stream.copy(&input, &mut output))?;
///
/// stream.copy_from_host(&[1, 2, 3], &mut input)?;
/// stream.replay(&graph)?;
/// assert_eq!(stream.download(&output)?, [1, 2, 3]);
/// # Ok::<(), amdrt::Error>(())
/// ```
pub struct Graph {
    pool: Arc<PoolState>,
    steps: Vec<Step>,
    /// Every resource of the steps, once.
    uses: Vec<Held>,
    plain: bool,
    /// `None` when the steps are replayed one by one.
    native: Option<Native>,
}

impl Graph {
    /// Records the work that `record` queues on the stream that it is given, and on
    /// [forks](Stream::fork) of that. None of it runs until a replay.
    ///
    /// Launches, library calls, fills, copies on the device and other graphs can be recorded.
    /// Copies to or from the host, events, callbacks and synchronisation are
    /// [errors](ErrorKind::Capture). Every branch is joined at the end. Branches overlap only on
    /// CUDA, because ROCm's graphs lose the order between them.
    pub fn capture(stream: &Stream, record: impl FnOnce(&Stream) -> Result<()>) -> Result<Self> {
        let capture = Capture::new(stream);
        record(capture.stream())?;
        capture.finish()
    }

    fn from_script(stream: &Stream, mut steps: Vec<Step>) -> Result<Self> {
        let driver = stream.state().driver.graphs();
        if driver.is_some_and(|driver| !driver.orders_branches()) {
            steps = chained(&steps, 0).collect();
        }
        let mut graph = Self {
            pool: Arc::clone(&stream.pool),
            uses: merged_uses(&steps),
            steps,
            plain: std::env::var_os(PLAIN_VARIABLE).is_some_and(|v| !v.is_empty() && v != "0"),
            native: None,
        };
        graph.build(Some(stream.home_timeline()))?;
        Ok(graph)
    }

    /// The device that the graph runs on.
    pub fn device(&self) -> Device {
        Device(self.pool.device)
    }

    /// Whether replays queue the recorded work call by call, as they always do on the CPU.
    pub fn is_plain(&self) -> bool {
        self.plain || self.pool.device.driver.graphs().is_none()
    }

    /// Makes replays queue the recorded work call by call instead of using the driver's graphs,
    /// to rule out a fault in those. `AMDRT_PLAIN_GRAPHS=1` makes that the default.
    pub fn set_plain(&mut self, plain: bool) -> Result<()> {
        if plain == self.plain {
            return Ok(());
        }
        self.plain = plain;
        self.build(None).inspect_err(|_| self.plain = !plain)
    }

    /// Gives one recorded launch of `kernel` a new shape and new arguments, buffers included.
    /// `nth` counts that kernel's launches in the order of recording, from 0.
    ///
    /// Replays that are already queued keep the old ones. On an error the graph is unchanged.
    ///
    /// # Safety
    ///
    /// As for [`Stream::launch`].
    pub unsafe fn update<S: Signature>(
        &mut self,
        kernel: &Kernel<S>,
        nth: usize,
        config: LaunchConfig,
        arguments: impl Arguments<S>,
    ) -> Result<()> {
        let function = &kernel.function;
        config.check(function)?;
        let launches = (0..self.steps.len()).filter(|&index| self.steps[index].launches(function));
        let Some(index) = launches.clone().nth(nth) else {
            let (name, count) = (kernel.name(), launches.count());
            let message = format!("the graph has {count} launches of `{name}`, so no launch {nth}");
            return Err(Error::new(ErrorKind::NotFound, message));
        };
        arguments.lower(&function.info, |arguments, buffers| {
            // SAFETY: `lower` gives one value of the right size per parameter.
            let launch = unsafe { RecordedLaunch::new(function, config, arguments) };
            let (device, lane) = (self.pool.device, self.steps[index].lane);
            let step = Step::new(device, lane, function.uses(buffers), Action::Launch(launch))?;
            self.replace(index, step)
        })
    }

    fn replace(&mut self, index: usize, step: Step) -> Result<()> {
        self.pool.device.enter()?;
        let old = std::mem::replace(&mut self.steps[index], step);
        let same_uses = old.uses == self.steps[index].uses;
        let patched = self
            .native
            .as_mut()
            .is_some_and(|native| native.patch(&self.steps, index, same_uses));
        if !patched {
            self.build(None).inspect_err(|_| self.steps[index] = old)?;
        }
        if !same_uses {
            self.uses = merged_uses(&self.steps);
        }
        Ok(())
    }

    /// Makes `native` match the steps, or on an error leaves it as it was. It may take over
    /// the scratch memory of `donor`.
    fn build(&mut self, donor: Option<&'static Timeline>) -> Result<()> {
        let device = self.pool.device;
        self.native = match device.driver.graphs() {
            Some(driver) if !self.plain && self.steps.iter().any(Step::does_work) => {
                device.tidy()?;
                Some(Native::build(driver, &self.pool, &self.steps, donor)?)
            }
            _ => None,
        };
        Ok(())
    }
}

/// Each resource once, as written if any step writes it.
fn merged_uses(steps: &[Step]) -> Vec<Held> {
    let mut uses: Vec<&Held> = Vec::new();
    let mut positions = HashMap::new();
    for held in steps.iter().flat_map(|step| &step.uses) {
        let position = *positions.entry(held.key()).or_insert(uses.len());
        if position == uses.len() {
            uses.push(held);
        } else if held.access().write {
            uses[position] = held;
        }
    }
    uses.into_iter().cloned().collect()
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps = self.steps.iter().filter(|step| step.does_work()).count();
        write!(f, "Graph({steps} steps on {})", self.pool.device)
    }
}

/// Graphs.
impl Stream {
    /// Queues the work of `graph`. In a capture, it copies that work into the new graph.
    #[inline]
    pub fn replay(&self, graph: &Graph) -> Result<()> {
        self.state().check_owns(graph.pool.device)?;
        if let Some(recorder) = &self.recorder {
            return recorder.include(&graph.steps);
        }
        let timeline = self.home_timeline();
        let uses = graph.uses.iter().map(Held::access);
        // Events cannot time the nodes of the driver's graph, so a trace runs the steps instead.
        let opened: Option<&Row> = timeline.trace.filter(|row| row.opens_graphs());
        if let (Some(native), None) = (&graph.native, opened) {
            return timeline.submit_replay(uses.chain(native.uses()), || {
                // SAFETY: the stream is this device's, and all that the graph uses is declared.
                timeline.traced(Work::Graph, || unsafe { native.replay(timeline.raw) })
            });
        }
        timeline.submit_replay(uses, || {
            let mut context = Context::live(timeline, &self.pool);
            // SAFETY: as above. The order of recording respects every dependency.
            let mut run = |step: &Step| unsafe { step.run(&mut context) };
            let mut steps = graph.steps.iter();
            match opened {
                None => timeline.traced(Work::Graph, || steps.try_for_each(run)),
                Some(row) => row.time(Work::Replay, || {
                    steps.try_for_each(|step| row.time(step.work(), || run(step)))
                }),
            }
        })
    }
}
