//! The driver's graph, built by running a script on private capturing streams.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use super::script::{Step, dependencies, lane_count};
use super::turns::{self, Turn};
use crate::device::DeviceState;
use crate::driver::{GraphDriver, RawGraph, RawNode, RawStream};
use crate::interop::{Context, Locals};
use crate::memory::PoolState;
use crate::sync::lock;
use crate::track::{Access, EventKind, Held, PooledEvent, Release, Resource, Timeline};
use crate::{Error, ErrorKind, Priority, Result};

/// Both vendors' status for a capture that a forbidden call has broken.
const INVALIDATED: i64 = 901;

/// How often a script is captured if other threads keep breaking that. Each break leaks streams.
const ATTEMPTS: usize = 4;

/// A native stream that only ever captures, with its library handles. A graph keeps its lanes,
/// since its nodes may use memory that those handles own.
pub(crate) struct Lane {
    stream: RawStream,
    locals: Locals,
}

impl Lane {
    fn take(device: &DeviceState) -> Result<Self> {
        if let Some(lane) = lock(&device.spare_lanes).pop() {
            return Ok(lane);
        }
        Ok(Self {
            stream: device.driver.create_stream(Priority::Normal)?,
            locals: Locals::default(),
        })
    }

    pub(crate) fn drop_handles(&mut self) {
        self.locals = Locals::default();
    }
}

/// Destroys the graph and frees its lanes for another, from the retire list.
struct Owner {
    device: &'static DeviceState,
    driver: &'static dyn GraphDriver,
    graph: Option<RawGraph>,
    lanes: Vec<Lane>,
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(graph) = self.graph
            && self.device.enter().is_ok()
        {
            // SAFETY: the graph was never replayed, or the retire list saw its last replay end.
            // A failure leaks it.
            let _ = unsafe { self.driver.destroy(graph) };
        }
        for lane in &mut self.lanes {
            lane.locals.forget_scratch();
        }
        lock(&self.device.spare_lanes).append(&mut self.lanes);
    }
}

enum Failure {
    /// Another attempt may succeed.
    Invalidated(Error),
    Other(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub(super) struct Native {
    driver: &'static dyn GraphDriver,
    graph: RawGraph,
    /// The graph itself, which each replay writes, and its scratch memory.
    uses: Vec<Held>,
    /// By step: the node of a launch.
    nodes: Vec<Option<RawNode>>,
    dependencies: Vec<Vec<usize>>,
    updates_left: u64,
}

impl Native {
    pub(super) fn build(
        driver: &'static dyn GraphDriver,
        pool: &Arc<PoolState>,
        steps: &[Step],
        donor: Option<&'static Timeline>,
    ) -> Result<Self> {
        let device = pool.device;
        device.enter()?;
        let _turn: Option<Turn<'_>> = turns::for_capture();
        let _quiet = device.quiet().ok_or_else(|| {
            let message = "a graph cannot be built while another is being built or destroyed";
            Error::new(ErrorKind::Capture, message)
        })?;
        let mut attempts: usize = 1;
        loop {
            match Self::capture(driver, pool, steps, donor) {
                Ok(native) => return Ok(native),
                Err(Failure::Invalidated(_))
                    if attempts < ATTEMPTS && driver.refuses_broken_captures() =>
                {
                    attempts += 1
                }
                Err(Failure::Invalidated(error)) => {
                    return Err(error.with_remedy(
                        "keep other code from waiting for the whole device, or copying or filling \
                         without a stream, on any thread while a graph is built",
                    ));
                }
                Err(Failure::Other(error)) => return Err(error),
            }
        }
    }

    /// Runs the script once, on capturing lanes.
    fn capture(
        driver: &'static dyn GraphDriver,
        pool: &Arc<PoolState>,
        steps: &[Step],
        donor: Option<&'static Timeline>,
    ) -> std::result::Result<Self, Failure> {
        let device = pool.device;
        let mut owner = Owner {
            device,
            driver,
            graph: None,
            lanes: Vec::new(),
        };
        for _ in 0..lane_count(steps) {
            owner.lanes.push(Lane::take(device)?);
        }
        let origin = owner.lanes[0].stream;
        let dependencies = dependencies(steps);
        let mut capture = Capture {
            driver,
            pool,
            lanes: &mut owner.lanes,
            scratch: Vec::new(),
            donor,
            nodes: Vec::with_capacity(steps.len()),
            events: Vec::new(),
        };

        // SAFETY: the lanes are this device's and ours alone, and the capture is ended on every
        // path, a panic included.
        let (ran, ended) = unsafe {
            driver.begin_capture(origin)?;
            let ran = catch_unwind(AssertUnwindSafe(|| capture.run(steps, &dependencies)));
            (ran, driver.end_capture(origin))
        };
        let Capture {
            scratch: mut uses,
            nodes,
            ..
        } = capture;
        owner.graph = ended.as_ref().ok().copied();
        if ended.is_err() {
            // A failed capture can leave its streams in any state.
            owner.lanes.clear();
        }
        let ran: Result<()> = ran.unwrap_or_else(|panic| resume_unwind(panic));
        // A library reports a broken capture in its own terms, so only the driver can tell.
        let failure: fn(Error) -> Failure = match &ended {
            Err(error) if error.code() == Some(INVALIDATED) => Failure::Invalidated,
            _ => Failure::Other,
        };
        let graph = ran.and(ended).map_err(failure)?;

        for lane in &mut owner.lanes {
            lane.locals.forget_scratch();
        }
        let resource = Resource::unused(device, Release::Retire(Box::new(owner)));
        uses.push(Held::new(Access::write(&resource)));
        Ok(Self {
            driver,
            graph,
            uses,
            nodes,
            dependencies,
            updates_left: driver.update_budget(),
        })
    }

    #[inline]
    pub(super) fn uses(&self) -> impl Iterator<Item = Access<'_>> + Clone {
        self.uses.iter().map(Held::access)
    }

    /// # Safety
    ///
    /// `stream` is of this graph's device, and the replay is ordered and protected as the steps
    /// and [`Self::uses`] declare.
    #[inline]
    pub(super) unsafe fn replay(&self, stream: RawStream) -> Result<()> {
        // SAFETY: the caller's promise, and `self.uses` keeps the graph alive.
        unsafe { self.driver.replay(stream, self.graph) }
    }

    /// Brings the graph up to date after `steps[index]`, a launch, has been replaced by another
    /// of the same kernel. It returns false if the graph must be built anew instead.
    pub(super) fn patch(&mut self, steps: &[Step], index: usize, same_uses: bool) -> bool {
        let (Some(node), Some(launch)) = (self.nodes[index], steps[index].raw_launch()) else {
            return false;
        };
        if self.updates_left == 0 || !(same_uses || dependencies(steps) == self.dependencies) {
            return false;
        }
        self.updates_left -= 1;
        // SAFETY: the node is this graph's launch of the same function, and `&mut self` keeps
        // replays from being submitted meanwhile.
        unsafe { self.driver.update(self.graph, node, launch) }.is_ok()
    }
}

/// A capture under way, which began on the first lane.
struct Capture<'a> {
    driver: &'static dyn GraphDriver,
    pool: &'a Arc<PoolState>,
    lanes: &'a mut [Lane],
    scratch: Vec<Held>,
    /// The stream whose scratch memory the graph may take over.
    donor: Option<&'static Timeline>,
    nodes: Vec<Option<RawNode>>,
    /// Kept to the end, so that none is recorded twice.
    events: Vec<PooledEvent>,
}

impl Capture<'_> {
    /// Forks every lane from the first, runs the steps, and joins the lanes again.
    fn run(&mut self, steps: &[Step], dependencies: &[Vec<usize>]) -> Result<()> {
        let branches = 1..self.lanes.len();
        for lane in branches.clone() {
            let start = self.record(0)?;
            self.wait(lane, start)?;
        }
        let ran = self.run_steps(steps, dependencies);
        let joined = branches.into_iter().try_for_each(|lane| {
            let end = self.record(lane)?;
            self.wait(0, end)
        });
        ran.and(joined)
    }

    fn run_steps(&mut self, steps: &[Step], dependencies: &[Vec<usize>]) -> Result<()> {
        let mut awaited = vec![false; steps.len()];
        for &index in dependencies.iter().flatten() {
            awaited[index] = true;
        }
        let mut event_after = vec![0; steps.len()];
        for (index, step) in steps.iter().enumerate() {
            for &earlier in &dependencies[index] {
                self.wait(step.lane, event_after[earlier])?;
            }
            let Lane { stream, locals } = &mut self.lanes[step.lane];
            let mut context =
                Context::captured(*stream, self.pool, locals, &mut self.scratch, self.donor);
            // SAFETY: the lane is of the step's device. The work is only captured here, with its
            // dependencies, and each replay declares its uses.
            self.nodes.push(unsafe {
                step.run(&mut context)?;
                step.raw_launch()
                    .and_then(|_| self.driver.last_node(*stream))
            });
            drop(context);
            if awaited[index] {
                event_after[index] = self.record(step.lane)?;
            }
        }
        Ok(())
    }

    /// Records an event on a lane, and returns its position in `events`.
    fn record(&mut self, lane: usize) -> Result<usize> {
        let device = self.pool.device;
        let event = PooledEvent::new(device, EventKind::Captured)?;
        // SAFETY: both handles are this device's, and neither is ever destroyed.
        unsafe {
            device
                .driver
                .record_event(self.lanes[lane].stream, event.raw)
        }?;
        self.events.push(event);
        Ok(self.events.len() - 1)
    }

    fn wait(&self, lane: usize, event: usize) -> Result<()> {
        let (stream, event) = (self.lanes[lane].stream, self.events[event].raw);
        // SAFETY: both handles are this device's, and neither is ever destroyed.
        unsafe { self.pool.device.driver.wait_event(stream, event) }
    }
}
