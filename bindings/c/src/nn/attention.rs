//! Attention.

use amdrt_nn::Attention;

use super::sequence::{ClaimedPosition, amdrt_position};
use super::with_float;
use crate::guard::call;
use crate::parameters::check_reserved;
use crate::status::amdrt_status;
use crate::stream::{amdrt_stream, begin};
use crate::tensor::{Operand, amdrt_tensor};

/// The options of amdrt_attention.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct amdrt_attention_options<'a> {
    /// What the dot products are multiplied by. 0 means 1 / sqrt(head size).
    pub scale: f32,
    /// Not 0 to let query t see only the keys up to position + t. With no position, the last query
    /// lines up with the last key.
    pub causal: u32,
    /// If not null, the keys and values are a cache of this many earlier tokens and then the
    /// queries' own. The rest is never read.
    pub position: Option<&'a amdrt_position<'a>>,
    /// Null, or (batch, keys) of AMDRT_U8. Keys where it is 0 are hidden.
    pub key_mask: Option<&'a amdrt_tensor>,
    /// Zeros.
    pub reserved: [u64; 8],
}

/// Queues out = softmax(scale * q * transpose(k)) * v for each sequence and head. `q` and `out` are
/// (batch, queries, heads, head size), and `k` and `v` are (batch, keys, key heads, head size).
/// Each key head serves an equal run of query heads. The head size is at most 256.
#[unsafe(no_mangle)]
pub extern "C" fn amdrt_attention(
    stream: amdrt_stream,
    q: Option<&amdrt_tensor>,
    k: Option<&amdrt_tensor>,
    v: Option<&amdrt_tensor>,
    out: Option<&amdrt_tensor>,
    options: Option<&amdrt_attention_options<'_>>,
) -> amdrt_status {
    call(|| {
        let (stream, mut claims) = begin(stream)?;
        let options: amdrt_attention_options<'_> = options.copied().unwrap_or_default();
        check_reserved(&options.reserved)?;
        let (q, out): (Operand, Operand) = (claims.input("q", q)?, claims.output("out", out)?);
        let (k, v): (Operand, Operand) = (claims.input("k", k)?, claims.input("v", v)?);
        let mask: Option<Operand> = claims.optional("key_mask", options.key_mask)?;
        let position: ClaimedPosition = ClaimedPosition::new(options.position, &mut claims)?;
        claims.borrow(|loans| {
            let mut settings: Attention<'_> = Attention::new().causal(options.causal != 0);
            if options.scale != 0.0 {
                settings = settings.scale(options.scale);
            }
            if options.position.is_some() {
                settings = settings.position(position.get(loans)?);
            }
            if let Some(mask) = mask {
                settings = settings.key_mask(mask.get(loans)?);
            }
            with_float!(q, T => {
                let (q, k, v) = (q.get::<T>(loans)?, k.get::<T>(loans)?, v.get::<T>(loans)?);
                amdrt_nn::attention(&stream, q, k, v, settings, out.get_mut(loans)?)
            })
        })
    })
}
