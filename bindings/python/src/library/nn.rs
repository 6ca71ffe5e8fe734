//! Copies, elementwise operators, norms and reductions. Where an input is optional, leaving it out
//! works in place.

use amdrt_nn::{self as nn, Activation, Arithmetic, Float, Norm, Tensor, TensorMut};
use bytemuck::Pod;
use pyo3::prelude::*;

use crate::error::{Result, choose, wrong_type};
use crate::memory::{Input, Layout, Output, Strided, Typed, operate};
use crate::stream::Stream;

pub(super) fn activation(name: Option<&str>) -> Result<Activation> {
    let choices = [
        ("relu", Activation::Relu),
        ("gelu", Activation::Gelu),
        ("gelu_tanh", Activation::GeluTanh),
        ("silu", Activation::Silu),
        ("sigmoid", Activation::Sigmoid),
        ("tanh", Activation::Tanh),
    ];
    name.map_or(Ok(Activation::Identity), |name| {
        choose("activation", name, &choices)
    })
}

pub(super) fn row_norm<'a, T: Float + Typed>(
    (rms, epsilon): (bool, f32),
    weight: Input<'a>,
    bias: Input<'a>,
) -> Result<Norm<'a, T>> {
    let norm = if rms {
        Norm::rms(epsilon)
    } else {
        Norm::layer(epsilon)
    };
    bias.add_to(weight.add_to(norm, Norm::weight)?, Norm::bias)
}

/// Both arrays as tensors of `T`, whose size divides their elements'. A larger element is an axis.
pub(super) fn as_words<'a, T: Pod>(
    x: Input<'a>,
    out: Output<'a>,
) -> Result<(Tensor<'a, T>, TensorMut<'a, T>)> {
    let ((x, from), (out, to)) = (x.raw()?, out.raw()?);
    if from.dtype != to.dtype {
        return Err(wrong_type(format!(
            "cannot copy {} into {}",
            from.dtype, to.dtype
        )));
    }
    let words = from.dtype.size / size_of::<T>();
    let axes = |layout: &Layout| -> (Vec<usize>, Vec<usize>) {
        let strides = layout.strides.iter().map(|stride| stride * words);
        let outer = layout.shape.iter().copied().zip(strides);
        outer.chain((words > 1).then_some((words, 1))).unzip()
    };
    let (from, to) = (axes(from), axes(to));
    Ok((
        Tensor::with_strides(x.cast()?, &from.0, &from.1)?,
        TensorMut::with_strides(out.cast()?, &to.0, &to.1)?,
    ))
}

/// Evaluates a call with `$x` and `$out` as tensors of the widest words that their elements allow.
macro_rules! with_words {
    ($size:expr, $x:ident, $out:ident => $call:expr) => {
        match $size {
            1 => $crate::library::nn::as_words::<u8>($x, $out).and_then(|($x, $out)| Ok($call?)),
            2 => $crate::library::nn::as_words::<u16>($x, $out).and_then(|($x, $out)| Ok($call?)),
            _ => $crate::library::nn::as_words::<u32>($x, $out).and_then(|($x, $out)| Ok($call?)),
        }
    };
}
pub(super) use with_words;

#[pyfunction]
pub fn copy(py: Python<'_>, x: &Strided, out: &Strided, stream: Option<&Stream>) -> Result {
    let (from, to) = (&x.layout, &out.layout);
    let is_plain =
        from.is_contiguous && to.is_contiguous && from.dtype == to.dtype && from.shape == to.shape;
    operate(
        py,
        stream,
        [Some(x)],
        [Some(out)],
        |queue, [x], [out]| match is_plain {
            true => Ok(queue.copy(x.raw()?.0, out.raw()?.0)?),
            false => with_words!(from.dtype.size, x, out => nn::copy(queue, x, out)),
        },
    )
}

#[pyfunction]
pub fn cast(py: Python<'_>, x: &Strided, out: &Strided, stream: Option<&Stream>) -> Result {
    operate(py, stream, [Some(x)], [Some(out)], |queue, [from], [to]| {
        with_float!(x, T => {
            let from = from.tensor::<T>()?;
            with_float!(out, U => nn::cast(queue, from, to.tensor::<U>()?));
            Result::Ok(())
        });
        Ok(())
    })
}

#[pyfunction]
pub fn activate(
    py: Python<'_>,
    x: Option<&Strided>,
    name: Option<&str>,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    let function = activation(name)?;
    operate(py, stream, [x], [Some(out)], |queue, [x], [y]| {
        with_float!(out, T => match x.is_present() {
            true => nn::activate::<T>(queue, x.tensor()?, function, y.tensor()?),
            false => nn::activate_in_place::<T>(queue, y.tensor()?, function),
        });
        Ok(())
    })
}

#[pyfunction]
pub fn combine(
    py: Python<'_>,
    a: Option<&Strided>,
    operation: &str,
    b: &Strided,
    then: Option<&str>,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    let choices = [
        ("add", Arithmetic::Add),
        ("subtract", Arithmetic::Subtract),
        ("multiply", Arithmetic::Multiply),
        ("divide", Arithmetic::Divide),
        ("minimum", Arithmetic::Min),
        ("maximum", Arithmetic::Max),
    ];
    let (operation, then) = (choose("operation", operation, &choices)?, activation(then)?);
    operate(
        py,
        stream,
        [a, Some(b)],
        [Some(out)],
        |queue, [a, b], [y]| {
            with_float!(out, T => match a.is_present() {
                true => nn::combine::<T>(queue, a.tensor()?, operation, b.tensor()?, then, y.tensor()?),
                false => nn::combine_in_place::<T>(queue, y.tensor()?, operation, b.tensor()?, then),
            });
            Ok(())
        },
    )
}

#[pyfunction]
pub fn swiglu(
    py: Python<'_>,
    gate: &Strided,
    up: &Strided,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    operate(
        py,
        stream,
        [Some(gate), Some(up)],
        [Some(out)],
        |queue, [gate, up], [y]| {
            with_float!(out, T => nn::swiglu::<T>(queue, gate.tensor()?, up.tensor()?, y.tensor()?));
            Ok(())
        },
    )
}

#[pyfunction]
pub fn softmax(
    py: Python<'_>,
    x: &Strided,
    log: bool,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    operate(py, stream, [Some(x)], [Some(out)], |queue, [x], [y]| {
        with_float!(out, T => match log {
            true => nn::log_softmax::<T>(queue, x.tensor()?, y.tensor()?),
            false => nn::softmax::<T>(queue, x.tensor()?, y.tensor()?),
        });
        Ok(())
    })
}

/// `kind` is whether it is RMSNorm, and its epsilon. With a residual and no output, the
/// result replaces the residual.
#[pyfunction]
pub fn norm(
    py: Python<'_>,
    x: &Strided,
    kind: (bool, f32),
    weight: Option<&Strided>,
    bias: Option<&Strided>,
    branch_bias: Option<&Strided>,
    residual: Option<&Strided>,
    out: Option<&Strided>,
    stream: Option<&Stream>,
) -> Result {
    let reads = [Some(x), weight, bias, branch_bias];
    operate(
        py,
        stream,
        reads,
        [residual, out],
        |queue, [input, weight, bias, branch], [sum, y]| {
            with_float!(x, T => {
                let norm = branch.add_to(row_norm::<T>(kind, weight, bias)?, Norm::branch_bias)?;
                let x = input.tensor()?;
                match (sum.is_present(), y.is_present()) {
                    (false, _) => nn::norm(queue, x, norm, y.tensor()?),
                    (true, true) => nn::add_norm(queue, sum.tensor()?, x, norm, y.tensor()?),
                    (true, false) => nn::add_norm_in_place(queue, sum.tensor()?, x, norm),
                }
            });
            Ok(())
        },
    )
}

#[pyfunction]
pub fn mean(
    py: Python<'_>,
    x: &Strided,
    axis: usize,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    operate(py, stream, [Some(x)], [Some(out)], |queue, [x], [y]| {
        with_float!(out, T => nn::mean::<T>(queue, x.tensor()?, axis, y.tensor()?));
        Ok(())
    })
}

/// With no `values`, this is `argmax`.
#[pyfunction]
pub fn top_k(
    py: Python<'_>,
    x: &Strided,
    values: Option<&Strided>,
    ids: &Strided,
    stream: Option<&Stream>,
) -> Result {
    operate(
        py,
        stream,
        [Some(x)],
        [values, Some(ids)],
        |queue, [input], [values, ids]| {
            with_float!(x, T => match values.is_present() {
                true => nn::top_k::<T>(queue, input.tensor()?, values.tensor()?, ids.tensor()?),
                false => nn::argmax::<T>(queue, input.tensor()?, ids.tensor()?),
            });
            Ok(())
        },
    )
}
