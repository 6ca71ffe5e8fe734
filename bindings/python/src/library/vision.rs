//! Convolution, pooling and batch normalisation.

use amdrt_nn::{self as nn, BatchNorm, BatchStatistics, Conv2d, ConvEpilogue, Engine, Pool2d};
use pyo3::prelude::*;

use crate::error::{Result, choose};
use crate::memory::{Input, Strided, operate};
use crate::stream::Stream;

/// Makes `options` insist on the engine of this name, if there is one.
fn insist<O>(options: O, name: Option<&str>, set: fn(O, Engine) -> O) -> Result<O> {
    let choices = [("vendor", Engine::Vendor), ("builtin", Engine::Builtin)];
    Ok(match name {
        Some(name) => set(options, choose("engine", name, &choices)?),
        None => options,
    })
}

#[pyclass(module = "amdrt._native", frozen)]
pub struct Convolution(Conv2d);

#[pymethods]
impl Convolution {
    #[new]
    fn new(
        stride: [usize; 2],
        padding: [usize; 2],
        dilation: [usize; 2],
        groups: usize,
        tf32: bool,
        engine: Option<&str>,
    ) -> Result<Self> {
        let options = Conv2d::new()
            .stride(stride)
            .padding(padding)
            .dilation(dilation);
        insist(
            options.groups(groups).allow_tf32(tf32),
            engine,
            Conv2d::engine,
        )
        .map(Self)
    }

    fn output_shape(&self, x: [usize; 4], weight: [usize; 4]) -> Result<[usize; 4]> {
        Ok(self.0.output_shape(x, weight)?)
    }

    fn forward(
        &self,
        py: Python<'_>,
        x: &Strided,
        weight: &Strided,
        bias: Option<&Strided>,
        residual: Option<&Strided>,
        relu: bool,
        out: &Strided,
        stream: Option<&Stream>,
    ) -> Result {
        let reads = [Some(x), Some(weight), bias, residual];
        operate(
            py,
            stream,
            reads,
            [Some(out)],
            |queue, [x, weight, bias, residual], [y]| {
                with_float!(out, T => {
                    let last = bias.add_to(ConvEpilogue::<T>::new().relu(relu), ConvEpilogue::bias)?;
                    let last = residual.add_to(last, ConvEpilogue::residual)?;
                    nn::conv2d(queue, x.tensor()?, weight.tensor()?, self.0, last, y.tensor()?)
                });
                Ok(())
            },
        )
    }

    /// The gradient of the weight from the input and the output's gradient, or else that of the
    /// input from the output's gradient and the weight.
    fn backward(
        &self,
        py: Python<'_>,
        of_weight: bool,
        a: &Strided,
        b: &Strided,
        out: &Strided,
        stream: Option<&Stream>,
    ) -> Result {
        operate(
            py,
            stream,
            [Some(a), Some(b)],
            [Some(out)],
            |queue, [a, b], [y]| {
                with_float!(out, T => {
                    let (a, b, y) = (a.tensor::<T>()?, b.tensor()?, y.tensor()?);
                    match of_weight {
                        true => nn::conv2d_backward_weights(queue, a, b, self.0, y),
                        false => nn::conv2d_backward_data(queue, a, b, self.0, y),
                    }
                });
                Ok(())
            },
        )
    }
}

#[pyclass(module = "amdrt._native", frozen)]
pub struct Pooling(Pool2d);

#[pymethods]
impl Pooling {
    #[new]
    fn new(
        window: [usize; 2],
        stride: [usize; 2],
        padding: [usize; 2],
        ceil_mode: bool,
        count_padding: bool,
        engine: Option<&str>,
    ) -> Result<Self> {
        let options = Pool2d::new(window).stride(stride).padding(padding);
        let options = options.ceil_mode(ceil_mode).count_padding(count_padding);
        insist(options, engine, Pool2d::engine).map(Self)
    }

    fn output_shape(&self, x: [usize; 4]) -> Result<[usize; 4]> {
        Ok(self.0.output_shape(x)?)
    }

    fn run(
        &self,
        py: Python<'_>,
        x: &Strided,
        average: bool,
        out: &Strided,
        stream: Option<&Stream>,
    ) -> Result {
        operate(py, stream, [Some(x)], [Some(out)], |queue, [x], [y]| {
            with_float!(out, T => match average {
                true => nn::avg_pool2d::<T>(queue, x.tensor()?, self.0, y.tensor()?),
                false => nn::max_pool2d::<T>(queue, x.tensor()?, self.0, y.tensor()?),
            });
            Ok(())
        })
    }
}

fn scaling<'a>(
    weight: Input<'a>,
    bias: Input<'a>,
    epsilon: f32,
    engine: Option<&str>,
) -> Result<BatchNorm<'a>> {
    let norm = BatchNorm::new(weight.tensor()?, bias.tensor()?).epsilon(epsilon);
    insist(norm, engine, BatchNorm::engine)
}

#[pyfunction]
pub fn batch_norm(
    py: Python<'_>,
    x: &Strided,
    weight: &Strided,
    bias: &Strided,
    mean: &Strided,
    variance: &Strided,
    epsilon: f32,
    engine: Option<&str>,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    let reads = [x, weight, bias, mean, variance].map(Some);
    operate(
        py,
        stream,
        reads,
        [Some(out)],
        |queue, [x, weight, bias, mean, variance], [y]| {
            let norm = scaling(weight, bias, epsilon, engine)?;
            let (mean, variance) = (mean.tensor()?, variance.tensor()?);
            with_float!(out, T => nn::batch_norm::<T>(queue, x.tensor()?, norm, mean, variance, y.tensor()?));
            Ok(())
        },
    )
}

#[pyfunction]
pub fn batch_norm_training(
    py: Python<'_>,
    x: &Strided,
    weight: &Strided,
    bias: &Strided,
    running_mean: Option<&Strided>,
    running_variance: Option<&Strided>,
    saved_mean: &Strided,
    saved_inverse_deviation: &Strided,
    momentum: f32,
    epsilon: f32,
    engine: Option<&str>,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    let reads = [x, weight, bias].map(Some);
    let writes = [
        running_mean,
        running_variance,
        Some(saved_mean),
        Some(saved_inverse_deviation),
        Some(out),
    ];
    operate(
        py,
        stream,
        reads,
        writes,
        |queue, [x, weight, bias], outputs| {
            let [mean, variance, saved, deviation, y] = outputs;
            let norm = scaling(weight, bias, epsilon, engine)?.momentum(momentum);
            let mut kept = BatchStatistics::new().saved(saved.tensor()?, deviation.tensor()?);
            if mean.is_present() || variance.is_present() {
                kept = kept.running(mean.tensor()?, variance.tensor()?);
            }
            with_float!(out, T => nn::batch_norm_training::<T>(queue, x.tensor()?, norm, kept, y.tensor()?));
            Ok(())
        },
    )
}
