//! Matrix products.

use amdrt::{Stream, bf16, f16};
use amdrt_blas::{Complex, Element, GemmInto, Layout, Matrix, MatrixMut, Options};

use crate::borrow::{Claims, Loans};
use crate::dtype::{
    self, AMDRT_BF16, AMDRT_COMPLEX_F32, AMDRT_COMPLEX_F64, AMDRT_F16, AMDRT_F32, AMDRT_F64,
    AMDRT_I8, AMDRT_I32, Typed,
};
use crate::guard::call;
use crate::parameters::{check_reserved, choose};
use crate::status::{Result, amdrt_status, invalid};
use crate::stream::{self, amdrt_stream};
use crate::tensor::{Described, Operand, amdrt_tensor};

/// The matrix as it is.
pub const AMDRT_OP_NONE: u32 = 0;
/// Its transpose.
pub const AMDRT_OP_TRANSPOSE: u32 = 1;
/// Its conjugate transpose.
pub const AMDRT_OP_ADJOINT: u32 = 2;

/// The options of amdrt_gemm.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_gemm_options {
    /// What is taken of `a`: an AMDRT_OP_* constant.
    pub op_a: u32,
    /// What is taken of `b`.
    pub op_b: u32,
    /// The imaginary part of `alpha`, for complex matrices.
    pub alpha_imaginary: f64,
    /// The imaginary part of `beta`.
    pub beta_imaginary: f64,
    /// Not 0 to let float inputs be rounded to 11 significant bits where that is faster.
    pub allow_tf32: u32,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// The type of `alpha` and `beta`.
trait Factor: Sized {
    /// `None` if the type has no such number. Rounding a float does not count.
    fn new(real: f64, imaginary: f64) -> Option<Self>;
}

macro_rules! float_factors {
    ($($float:ty),*) => {$(
        impl Factor for $float {
            fn new(real: f64, imaginary: f64) -> Option<Self> {
                (imaginary == 0.0).then_some(real as $float)
            }
        }

        impl Factor for Complex<$float> {
            fn new(real: f64, imaginary: f64) -> Option<Self> {
                Some(Complex::new(real as $float, imaginary as $float))
            }
        }
    )*};
}
float_factors!(f32, f64);

impl Factor for i32 {
    fn new(real: f64, imaginary: f64) -> Option<Self> {
        Some(real as i32).filter(|&whole| f64::from(whole) == real && imaginary == 0.0)
    }
}

/// A tensor in BLAS's terms.
struct Geometry {
    layout: Layout,
    rows: usize,
    cols: usize,
    leading: usize,
    batches: usize,
    distance: usize,
}

impl Geometry {
    fn new(tensor: &Described) -> Result<Self> {
        let name: &str = tensor.name;
        let ([batches, rows, cols], [distance, down, across]) =
            match (tensor.shape(), tensor.strides()) {
                (&[rows, cols], &[down, across]) => ([1, rows, cols], [0, down, across]),
                (&[n, rows, cols], &[step, down, across]) => {
                    ([n, rows, cols], [step, down, across])
                }
                _ => return Err(invalid(format!("`{name}` must have 2 or 3 axes"))),
            };
        // The stride of an axis of one element means nothing, and neither do an empty matrix's.
        let (layout, leading): (Layout, usize) = match () {
            () if rows == 0 || cols == 0 => (Layout::RowMajor, cols),
            () if across == 1 || cols == 1 => {
                (Layout::RowMajor, if rows == 1 { cols } else { down })
            }
            () if down == 1 || rows == 1 => (Layout::ColMajor, across),
            () => {
                return Err(invalid(format!(
                    "`{name}` must have contiguous rows or columns"
                )));
            }
        };
        // An empty batch takes up no memory, which its first matrix would not fit into.
        let rows: usize = if batches == 0 { 0 } else { rows };
        Ok(Self {
            layout,
            rows,
            cols,
            leading,
            batches,
            distance,
        })
    }
}

struct Product {
    operands: [Operand; 3],
    alpha: f64,
    beta: f64,
    options: amdrt_gemm_options,
}

fn matrix<'a, T: Element + Typed>(
    of: &Operand,
    op: u32,
    loans: &Loans<'a>,
) -> Result<Matrix<'a, T>> {
    of.expect::<T>()?;
    let g: Geometry = Geometry::new(&of.of)?;
    let matrix: Matrix<'a, T> =
        Matrix::strided(loans.view(of.ticket)?, g.layout, g.rows, g.cols, g.leading)?
            .batched(g.batches, g.distance)?;
    let taken: [(u32, Matrix<'a, T>); 3] = [
        (AMDRT_OP_NONE, matrix),
        (AMDRT_OP_TRANSPOSE, matrix.t()),
        (AMDRT_OP_ADJOINT, matrix.adjoint()),
    ];
    choose("op", op, &taken)
}

impl Product {
    fn run<T, C>(&self, stream: &Stream, loans: &mut Loans<'_>) -> Result<()>
    where
        T: GemmInto<C, Scalar: Factor> + Typed,
        C: Element,
    {
        let ([a, b, c], options): (&[Operand; 3], &amdrt_gemm_options) =
            (&self.operands, &self.options);
        let factor = |name: &str, real: f64, imaginary: f64| {
            let dtype: &str = dtype::name(T::DTYPE);
            Factor::new(real, imaginary).ok_or_else(|| {
                invalid(format!(
                    "`{name}` cannot be {real}{imaginary:+}i for {dtype}"
                ))
            })
        };
        let alpha: T::Scalar = factor("alpha", self.alpha, options.alpha_imaginary)?;
        let beta: T::Scalar = factor("beta", self.beta, options.beta_imaginary)?;
        let g: Geometry = Geometry::new(&c.of)?;
        if g.batches == 0 {
            return Ok(());
        }
        let a: Matrix<'_, T> = matrix(a, options.op_a, loans)?;
        let b: Matrix<'_, T> = matrix(b, options.op_b, loans)?;
        let c: MatrixMut<'_, C> = MatrixMut::strided(
            loans.view_mut(c.ticket)?,
            g.layout,
            g.rows,
            g.cols,
            g.leading,
        )?
        .batched(g.batches, g.distance)?;
        let settings: Options = Options::new().tf32(options.allow_tf32 != 0);
        settings.gemm(stream, alpha, a, b, beta, c)?;
        Ok(())
    }
}

/// Queues c = alpha * a * b + beta * c. With a beta of 0, `c` is not read.
///
/// Each tensor is (rows, columns) or (batch, rows, columns), with contiguous rows or columns: a
/// column-major matrix has the strides {1, leading dimension}. An input has as many matrices as
/// `c`, or one. `a` and `b` have one type. `c` has the same, or AMDRT_F32 for 16-bit floats, or
/// AMDRT_I32 for AMDRT_I8.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_gemm(
    stream: amdrt_stream,
    alpha: f64,
    a: Option<&amdrt_tensor>,
    b: Option<&amdrt_tensor>,
    beta: f64,
    c: Option<&amdrt_tensor>,
    options: Option<&amdrt_gemm_options>,
) -> amdrt_status {
    call(|| {
        let stream: Stream = stream::get(stream)?;
        let options: amdrt_gemm_options = options.copied().unwrap_or_default();
        check_reserved(&options.reserved)?;
        let mut claims: Claims = Claims::default();
        let operands: [Operand; 3] = [
            claims.input("a", a)?,
            claims.input("b", b)?,
            claims.output("c", c)?,
        ];
        let run: fn(&Product, &Stream, &mut Loans<'_>) -> Result<()> =
            match (operands[0].of.dtype, operands[2].of.dtype) {
                (AMDRT_F32, AMDRT_F32) => Product::run::<f32, f32>,
                (AMDRT_F64, AMDRT_F64) => Product::run::<f64, f64>,
                (AMDRT_F16, AMDRT_F16) => Product::run::<f16, f16>,
                (AMDRT_F16, AMDRT_F32) => Product::run::<f16, f32>,
                (AMDRT_BF16, AMDRT_BF16) => Product::run::<bf16, bf16>,
                (AMDRT_BF16, AMDRT_F32) => Product::run::<bf16, f32>,
                (AMDRT_I8, AMDRT_I32) => Product::run::<i8, i32>,
                (AMDRT_COMPLEX_F32, AMDRT_COMPLEX_F32) => {
                    Product::run::<Complex<f32>, Complex<f32>>
                }
                (AMDRT_COMPLEX_F64, AMDRT_COMPLEX_F64) => {
                    Product::run::<Complex<f64>, Complex<f64>>
                }
                (input, output) => {
                    let (input, output): (&str, &str) = (dtype::name(input), dtype::name(output));
                    return Err(invalid(format!(
                        "products of {input} cannot be written as {output}"
                    )));
                }
            };
        let product: Product = Product {
            operands,
            alpha,
            beta,
            options,
        };
        claims.borrow(|loans| run(&product, &stream, loans))
    })
}
