"""The Python side of the DLPack protocol."""

from __future__ import annotations

from typing import Any

from . import _native
from ._array import Array
from ._native import Device, Stream

_DEVICE_TYPES = {"cpu": 1, "cuda": 2, "hip": 10}
# The CPU, and the pinned memory of either vendor.
_HOST_TYPES = (1, 3, 11)
_VERSION = (1, 0)


def device_code(device: Device) -> tuple[int, int]:
    return _DEVICE_TYPES[device.backend], 0 if device.backend == "cpu" else device.ordinal


def is_on_gpu(data: Any) -> bool:
    """Whether `data` offers memory that is not the host's."""
    return hasattr(data, "__dlpack_device__") and data.__dlpack_device__()[0] not in _HOST_TYPES


def export(
    x: Array,
    stream: int | None,
    max_version: tuple[int, int] | None,
    dl_device: tuple[int, int] | None,
    copy: bool | None,
) -> Any:
    """`Array.__dlpack__`."""
    shared = x
    if dl_device is not None and tuple(dl_device) != device_code(x.device):
        if dl_device[0] != _DEVICE_TYPES["cpu"] or copy is False:
            raise BufferError(f"an array of {x.device} can only be copied, and only to the CPU")
        shared, stream = x.to("cpu"), None
    elif copy:
        shared = x.copy()
    versioned = max_version is not None and max_version[0] >= _VERSION[0]
    return _native.export_capsule(shared, stream, versioned, shared is not x)


def from_dlpack(x: Any, /, *, copy: bool = False, stream: Stream | None = None) -> Array:
    """An array over the memory of another library's tensor, or of a DLPack capsule.

    The array is on the tensor's device, so that of a NumPy array is on the CPU. Work on it follows
    what the other library has queued so far. Later work of the two is not ordered: synchronise,
    or pass the array through DLPack again.
    """
    if isinstance(x, Array):
        result = x[...]
    elif type(x).__name__ == "PyCapsule":
        result = Array(*_native.import_capsule(x, True, stream))
    elif hasattr(x, "__dlpack__"):
        handle = _native.import_stream(x.__dlpack_device__(), stream)
        try:
            capsule = x.__dlpack__(stream=handle, max_version=_VERSION)
        except TypeError:
            # Producers from before DLPack 1.0 take only a stream.
            capsule = x.__dlpack__(stream=handle)
        result = Array(*_native.import_capsule(capsule, False, stream))
    else:
        raise TypeError(f"{type(x).__name__} does not support DLPack; asarray can copy it")
    return result.copy(stream=stream) if copy else result
