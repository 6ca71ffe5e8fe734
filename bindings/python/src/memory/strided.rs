//! The base class of `amdrt.Array`.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::{Claim, DType, Layout, Memory, Storage};
use crate::device::Device;
use crate::error::{Result, invalid};

/// A layout that lies within some memory, and is aligned there. Neither ever changes.
// It has its subclass's name, which is the one to show when an argument is of another type.
#[pyclass(module = "amdrt._native", name = "Array", frozen, subclass)]
pub struct Strided {
    memory: Py<Memory>,
    pub layout: Layout,
    pub writable: bool,
}

impl Strided {
    pub fn storage(&self) -> Result<Arc<Storage>> {
        self.memory.get().storage.get()
    }

    pub fn home(&self) -> &amdrt::Device {
        &self.memory.get().device
    }

    /// A request to read this array or to write it.
    pub fn claim(&self, write: bool) -> Result<Claim> {
        let storage = self.storage()?;
        if write && !self.writable {
            return Err(invalid("the array is read-only"));
        }
        Ok(Claim::new(storage, self.layout.bytes.clone(), write))
    }
}

#[pymethods]
impl Strided {
    #[new]
    fn new(
        memory: Py<Memory>,
        dtype: &str,
        shape: Vec<usize>,
        strides: Option<Vec<usize>>,
        offset: usize,
        writable: bool,
    ) -> Result<Self> {
        let layout = Layout::new(DType::named(dtype)?, shape, strides, offset)?;
        let addresses = memory.get().storage.get()?.addresses.clone();
        if layout.bytes.end > addresses.len() {
            return Err(invalid("the array does not fit in its memory"));
        }
        if !(addresses.start + layout.bytes.start).is_multiple_of(layout.dtype.alignment()) {
            return Err(invalid(format!("the memory is not aligned for {dtype}")));
        }
        Ok(Self {
            memory,
            layout,
            writable,
        })
    }

    /// The size of each axis.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.layout.shape)
    }

    /// The number of axes.
    #[getter]
    fn ndim(&self) -> usize {
        self.layout.shape.len()
    }

    /// The number of elements.
    #[getter]
    fn size(&self) -> usize {
        self.layout.len
    }

    /// The bytes in one element.
    #[getter]
    fn itemsize(&self) -> usize {
        self.layout.dtype.size
    }

    /// The device that holds the memory.
    #[getter]
    fn device(&self) -> Device {
        Device(self.home().clone())
    }

    /// The first element's address on the device.
    #[getter]
    pub fn ptr(&self) -> Result<usize> {
        Ok(self.storage()?.addresses.start + self.layout.bytes.start)
    }

    /// Whether the elements lie in row-major order, with no gaps.
    #[getter]
    fn is_contiguous(&self) -> bool {
        self.layout.is_contiguous
    }

    /// Whether the array may be written.
    #[getter]
    fn is_writable(&self) -> bool {
        self.writable
    }

    #[getter]
    fn _memory(&self) -> &Py<Memory> {
        &self.memory
    }

    #[getter]
    fn _dtype(&self) -> &'static str {
        self.layout.dtype.name
    }

    /// The strides, in elements.
    #[getter]
    fn _steps<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.layout.strides)
    }

    /// Where the first element lies in the memory, in bytes.
    #[getter]
    fn _offset(&self) -> usize {
        self.layout.bytes.start
    }

    /// Whether the two arrays' stretches of memory, gaps included, have a byte in common.
    fn _overlaps(&self, other: &Self) -> Result<bool> {
        Ok(self.claim(false)?.overlaps(&other.claim(false)?))
    }
}
