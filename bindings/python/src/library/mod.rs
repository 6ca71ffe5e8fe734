//! The numerical libraries. Each function takes its outputs, which the Python source allocates.

#![expect(
    clippy::too_many_arguments,
    reason = "Python passes options one by one"
)]

/// Evaluates a library call with `$t` as the element type of `$array`, and `?` applied to it.
macro_rules! with_float {
    ($array:expr, $t:ident => $call:expr) => {
        match $array.layout.dtype {
            $crate::memory::DType::F32 => {
                type $t = f32;
                $call?;
            }
            $crate::memory::DType::F16 => {
                type $t = amdrt::f16;
                $call?;
            }
            $crate::memory::DType::BF16 => {
                type $t = amdrt::bf16;
                $call?;
            }
            other => return Err($crate::library::not_a_float(other)),
        }
    };
}

pub mod blas;
pub mod fft;
pub mod nn;
pub mod transformer;
pub mod vision;

use crate::error::{Failure, wrong_type};
use crate::memory::DType;

fn not_a_float(dtype: DType) -> Failure {
    wrong_type(format!(
        "this takes float32, float16 or bfloat16, not {dtype}\nhelp: convert it with `astype`"
    ))
}
