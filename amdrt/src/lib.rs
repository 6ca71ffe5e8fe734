//! The safe runtime for AMD GPUs.
//!
//! One program runs on ROCm 6 and 7, on CUDA 12 and 13, and on the CPU. Vendor libraries are found
//! when it runs, so building needs no SDK.
//!
//! | To | Use |
//! |---|---|
//! | choose a GPU | [`Device`] |
//! | queue work, and wait for it | [`Stream`], [`Event`], [`Completion`] |
//! | hold data | [`DeviceBuffer`], [`View`], [`ViewMut`], [`PinnedBuffer`], [`Pool`] |
//! | run your own HIP C++ | [`Source`], [`Module`], [`Kernel`], [`LaunchConfig`] |
//! | compile ahead of time, and see what kernels use | [`build`], [`Binary`], [`inspect`] |
//! | repeat work cheaply | [`Graph`], [`Capture`] |
//! | see where the time goes | [`TraceRange`] |
//! | write a library | [`interop`] |
//!
//! The `half` feature, which the libraries turn on, re-exports `f16` and `bf16`. The `zstd` feature
//! reads NVIDIA's fat binaries that are compressed with Zstandard.
//!
//! Work is asynchronous, but its results are those of running the calls one by one: the runtime
//! orders streams that share a buffer, and keeps dropped objects alive until their work is done.
//! Only loading and launching your own kernels, and handing over raw memory, are `unsafe`.
//!
//! ```
//! use amdrt::{Device, LaunchConfig, Module, Out, Source};
//!
//! let source = Source::new("square.hip", "
//!     __global__ void square(float* x) { x[threadIdx.x] *= x[threadIdx.x]; }");
//!
//! let device = Device::new()?;
//! let stream = device.stream()?;
//! let mut x = stream.upload(&[1.0f32, 2.0, 3.0])?;
//! // SAFETY: the source is ours, and each of three threads touches one of three elements.
//! unsafe {
//!     let square = Module::compile(&device, &source)?.kernel::<(Out<f32>,)>("square")?;
//!     stream.launch(&square, LaunchConfig::new(1, 3), (&mut x,))?;
//! }
//! assert_eq!(stream.download(&x)?, [1.0, 4.0, 9.0]);
//! # Ok::<(), amdrt::Error>(())
//! ```

mod code;
mod cores;
mod device;
mod driver;
mod error;
mod graph;
mod host;
pub mod interop;
mod kernel;
mod memory;
#[cfg(doctest)]
mod misuse;
mod module;
mod stream;
mod sync;
mod trace;
mod track;

pub use bytemuck;
pub use code::{Binary, Source, Target, build, inspect};
#[doc(hidden)]
pub use device::diagnosis;
pub use device::{Backend, Device, Properties};
pub use error::{Error, ErrorKind, Result};
pub use graph::{Capture, Graph};
#[cfg(feature = "half")]
pub use half::{bf16, f16};
pub use kernel::{
    Argument, Arguments, Dim3, Dynamic, DynamicArgument, In, Kernel, LaunchConfig, Out, Parameter,
    Signature,
};
pub use memory::{DeviceBuffer, PinnedBuffer, Pool, PoolStats, View, ViewMut};
pub use module::Module;
pub use stream::{Completion, Event, Priority, Stream};
pub use trace::TraceRange;

macro_rules! assert_shareable {
    ($($ty:ty),*) => { $(static_assertions::assert_impl_all!($ty: Send, Sync, std::fmt::Debug);)* };
}
assert_shareable!(
    Device, Stream, Event, Completion, Error, Pool, Graph, Capture, Module
);
assert_shareable!(Kernel<()>, DeviceBuffer<u8>, PinnedBuffer<u8>, TraceRange);
assert_shareable!(View<'static, u8>, ViewMut<'static, u8>);
