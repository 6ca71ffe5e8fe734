//! Operators that normalise or reduce rows.

use amdrt_nn::{Float, Norm, Tensor, TensorMut};

use super::with_float;
use crate::borrow::{Claims, Loans};
use crate::dtype::Typed;
use crate::guard::call;
use crate::parameters::{check_reserved, choose};
use crate::status::{Result, amdrt_status};
use crate::stream::{amdrt_stream, begin};
use crate::tensor::{Described, Operand, amdrt_tensor};

/// LayerNorm: (x - mean(x)) / sqrt(variance(x) + epsilon).
pub const AMDRT_NORM_LAYER: u32 = 0;
/// RMSNorm: x / sqrt(mean(x * x) + epsilon).
pub const AMDRT_NORM_RMS: u32 = 1;

/// A normalisation along the last axis.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_norm_options<'a> {
    /// An AMDRT_NORM_* constant.
    pub kind: u32,
    /// 0 means 1e-5.
    pub epsilon: f32,
    /// Null, or a vector that multiplies each normalised row.
    pub weight: Option<&'a amdrt_tensor>,
    /// Null, or a vector that is added after that.
    pub bias: Option<&'a amdrt_tensor>,
    /// Zeros.
    pub reserved: [u64; 4],
}

/// A norm whose vectors have been claimed.
pub(super) struct ClaimedNorm {
    rms: bool,
    epsilon: f32,
    weight: Option<Operand>,
    bias: Option<Operand>,
}

impl ClaimedNorm {
    pub(super) fn new(
        options: Option<&amdrt_norm_options<'_>>,
        claims: &mut Claims,
    ) -> Result<Self> {
        let options: amdrt_norm_options<'_> = options.copied().unwrap_or_default();
        check_reserved(&options.reserved)?;
        let kinds: [(u32, bool); 2] = [(AMDRT_NORM_LAYER, false), (AMDRT_NORM_RMS, true)];
        Ok(Self {
            rms: choose("kind", options.kind, &kinds)?,
            epsilon: if options.epsilon == 0.0 {
                1e-5
            } else {
                options.epsilon
            },
            weight: claims.optional("the norm's weight", options.weight)?,
            bias: claims.optional("the norm's bias", options.bias)?,
        })
    }

    pub(super) fn get<'a, T: Float + Typed>(&self, loans: &Loans<'a>) -> Result<Norm<'a, T>> {
        let mut norm: Norm<'a, T> = match self.rms {
            true => Norm::rms(self.epsilon),
            false => Norm::layer(self.epsilon),
        };
        if let Some(weight) = self.weight {
            norm = norm.weight(weight.get(loans)?);
        }
        if let Some(bias) = self.bias {
            norm = norm.bias(bias.get(loans)?);
        }
        Ok(norm)
    }
}

fn softmax(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    logarithm: bool,
    out: Option<&amdrt_tensor>,
) -> Result<()> {
    let (stream, mut claims) = begin(stream)?;
    let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
    claims.borrow(|loans| {
        with_float!(x, T => match logarithm {
            true => amdrt_nn::log_softmax::<T>(&stream, x.get(loans)?, out.get_mut(loans)?),
            false => amdrt_nn::softmax::<T>(&stream, x.get(loans)?, out.get_mut(loans)?),
        })
    })
}

/// Queues the softmax along the last axis.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_softmax(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| softmax(stream, x, false, out))
}

/// Queues the logarithm of the softmax, computed without underflow.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_log_softmax(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| softmax(stream, x, true, out))
}

/// Queues out = norm(x).
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_norm(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_norm_options<'_>>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
        let norm: ClaimedNorm = ClaimedNorm::new(options, &mut claims)?;
        claims.borrow(|loans| {
            with_float!(x, T => {
                amdrt_nn::norm::<T>(&stream, x.get(loans)?, norm.get(loans)?, out.get_mut(loans)?)
            })
        })
    })
}

/// Queues residual += x, then out = norm(residual), in one pass. `out` may be `residual` itself.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_add_norm(
    stream: amdrt_stream,
    residual: Option<&amdrt_tensor>,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_norm_options<'_>>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let residual: Operand = claims.output("residual", residual)?;
        let x: Operand = claims.input("x", x)?;
        let out: Described = Described::new("out", out)?;
        let out: Option<Operand> = (!out.is(&residual.of))
            .then(|| out.write(&mut claims))
            .transpose()?;
        let norm: ClaimedNorm = ClaimedNorm::new(options, &mut claims)?;
        claims.borrow(|loans| {
            with_float!(x, T => {
                let residual: TensorMut<'_, T> = residual.get_mut(loans)?;
                let (x, norm): (Tensor<'_, T>, Norm<'_, T>) = (x.get(loans)?, norm.get(loans)?);
                match out {
                    Some(out) => {
                        amdrt_nn::add_norm(&stream, residual, x, norm, out.get_mut(loans)?)
                    }
                    None => amdrt_nn::add_norm_in_place(&stream, residual, x, norm),
                }
            })
        })
    })
}

/// Queues the mean along `axis`. `out` has the other axes of `x`.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_mean(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    axis: usize,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
        claims.borrow(|loans| {
            with_float!(x, T => {
                amdrt_nn::mean::<T>(&stream, x.get(loans)?, axis, out.get_mut(loans)?)
            })
        })
    })
}

/// Queues finding the greatest element along the last axis. `ids` is AMDRT_U32, with the other axes
/// of `x`. A NaN is greater than any number, and of equals the first wins.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_argmax(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    ids: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, ids): (Operand, Operand) = (claims.input("x", x)?, claims.output("ids", ids)?);
        claims.borrow(|loans| {
            with_float!(x, T => amdrt_nn::argmax::<T>(&stream, x.get(loans)?, ids.get_mut(loans)?))
        })
    })
}

/// Queues finding the k greatest elements along the last axis, greatest first. `values` and `ids`
/// (AMDRT_U32) have the shape of `x` with a last axis of k, which is at most 1,024.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_top_k(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    values: Option<&amdrt_tensor>,
    ids: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let x: Operand = claims.input("x", x)?;
        let values: Operand = claims.output("values", values)?;
        let ids: Operand = claims.output("ids", ids)?;
        claims.borrow(|loans| {
            with_float!(x, T => {
                let values: TensorMut<'_, T> = values.get_mut(loans)?;
                amdrt_nn::top_k(&stream, x.get(loans)?, values, ids.get_mut(loans)?)
            })
        })
    })
}
