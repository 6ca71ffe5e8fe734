"""Operators that work along one axis: softmax, norms and reductions."""

from __future__ import annotations

import operator

from .. import _copying, _native, _operands, _shapes
from .._array import Array
from .._errors import InvalidArgumentError
from .._native import Stream


def _softmax(x: Array, axis: int, log: bool, out: Array | None, stream: Stream | None) -> Array:
    out = _operands.result(out, x, stream)
    _native.softmax(x.swapaxes(axis, -1), log, out.swapaxes(axis, -1), stream)
    return out


def softmax(
    x: Array, axis: int = -1, *, out: Array | None = None, stream: Stream | None = None
) -> Array:
    """The softmax along `axis`. A row of nothing but minus infinity gives zeros."""
    return _softmax(x, axis, False, out, stream)


def log_softmax(
    x: Array, axis: int = -1, *, out: Array | None = None, stream: Stream | None = None
) -> Array:
    """The logarithm of `softmax`, computed without underflow."""
    return _softmax(x, axis, True, out, stream)


def _norm(
    x: Array,
    kind: tuple[bool, float],
    vectors: tuple[Array | None, Array | None, Array | None],
    residual: Array | None,
    out: Array | None,
    stream: Stream | None,
) -> Array:
    out = _operands.result(out, x, stream)
    in_place = isinstance(residual, Array) and out.size > 0 and _copying.is_same(residual, out)
    _native.norm(x, kind, *vectors, residual, None if in_place else out, stream)
    return out


def layer_norm(
    x: Array,
    weight: Array | None = None,
    bias: Array | None = None,
    eps: float = 1e-5,
    *,
    residual: Array | None = None,
    branch_bias: Array | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """LayerNorm along the last axis.

    With a `residual`, one pass does `residual += x + branch_bias` and normalises that sum. `out`
    may then be `residual`, which gets the normalised rows instead.
    """
    return _norm(x, (False, eps), (weight, bias, branch_bias), residual, out, stream)


def rms_norm(
    x: Array,
    weight: Array | None = None,
    bias: Array | None = None,
    eps: float = 1e-5,
    *,
    residual: Array | None = None,
    branch_bias: Array | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """RMSNorm along the last axis, with the options of `layer_norm`."""
    return _norm(x, (True, eps), (weight, bias, branch_bias), residual, out, stream)


def _to_end(x: Array, axis: int) -> Array:
    _operands.require(x)
    last = _shapes.axis_number(axis, x.ndim)
    return x.transpose([*range(last), *range(last + 1, x.ndim), last])


def mean(
    x: Array, axis: int | None = None, *, out: Array | None = None, stream: Stream | None = None
) -> Array:
    """The mean along `axis`, or of all elements."""
    _operands.require(x)
    rows = x.reshape(-1, stream=stream) if axis is None else _to_end(x, axis)
    out = _operands.result(out, x, stream, rows.shape[:-1])
    _native.mean(rows, rows.ndim - 1, out, stream)
    return out


def argmax(
    x: Array, axis: int | None = None, *, out: Array | None = None, stream: Stream | None = None
) -> Array:
    """The uint32 index of the greatest element along `axis`, or among all. The first one wins."""
    _operands.require(x)
    rows = x.reshape(-1, stream=stream) if axis is None else _to_end(x, axis)
    out = _operands.result(out, x, stream, rows.shape[:-1], "uint32")
    _native.top_k(rows, None, out, stream)
    return out


def top_k(
    x: Array,
    k: int,
    axis: int = -1,
    *,
    out: tuple[Array, Array] | None = None,
    stream: Stream | None = None,
) -> tuple[Array, Array]:
    """The `k` greatest elements along `axis`, greatest first, and their uint32 indices.

    `k` is at most 1,024.
    """
    rows = _to_end(x, axis)
    if not 0 <= operator.index(k) <= rows.shape[-1]:
        raise InvalidArgumentError(f"rows of {rows.shape[-1]} elements have no top {k}")
    shape = list(x.shape)
    shape[axis] = operator.index(k)
    given = (None, None) if out is None else out
    values = _operands.result(given[0], x, stream, tuple(shape))
    ids = _operands.result(given[1], x, stream, tuple(shape), "uint32")
    _native.top_k(rows, _to_end(values, axis), _to_end(ids, axis), stream)
    return values, ids
