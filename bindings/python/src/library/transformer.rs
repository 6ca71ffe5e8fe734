//! The operators of a transformer.

use amdrt_nn::{self as nn, Attention, Linear, Pairing, Position, Rope, Tensor};
use pyo3::prelude::*;

use super::nn::{activation, row_norm, with_words};
use crate::device::Device;
use crate::error::{Result, choose};
use crate::memory::{Input, Strided, operate};
use crate::runtime::{Owned, detached};
use crate::scope;
use crate::stream::Stream;

/// A position in device memory if there is one, and else the one on the host.
fn position(on_device: Input<'_>, on_host: usize) -> Result<Position<'_>> {
    Ok(match on_device.is_present() {
        true => on_device.dense::<u32>()?.into(),
        false => on_host.into(),
    })
}

#[pyfunction]
pub fn embedding(
    py: Python<'_>,
    ids: &Strided,
    table: &Strided,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    operate(
        py,
        stream,
        [Some(table), Some(ids)],
        [Some(out)],
        |queue, [table, ids], [y]| {
            with_float!(out, T => nn::embedding::<T>(queue, ids.tensor()?, table.tensor()?, y.tensor()?));
            Ok(())
        },
    )
}

#[pyfunction]
pub fn add_positions(
    py: Python<'_>,
    x: &Strided,
    table: &Strided,
    positions: Option<&Strided>,
    start: usize,
    stream: Option<&Stream>,
) -> Result {
    operate(
        py,
        stream,
        [Some(table), positions],
        [Some(x)],
        |queue, [table, at], [y]| {
            let at = position(at, start)?;
            with_float!(x, T => nn::add_positions::<T>(queue, y.tensor()?, table.tensor()?, at));
            Ok(())
        },
    )
}

#[pyfunction]
pub fn append(
    py: Python<'_>,
    x: &Strided,
    cache: &Strided,
    positions: Option<&Strided>,
    start: usize,
    stream: Option<&Stream>,
) -> Result {
    let size = x.layout.dtype.size;
    operate(
        py,
        stream,
        [Some(x), positions],
        [Some(cache)],
        |queue, [x, at], [cache]| {
            let at = position(at, start)?;
            with_words!(size, x, cache => nn::append(queue, x, at, cache))
        },
    )
}

#[pyfunction]
pub fn advance(
    py: Python<'_>,
    positions: &Strided,
    tokens: usize,
    stream: Option<&Stream>,
) -> Result {
    operate(
        py,
        stream,
        [],
        [Some(positions)],
        |queue, [], [positions]| Ok(nn::advance(queue, positions.dense::<u32>()?, tokens)?),
    )
}

/// `norm` is as `kind` for [`norm`](super::nn::norm).
#[pyfunction]
pub fn linear(
    py: Python<'_>,
    x: &Strided,
    weight: &Strided,
    bias: Option<&Strided>,
    norm: Option<(bool, f32)>,
    norm_weight: Option<&Strided>,
    norm_bias: Option<&Strided>,
    then: Option<&str>,
    accumulate: bool,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    let then = activation(then)?;
    let reads = [Some(x), Some(weight), bias, norm_weight, norm_bias];
    operate(
        py,
        stream,
        reads,
        [Some(out)],
        |queue, [x, weight, bias, scale, shift], [y]| {
            with_float!(out, T => {
                let layer = Linear::<T>::out_in(weight.tensor()?).activation(then);
                let mut layer = bias.add_to(layer.accumulate(accumulate), Linear::bias)?;
                if let Some(kind) = norm {
                    layer = layer.norm(row_norm(kind, scale, shift)?);
                }
                nn::linear(queue, x.tensor()?, layer, y.tensor()?)
            });
            Ok(())
        },
    )
}

/// The frequencies of a rotary embedding, on a device.
#[pyclass(module = "amdrt._native", frozen)]
pub struct RopeTable(Owned<Rope>);

#[pymethods]
impl RopeTable {
    /// `frequencies` takes the place of `size` and `base`.
    #[new]
    fn new(
        py: Python<'_>,
        device: &Device,
        pairing: &str,
        size: usize,
        base: f64,
        frequencies: Option<Vec<f64>>,
    ) -> Result<Self> {
        let choices = [("halves", Pairing::Halves), ("adjacent", Pairing::Adjacent)];
        let pairing = choose("pairing", pairing, &choices)?;
        let queue = scope::resolve(py, None, &device.0)?.outside_capture();
        detached(py, || {
            let rope = match frequencies {
                Some(frequencies) => Rope::with_frequencies(&queue, pairing, &frequencies),
                None => Rope::new(&queue, pairing, size, base),
            };
            Ok(Self(Owned::new(rope?)))
        })
    }
}

/// With no `x`, it rotates `out` in place.
#[pyfunction]
pub fn rope(
    py: Python<'_>,
    x: Option<&Strided>,
    table: &RopeTable,
    positions: Option<&Strided>,
    start: usize,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    operate(
        py,
        stream,
        [x, positions],
        [Some(out)],
        |queue, [x, at], [y]| {
            let at = position(at, start)?;
            with_float!(out, T => match x.is_present() {
                true => nn::rope::<T>(queue, x.tensor()?, &table.0, at, y.tensor()?),
                false => nn::rope_in_place::<T>(queue, y.tensor()?, &table.0, at),
            });
            Ok(())
        },
    )
}

/// With caches, `k` and `v` are appended to those first.
#[pyfunction]
pub fn attention(
    py: Python<'_>,
    q: &Strided,
    k: &Strided,
    v: &Strided,
    k_cache: Option<&Strided>,
    v_cache: Option<&Strided>,
    scale: Option<f32>,
    causal: bool,
    key_mask: Option<&Strided>,
    positions: Option<&Strided>,
    start: Option<usize>,
    out: &Strided,
    stream: Option<&Stream>,
) -> Result {
    let reads = [Some(q), Some(k), Some(v), key_mask, positions];
    let writes = [k_cache, v_cache, Some(out)];
    operate(
        py,
        stream,
        reads,
        writes,
        |queue, [q, k, v, mask, at], [keys, values, y]| {
            let mut options = mask.add_to(Attention::new().causal(causal), Attention::key_mask)?;
            if let Some(scale) = scale {
                options = options.scale(scale);
            }
            if let Some(start) = start {
                options = options.position(position(at, start)?);
            }
            with_float!(out, T => {
                let [q, k, v]: [Tensor<'_, T>; 3] = [q.tensor()?, k.tensor()?, v.tensor()?];
                if keys.is_present() {
                    let caches = [keys.tensor()?, values.tensor()?];
                    nn::cached_attention(queue, [q, k, v], caches, options, y.tensor()?)
                } else {
                    nn::attention(queue, q, k, v, options, y.tensor()?)
                }
            });
            Ok(())
        },
    )
}
