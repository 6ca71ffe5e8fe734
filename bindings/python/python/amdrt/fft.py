"""Fourier transforms over one to three axes, with the arguments and results of `numpy.fft`.

float32 and complex64 are transformed in single precision, as are the 16-bit floats. Everything
else is transformed in double precision. The plans of the last 16 kinds of call are kept.
"""

import functools
import math
from collections.abc import Sequence
from typing import Literal, TypeAlias

from . import _copying, _creation, _dtypes, _native, _operands, _shapes
from ._array import Array
from ._errors import InvalidArgumentError
from ._native import Stream

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "ifft",
    "ifft2",
    "ifftn",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_Norm: TypeAlias = Literal["backward", "ortho", "forward"] | None
_Sizes: TypeAlias = Sequence[int] | None
_SINGLE = (*_dtypes.NEURAL, "complex64")

_plan = functools.lru_cache(maxsize=16)(_native.FftPlan)


def _lengths(x: Array, s: _Sizes, axes: _Sizes, halved: bool) -> tuple[list[int], list[int]]:
    """The axes to transform, and the signal's length along each."""
    if axes is None:
        axes = range(x.ndim) if s is None else range(-len(s), 0)
    chosen = [_shapes.axis_number(axis, x.ndim) for axis in axes]
    if not 1 <= len(chosen) <= 3 or len(set(chosen)) != len(chosen):
        raise InvalidArgumentError(f"a transform has one to three different axes, not {chosen}")
    if s is None:
        lengths = [x.shape[axis] for axis in chosen]
        if halved:
            lengths[-1] = 2 * (lengths[-1] - 1)
    else:
        lengths = list(_shapes.sizes(s))
    if len(lengths) != len(chosen) or min(lengths) < 1:
        raise InvalidArgumentError(f"the axes {chosen} cannot have the lengths {lengths}")
    return chosen, lengths


def _fitted(x: Array, shape: _shapes.Shape, name: str, stream: Stream | None) -> Array:
    """`x` as a contiguous array of this dtype, cropped or padded with zeros to `shape`."""
    if x.shape == shape:
        return x.astype(name, copy=False, stream=stream).contiguous(stream=stream)
    common = tuple(slice(min(sizes)) for sizes in zip(x.shape, shape, strict=True))
    fitted = _creation.zeros(shape, name, device=x.device, stream=stream)
    _copying.convert(x[common], fitted[common], stream)
    return fitted


def _transform(
    x: Array,
    s: _Sizes,
    axes: _Sizes,
    norm: _Norm,
    out: Array | None,
    stream: Stream | None,
    *,
    real: bool = False,
    inverse: bool = False,
) -> Array:
    _operands.require(x)
    chosen, lengths = _lengths(x, s, axes, halved=real and inverse)
    others = [axis for axis in range(x.ndim) if axis not in chosen]
    order, batch = others + chosen, tuple(x.shape[axis] for axis in others)
    double = x._dtype not in _SINGLE
    complex_name = "complex128" if double else "complex64"
    signal = ((*batch, *lengths), _dtypes.COMPLEX_PARTS[complex_name] if real else complex_name)
    spectrum = ((*batch, *lengths[:-1], lengths[-1] // 2 + 1), complex_name) if real else signal
    given, (shape, name) = (spectrum, signal) if inverse else (signal, spectrum)

    plan = _plan(x.device, tuple(lengths), math.prod(batch), real, double, norm or "backward")
    unmoved = tuple(shape[order.index(axis)] for axis in range(x.ndim))
    out = _operands.result(out, x, stream, unmoved, name)
    if not _copying.is_same(x, out):
        _operands.apart(out, x)
    source, moved = _fitted(x.transpose(order), *given, stream), out.transpose(order)
    target = moved if moved.is_contiguous else _creation.empty_like(moved, stream=stream)
    plan.run(
        None if source.size and _copying.is_same(source, target) else source,
        target,
        inverse,
        stream,
    )
    if target is not moved:
        _copying.convert(target, moved, stream)
    return out


def fft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The transform of a complex signal."""
    return _transform(x, None if n is None else [n], [axis], norm, out, stream)


def fft2(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = (-2, -1),
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The 2-D transform of a complex signal."""
    return _transform(x, s, axes, norm, out, stream)


def fftn(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = None,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The n-D transform of a complex signal."""
    return _transform(x, s, axes, norm, out, stream)


def ifft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The inverse of `fft`."""
    return _transform(x, None if n is None else [n], [axis], norm, out, stream, inverse=True)


def ifft2(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = (-2, -1),
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The inverse of `fft2`."""
    return _transform(x, s, axes, norm, out, stream, inverse=True)


def ifftn(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = None,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The inverse of `fftn`."""
    return _transform(x, s, axes, norm, out, stream, inverse=True)


def rfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The transform of a real signal, without its negative frequencies."""
    return _transform(x, None if n is None else [n], [axis], norm, out, stream, real=True)


def rfft2(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = (-2, -1),
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The 2-D transform of a real signal, without the negative frequencies of its last axis."""
    return _transform(x, s, axes, norm, out, stream, real=True)


def rfftn(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = None,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The n-D transform of a real signal, without the negative frequencies of its last axis."""
    return _transform(x, s, axes, norm, out, stream, real=True)


def irfft(
    x: Array,
    n: int | None = None,
    axis: int = -1,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The inverse of `rfft`."""
    return _transform(
        x, None if n is None else [n], [axis], norm, out, stream, real=True, inverse=True
    )


def irfft2(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = (-2, -1),
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The inverse of `rfft2`."""
    return _transform(x, s, axes, norm, out, stream, real=True, inverse=True)


def irfftn(
    x: Array,
    s: _Sizes = None,
    axes: _Sizes = None,
    norm: _Norm = None,
    *,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The inverse of `rfftn`."""
    return _transform(x, s, axes, norm, out, stream, real=True, inverse=True)
