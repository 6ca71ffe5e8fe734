//! Plans of Fourier transforms.

use std::sync::Mutex;

use amdrt_fft::{Complex, Fft, Float, Norm, RealFft, Transform};
use pyo3::prelude::*;

use crate::device::Device;
use crate::error::{Result, choose};
use crate::memory::{Input, Output, Strided, Typed, operate};
use crate::runtime::{Owned, detached, lock};
use crate::stream::Stream;

const NORMS: [(&str, Norm); 3] = [
    ("backward", Norm::Backward),
    ("ortho", Norm::Ortho),
    ("forward", Norm::Forward),
];

trait Plan: Send {
    /// With no `x`, it transforms `out` in place.
    fn run(
        &mut self,
        queue: &amdrt::Stream,
        x: Input<'_>,
        out: Output<'_>,
        inverse: bool,
    ) -> Result;
}

impl<T: Float> Plan for Fft<T>
where
    Complex<T>: Typed,
    Self: Send,
{
    fn run(
        &mut self,
        queue: &amdrt::Stream,
        x: Input<'_>,
        out: Output<'_>,
        inverse: bool,
    ) -> Result {
        let out = out.dense::<Complex<T>>()?;
        Ok(match (x.is_present(), inverse) {
            (true, false) => self.forward(queue, x.dense()?, out),
            (true, true) => self.inverse(queue, x.dense()?, out),
            (false, false) => self.forward_in_place(queue, out),
            (false, true) => self.inverse_in_place(queue, out),
        }?)
    }
}

impl<T: Float + Typed> Plan for RealFft<T>
where
    Complex<T>: Typed,
    Self: Send,
{
    fn run(
        &mut self,
        queue: &amdrt::Stream,
        x: Input<'_>,
        out: Output<'_>,
        inverse: bool,
    ) -> Result {
        Ok(match inverse {
            false => self.forward(queue, x.dense()?, out.dense()?),
            true => self.inverse(queue, x.dense()?, out.dense()?),
        }?)
    }
}

/// A transform of contiguous signals. Its lock is taken after those of its arrays.
#[pyclass(module = "amdrt._native", frozen)]
pub struct FftPlan(Owned<Mutex<Box<dyn Plan>>>);

#[pymethods]
impl FftPlan {
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        shape: Vec<usize>,
        batch: usize,
        real: bool,
        double: bool,
        norm: &str,
    ) -> Result<Self> {
        let norm = choose("norm", norm, &NORMS)?;
        let (device, transform) = (&device.0, &Transform::new(&shape).batch(batch).norm(norm));
        detached(py, || {
            let plan: Box<dyn Plan> = match (real, double) {
                (false, false) => Box::new(Fft::<f32>::new(device, transform)?),
                (false, true) => Box::new(Fft::<f64>::new(device, transform)?),
                (true, false) => Box::new(RealFft::<f32>::new(device, transform)?),
                (true, true) => Box::new(RealFft::<f64>::new(device, transform)?),
            };
            Ok(Self(Owned::new(Mutex::new(plan))))
        })
    }

    fn run(
        &self,
        py: Python<'_>,
        x: Option<&Strided>,
        out: &Strided,
        inverse: bool,
        stream: Option<&Stream>,
    ) -> Result {
        operate(py, stream, [x], [Some(out)], |queue, [x], [out]| {
            lock(&self.0).run(queue, x, out, inverse)
        })
    }
}
