"""The operators of a transformer.

A position is the index, in each sequence, of the first token that an operator is given. It is an
integer, or a uint32 array of one element or of one for each sequence. An array is read when the
work runs, so with `advance` one graph serves every token.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Literal, TypeAlias

from .. import _copying, _native, _operands, _products
from .._array import Array
from .._errors import InvalidArgumentError
from .._native import Device, Stream
from ._elementwise import Activation

Position: TypeAlias = int | Array


def _split(position: Position) -> tuple[Array | None, int]:
    if isinstance(position, Array):
        return position, 0
    if not 0 <= operator.index(position) < 2**32:
        raise InvalidArgumentError(f"a position is from 0 to 2**32 - 1, not {position}")
    return None, position


def embedding(
    ids: Array, table: Array, *, out: Array | None = None, stream: Stream | None = None
) -> Array:
    """`table[ids]`, for a table of `[rows, width]`. An id that is no row of it gives zeros.

    `ids` are uint32 or int32; convert others with `astype`.
    """
    _operands.require(ids, table)
    out = _operands.result(out, table, stream, ids.shape + table.shape[-1:])
    _native.embedding(ids.view("uint32") if ids._dtype == "int32" else ids, table, out, stream)
    return out


def add_positions(
    x: Array, table: Array, position: Position = 0, *, stream: Stream | None = None
) -> None:
    """`x[b, t] += table[position + t]`, in place, for an `x` of `[batch, tokens, width]`."""
    _native.add_positions(x, table, *_split(position), stream)


def append(x: Array, cache: Array, position: Position, *, stream: Stream | None = None) -> None:
    """`cache[b, position + t] = x[b, t]`, for `[batch, tokens, …]` and `[batch, capacity, …]`."""
    _native.append(x, cache, *_split(position), stream)


def advance(positions: Array, tokens: int = 1, *, stream: Stream | None = None) -> None:
    """Adds `tokens` to each element of a uint32 array, in place."""
    _native.advance(positions, tokens, stream)


def linear(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    *,
    activation: Activation | None = None,
    accumulate: bool = False,
    norm: Literal["layer", "rms"] | None = None,
    norm_weight: Array | None = None,
    norm_bias: Array | None = None,
    eps: float = 1e-5,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(x @ weight.T + bias)`, for a weight of `[outputs, inputs]`.

    `accumulate` adds what `out` holds, before the activation. `norm` normalises the rows of `x`
    first, with `norm_weight`, `norm_bias` and `eps`. The rows or the columns of `out` are contiguous.
    """
    _operands.require(x, weight)
    if not x.ndim or weight.ndim != 2:
        raise InvalidArgumentError(f"linear cannot take the shapes {x.shape} and {weight.shape}")
    if accumulate and out is None:
        raise InvalidArgumentError("accumulate adds what `out` holds, so it needs `out`")
    if norm not in ("layer", "rms") and any(v is not None for v in (norm, norm_weight, norm_bias)):
        raise InvalidArgumentError(f'norm must be "layer" or "rms", not {norm!r}')
    out = _operands.result(out, x, stream, x.shape[:-1] + weight.shape[:1])
    if not x.is_contiguous:
        _operands.apart(out, x)
        rows = _products.with_lines(x.reshape(-1, x.shape[-1], stream=stream), stream)
        x = rows.reshape(x.shape)
    weight = _products.with_lines(weight, stream)
    kind = None if norm is None else (norm == "rms", eps)
    _native.linear(
        x, weight, bias, kind, norm_weight, norm_bias, activation, accumulate, out, stream
    )
    return out


class Rope:
    """A rotary position embedding on one device. Call it to rotate an array.

    It rotates the first `size` elements of each head, pair `i` by `base ** (-2 * i / size)` radians
    a token. In place of a size, it takes the pairs' frequencies. A pair is made of the two "halves"
    (as in Hugging Face's Llama) or of "adjacent" elements (as in GPT-J).
    """

    def __init__(
        self,
        size: int | None = None,
        base: float = 10000.0,
        *,
        frequencies: Sequence[float] | None = None,
        pairing: Literal["halves", "adjacent"] = "halves",
        device: Device | str | None = None,
    ) -> None:
        if (size is None) == (frequencies is None):
            raise TypeError("Rope takes either a size or frequencies")
        listed = None if frequencies is None else list(frequencies)
        self._table = _native.RopeTable(Device(device), pairing, size or 0, base, listed)

    def __call__(
        self,
        x: Array,
        position: Position = 0,
        *,
        out: Array | None = None,
        stream: Stream | None = None,
    ) -> Array:
        """Rotates `x`, which is `[batch, tokens, heads, head size]`. `out` may be `x`."""
        out = _operands.result(out, x, stream)
        source = None if _copying.is_same(x, out) else x
        _native.rope(source, self._table, *_split(position), out, stream)
        return out


def attention(
    q: Array,
    k: Array,
    v: Array,
    *,
    causal: bool = False,
    scale: float | None = None,
    key_mask: Array | None = None,
    position: Position | None = None,
    cache: tuple[Array, Array] | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`softmax(scale * q @ k.T) @ v` for each sequence and head, without storing the scores.

    The arrays are `[batch, tokens, heads, head size]`, with a head size of at most 256. `k` and `v`
    may have fewer heads. `key_mask` is `[batch, keys]` of bool or uint8, and is 0 for padding.

    With a `position`, the keys and values are a cache that holds that many earlier tokens and then
    the queries' own. With a `cache` of keys and values too, `k` and `v` are the queries' own, and
    are appended to it first.
    """
    out = _operands.result(out, q, stream)
    if isinstance(key_mask, Array) and key_mask._dtype == "bool":
        key_mask = key_mask.view("uint8")
    keys, values = (None, None) if cache is None else cache
    positions, start = (None, None) if position is None else _split(position)
    _native.attention(q, k, v, keys, values, scale, causal, key_mask, positions, start, out, stream)
    return out
