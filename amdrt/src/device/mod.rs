//! Finding, choosing and describing devices.

pub mod diagnosis;
mod probe;
mod properties;
mod select;
mod state;

use std::fmt;
use std::hash::{Hash, Hasher};

pub use properties::{Backend, Properties};
pub(crate) use state::{DeviceState, holds_quiet, without_reaping};

use crate::{Pool, Result, Stream, Target};

/// A GPU, or the host's processor.
///
/// Opening a device twice gives the same device, so buffers pass freely between the parts of a
/// program. It stays open, with its cached memory, until the process ends; [`Device::trim`]
/// gives the memory back.
///
/// ```
/// let device = amdrt::Device::new()?;
/// let properties = device.properties();
/// println!("{device}: {} for {}", properties.name(), properties.target());
/// assert!(matches!(properties.wave_size(), 32 | 64));
/// # Ok::<(), amdrt::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(pub(crate) &'static DeviceState);

impl Device {
    /// Opens the default device.
    ///
    /// That is the one named by `AMDRT_DEVICE`, in the form that [`Device::open`] takes. Without
    /// it, it is the first discrete GPU (AMD before NVIDIA), then an integrated one, and the CPU
    /// only if the machine has no GPU. A GPU that is present but unusable is an error that names
    /// the fix.
    pub fn new() -> Result<Self> {
        select::default_device().map(Self)
    }

    /// As [`Device::new`], but an error wherever that would return the CPU.
    pub fn gpu() -> Result<Self> {
        select::default_gpu().map(Self)
    }

    /// Opens the CPU, with the wave size in `AMDRT_CPU_WAVE_SIZE`, or else 32.
    pub fn cpu() -> Result<Self> {
        select::default_cpu().map(Self)
    }

    /// Opens the CPU with waves of 32 or 64 threads. The two count as different devices.
    pub fn cpu_with_wave_size(wave_size: u32) -> Result<Self> {
        select::cpu(wave_size).map(Self)
    }

    /// Opens a device by name: `cpu`, `hip`, `hip:N`, `cuda` or `cuda:N`.
    ///
    /// Without a number, a discrete GPU comes before an integrated one. Numbers count the devices
    /// that `HIP_VISIBLE_DEVICES` or `CUDA_VISIBLE_DEVICES` leave visible.
    pub fn open(name: &str) -> Result<Self> {
        select::by_name(name).map(Self)
    }

    /// Lists the usable devices: AMD GPUs, NVIDIA GPUs, and last the CPU.
    ///
    /// It is an error if the machine has a GPU and none can be used.
    pub fn list() -> Result<Vec<Self>> {
        let mut devices = select::gpus()?;
        devices.push(select::default_cpu()?);
        Ok(devices.into_iter().map(Self).collect())
    }

    /// The software that runs this device.
    pub fn backend(&self) -> Backend {
        self.0.backend()
    }

    /// The device's number within its back end, as the vendor's own API counts.
    pub fn ordinal(&self) -> usize {
        self.0.ordinal
    }

    /// The device's name, size and limits.
    pub fn properties(&self) -> &Properties {
        &self.0.properties
    }

    /// What kernels for this device are compiled for.
    pub fn target(&self) -> &Target {
        &self.0.properties.target
    }

    /// Creates a stream. This is short for [`Stream::new`].
    pub fn stream(&self) -> Result<Stream> {
        Stream::new(self)
    }

    /// The pool that streams allocate from unless they are [given another](Stream::with_pool).
    pub fn pool(&self) -> Pool {
        Pool(self.0.pools.device(self.0).clone())
    }

    /// The bytes that the driver could still allocate. Memory cached in pools is not free.
    pub fn free_memory(&self) -> Result<usize> {
        self.0.enter()?.free_memory()
    }

    /// Blocks until the work of every stream has finished, then destroys the modules, graphs and
    /// plans that were dropped meanwhile.
    pub fn synchronize(&self) -> Result<()> {
        self.0.enter()?;
        self.0.timelines.synchronize()?;
        self.0.reap()
    }

    /// Gives back all memory that nothing owns: the caches of every pool, cached pinned memory,
    /// and the library handles of dropped streams. This can wait for every stream.
    pub fn trim(&self) -> Result<()> {
        self.0.trim()
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Device {}

impl Hash for Device {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

/// The name that [`Device::open`] takes, such as `hip:0`.
impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.to_string())
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Properties { name, target, .. } = self.properties();
        write!(f, "Device({self}, {name}, {target})")
    }
}
