//! `amdrt.Pool`.

use pyo3::prelude::*;

use crate::device::{self, Device};
use crate::dlpack;
use crate::error::Result;
use crate::runtime::{Owned, detached};

/// A cache of device memory, with statistics and an optional limit in bytes.
///
/// Arrays come from the pool of their stream: `Stream(pool=pool)`.
#[pyclass(module = "amdrt", frozen)]
pub struct Pool(pub Owned<amdrt::Pool>);

/// What a pool holds and has done.
#[pyclass(module = "amdrt", frozen, get_all)]
#[derive(Debug)]
pub struct PoolStats {
    /// Bytes that arrays, graphs and streams own.
    used_bytes: usize,
    /// Bytes kept for reuse.
    cached_bytes: usize,
    /// The most that the pool has held from the driver at one time.
    peak_bytes: usize,
    /// Allocations served from the cache.
    hits: u64,
    /// Allocations that went to the driver.
    misses: u64,
}

#[pymethods]
impl PoolStats {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

impl From<amdrt::Pool> for Pool {
    fn from(pool: amdrt::Pool) -> Self {
        Self(Owned::new(pool))
    }
}

#[pymethods]
impl Pool {
    #[new]
    #[pyo3(signature = (device = None, *, limit = None))]
    fn new(
        py: Python<'_>,
        device: Option<&Bound<'_, PyAny>>,
        limit: Option<usize>,
    ) -> Result<Self> {
        let device = device::named(py, device)?;
        detached(py, || {
            let pool = amdrt::Pool::new(&device);
            pool.set_limit(limit);
            Ok(pool.into())
        })
    }

    /// The device whose memory this is.
    #[getter]
    fn device(&self) -> Device {
        Device(self.0.device())
    }

    /// The most bytes that the pool may hold, used and cached together, or None.
    #[getter]
    fn limit(&self, py: Python<'_>) -> Result<Option<usize>> {
        detached(py, || Ok(self.0.limit()))
    }

    #[setter]
    fn set_limit(&self, py: Python<'_>, bytes: Option<usize>) -> PyResult<()> {
        Ok(detached(py, || {
            self.0.set_limit(bytes);
            Ok(())
        })?)
    }

    /// What the pool holds and has done.
    fn stats(&self, py: Python<'_>) -> Result<PoolStats> {
        let stats = detached(py, || Ok(self.0.stats()))?;
        Ok(PoolStats {
            used_bytes: stats.used_bytes,
            cached_bytes: stats.cached_bytes,
            peak_bytes: stats.peak_bytes,
            hits: stats.hits,
            misses: stats.misses,
        })
    }

    /// Gives the cached memory back to the driver. This can wait for every stream.
    fn trim(&self, py: Python<'_>) -> Result {
        detached(py, || {
            dlpack::end_quarantine();
            Ok(self.0.trim()?)
        })
    }

    fn __repr__(&self) -> String {
        format!("<amdrt.Pool on {}>", self.0.device())
    }
}
