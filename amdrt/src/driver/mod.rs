//! The seam below the tracker: what a back end must provide.
//!
//! A driver only translates. Ordering, caching and validation are written once, above it.
//! Streams and events have no `destroy`, because the runtime recycles them for as long as the
//! process lives.

mod arguments;
pub(crate) mod cpu;
pub(crate) mod cuda;
pub(crate) mod exit;
mod health;
pub(crate) mod hip;
mod vendor;

use std::ffi::{CStr, c_void};

pub(crate) use arguments::OwnedArguments;
pub(crate) use health::Health;

use crate::code::{Image, KernelInfo};
use crate::{LaunchConfig, Priority, Properties, Result};

macro_rules! handles {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) struct $name(pub(crate) usize);
    )*};
}
handles!(RawStream, RawEvent, RawModule, RawFunction, RawNode);

/// A captured graph and the executable made from it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RawGraph {
    pub(crate) template: usize,
    pub(crate) executable: usize,
}

/// Every allocation starts at a multiple of this.
pub(crate) const ALIGNMENT: usize = 256;

/// Where an allocation lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Space {
    Device,
    Pinned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    ToDevice,
    ToHost,
    OnDevice,
}

/// A copy between two ranges that do not overlap. Host ranges are pinned.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) direction: Direction,
    pub(crate) from: usize,
    pub(crate) to: usize,
    pub(crate) bytes: usize,
}

/// A value that drivers can repeat by themselves.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Pattern {
    Byte(u8),
    Half(u16),
    Word(u32),
}

/// What the compiled code of a kernel allows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FunctionLimits {
    pub(crate) max_block_threads: u32,
    pub(crate) static_shared_bytes: usize,
}

/// One launch: `arguments` holds a pointer to the value of each parameter.
#[derive(Clone, Copy)]
pub(crate) struct RawLaunch<'a> {
    pub(crate) function: RawFunction,
    pub(crate) config: &'a LaunchConfig,
    pub(crate) arguments: &'a [*const c_void],
}

/// Host work in stream order. It is told whether the work before it succeeded, and never unwinds.
pub(crate) type HostCall = Box<dyn FnOnce(Result<()>) + Send>;

/// A device that a back end found, not yet initialised.
pub(crate) struct Found {
    pub(crate) driver: Box<dyn Driver>,
    pub(crate) properties: Properties,
}

/// One device of one back end.
///
/// # Safety
///
/// The unsafe methods share one contract. Each handle came from this driver and has not been
/// destroyed. Each address range, module and graph is valid, and free of conflicting use, until
/// the work that is given it has finished.
pub(crate) trait Driver: Send + Sync {
    fn health(&self) -> &Health;
    /// Makes this device the calling thread's. It comes before every method below.
    fn make_current(&self) -> Result<()>;

    fn free_memory(&self) -> Result<usize>;
    /// Allocates `bytes > 0` bytes at a multiple of [`ALIGNMENT`].
    fn allocate(&self, space: Space, bytes: usize) -> Result<usize>;
    unsafe fn free(&self, space: Space, address: usize, bytes: usize) -> Result<()>;
    unsafe fn copy(&self, stream: RawStream, transfer: Transfer) -> Result<()>;
    /// Repeats `pattern` over `bytes` bytes. Its size divides both `address` and `bytes`.
    unsafe fn fill(
        &self,
        stream: RawStream,
        address: usize,
        bytes: usize,
        pattern: Pattern,
    ) -> Result<()>;

    fn create_stream(&self, priority: Priority) -> Result<RawStream>;
    unsafe fn stream_is_idle(&self, stream: RawStream) -> Result<bool>;
    unsafe fn synchronize_stream(&self, stream: RawStream) -> Result<()>;
    /// Later work on `stream` waits for `call`, which runs even if the device is lost first.
    unsafe fn call_host(&self, stream: RawStream, call: HostCall) -> Result<()>;

    fn create_event(&self, timed: bool) -> Result<RawEvent>;
    unsafe fn record_event(&self, stream: RawStream, event: RawEvent) -> Result<()>;
    /// Waits for the event's latest recording. Recording it again does not move the wait.
    unsafe fn wait_event(&self, stream: RawStream, event: RawEvent) -> Result<()>;
    unsafe fn event_is_complete(&self, event: RawEvent) -> Result<bool>;
    unsafe fn synchronize_event(&self, event: RawEvent) -> Result<()>;
    /// Both events are timed and complete. The result is negative if `end` came first.
    unsafe fn seconds_between(&self, start: RawEvent, end: RawEvent) -> Result<f64>;

    /// `image` is well-formed code for this device, and outlives the module.
    unsafe fn load_module(&self, image: &Image) -> Result<RawModule>;
    unsafe fn unload_module(&self, module: RawModule) -> Result<()>;
    unsafe fn function(
        &self,
        module: RawModule,
        info: &KernelInfo,
    ) -> Result<(RawFunction, FunctionLimits)>;
    /// The address and size of a variable.
    unsafe fn global(&self, module: RawModule, symbol: &CStr) -> Result<(usize, usize)>;
    /// How many blocks one compute unit holds at a time.
    unsafe fn occupancy(&self, function: RawFunction, threads: u32, shared: usize) -> Result<u32>;
    unsafe fn launch(&self, stream: RawStream, launch: RawLaunch<'_>) -> Result<()>;

    /// The driver's own graphs. Without them a graph is replayed as plain launches.
    fn graphs(&self) -> Option<&dyn GraphDriver>;
}

/// The graph calls of a [`Driver`], under the same contract.
pub(crate) trait GraphDriver: Send + Sync {
    /// Whether the driver can be trusted with a graph that is not one chain.
    fn orders_branches(&self) -> bool {
        true
    }
    /// Whether a stream whose capture is broken refuses further work, and does not run it.
    fn refuses_broken_captures(&self) -> bool {
        true
    }
    /// Starts capturing in relaxed mode, in which libraries may still create their handles.
    unsafe fn begin_capture(&self, stream: RawStream) -> Result<()>;
    /// The node of the launch that was just captured on `stream`, if the driver tells.
    unsafe fn last_node(&self, stream: RawStream) -> Option<RawNode>;
    /// Ends the capture, also when it has failed, and instantiates the graph.
    unsafe fn end_capture(&self, stream: RawStream) -> Result<RawGraph>;
    unsafe fn replay(&self, stream: RawStream, graph: RawGraph) -> Result<()>;
    /// Changes one launch in later replays only.
    unsafe fn update(&self, graph: RawGraph, node: RawNode, launch: RawLaunch<'_>) -> Result<()>;
    /// How many updates an executable takes before it should be replaced.
    fn update_budget(&self) -> u64;
    unsafe fn destroy(&self, graph: RawGraph) -> Result<()>;
}
