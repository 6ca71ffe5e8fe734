//! Operators on tokens and their positions.

use std::mem::MaybeUninit;
use std::sync::Arc;

use amdrt::{Stream, bf16, f16};
use amdrt_nn::{Pairing, Position, Rope, Tensor, TensorMut};

use super::with_float;
use crate::borrow::{Claims, Loans};
use crate::dtype::{self, with_type};
use crate::guard::call;
use crate::handle::{self, Object};
use crate::parameters::{choose, slice};
use crate::status::{Result, amdrt_status, invalid};
use crate::stream::{self, amdrt_stream, begin};
use crate::tensor::{Operand, amdrt_tensor};

/// What [`Rope`] takes. More are refused before they are read.
const MAX_PAIRS: usize = 1 << 15;

/// Where in its sequence the first token that an operator is given stands. A null pointer means 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_position<'a> {
    /// The position, below 2^32. A graph keeps it for good.
    pub index: usize,
    /// Null, or in place of `index` a contiguous AMDRT_U32 tensor with one position for the batch
    /// or one for each sequence. It is read when the work runs, so one graph serves every token.
    pub indices: Option<&'a amdrt_tensor>,
}

/// A position whose memory, if it has any, has been claimed.
pub(super) struct ClaimedPosition(usize, Option<Operand>);

impl ClaimedPosition {
    pub(super) fn new(position: Option<&amdrt_position<'_>>, claims: &mut Claims) -> Result<Self> {
        let position: amdrt_position<'_> = position.copied().unwrap_or_default();
        if position.index != 0 && position.indices.is_some() {
            return Err(invalid("a position has an `index` or `indices`, not both"));
        }
        Ok(Self(
            position.index,
            claims.optional("indices", position.indices)?,
        ))
    }

    pub(super) fn get<'a>(&self, loans: &Loans<'a>) -> Result<Position<'a>> {
        match self.1 {
            Some(indices) => Ok(contiguous(indices.get(loans)?)?.view().into()),
            None => Ok(self.0.into()),
        }
    }
}

fn contiguous(indices: Tensor<'_, u32>) -> Result<Tensor<'_, u32>> {
    match indices.is_contiguous() {
        true => Ok(indices),
        false => Err(invalid("`indices` must be contiguous")),
    }
}

pub struct amdrt_rope_t(Rope);

/// The frequencies of a rotary position embedding, on one device.
pub type amdrt_rope = *mut amdrt_rope_t;

impl Object for amdrt_rope_t {
    const KIND: &'static str = "rope";
}

/// Pair i of a head is elements i and i + size / 2, as in Hugging Face's Llama.
pub const AMDRT_PAIR_HALVES: u32 = 0;
/// Pair i of a head is elements 2i and 2i + 1, as in Meta's Llama.
pub const AMDRT_PAIR_ADJACENT: u32 = 1;

const PAIRINGS: [(u32, Pairing); 2] = [
    (AMDRT_PAIR_HALVES, Pairing::Halves),
    (AMDRT_PAIR_ADJACENT, Pairing::Adjacent),
];

/// Queues copying the row of `table`, (rows, width), that each of `ids` (AMDRT_U32) names. `out` is
/// the shape of `ids` and then (width). An id past the table gives zeros.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_embedding(
    stream: amdrt_stream,
    ids: Option<&amdrt_tensor>,
    table: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (ids, table): (Operand, Operand) =
            (claims.input("ids", ids)?, claims.input("table", table)?);
        let out: Operand = claims.output("out", out)?;
        claims.borrow(|loans| {
            with_float!(table, T => {
                let table: Tensor<'_, T> = table.get(loans)?;
                amdrt_nn::embedding(&stream, ids.get(loans)?, table, out.get_mut(loans)?)
            })
        })
    })
}

/// Queues adding row position + t of `table` to token t of `x`, (batch, tokens, width).
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_add_positions(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    table: Option<&amdrt_tensor>,
    position: Option<&amdrt_position<'_>>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, table): (Operand, Operand) =
            (claims.output("x", x)?, claims.input("table", table)?);
        let position: ClaimedPosition = ClaimedPosition::new(position, &mut claims)?;
        claims.borrow(|loans| {
            with_float!(x, T => {
                let x: TensorMut<'_, T> = x.get_mut(loans)?;
                amdrt_nn::add_positions(&stream, x, table.get(loans)?, position.get(loans)?)
            })
        })
    })
}

/// Queues writing token t of `x`, (batch, tokens, ...), to token position + t of `cache`,
/// (batch, capacity, ...). Both are AMDRT_F32, AMDRT_F16, AMDRT_BF16, AMDRT_U32 or AMDRT_U8.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_append(
    stream: amdrt_stream,
    x: Option<&amdrt_tensor>,
    position: Option<&amdrt_position<'_>>,
    cache: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let (x, cache): (Operand, Operand) =
            (claims.input("x", x)?, claims.output("cache", cache)?);
        let position: ClaimedPosition = ClaimedPosition::new(position, &mut claims)?;
        claims.borrow(|loans| {
            with_type!(x.of.dtype, T in [f32, f16, bf16, u32, u8] => {
                let cache: TensorMut<'_, T> = cache.get_mut(loans)?;
                Ok(amdrt_nn::append(&stream, x.get(loans)?, position.get(loans)?, cache)?)
            }, else Err(invalid(format!("`x` cannot be {}", dtype::name(x.of.dtype)))))
        })
    })
}

/// Queues adding `tokens` to each of the `indices` of an amdrt_position.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_advance(
    stream: amdrt_stream,
    indices: Option<&amdrt_tensor>,
    tokens: usize,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let indices: Operand = claims.output("indices", indices)?;
        claims.borrow(|loans| {
            let indices: TensorMut<'_, u32> = indices.get_mut(loans)?;
            contiguous(indices.as_tensor())?;
            Ok(amdrt_nn::advance(&stream, indices.into_view(), tokens)?)
        })
    })
}

/// Creates an embedding that rotates the first `size` elements of each head: pair i by
/// base^(-2i / size) radians a position. `size` is even, and at most 65,536.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_rope_create(
    stream: amdrt_stream,
    pairing: u32,
    size: usize,
    base: f64,
    out: Option<&mut MaybeUninit<amdrt_rope>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let pairing: Pairing = choose("pairing", pairing, &PAIRINGS)?;
            Ok(amdrt_rope_t(Rope::new(
                &stream::get(stream)?,
                pairing,
                size,
                base,
            )?))
        })
    })
}

/// As amdrt_rope_create, with each pair's radians a position, for models that rescale them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn amdrt_rope_create_from(
    stream: amdrt_stream,
    pairing: u32,
    frequencies: *const f64,
    count: usize,
    out: Option<&mut MaybeUninit<amdrt_rope>>,
) -> amdrt_status {
    call(|| {
        handle::create(out, || {
            let stream: Stream = stream::get(stream)?;
            let pairing: Pairing = choose("pairing", pairing, &PAIRINGS)?;
            if count > MAX_PAIRS {
                return Err(invalid(format!(
                    "a head has at most {MAX_PAIRS} pairs, not {count}"
                )));
            }
            // SAFETY: the header asks for that many frequencies.
            let frequencies: &[f64] = unsafe { slice("frequencies", frequencies, count) }?;
            Ok(amdrt_rope_t(Rope::with_frequencies(
                &stream,
                pairing,
                frequencies,
            )?))
        })
    })
}

/// Destroys the handle, without waiting.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_rope_destroy(rope: amdrt_rope) -> amdrt_status {
    call(|| handle::destroy(rope))
}

/// Queues rotating each head of `x`, (batch, tokens, heads, head size). `x` may be `out` itself.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_rope_apply(
    stream: amdrt_stream,
    rope: amdrt_rope,
    x: Option<&amdrt_tensor>,
    position: Option<&amdrt_position<'_>>,
    out: Option<&amdrt_tensor>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let rope: Arc<amdrt_rope_t> = handle::get(rope)?;
        let out: Operand = claims.output("out", out)?;
        let x: Option<Operand> = claims.input_unless("x", x, &out)?;
        let position: ClaimedPosition = ClaimedPosition::new(position, &mut claims)?;
        claims.borrow(|loans| {
            with_float!(out, T => {
                let (out, at) = (out.get_mut::<T>(loans)?, position.get(loans)?);
                match x {
                    Some(x) => amdrt_nn::rope(&stream, x.get(loans)?, &rope.0, at, out),
                    None => amdrt_nn::rope_in_place(&stream, out, &rope.0, at),
                }
            })
        })
    })
}
