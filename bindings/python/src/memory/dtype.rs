//! The element types of arrays.

use std::fmt;

use amdrt::{bf16, f16};
use amdrt_blas::Complex;
use bytemuck::Pod;

use crate::error::{Result, wrong_type};

/// A family of types. The numbers are DLPack's codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Int = 0,
    UInt = 1,
    Float = 2,
    BFloat = 4,
    Complex = 5,
    Bool = 6,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DType {
    pub kind: Kind,
    pub size: usize,
    /// As in NumPy.
    pub name: &'static str,
}

/// The Rust type of a [`DType`].
pub trait Typed: Pod {
    const DTYPE: DType;
}

macro_rules! dtypes {
    ($($constant:ident $name:literal $kind:ident $size:literal $($ty:ty)?;)*) => {
        impl DType {
            $(pub const $constant: Self = Self { kind: Kind::$kind, size: $size, name: $name };)*
            const ALL: &[Self] = &[$(Self::$constant),*];
        }
        $($(impl Typed for $ty { const DTYPE: DType = DType::$constant; })?)*
    };
}

dtypes! {
    F32 "float32" Float 4 f32;
    F16 "float16" Float 2 f16;
    BF16 "bfloat16" BFloat 2 bf16;
    F64 "float64" Float 8 f64;
    C64 "complex64" Complex 8 Complex<f32>;
    C128 "complex128" Complex 16 Complex<f64>;
    I8 "int8" Int 1 i8;
    I16 "int16" Int 2;
    I32 "int32" Int 4 i32;
    I64 "int64" Int 8;
    U8 "uint8" UInt 1 u8;
    U16 "uint16" UInt 2;
    U32 "uint32" UInt 4 u32;
    U64 "uint64" UInt 8;
    BOOL "bool" Bool 1;
}

impl DType {
    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|dtype| dtype.name == name).copied();
        found.ok_or_else(|| wrong_type(format!("an array cannot hold {name}")))
    }

    /// The type with this code of DLPack's, and this width.
    pub fn find(code: u8, bits: usize) -> Option<Self> {
        let mut all = Self::ALL.iter().copied();
        all.find(|dtype| dtype.kind as u8 == code && dtype.size * 8 == bits)
    }

    /// A complex number is aligned as its parts are.
    pub fn alignment(self) -> usize {
        match self.kind {
            Kind::Complex => self.size / 2,
            _ => self.size,
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
