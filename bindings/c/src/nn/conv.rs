//! Convolution.

use amdrt_nn::{Conv2d, ConvEpilogue};

use super::with_float;
use crate::guard::call;
use crate::parameters::check_reserved;
use crate::status::amdrt_status;
use crate::stream::{amdrt_stream, begin};
use crate::tensor::{Operand, amdrt_tensor};

/// The options of amdrt_conv2d. Pairs are {rows, columns}.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_conv2d_options<'a> {
    /// How far the filter moves from one output to the next. 0 means 1.
    pub stride: [usize; 2],
    /// How many zeros lie on each side of the input.
    pub padding: [usize; 2],
    /// The distance between the filter's taps. 0 means 1.
    pub dilation: [usize; 2],
    /// How many independent groups the channels form. 0 means 1.
    pub groups: usize,
    /// Null, or a contiguous vector of (filters) to add.
    pub bias: Option<&'a amdrt_tensor>,
    /// Null, or a tensor with the shape and strides of `out` to add.
    pub residual: Option<&'a amdrt_tensor>,
    /// Not 0 to apply ReLU last.
    pub relu: u32,
    /// Not 0 to let float inputs be rounded to 11 significant bits where that is faster.
    pub allow_tf32: u32,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// Queues PyTorch's conv2d. `x` is (batch, channels, rows, columns), `weight` is (filters, channels
/// / groups, rows, columns), and `out` is (batch, filters, rows, columns). Strides give other
/// orders in memory, such as NHWC. An output axis has (input + 2 * padding - dilation * (filter -
/// 1) - 1) / stride + 1 elements.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_conv2d(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    weight: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_conv2d_options<'_>>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let options: amdrt_conv2d_options<'_> = options.copied().unwrap_or_default();
        check_reserved(&options.reserved)?;
        let settings: Conv2d = Conv2d::new()
            .stride(options.stride.map(|step| step.max(1)))
            .padding(options.padding)
            .dilation(options.dilation.map(|step| step.max(1)))
            .groups(options.groups.max(1))
            .allow_tf32(options.allow_tf32 != 0);
        let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
        let weight: Operand = claims.input("weight", weight)?;
        let bias: Option<Operand> = claims.optional("bias", options.bias)?;
        let residual: Option<Operand> = claims.optional("residual", options.residual)?;
        claims.borrow(|loans| {
            with_float!(x, T => {
                let mut then: ConvEpilogue<'_, T> = ConvEpilogue::new().relu(options.relu != 0);
                if let Some(bias) = bias {
                    then = then.bias(bias.get(loans)?);
                }
                if let Some(residual) = residual {
                    then = then.residual(residual.get(loans)?);
                }
                let (x, weight) = (x.get::<T>(loans)?, weight.get::<T>(loans)?);
                amdrt_nn::conv2d(&stream, x, weight, settings, then, out.get_mut(loans)?)
            })
        })
    })
}
