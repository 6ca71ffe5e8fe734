"""Matrix products."""

from __future__ import annotations

import math

from numpy.typing import DTypeLike

from . import _dtypes, _native, _operands, _shapes
from ._array import Array
from ._errors import InvalidArgumentError
from ._native import Stream
from ._shapes import Shape


def matmul(a: Array, b: Array, *, out: Array | None = None, stream: Stream | None = None) -> Array:
    """The matrix product, with the shapes of `numpy.matmul` and the dtypes of `gemm`."""
    return gemm(a, b, out=out, stream=stream)


def gemm(
    a: Array,
    b: Array,
    *,
    alpha: complex = 1,
    beta: complex = 0,
    out: Array | None = None,
    dtype: DTypeLike | None = None,
    tf32: bool = False,
    stream: Stream | None = None,
) -> Array:
    """`out = alpha * (a @ b) + beta * out`, with the shapes of `numpy.matmul`.

    `a` and `b` have one dtype. Floats and complex numbers give their own, and int8 gives int32.
    float16 and bfloat16 are summed in float32, which `dtype` or `out` can ask to keep. `tf32` lets
    float32 inputs be rounded to 11 bits where that is faster.
    """
    _operands.require(a, b)
    name, a_shape, b_shape = a._dtype, a.shape, b.shape
    if b._dtype != name:
        raise TypeError(f"cannot multiply {name} by {b._dtype}; convert one with astype")
    if not a_shape or not b_shape or a_shape[-1] != b_shape[-2:][0]:
        raise InvalidArgumentError(f"the shapes {a_shape} and {b_shape} have no matrix product")
    if out is None and beta != 0:
        raise InvalidArgumentError("beta scales what `out` holds, so it needs `out`")
    if dtype is not None:
        name = _dtypes.name_of(dtype)
    elif isinstance(out, Array):
        name = out._dtype
    elif name == "int8":
        name = "int32"

    are_matrices = len(a_shape) == len(b_shape) == 2
    batch = () if are_matrices else _shapes.broadcast(a_shape[:-2], b_shape[:-2])
    shape = batch + a_shape[-2:-1] + (b_shape[-1:] if len(b_shape) > 1 else ())
    out = _operands.result(out, a, stream, shape, name)
    _operands.apart(out, a, b)
    try:
        factors = (alpha.real, alpha.imag), (beta.real, beta.imag)
    except AttributeError:
        raise TypeError("alpha and beta are numbers on the host") from None
    if are_matrices and out.is_contiguous:
        _native.gemm(with_lines(a, stream), with_lines(b, stream), out, factors, tf32, stream)
    elif 0 not in batch:
        left = _stack(a if a.ndim > 1 else a[None], batch, stream)
        right = _stack(b if b.ndim > 1 else b[:, None], batch, stream)
        stacked = (*left.shape[:2], right.shape[2])
        target = _in_place(out, stacked)
        product = out.copy(stream=stream).reshape(stacked) if target is None else target
        _native.gemm(left, right, product, factors, tf32, stream)
        if target is None:
            out.copy_from(product.reshape(shape), stream=stream)
    return out


def _has_lines(shape: Shape, steps: Shape) -> bool:
    """Whether each matrix has contiguous rows or columns, that do not overlap."""
    (rows, columns), (down, across) = shape[-2:], steps[-2:]
    by_rows = (across == 1 or columns == 1) and (down >= columns or rows == 1)
    return by_rows or ((down == 1 or rows == 1) and across >= rows)


def with_lines(x: Array, stream: Stream | None) -> Array:
    """`x` if the library can read its matrices, and otherwise a copy."""
    return x if x.is_contiguous or _has_lines(x.shape, x._steps) else x.copy(stream=stream)


def _stack(x: Array, batch: Shape, stream: Stream | None) -> Array:
    """An input as `[count, rows, columns]`, in a layout that the library reads."""
    x, matrix = with_lines(x, stream), x.shape[-2:]
    if x.shape[:-2] != batch:
        x = x.broadcast_to(batch + matrix)
    return x.reshape((math.prod(batch), *matrix), stream=stream)


def _in_place(out: Array, shape: Shape) -> Array | None:
    """A view of `out` with the three axes of `shape`, if the library can write that."""
    if out.is_contiguous:
        return out._view(shape, None)
    steps = _shapes.restride(out.shape, out._steps, shape)
    if steps is None or not _has_lines(shape, steps):
        return None
    span = (shape[1] - 1) * steps[1] + (shape[2] - 1) * steps[2] + 1
    return out._view(shape, steps) if shape[0] == 1 or steps[0] >= span else None
