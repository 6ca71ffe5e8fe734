"""Making arrays."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _copying, _dlpack, _dtypes, _native, _shapes
from ._array import Array
from ._errors import OutOfMemoryError
from ._native import Device, Stream
from ._shapes import Shape, ShapeLike


def allocate(shape: Shape, name: str, device: Device | str | None, stream: Stream | None) -> Array:
    """`empty`, for a shape and a dtype's name that have been checked."""
    nbytes = math.prod(shape) * _dtypes.BY_NAME[name].itemsize
    if nbytes >> 63:
        raise OutOfMemoryError(f"no memory holds an array of shape {shape}")
    return Array(_native.Memory(nbytes, device, stream), name, shape, None, 0, True)


def empty(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
    stream: Stream | None = None,
) -> Array:
    """An array whose elements are arbitrary. The default dtype is float32."""
    name = "float32" if dtype is None else _dtypes.name_of(dtype)
    return allocate(_shapes.sizes(shape), name, device, stream)


def full(
    shape: ShapeLike,
    value: complex | np.generic,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
    stream: Stream | None = None,
) -> Array:
    """An array whose every element is `value`.

    Without a `dtype`, a NumPy scalar keeps its own, and Python's numbers give bool, int64, float32
    or complex64, as in PyTorch.
    """
    if dtype is None:
        dtype = _dtypes.name_for(value)
    result = empty(shape, dtype, device=device, stream=stream)
    result.fill(value, stream=stream)
    return result


def zeros(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
    stream: Stream | None = None,
) -> Array:
    """An array of zeros. The default dtype is float32."""
    return full(shape, 0.0, dtype, device=device, stream=stream)


def ones(
    shape: ShapeLike,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
    stream: Stream | None = None,
) -> Array:
    """An array of ones. The default dtype is float32."""
    return full(shape, 1.0, dtype, device=device, stream=stream)


def empty_like(x: Array, dtype: DTypeLike | None = None, *, stream: Stream | None = None) -> Array:
    """A contiguous array like `x`, on its device, whose elements are arbitrary."""
    return empty(x.shape, x.dtype if dtype is None else dtype, device=x.device, stream=stream)


def zeros_like(x: Array, dtype: DTypeLike | None = None, *, stream: Stream | None = None) -> Array:
    """A contiguous array of zeros like `x`, on its device."""
    return zeros(x.shape, x.dtype if dtype is None else dtype, device=x.device, stream=stream)


def asarray(
    data: Any,
    dtype: DTypeLike | None = None,
    *,
    device: Device | str | None = None,
    stream: Stream | None = None,
) -> Array:
    """`data` as an array on a device.

    Data on the host is copied, whatever its strides and byte order, and has been read when this
    returns. An `Array`, or another library's tensor on a GPU, is used without a copy unless
    `dtype` or `device` needs one.
    """
    if device is None and stream is not None:
        device = stream.device
    if isinstance(data, Array) or _dlpack.is_on_gpu(data):
        shared = data if isinstance(data, Array) else _dlpack.from_dlpack(data)
        moved = shared if device is None else shared.to(device)
        return moved if dtype is None else moved.astype(dtype, copy=False, stream=stream)
    host = _copying.on_host(data, None if dtype is None else _dtypes.name_of(dtype))
    result = allocate(host.shape, _dtypes.name_of(host.dtype), device, stream)
    _copying.upload(host, result, stream)
    return result
