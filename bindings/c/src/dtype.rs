//! The types of elements.

use amdrt::{bf16, f16};

use crate::status::{Result, invalid};

/// The type of an element: one of the constants from AMDRT_F32 to AMDRT_COMPLEX_F64.
pub type amdrt_dtype = u32;

/// float.
pub const AMDRT_F32: amdrt_dtype = 1;
/// IEEE 754 half precision. On the host, see amdrt_f16_from_f32.
pub const AMDRT_F16: amdrt_dtype = 2;
/// bfloat16. On the host, see amdrt_bf16_from_f32.
pub const AMDRT_BF16: amdrt_dtype = 3;
/// double.
pub const AMDRT_F64: amdrt_dtype = 4;
/// int8_t.
pub const AMDRT_I8: amdrt_dtype = 5;
/// uint8_t.
pub const AMDRT_U8: amdrt_dtype = 6;
/// int16_t.
pub const AMDRT_I16: amdrt_dtype = 7;
/// uint16_t.
pub const AMDRT_U16: amdrt_dtype = 8;
/// int32_t.
pub const AMDRT_I32: amdrt_dtype = 9;
/// uint32_t.
pub const AMDRT_U32: amdrt_dtype = 10;
/// int64_t.
pub const AMDRT_I64: amdrt_dtype = 11;
/// uint64_t.
pub const AMDRT_U64: amdrt_dtype = 12;
/// Two floats: the real part, then the imaginary.
pub const AMDRT_COMPLEX_F32: amdrt_dtype = 13;
/// Two doubles: the real part, then the imaginary.
pub const AMDRT_COMPLEX_F64: amdrt_dtype = 14;

/// Each type's name and size, in the order of the constants.
const TYPES: [(&str, usize); 14] = [
    ("AMDRT_F32", 4),
    ("AMDRT_F16", 2),
    ("AMDRT_BF16", 2),
    ("AMDRT_F64", 8),
    ("AMDRT_I8", 1),
    ("AMDRT_U8", 1),
    ("AMDRT_I16", 2),
    ("AMDRT_U16", 2),
    ("AMDRT_I32", 4),
    ("AMDRT_U32", 4),
    ("AMDRT_I64", 8),
    ("AMDRT_U64", 8),
    ("AMDRT_COMPLEX_F32", 8),
    ("AMDRT_COMPLEX_F64", 16),
];

fn entry(dtype: amdrt_dtype) -> Option<(&'static str, usize)> {
    TYPES.get((dtype as usize).checked_sub(1)?).copied()
}

pub(crate) fn name(dtype: amdrt_dtype) -> &'static str {
    entry(dtype).map_or("no type", |(name, _)| name)
}

/// The size of the elements of the parameter called `what`.
pub(crate) fn size(what: &str, dtype: amdrt_dtype) -> Result<usize> {
    let (_, size): (&str, usize) =
        entry(dtype).ok_or_else(|| invalid(format!("{dtype} is not a dtype for `{what}`")))?;
    Ok(size)
}

/// The Rust type of a constant.
pub(crate) trait Typed: amdrt::bytemuck::Pod {
    const DTYPE: amdrt_dtype;
}

macro_rules! typed {
    ($($ty:ty = $dtype:ident),*) => {$(
        impl Typed for $ty {
            const DTYPE: amdrt_dtype = $dtype;
        }
    )*};
}
typed!(
    f32 = AMDRT_F32,
    f16 = AMDRT_F16,
    bf16 = AMDRT_BF16,
    f64 = AMDRT_F64
);
typed!(
    i8 = AMDRT_I8,
    u8 = AMDRT_U8,
    i16 = AMDRT_I16,
    u16 = AMDRT_U16
);
typed!(
    i32 = AMDRT_I32,
    u32 = AMDRT_U32,
    i64 = AMDRT_I64,
    u64 = AMDRT_U64
);
typed!(amdrt_blas::Complex<f32> = AMDRT_COMPLEX_F32, amdrt_blas::Complex<f64> = AMDRT_COMPLEX_F64);

/// Evaluates `$body` with `$T` as whichever of the listed types is `$dtype`, or else `$other`.
macro_rules! with_type {
    ($dtype:expr, $T:ident in [$($ty:ty),*] => $body:expr, else $other:expr) => {
        match $dtype {
            $(<$ty as $crate::dtype::Typed>::DTYPE => {
                type $T = $ty;
                $body
            })*
            _ => $other,
        }
    };
}
pub(crate) use with_type;

/// The bytes in one element, or 0 if there is no such type.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_dtype_size(dtype: amdrt_dtype) -> usize {
    entry(dtype).map_or(0, |(_, size)| size)
}

/// The bits of the nearest AMDRT_F16, with ties to even.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_f16_from_f32(value: f32) -> u16 {
    f16::from_f32(value).to_bits()
}

/// The value of an AMDRT_F16.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_f16_to_f32(bits: u16) -> f32 {
    f16::from_bits(bits).to_f32()
}

/// The bits of the nearest AMDRT_BF16, with ties to even.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_bf16_from_f32(value: f32) -> u16 {
    bf16::from_f32(value).to_bits()
}

/// The value of an AMDRT_BF16.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_bf16_to_f32(bits: u16) -> f32 {
    bf16::from_bits(bits).to_f32()
}
