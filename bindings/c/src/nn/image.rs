//! Pooling and batch normalisation.

use amdrt_nn::{BatchNorm, Pool2d, Tensor};

use super::with_float;
use crate::guard::call;
use crate::parameters::check_reserved;
use crate::status::{Result, amdrt_status};
use crate::stream::{amdrt_stream, begin};
use crate::tensor::{Operand, amdrt_tensor};

/// The options of amdrt_max_pool2d and amdrt_avg_pool2d. Pairs are {rows, columns}.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_pool2d_options {
    /// The window's size. {0, 0} means the whole image.
    pub window: [usize; 2],
    /// How far the window moves from one output to the next. {0, 0} means its own size.
    pub stride: [usize; 2],
    /// The padding on each side, of at most half a window.
    pub padding: [usize; 2],
    /// Not 0 to keep a last window that hangs over the padded edge.
    pub ceil_mode: u32,
    /// Not 0 to leave the padding out of an average, instead of counting it as zeros.
    pub exclude_padding: u32,
    /// Zeros.
    pub reserved: [u64; 4],
}

fn pool(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    average: bool,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_pool2d_options>,
) -> Result<()> {
    let (stream, mut claims) = begin(stream)?;
    let options: amdrt_pool2d_options = options.copied().unwrap_or_default();
    check_reserved(&options.reserved)?;
    let mut settings: Pool2d = match options.window {
        [0, 0] => Pool2d::global(),
        window => Pool2d::new(window),
    };
    if options.stride != [0, 0] {
        settings = settings.stride(options.stride);
    }
    let settings: Pool2d = settings
        .padding(options.padding)
        .ceil_mode(options.ceil_mode != 0)
        .count_padding(options.exclude_padding == 0);
    let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
    claims.borrow(|loans| {
        with_float!(x, T => {
            let (x, out) = (x.get::<T>(loans)?, out.get_mut::<T>(loans)?);
            match average {
                true => amdrt_nn::avg_pool2d(&stream, x, settings, out),
                false => amdrt_nn::max_pool2d(&stream, x, settings, out),
            }
        })
    })
}

/// Queues PyTorch's max_pool2d of (batch, channels, rows, columns). An output axis has
/// (input + 2 * padding - window) / stride + 1 elements.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_max_pool2d(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_pool2d_options>,
) -> amdrt_status {
    call(|| pool(stream, x, false, out, options))
}

/// Queues PyTorch's avg_pool2d, with the shapes of amdrt_max_pool2d.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_avg_pool2d(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_pool2d_options>,
) -> amdrt_status {
    call(|| pool(stream, x, true, out, options))
}

/// Queues out = (x - mean) / sqrt(variance + epsilon) * weight + bias in each channel of
/// (batch, channels, rows, columns). The four vectors are contiguous and AMDRT_F32.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_batch_norm(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    mean: Option<&amdrt_tensor>,
    variance: Option<&amdrt_tensor>,
    weight: Option<&amdrt_tensor>,
    bias: Option<&amdrt_tensor>,
    epsilon: f32,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
        let mean: Operand = claims.input("mean", mean)?;
        let variance: Operand = claims.input("variance", variance)?;
        let weight: Operand = claims.input("weight", weight)?;
        let bias: Operand = claims.input("bias", bias)?;
        claims.borrow(|loans| {
            let norm: BatchNorm<'_> =
                BatchNorm::new(weight.get(loans)?, bias.get(loans)?).epsilon(epsilon);
            let (mean, variance) = (mean.get::<f32>(loans)?, variance.get::<f32>(loans)?);
            with_float!(x, T => {
                let x: Tensor<'_, T> = x.get(loans)?;
                amdrt_nn::batch_norm(&stream, x, norm, mean, variance, out.get_mut(loans)?)
            })
        })
    })
}
