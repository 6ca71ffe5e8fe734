//! Run-time code: loading it, and launching its kernels.

mod argument;
mod code;
mod parameter;

use std::sync::Arc;

use amdrt::{Dynamic, LaunchConfig};
use pyo3::prelude::*;
use pyo3::types::{PyList, PyTuple};

pub use code::Code;

use crate::device::Device;
use crate::error::{Result, SignatureError, invalid, raise, wrong_type};
use crate::memory::borrow;
use crate::runtime::{Closable, detached};
use crate::scope;
use crate::stream::Stream;
use argument::Argument;
use parameter::Parameter;

/// A kernel of a `Module`. `kernel(grid, block, args, shared_bytes=0, stream=None)` queues it.
///
/// `grid` and `block` are a number, or a tuple of up to three. `args` has one value for each
/// parameter, and each is checked against the parameter's type. An array is written unless its
/// parameter points to const. The kernel itself is trusted to stay within its arrays.
#[pyclass(module = "amdrt", frozen)]
pub struct Kernel {
    /// Shared with the module, which closes it.
    kernel: Arc<Closable<amdrt::Kernel<Dynamic>>>,
    name: String,
    device: amdrt::Device,
    parameters: Vec<Parameter>,
}

fn extent(what: &str, sizes: &Bound<'_, PyAny>) -> Result<[u32; 3]> {
    let refuse = || {
        invalid(format!(
            "{what} is one to three integers from 0 to 2**32 - 1"
        ))
    };
    let number = |size: &Bound<'_, PyAny>| size.extract::<u32>().map_err(|_| refuse());
    let mut extent = [1; 3];
    match as_tuple(sizes) {
        None => extent[0] = number(sizes)?,
        Some(sizes) if !(1..=3).contains(&sizes.len()) => return Err(refuse()),
        Some(sizes) => {
            for (axis, size) in extent.iter_mut().zip(sizes.iter_borrowed()) {
                *axis = number(&size)?;
            }
        }
    }
    Ok(extent)
}

fn as_tuple<'py>(items: &Bound<'py, PyAny>) -> Option<Bound<'py, PyTuple>> {
    let list = || items.cast::<PyList>().ok().map(|list| list.to_tuple());
    items.cast::<PyTuple>().ok().cloned().or_else(list)
}

#[pymethods]
impl Kernel {
    #[pyo3(signature = (grid, block, args, *, shared_bytes = 0, stream = None))]
    fn __call__(
        &self,
        grid: &Bound<'_, PyAny>,
        block: &Bound<'_, PyAny>,
        args: &Bound<'_, PyAny>,
        shared_bytes: usize,
        stream: Option<&Stream>,
    ) -> Result {
        let (py, kernel) = (args.py(), self.kernel.get()?);
        let config = LaunchConfig::new(extent("grid", grid)?, extent("block", block)?);
        let args = as_tuple(args).ok_or_else(|| wrong_type("a kernel's args are a tuple"))?;
        if args.len() != self.parameters.len() {
            let (wanted, given) = (self.parameters.len(), args.len());
            let message = format!("{} takes {wanted} arguments, not {given}", self.signature());
            return Err(raise::<SignatureError>(message));
        }
        let mut claims = Vec::with_capacity(args.len());
        let mut arguments = Vec::with_capacity(args.len());
        for (index, value) in args.iter_borrowed().enumerate() {
            let argument = Argument::new(&self.parameters[index], &value, &mut claims);
            let place = || format!("argument {} of {}", index + 1, self.signature());
            arguments.push(argument.map_err(|refusal| refusal.at(&place()))?);
        }
        let queue = scope::resolve(py, stream, &self.device)?;
        detached(py, || {
            borrow(&queue, &claims, |mut views| {
                let mut lowered = Vec::with_capacity(arguments.len());
                for argument in arguments {
                    lowered.push(argument.lower(&mut views)?);
                }
                // SAFETY: the arguments fit the parameters, and are borrowed. Python has no
                // `unsafe`, so `Module` documents that its user vouches for the code.
                Ok(unsafe { queue.launch(&kernel, config.shared_bytes(shared_bytes), lowered) }?)
            })
        })
    }

    /// The kernel's name.
    #[getter]
    fn name(&self) -> &str {
        &self.name
    }

    /// The device that the kernel is loaded on.
    #[getter]
    fn device(&self) -> Device {
        Device(self.device.clone())
    }

    /// The type of each parameter as far as it is known, such as "const float32*".
    #[getter]
    fn parameters(&self) -> Vec<String> {
        self.parameters.iter().map(Parameter::to_string).collect()
    }

    /// The most threads in a block of this kernel.
    #[getter]
    fn max_block_threads(&self) -> Result<u32> {
        Ok(self.kernel.get()?.max_block_threads())
    }

    /// How many blocks of this size one compute unit runs at a time.
    #[pyo3(signature = (block_threads, shared_bytes = 0))]
    fn occupancy(&self, py: Python<'_>, block_threads: u32, shared_bytes: usize) -> Result<u32> {
        let kernel = self.kernel.get()?;
        detached(py, || Ok(kernel.occupancy(block_threads, shared_bytes)?))
    }

    fn __repr__(&self) -> String {
        format!("<amdrt.Kernel {} on {}>", self.signature(), self.device)
    }
}

impl Kernel {
    fn new(kernel: Arc<Closable<amdrt::Kernel<Dynamic>>>) -> Result<Self> {
        let open = kernel.get()?;
        Ok(Self {
            name: open.name().to_owned(),
            device: open.device(),
            parameters: open.parameters().iter().map(Parameter::from).collect(),
            kernel,
        })
    }

    fn signature(&self) -> String {
        format!("{}({})", self.name, self.parameters().join(", "))
    }
}
