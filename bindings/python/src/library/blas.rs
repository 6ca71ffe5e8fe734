//! Matrix products.

use amdrt::{bf16, f16};
use amdrt_blas::{self as blas, Complex, Element, GemmInto, Matrix, MatrixMut, Options};
use pyo3::prelude::*;

use crate::error::{Result, invalid, wrong_type};
use crate::memory::{DType, Input, Layout, Output, Strided, Typed, operate};
use crate::stream::Stream;

/// `[rows, columns]` or `[batch, rows, columns]`, as the library describes it.
struct Batch {
    order: blas::Layout,
    size: [usize; 3],
    leading: usize,
    distance: usize,
}

impl Batch {
    fn of(layout: &Layout) -> Result<Self> {
        let ([count, rows, columns], [distance, down, across]) =
            match (&layout.shape[..], &layout.strides[..]) {
                (&[n, r, c], &[distance, down, across]) => ([n, r, c], [distance, down, across]),
                (&[r, c], &[down, across]) => ([1, r, c], [0, down, across]),
                _ => return Err(invalid("a matrix has two axes, and a batch of them three")),
            };
        let (order, leading) = match (down, across) {
            (_, 1) if rows == 1 || down >= columns => (blas::Layout::RowMajor, down),
            (1, _) if across >= rows => (blas::Layout::ColMajor, across),
            _ if rows == 1 && across > 0 => (blas::Layout::ColMajor, across),
            _ => return Err(invalid("a matrix's rows or columns must be contiguous")),
        };
        Ok(Self {
            order,
            size: [count, rows, columns],
            leading,
            distance,
        })
    }
}

fn matrix<T: Typed + Element>(operand: Input<'_>) -> Result<Matrix<'_, T>> {
    let (view, layout) = operand.typed()?;
    let Batch {
        order,
        size,
        leading,
        distance,
    } = Batch::of(layout)?;
    Ok(Matrix::strided(view, order, size[1], size[2], leading)?.batched(size[0], distance)?)
}

fn product<T: Typed + GemmInto<C>, C: Typed + Element>(
    queue: &amdrt::Stream,
    options: Options,
    [alpha, beta]: [T::Scalar; 2],
    [a, b]: [Input<'_>; 2],
    out: Output<'_>,
) -> Result {
    let (view, layout) = out.typed::<C>()?;
    let Batch {
        order,
        size,
        leading,
        distance,
    } = Batch::of(layout)?;
    let out = MatrixMut::strided(view, order, size[1], size[2], leading)?;
    let out = out.batched(size[0], distance)?;
    options.gemm(queue, alpha, matrix::<T>(a)?, matrix::<T>(b)?, beta, out)?;
    Ok(())
}

/// `out = alpha·a·b + beta·out`. The factors are pairs of a real and an imaginary part.
#[pyfunction]
pub fn gemm(
    py: Python<'_>,
    a: &Strided,
    b: &Strided,
    out: &Strided,
    factors: [(f64, f64); 2],
    tf32: bool,
    stream: Option<&Stream>,
) -> Result {
    let (from, to) = (a.layout.dtype, out.layout.dtype);
    let is_real = factors.iter().all(|&(_, imaginary)| imaginary == 0.0);
    let is_whole = factors
        .iter()
        .all(|&(real, _)| f64::from(real as i32) == real);
    let double = factors.map(|(real, _)| real);
    let single = double.map(|real| real as f32);
    let options = Options::new().tf32(tf32);
    operate(
        py,
        stream,
        [Some(a), Some(b)],
        [Some(out)],
        |queue, inputs, [out]| {
            macro_rules! run {
                ($t:ty, $c:ty, $factors:expr) => {
                    product::<$t, $c>(queue, options, $factors, inputs, out)
                };
            }
            match (from, to) {
                (DType::C64, DType::C64) => {
                    let factors = factors.map(|(re, im)| Complex::new(re as f32, im as f32));
                    run!(Complex<f32>, Complex<f32>, factors)
                }
                (DType::C128, DType::C128) => {
                    let factors = factors.map(|(re, im)| Complex::new(re, im));
                    run!(Complex<f64>, Complex<f64>, factors)
                }
                _ if !is_real => Err(wrong_type("real matrices take a real alpha and beta")),
                (DType::F32, DType::F32) => run!(f32, f32, single),
                (DType::F64, DType::F64) => run!(f64, f64, double),
                (DType::F16, DType::F16) => run!(f16, f16, single),
                (DType::F16, DType::F32) => run!(f16, f32, single),
                (DType::BF16, DType::BF16) => run!(bf16, bf16, single),
                (DType::BF16, DType::F32) => run!(bf16, f32, single),
                (DType::I8, DType::I32) if is_whole => {
                    run!(i8, i32, double.map(|real| real as i32))
                }
                (DType::I8, DType::I32) => {
                    Err(wrong_type("int8 matrices take an int32 alpha and beta"))
                }
                _ => Err(wrong_type(format!(
                    "matrices of {from} cannot be multiplied into {to}\nhelp: floats give their own \
                 type, float16 and bfloat16 also give float32, and int8 gives int32"
                ))),
            }
        },
    )
}
