//! The memory that arrays are views of.

use std::ops::Range;
use std::sync::{Arc, RwLock};

use amdrt::{DeviceBuffer, ErrorKind};
use pyo3::prelude::*;

use super::Token;
use crate::device;
use crate::error::Result;
use crate::runtime::{Closable, detached};
use crate::stream::Stream;
use crate::{dlpack, scope};

/// A buffer, behind the lock that stands for its borrows.
pub struct Storage {
    pub(super) buffer: RwLock<DeviceBuffer<u8>>,
    pub addresses: Range<usize>,
    pub device: amdrt::Device,
    /// Empty, except for imported memory.
    pub(super) tokens: Vec<Arc<Token>>,
}

impl Storage {
    pub fn new(buffer: DeviceBuffer<u8>, tokens: Vec<Arc<Token>>) -> Arc<Self> {
        let start = buffer.device_ptr().get() as usize;
        Arc::new(Self {
            addresses: start..start + buffer.len(),
            device: buffer.device(),
            buffer: RwLock::new(buffer),
            tokens,
        })
    }

    pub fn is_imported(&self) -> bool {
        !self.tokens.is_empty()
    }
}

/// Bytes on a device, whose values are arbitrary at first.
#[pyclass(module = "amdrt._native", frozen)]
pub struct Memory {
    pub storage: Closable<Storage>,
    pub device: amdrt::Device,
}

impl From<Arc<Storage>> for Memory {
    fn from(storage: Arc<Storage>) -> Self {
        Self {
            device: storage.device.clone(),
            storage: Closable::new("array", storage),
        }
    }
}

#[pymethods]
impl Memory {
    #[new]
    fn new(
        py: Python<'_>,
        bytes: usize,
        device: Option<&Bound<'_, PyAny>>,
        stream: Option<&Stream>,
    ) -> Result<Self> {
        let device = match (device, stream) {
            (None, Some(stream)) => stream.device.clone(),
            _ => device::named(py, device)?,
        };
        let queue = scope::resolve(py, stream, &device)?;
        // SAFETY: on the CPU a pool's blocks start out as zeros, so whatever they hold is
        // initialised. A GPU's bytes reach the host only as copies, of types that take any bytes.
        let allocate = || unsafe { queue.uninit::<u8>(bytes) };
        detached(py, || {
            let buffer = match allocate() {
                Err(error) if error.kind() == ErrorKind::OutOfMemory => {
                    dlpack::end_quarantine();
                    allocate()
                }
                other => other,
            };
            Ok(Storage::new(buffer?, Vec::new()).into())
        })
    }

    #[getter]
    fn closed(&self) -> bool {
        self.storage.is_closed()
    }

    fn close(&self) {
        self.storage.close();
    }
}
