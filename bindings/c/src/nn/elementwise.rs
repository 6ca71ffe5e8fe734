//! Operators that work element by element.

use amdrt_nn::{Activation, Arithmetic, TensorMut};

use super::with_float;
use crate::dtype::with_type;
use crate::guard::call;
use crate::parameters::choose;
use crate::status::{Failure, Result, amdrt_status};
use crate::stream::{amdrt_stream, begin};
use crate::tensor::{Operand, amdrt_tensor};

/// No activation.
pub const AMDRT_IDENTITY: u32 = 0;
/// The activation max(x, 0).
pub const AMDRT_RELU: u32 = 1;
/// GELU by the error function, as in BERT.
pub const AMDRT_GELU: u32 = 2;
/// GELU by tanh, as in GPT-2.
pub const AMDRT_GELU_TANH: u32 = 3;
/// The activation x / (1 + exp(-x)).
pub const AMDRT_SILU: u32 = 4;
/// The activation 1 / (1 + exp(-x)).
pub const AMDRT_SIGMOID: u32 = 5;
/// The activation tanh(x).
pub const AMDRT_TANH: u32 = 6;

/// The arithmetic a + b. Its constants are apart from the activations', so a swap is an error.
pub const AMDRT_ADD: u32 = 256;
/// The arithmetic a - b.
pub const AMDRT_SUBTRACT: u32 = 257;
/// The arithmetic a * b.
pub const AMDRT_MULTIPLY: u32 = 258;
/// The arithmetic a / b.
pub const AMDRT_DIVIDE: u32 = 259;
/// The lesser of a and b.
pub const AMDRT_MIN: u32 = 260;
/// The greater of a and b.
pub const AMDRT_MAX: u32 = 261;

const ACTIVATIONS: [(u32, Activation); 7] = [
    (AMDRT_IDENTITY, Activation::Identity),
    (AMDRT_RELU, Activation::Relu),
    (AMDRT_GELU, Activation::Gelu),
    (AMDRT_GELU_TANH, Activation::GeluTanh),
    (AMDRT_SILU, Activation::Silu),
    (AMDRT_SIGMOID, Activation::Sigmoid),
    (AMDRT_TANH, Activation::Tanh),
];

const ARITHMETIC: [(u32, Arithmetic); 6] = [
    (AMDRT_ADD, Arithmetic::Add),
    (AMDRT_SUBTRACT, Arithmetic::Subtract),
    (AMDRT_MULTIPLY, Arithmetic::Multiply),
    (AMDRT_DIVIDE, Arithmetic::Divide),
    (AMDRT_MIN, Arithmetic::Min),
    (AMDRT_MAX, Arithmetic::Max),
];

pub(super) fn activation_of(constant: u32) -> Result<Activation> {
    choose("activation", constant, &ACTIVATIONS)
}

/// Queues out = activation(x). `x` is broadcast as in NumPy, and may be `out` itself.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_activate(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    activation: u32,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let activation: Activation = activation_of(activation)?;
        let out: Operand = claims.output("out", out)?;
        let x: Option<Operand> = claims.input_unless("x", x, &out)?;
        claims.borrow(|loans| {
            with_float!(out, T => {
                let out: TensorMut<'_, T> = out.get_mut(loans)?;
                match x {
                    Some(x) => amdrt_nn::activate(&stream, x.get(loans)?, activation, out),
                    None => amdrt_nn::activate_in_place(&stream, out, activation),
                }
            })
        })
    })
}

/// Queues out = activation(a arithmetic b), with an arithmetic from AMDRT_ADD to AMDRT_MAX. The
/// inputs are broadcast, and `a` may be `out` itself.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_combine(
    stream: amdrt_stream,
    a: Option<&amdrt_tensor>,
    arithmetic: u32,
    b: Option<&amdrt_tensor>,
    activation: u32,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let with: Arithmetic = choose("arithmetic", arithmetic, &ARITHMETIC)?;
        let then: Activation = activation_of(activation)?;
        let out: Operand = claims.output("out", out)?;
        let a: Option<Operand> = claims.input_unless("a", a, &out)?;
        let b: Operand = claims.input("b", b)?;
        claims.borrow(|loans| {
            with_float!(out, T => {
                let (out, b) = (out.get_mut::<T>(loans)?, b.get::<T>(loans)?);
                match a {
                    Some(a) => amdrt_nn::combine(&stream, a.get(loans)?, with, b, then, out),
                    None => amdrt_nn::combine_in_place(&stream, out, with, b, then),
                }
            })
        })
    })
}

/// Queues out = silu(gate) * up. The inputs are broadcast.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_swiglu(
    stream: amdrt_stream,
    gate: Option<&amdrt_tensor>,
    up: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (gate, up): (Operand, Operand) = (claims.input("gate", gate)?, claims.input("up", up)?);
        let out: Operand = claims.output("out", out)?;
        claims.borrow(|loans| {
            with_float!(out, T => {
                let out: TensorMut<'_, T> = out.get_mut(loans)?;
                amdrt_nn::swiglu(&stream, gate.get(loans)?, up.get(loans)?, out)
            })
        })
    })
}

/// Queues a copy of `x`, broadcast, into the strides and type of `out`. The types are the same and
/// of at most 4 bytes, or are two of AMDRT_F32, AMDRT_F16 and AMDRT_BF16. Ties round to even.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_convert(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, out): (Operand, Operand) = (claims.input("x", x)?, claims.output("out", out)?);
        claims.borrow(|loans| {
            with_type!(out.of.dtype, U in [i8, u8, i16, u16, i32, u32] => {
                Ok(amdrt_nn::copy::<U>(&stream, x.get(loans)?, out.get_mut(loans)?)?)
            }, else with_float!(out, U => match x.of.dtype == out.of.dtype {
                true => amdrt_nn::copy::<U>(&stream, x.get(loans)?, out.get_mut(loans)?)
                    .map_err(Failure::from),
                false => with_float!(x, T => {
                    amdrt_nn::cast::<T, U>(&stream, x.get(loans)?, out.get_mut(loans)?)
                }),
            }))
        })
    })
}
