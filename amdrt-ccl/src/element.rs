//! What can be reduced, and how.

use amdrt::bytemuck::{self, Pod};
use amdrt::{bf16, f16};

/// How a reduction combines the ranks' elements.
///
/// The order in which ranks are combined is the library's choice, so floating-point results can
/// differ in the last bits between back ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Op {
    /// The sum. Integers wrap.
    Sum,
    /// The product. Integers wrap.
    Product,
    /// The least. With a NaN among them, the result is either that or the least of the others.
    Min,
    /// The greatest. With a NaN among them, the result is either that or the greatest of the others.
    Max,
    /// The sum divided by the number of ranks. For integers, the wrapped sum is divided and
    /// rounded toward zero.
    Average,
}

/// What reductions combine: `f16`, `bf16`, `f32`, `f64`, and signed and unsigned integers of 8, 32
/// and 64 bits. Calls that only move data take any [`Pod`].
#[expect(private_bounds, reason = "sealed")]
pub trait Element: Pod + Arithmetic {}

pub(crate) trait Arithmetic: Sized {
    const NUMBER: Number;

    /// Combines one element from each of `ranks` ranks, in order.
    fn combine(op: Op, values: impl Iterator<Item = Self>, ranks: usize) -> Self;
}

/// An element type, for the vendors' libraries.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    I8,
    U8,
    I32,
    U32,
    I64,
    U64,
    F16,
    Bf16,
    F32,
    F64,
}

macro_rules! integers {
    ($($ty:ty = $number:ident),*) => {$(
        impl Element for $ty {}
        impl Arithmetic for $ty {
            const NUMBER: Number = Number::$number;

            fn combine(op: Op, values: impl Iterator<Item = Self>, ranks: usize) -> Self {
                match op {
                    Op::Sum => values.fold(0, Self::wrapping_add),
                    Op::Product => values.fold(1, Self::wrapping_mul),
                    Op::Min => values.fold(Self::MAX, Self::min),
                    Op::Max => values.fold(Self::MIN, Self::max),
                    Op::Average => {
                        (i128::from(values.fold(0, Self::wrapping_add)) / ranks as i128) as Self
                    }
                }
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ty = $number:ident, $narrow:expr;)*) => {$(
        impl Element for $ty {}
        impl Arithmetic for $ty {
            const NUMBER: Number = Number::$number;

            fn combine(op: Op, values: impl Iterator<Item = Self>, ranks: usize) -> Self {
                let values = values.map(f64::from);
                $narrow(match op {
                    Op::Sum => values.sum(),
                    Op::Product => values.product(),
                    Op::Min => values.fold(f64::NAN, f64::min),
                    Op::Max => values.fold(f64::NAN, f64::max),
                    Op::Average => values.sum::<f64>() / ranks as f64,
                })
            }
        }
    )*};
}

integers!(i8 = I8, u8 = U8, i32 = I32, u32 = U32, i64 = I64, u64 = U64);
floats! {
    f16 = F16, f16::from_f64;
    bf16 = Bf16, bf16::from_f64;
    f32 = F32, |wide: f64| wide as f32;
    f64 = F64, std::convert::identity::<f64>;
}

/// An operation on a type, with the type erased.
#[derive(Clone, Copy)]
pub(crate) struct Reduction {
    pub(crate) op: Op,
    pub(crate) number: Number,
    pub(crate) element_bytes: usize,
    on_host: fn(Op, &[&[u8]], &mut [u8]),
}

impl Reduction {
    pub(crate) fn of<T: Element>(op: Op) -> Self {
        Self {
            op,
            number: T::NUMBER,
            element_bytes: size_of::<T>(),
            on_host: reduce::<T>,
        }
    }

    /// Combines `inputs`, each as long as `output`.
    pub(crate) fn apply(&self, inputs: &[&[u8]], output: &mut [u8]) {
        (self.on_host)(self.op, inputs, output);
    }
}

fn reduce<T: Element>(op: Op, inputs: &[&[u8]], output: &mut [u8]) {
    let size: usize = size_of::<T>();
    for (index, result) in output.chunks_exact_mut(size).enumerate() {
        let read =
            |input: &&[u8]| bytemuck::pod_read_unaligned::<T>(&input[index * size..][..size]);
        let value: T = T::combine(op, inputs.iter().map(read), inputs.len());
        result.copy_from_slice(bytemuck::bytes_of(&value));
    }
}
