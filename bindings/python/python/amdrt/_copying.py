"""Moving elements between the host and a device, and between layouts and dtypes."""

from __future__ import annotations

import functools
from importlib import resources
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _creation, _dlpack, _dtypes, _module, _native
from ._array import Array
from ._errors import InvalidArgumentError
from ._native import Device, Kernel, Stream

# The runtime's copy takes six axes, and needs one of them for elements of more than four bytes.
_COPY_AXES = 5
_BLOCK = 256
_MOST_BLOCKS = 4096
# NumPy would make numbers of these.
_NO_NUMBERS = (str, bytes, type(None))
_CXX_NAMES = {
    "bool": "uint8_t",
    "float16": "amdrt::f16",
    "bfloat16": "amdrt::bf16",
    "float32": "float",
    "float64": "double",
}


def on_host(data: Any, name: str | None) -> NDArray[Any]:
    """`data` as a NumPy array in native byte order, of the dtype `name` if there is one."""
    if hasattr(data, "__dlpack__") and not isinstance(data, np.ndarray):
        data = _dlpack.from_dlpack(data).numpy()
    if isinstance(data, np.ma.MaskedArray):
        raise TypeError("a device array has no mask; pass `array.filled(value)`")
    host: NDArray[Any] = np.asarray(data, None if name is None else _dtypes.BY_NAME[name])
    return np.asarray(host, _dtypes.BY_NAME[_dtypes.name_of(host.dtype)])


def _bytes_of(contiguous: NDArray[Any]) -> NDArray[np.uint8]:
    return contiguous.reshape(-1).view(np.uint8)


def _shares(host: NDArray[Any], x: Array) -> bool:
    """Whether `x` overlaps a contiguous NumPy array, as it can on the CPU through DLPack."""
    if x.device.backend != "cpu":
        return False
    start: int = host.__array_interface__["data"][0]
    return start < x.ptr + x.nbytes and x.ptr < start + host.nbytes


def upload(host: NDArray[Any], out: Array, stream: Stream | None) -> None:
    """Copies into a contiguous array of the same shape and dtype."""
    host = np.ascontiguousarray(host)
    _native.upload(_bytes_of(host.copy() if _shares(host, out) else host), out, stream)


def download(x: Array, out: NDArray[Any] | None, stream: Stream | None) -> NDArray[Any]:
    if out is None:
        out, is_direct = np.empty(x.shape, x.dtype), True
    elif not isinstance(out, np.ndarray) or _dtypes.name_of(out.dtype) != x._dtype:
        raise TypeError(f"out must be a NumPy array of {x.dtype}")
    elif out.shape != x.shape or not out.flags.writeable:
        raise InvalidArgumentError(f"out must be writable, and have the shape {x.shape}")
    else:
        is_plain = type(out) is np.ndarray and out.flags.c_contiguous and out.dtype.isnative
        is_direct = is_plain and not _shares(out, x)
    if is_direct:
        _native.download(x.contiguous(stream=stream), _bytes_of(out), stream)
    else:
        out[...] = download(x, None, stream)
    return out


def fill(out: Array, value: Any, stream: Stream | None) -> None:
    # NumPy checks a Python number against the dtype, where it would wrap one of its own.
    number = value.item() if isinstance(value, np.generic) else value
    element = None if isinstance(number, _NO_NUMBERS) else on_host(number, out._dtype)
    if element is None or element.ndim:
        raise TypeError(f"an array is filled with one number, not with {type(value).__name__}")
    target = out if out.is_contiguous else _creation.allocate((), out._dtype, out.device, stream)
    _native.fill(target, element.tobytes(), stream)
    if target is not out:
        _copy(target.broadcast_to(out.shape), out, stream)


def assign(source: Any, out: Array, stream: Stream | None) -> None:
    """`out[...] = source`."""
    if _dlpack.is_on_gpu(source):
        source = _creation.asarray(source)
    if not isinstance(source, Array):
        if source is None or np.isscalar(source):
            return fill(out, source, stream)
        host = on_host(source, out._dtype)
        if out.is_contiguous and host.shape == out.shape:
            return upload(host, out, stream)
        source = _creation.asarray(host, device=out.device, stream=stream)
    if is_same(source, out) and out.is_writable:
        return None
    source = source.to(out.device)
    while source.ndim > out.ndim and source.shape[0] == 1:
        source = source[0]
    if source._overlaps(out):
        source = source.copy(stream=stream)
    return convert(source.broadcast_to(out.shape), out, stream)


def is_same(a: Array, b: Array) -> bool:
    """Whether two arrays are the same elements of the same memory."""
    if a is b:
        return not a.closed
    same_place = a.ptr == b.ptr and a.device == b.device
    return same_place and (a._dtype, a.shape, a._steps) == (b._dtype, b.shape, b._steps)


def _copy(x: Array, out: Array, stream: Stream | None) -> None:
    if x.ndim <= _COPY_AXES or (x.is_contiguous and out.is_contiguous):
        _native.copy(x, out, stream)
        return
    axis = x.shape.index(min(x.shape))
    for x_part, out_part in zip(x.swapaxes(0, axis), out.swapaxes(0, axis), strict=True):
        _copy(x_part, out_part, stream)


def convert(x: Array, out: Array, stream: Stream | None) -> None:
    """Copies between arrays of one shape that do not overlap, whatever their dtypes."""
    source, target = x._dtype, out._dtype
    if source == target:
        _copy(x, out, stream)
    elif source in _dtypes.NEURAL and target in _dtypes.NEURAL and x.ndim <= _COPY_AXES:
        _native.cast(x, out, stream)
    elif target in _dtypes.COMPLEX_PARTS:
        parts = out[..., None].view(_dtypes.COMPLEX_PARTS[target])
        if source in _dtypes.COMPLEX_PARTS:
            convert(x[..., None].view(_dtypes.COMPLEX_PARTS[source]), parts, stream)
        else:
            fill(out, 0, stream)
            convert(x, parts[..., 0], stream)
    elif source in _dtypes.COMPLEX_PARTS:
        raise TypeError(f"converting {source} to {target} would lose the imaginary parts")
    elif not out.is_contiguous:
        _copy(x.astype(target, stream=stream), out, stream)
    else:
        arrays = (x.contiguous(stream=stream), out)
        args = (x.size, *(a.view("uint8") if a._dtype == "bool" else a for a in arrays))
        blocks = min(-(-x.size // _BLOCK), _MOST_BLOCKS)
        _converter(x.device, source, target)(blocks, _BLOCK, args, stream=stream)


@functools.cache
def _converter(device: Device, source: str, target: str) -> Kernel:
    def cxx(name: str) -> str:
        return _CXX_NAMES.get(name, f"{name}_t")

    defines = {
        "FROM": cxx(source),
        "TO": cxx(target),
        "WIDE": "float" if source in _dtypes.NEURAL else cxx(source),
        "NARROW": "float" if target in _dtypes.NEURAL else cxx(target),
        # ml_dtypes itself rounds twice on the way to bfloat16.
        "ODD": int((source, target) == ("float64", "float16")),
        "TRUTH": int("bool" in (source, target)),
    }
    text = resources.files("amdrt").joinpath("convert.hip").read_text()
    return _module.Module(text, name="convert.hip", defines=defines, device=device).kernel(
        "convert"
    )
