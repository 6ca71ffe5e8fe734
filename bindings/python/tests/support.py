"""What the tests share: comparisons, a gate that holds a stream up, and the vendor's own API."""

import ctypes
import functools
import subprocess
import sys
import textwrap
import threading
from ctypes import byref, c_size_t, c_void_p
from pathlib import Path

import numpy as np

import amdrt

KERNELS = Path(__file__).with_name("kernels.hip")
BACKEND = amdrt.Device().backend
TOLERANCES = {"float16": 5e-3, "bfloat16": 4e-2, "float64": 1e-11, "complex128": 1e-11}
LIBC = ctypes.CDLL(None)


def random(rng, shape, dtype="float32"):
    """An array on the device, and its exact values in double precision."""
    values = rng.normal(size=shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * rng.normal(size=shape)
    rounded = np.asarray(values).astype(dtype)
    return amdrt.asarray(rounded), rounded.astype(np.asarray(values).dtype)


def assert_close(array, expected, dtype=None):
    assert array.shape == np.shape(expected)
    assert dtype is None or array.dtype == dtype
    tolerance = TOLERANCES.get(array.dtype.name, 2e-5)
    found = array.numpy().astype(np.result_type(expected, float))
    size = np.abs(expected).max(initial=1)
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * size)


def assert_same(array, expected):
    np.testing.assert_array_equal(array.numpy(), expected, strict=True)


def run_script(text, quiet=True):
    """What a fresh interpreter prints. It must end well, and if `quiet` say nothing on stderr."""
    command = [sys.executable, "-W", "ignore", "-c", textwrap.dedent(text)]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    # ROCm's runtime counts, at any exit, the signals of streams that were never destroyed.
    said = [line for line in ended.stderr.splitlines() if "SharedSignalPool" not in line]
    assert ended.returncode == 0 and not (quiet and said), ended.stderr
    return ended.stdout


@functools.cache
def _library():
    """The runtime that amdrt has loaded."""
    name = {"hip": "libamdhip64.so", "cuda": "libcuda.so"}[BACKEND]
    lines = Path("/proc/self/maps").read_text().splitlines()
    return ctypes.CDLL(next(line.split()[-1] for line in lines if name in line))


def vendor(hip_name, cuda_name, *arguments):
    assert getattr(_library(), hip_name if BACKEND == "hip" else cuda_name)(*arguments) == 0


class ForeignStream:
    """A stream of another library's, on the GPU."""

    def __init__(self, null=False):
        amdrt.current_stream().is_idle()  # Makes the device current.
        self.raw = c_void_p()
        if not null:
            vendor("hipStreamCreateWithFlags", "cuStreamCreate", byref(self.raw), 1)
        self.handle = self.raw.value or 0

    def fill(self, address, value, count):
        arguments = c_void_p(address), value, c_size_t(count), self.raw
        vendor("hipMemsetD32Async", "cuMemsetD32Async", *arguments)

    def copy(self, source, target, nbytes):
        arguments = c_void_p(target), c_void_p(source), c_size_t(nbytes), self.raw
        vendor("hipMemcpyDtoDAsync", "cuMemcpyDtoDAsync_v2", *arguments)

    def lead(self, handle):
        """Makes the stream of this handle wait for this one."""
        event = c_void_p()
        vendor("hipEventCreateWithFlags", "cuEventCreate", byref(event), 2)
        vendor("hipEventRecord", "cuEventRecord", event, self.raw)
        vendor("hipStreamWaitEvent", "cuStreamWaitEvent", c_void_p(handle), event, 0)
        vendor("hipEventDestroy", "cuEventDestroy_v2", event)

    def synchronize(self):
        vendor("hipStreamSynchronize", "cuStreamSynchronize", self.raw)


class Gate:
    """Holds up one stream until it is opened."""

    def __init__(self, module):
        self.module = module
        self.semaphore = (ctypes.c_int64 * 8)()
        assert LIBC.sem_init(self.semaphore, 0, 0) == 0
        self.timer = None

    def block(self, stream):
        wait = ctypes.cast(LIBC.sem_wait, c_void_p)
        if BACKEND == "cpu":
            args = wait.value, ctypes.addressof(self.semaphore)
            self.module.kernel("call")(1, 1, args, stream=stream)
        else:
            handle = c_void_p(stream.handle)
            vendor("hipLaunchHostFunc", "cuLaunchHostFunc", handle, wait, self.semaphore)

    def delay(self, stream):
        """Blocks for long enough that work which fails to wait for the stream overtakes it."""
        self.block(stream)
        self.timer = threading.Timer(0.15, self.open)
        self.timer.start()

    def open(self):
        assert LIBC.sem_post(self.semaphore) == 0
