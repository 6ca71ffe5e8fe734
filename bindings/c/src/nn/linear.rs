//! Linear layers.

use amdrt_nn::{Activation, Linear};

use super::elementwise::activation_of;
use super::rows::{ClaimedNorm, amdrt_norm_options};
use super::with_float;
use crate::guard::call;
use crate::parameters::check_reserved;
use crate::status::amdrt_status;
use crate::stream::{amdrt_stream, begin};
use crate::tensor::{Operand, amdrt_tensor};

/// The options of amdrt_linear.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_linear_options<'a> {
    /// Null, or a vector of (outputs) to add.
    pub bias: Option<&'a amdrt_tensor>,
    /// Null, or a normalisation that the rows of `x` go through first.
    pub norm: Option<&'a amdrt_norm_options<'a>>,
    /// What is applied last, such as AMDRT_GELU.
    pub activation: u32,
    /// Not 0 to add what `out` already holds, before the activation.
    pub accumulate: u32,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// Queues a linear layer from (..., inputs) to (..., outputs). `weight` is (outputs, inputs), as in
/// PyTorch; for the other order, give it the strides {1, outputs}. In each of the three, the rows
/// or the columns are contiguous.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_linear(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    weight: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_linear_options<'_>>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let options: amdrt_linear_options<'_> = options.copied().unwrap_or_default();
        check_reserved(&options.reserved)?;
        let activation: Activation = activation_of(options.activation)?;
        let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
        let weight: Operand = claims.input("weight", weight)?;
        let bias: Option<Operand> = claims.optional("bias", options.bias)?;
        let claim_norm = |_| ClaimedNorm::new(options.norm, &mut claims);
        let norm: Option<ClaimedNorm> = options.norm.map(claim_norm).transpose()?;
        claims.borrow(|loans| {
            with_float!(x, T => {
                let mut layer: Linear<'_, T> = Linear::out_in(weight.get(loans)?)
                    .activation(activation)
                    .accumulate(options.accumulate != 0);
                if let Some(bias) = bias {
                    layer = layer.bias(bias.get(loans)?);
                }
                if let Some(norm) = norm {
                    layer = layer.norm(norm.get(loans)?);
                }
                amdrt_nn::linear(&stream, x.get(loans)?, layer, out.get_mut(loans)?)
            })
        })
    })
}
