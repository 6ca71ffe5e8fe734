//! Neural operators. Each claims its tensors, and calls `amdrt_nn` with their type.

mod elementwise;
mod rows;

mod linear;
mod sequence;

mod attention;
mod conv;
mod image;

use crate::dtype;
use crate::status::{Failure, invalid};
use crate::tensor::Operand;

fn not_a_float(operand: &Operand) -> Failure {
    let (name, is): (&str, &str) = (operand.of.name, dtype::name(operand.of.dtype));
    invalid(format!(
        "`{name}` is {is}, and must be AMDRT_F32, AMDRT_F16 or AMDRT_BF16"
    ))
}

/// Evaluates `$body`, an `amdrt::Result`, with `$T` as the type of the floats in `$operand`.
macro_rules! with_float {
    ($operand:expr, $T:ident => $body:expr) => {
        $crate::dtype::with_type!($operand.of.dtype, $T in [f32, amdrt::f16, amdrt::bf16] => {
            $body.map(drop).map_err($crate::status::Failure::from)
        }, else Err($crate::nn::not_a_float(&$operand)))
    };
}
use with_float;
