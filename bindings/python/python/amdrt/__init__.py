"""AMD GPUs from Python: arrays, run-time kernels, graphs, GEMM, FFT and neural operators.

The same program runs on NVIDIA GPUs and on the CPU. Work is queued on streams and runs while
Python goes on, but its results are those of running the calls one by one.
"""

import os as _os

# `_array` comes first: its last lines import the modules that need the class.
from ._array import Array

# isort: split
from . import _native, fft, nn
from ._creation import asarray, empty, empty_like, full, ones, zeros, zeros_like
from ._dlpack import from_dlpack
from ._dtypes import bfloat16
from ._errors import (
    AliasError,
    CaptureError,
    ClosedError,
    CompileError,
    DeviceLostError,
    DeviceUnavailableError,
    DriverError,
    Error,
    FileError,
    InvalidArgumentError,
    InvalidBinaryError,
    LibraryMissingError,
    NotFoundError,
    OutOfMemoryError,
    SignatureError,
    UnsupportedError,
    WrongDeviceError,
)
from ._module import Module
from ._native import (
    Capture,
    Device,
    Event,
    Graph,
    Kernel,
    Pool,
    PoolStats,
    Stream,
    current_stream,
    devices,
)
from ._products import gemm, matmul

__all__ = [
    "AliasError",
    "Array",
    "Capture",
    "CaptureError",
    "ClosedError",
    "CompileError",
    "Device",
    "DeviceLostError",
    "DeviceUnavailableError",
    "DriverError",
    "Error",
    "Event",
    "FileError",
    "Graph",
    "InvalidArgumentError",
    "InvalidBinaryError",
    "Kernel",
    "LibraryMissingError",
    "Module",
    "NotFoundError",
    "OutOfMemoryError",
    "Pool",
    "PoolStats",
    "SignatureError",
    "Stream",
    "UnsupportedError",
    "WrongDeviceError",
    "asarray",
    "bfloat16",
    "capture",
    "current_stream",
    "devices",
    "empty",
    "empty_like",
    "fft",
    "from_dlpack",
    "full",
    "gemm",
    "matmul",
    "nn",
    "ones",
    "synchronize",
    "zeros",
    "zeros_like",
]

__version__: str = _native.VERSION


def capture(stream: Stream | None = None) -> Capture:
    """For `with amdrt.capture() as graph:`, which records the block's work instead of running it.

    It is `Stream.capture` of `stream`, or of the current stream.
    """
    return (current_stream() if stream is None else stream).capture()


def synchronize(device: Device | str | None = None) -> None:
    """Waits for the work of every stream of `device`, or of the current device."""
    Device(device).synchronize()


if hasattr(_os, "register_at_fork"):
    _os.register_at_fork(after_in_child=_native.after_fork)
