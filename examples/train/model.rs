//! A network with one hidden layer, which learns a curved surface from samples of it.

use std::ops::Range;

use amdrt::{DeviceBuffer, In, Kernel, LaunchConfig, Module, Out, Result, Source, Stream};
use amdrt_blas::{Matrix, MatrixMut, axpy, dot, gemm};

/// Two coordinates, and a constant that gives each hidden unit a bias.
const INPUTS: usize = 3;
const HIDDEN: usize = 16;
const PARAMETERS: usize = INPUTS * HIDDEN + HIDDEN;
const BLOCK: u32 = 64;

/// The model, and one rank's share of the samples.
pub struct Model {
    /// Both layers' weights in one buffer, so that one collective covers them.
    pub weights: DeviceBuffer<f32>,
    pub gradient: DeviceBuffer<f32>,
    rows: usize,
    inputs: DeviceBuffer<f32>,
    targets: DeviceBuffer<f32>,
    hidden: DeviceBuffer<f32>,
    hidden_gradient: DeviceBuffer<f32>,
    errors: DeviceBuffer<f32>,
    activate: Kernel<(u32, Out<f32>)>,
    activate_backward: Kernel<(u32, In<f32>, Out<f32>)>,
}

/// Values in -1..1 that are the same on every machine.
fn noise(seed: usize) -> impl Iterator<Item = f32> {
    let mut random: fastrand::Rng = fastrand::Rng::with_seed(seed as u64);
    std::iter::repeat_with(move || 2.0 * random.f32() - 1.0)
}

impl Model {
    /// A model with the samples of these numbers, and weights drawn from `seed`.
    pub fn new(stream: &Stream, samples: Range<usize>, seed: usize) -> Result<Self> {
        let source: Source = Source::new("train.hip", include_str!("train.hip"));
        // SAFETY: the source is ours, and has no initialisers.
        let module: Module = unsafe { Module::compile(&stream.device(), &source) }?;

        let rows: usize = samples.len();
        let points: Vec<f32> = noise(usize::MAX)
            .skip(2 * samples.start)
            .take(2 * rows)
            .collect();
        let inputs: Vec<f32> = points.chunks(2).flat_map(|p| [p[0], p[1], 1.0]).collect();
        let targets: Vec<f32> = points
            .chunks(2)
            .map(|p| (2.0 * p[0]).sin() * p[1].cos())
            .collect();
        Ok(Self {
            weights: stream.upload(&noise(seed).take(PARAMETERS).collect::<Vec<f32>>())?,
            gradient: stream.zeros(PARAMETERS)?,
            rows,
            inputs: stream.upload(&inputs)?,
            targets: stream.upload(&targets)?,
            hidden: stream.zeros(rows * HIDDEN)?,
            hidden_gradient: stream.zeros(rows * HIDDEN)?,
            errors: stream.zeros(rows)?,
            activate: module.kernel("activate")?,
            activate_backward: module.kernel("activate_backward")?,
        })
    }

    /// Sets `gradient` to that of half the sum of squared errors over this model's samples.
    pub fn differentiate(&mut self, stream: &Stream) -> Result<()> {
        let (rows, units): (usize, u32) = (self.rows, (self.rows * HIDDEN) as u32);
        let config: LaunchConfig = LaunchConfig::new(units.div_ceil(BLOCK), BLOCK);
        let (first, second) = self.weights.view().split_at(INPUTS * HIDDEN)?;
        let first: Matrix<'_, f32> = Matrix::row_major(first, INPUTS, HIDDEN)?;
        let second: Matrix<'_, f32> = Matrix::row_major(second, HIDDEN, 1)?;
        let inputs: Matrix<'_, f32> = Matrix::row_major(&self.inputs, rows, INPUTS)?;

        gemm(
            stream,
            1.0,
            inputs,
            first,
            0.0,
            MatrixMut::row_major(&mut self.hidden, rows, HIDDEN)?,
        )?;
        // SAFETY: the kernel touches `units` elements, which the buffer has.
        unsafe { stream.launch(&self.activate, config, (units, &mut self.hidden)) }?;
        let hidden: Matrix<'_, f32> = Matrix::row_major(&self.hidden, rows, HIDDEN)?;
        stream.copy(&self.targets, &mut self.errors)?;
        gemm(
            stream,
            1.0,
            hidden,
            second,
            -1.0,
            MatrixMut::row_major(&mut self.errors, rows, 1)?,
        )?;

        let errors: Matrix<'_, f32> = Matrix::row_major(&self.errors, rows, 1)?;
        let (of_first, of_second) = self.gradient.split_at_mut(INPUTS * HIDDEN)?;
        gemm(
            stream,
            1.0,
            hidden.t(),
            errors,
            0.0,
            MatrixMut::row_major(of_second, HIDDEN, 1)?,
        )?;
        let back: &mut DeviceBuffer<f32> = &mut self.hidden_gradient;
        gemm(
            stream,
            1.0,
            errors,
            second.t(),
            0.0,
            MatrixMut::row_major(&mut *back, rows, HIDDEN)?,
        )?;
        // SAFETY: the kernel touches `units` elements of each buffer, which has that many.
        unsafe {
            stream.launch(
                &self.activate_backward,
                config,
                (units, &self.hidden, &mut *back),
            )
        }?;
        let back: Matrix<'_, f32> = Matrix::row_major(&*back, rows, HIDDEN)?;
        gemm(
            stream,
            1.0,
            inputs.t(),
            back,
            0.0,
            MatrixMut::row_major(of_first, INPUTS, HIDDEN)?,
        )
    }

    /// Moves the weights against the gradient.
    pub fn descend(&mut self, stream: &Stream, rate: f32) -> Result<()> {
        axpy(stream, -rate, &self.gradient, &mut self.weights)
    }

    /// The sum of squared errors in the latest [`Self::differentiate`].
    pub fn squared_error(&self, stream: &Stream) -> Result<f32> {
        dot(stream, &self.errors, &self.errors)
    }
}
