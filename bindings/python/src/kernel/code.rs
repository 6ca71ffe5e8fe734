//! Loaded code, which `amdrt.Module` wraps.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use amdrt::{Binary, Dynamic, Module, Source};
use pyo3::prelude::*;

use super::Kernel;
use crate::device::Device;
use crate::error::Result;
use crate::memory::{Memory, Storage};
use crate::runtime::{Closable, detached, lock};

/// How to compile a source.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    defines: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    include_dirs: Vec<PathBuf>,
    options: Vec<String>,
    instantiate: Vec<String>,
    fast_math: bool,
    debug: bool,
}

impl Settings {
    fn apply(self, source: Source) -> Source {
        let mut source = source.fast_math(self.fast_math).debug(self.debug);
        for (name, value) in self.defines {
            source = source.define(name, value);
        }
        for (name, text) in self.headers {
            source = source.header(name, text);
        }
        source = self
            .include_dirs
            .into_iter()
            .fold(source, Source::include_dir);
        source = self.options.into_iter().fold(source, Source::option);
        self.instantiate
            .into_iter()
            .fold(source, Source::instantiate)
    }
}

struct Loaded {
    module: Module,
    /// The runtime gives out one buffer for each variable. Locked only with the GIL released.
    variables: Mutex<HashMap<String, Arc<Storage>>>,
}

/// Kernels and variables on one device.
#[pyclass(module = "amdrt._native", frozen)]
pub struct Code {
    loaded: Closable<Loaded>,
    /// Locked only with the GIL held.
    kernels: Mutex<HashMap<String, Arc<Closable<amdrt::Kernel<Dynamic>>>>>,
    #[pyo3(get)]
    kernel_names: Vec<String>,
    #[pyo3(get)]
    log: String,
}

impl Code {
    fn new(
        py: Python<'_>,
        device: &Device,
        binary: impl FnOnce() -> amdrt::Result<Binary> + Send,
    ) -> Result<Self> {
        detached(py, || {
            let binary = binary()?;
            // SAFETY: Python has no `unsafe`, so `amdrt.Module` documents that its user vouches
            // for the code, as one of `ctypes` does.
            let module = unsafe { Module::load(&device.0, &binary) }?;
            let variables = Mutex::default();
            Ok(Self {
                loaded: Closable::new("module", Loaded { module, variables }),
                kernels: Mutex::default(),
                kernel_names: binary.kernel_names().into_iter().map(Into::into).collect(),
                log: binary.log().to_owned(),
            })
        })
    }
}

#[pymethods]
impl Code {
    /// With no `text`, `name` is the path of a file.
    #[staticmethod]
    fn compile(
        py: Python<'_>,
        device: &Device,
        name: PathBuf,
        text: Option<String>,
        settings: Settings,
    ) -> Result<Self> {
        Self::new(py, device, || {
            let source = match text {
                Some(text) => Source::new(name.to_string_lossy(), text),
                None => Source::from_file(name)?,
            };
            settings.apply(source).compile(device.0.target())
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, device: &Device, data: &[u8]) -> Result<Self> {
        Self::new(py, device, || Binary::from_bytes(data))
    }

    #[staticmethod]
    fn from_file(py: Python<'_>, device: &Device, path: PathBuf) -> Result<Self> {
        Self::new(py, device, || Binary::from_file(path))
    }

    fn kernel(&self, py: Python<'_>, name: &str) -> Result<Kernel> {
        let loaded = self.loaded.get()?;
        let found = detached(py, || Ok(loaded.module.kernel::<Dynamic>(name)?))?;
        // Another thread may have closed the module meanwhile.
        self.loaded.get()?;
        let mut kernels = lock(&self.kernels);
        let kernel = kernels.entry(name.to_owned());
        Kernel::new(Arc::clone(kernel.or_insert_with(|| {
            Arc::new(Closable::new("kernel's module", found))
        })))
    }

    /// A variable's memory, and its size in bytes.
    fn variable(&self, py: Python<'_>, name: &str) -> Result<(Memory, usize)> {
        let loaded = self.loaded.get()?;
        let storage = detached(py, || {
            let mut variables = lock(&loaded.variables);
            if let Some(storage) = variables.get(name) {
                return Ok(Arc::clone(storage));
            }
            let storage = Storage::new(loaded.module.global(name)?, Vec::new());
            variables.insert(name.to_owned(), Arc::clone(&storage));
            Ok(storage)
        })?;
        let bytes = storage.addresses.len();
        Ok((storage.into(), bytes))
    }

    fn close(&self) {
        self.loaded.close();
        lock(&self.kernels)
            .drain()
            .for_each(|(_, kernel)| kernel.close());
    }
}
