//! `amdrt.Device`.

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::{Result, wrong_type};
use crate::pool::Pool;
use crate::runtime::{detached, wait_for};
use crate::{dlpack, scope};

/// A GPU, or the host's processor.
///
/// `name` is "cpu", "hip", "hip:N", "cuda" or "cuda:N". Without one this is the current device:
/// that of the innermost `with` block, else the one in AMDRT_DEVICE, else the first GPU, and the
/// CPU only on a machine with no GPU.
#[pyclass(module = "amdrt", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct Device(pub amdrt::Device);

/// The device that a `Device` or a name stands for, or else the current one.
pub fn named(py: Python<'_>, device: Option<&Bound<'_, PyAny>>) -> Result<amdrt::Device> {
    let Some(device) = device else {
        return scope::device(py);
    };
    if let Ok(device) = device.cast::<Device>() {
        return Ok(device.get().0.clone());
    }
    let name: String = device
        .extract()
        .map_err(|_| wrong_type("a device is an amdrt.Device, or a name such as \"hip:0\""))?;
    detached(py, || Ok(amdrt::Device::open(&name)?))
}

/// The usable devices: AMD GPUs, NVIDIA GPUs, and last the CPU.
#[pyfunction]
pub fn devices(py: Python<'_>) -> Result<Vec<Device>> {
    let devices = detached(py, || Ok(amdrt::Device::list()?))?;
    Ok(devices.into_iter().map(Device).collect())
}

#[pymethods]
impl Device {
    #[new]
    #[pyo3(signature = (name = None))]
    fn new(py: Python<'_>, name: Option<&Bound<'_, PyAny>>) -> Result<Self> {
        named(py, name).map(Self)
    }

    /// "hip", "cuda" or "cpu".
    #[getter]
    fn backend(&self) -> String {
        self.0.backend().to_string()
    }

    /// The device's number within its back end.
    #[getter]
    fn ordinal(&self) -> usize {
        self.0.ordinal()
    }

    /// The product's name.
    #[getter]
    fn name(&self) -> &str {
        self.0.properties().name()
    }

    /// What kernels are compiled for, such as "gfx1100".
    #[getter]
    fn target(&self) -> String {
        self.0.target().to_string()
    }

    /// How many threads run in step: 32 or 64.
    #[getter]
    fn wave_size(&self) -> u32 {
        self.0.properties().wave_size()
    }

    /// Compute units, multiprocessors or processor cores.
    #[getter]
    fn compute_units(&self) -> u32 {
        self.0.properties().compute_units()
    }

    /// The device's memory, in bytes.
    #[getter]
    fn total_memory(&self) -> usize {
        self.0.properties().total_memory()
    }

    /// The most threads in one block.
    #[getter]
    fn max_block_threads(&self) -> u32 {
        self.0.properties().max_block_threads()
    }

    /// The most shared memory in one block, in bytes.
    #[getter]
    fn max_shared_bytes(&self) -> usize {
        self.0.properties().max_shared_bytes()
    }

    /// The pool that streams allocate from unless they are given another.
    #[getter]
    fn pool(&self, py: Python<'_>) -> Result<Pool> {
        detached(py, || Ok(Pool::from(self.0.pool())))
    }

    /// The bytes that the driver could still allocate. Memory cached in pools is not free.
    fn free_memory(&self, py: Python<'_>) -> Result<usize> {
        detached(py, || Ok(self.0.free_memory()?))
    }

    /// Waits for the work of every stream, and lets go of memory that was shared through DLPack
    /// and is no longer used.
    fn synchronize(&self, py: Python<'_>) -> Result {
        wait_for(py, &*scope::default_stream(py, &self.0)?.queue()?)?;
        detached(py, || {
            dlpack::end_quarantine();
            Ok(self.0.synchronize()?)
        })
    }

    /// Gives the cached memory of every pool back to the driver. This can wait for every stream.
    fn trim(&self, py: Python<'_>) -> Result {
        detached(py, || {
            dlpack::end_quarantine();
            Ok(self.0.trim()?)
        })
    }

    fn __enter__<'py>(this: Bound<'py, Self>) -> Result<Bound<'py, Self>> {
        let stream = scope::stream_of(this.py(), &this.get().0)?;
        scope::enter(this.as_any(), stream, None);
        Ok(this)
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(this: &Bound<'_, Self>, _exception: &Bound<'_, PyTuple>) {
        scope::exit(this.as_any());
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!(
            "<amdrt.Device {}: {}, {}>",
            self.0,
            self.name(),
            self.target()
        )
    }
}
