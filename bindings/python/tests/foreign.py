"""A producer and a consumer of DLPack that share no code with amdrt."""

import ctypes as c
import weakref

import numpy as np

import amdrt
from support import BACKEND, vendor

DEVICE = ({"cpu": 1, "cuda": 2, "hip": 10}[BACKEND], amdrt.Device().ordinal * (BACKEND != "cpu"))
NAMES = {False: b"dltensor", True: b"dltensor_versioned"}
USED_NAMES = {False: b"used_dltensor", True: b"used_dltensor_versioned"}
Deleter = c.CFUNCTYPE(None, c.c_void_p)


class Tensor(c.Structure):
    _fields_ = (
        ("data", c.c_void_p),
        ("device", c.c_int32 * 2),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    )


class Legacy(c.Structure):
    _fields_ = (("tensor", Tensor), ("context", c.c_void_p), ("deleter", Deleter))


class Versioned(c.Structure):
    _fields_ = (
        ("version", c.c_uint32 * 2),
        ("context", c.c_void_p),
        ("deleter", Deleter),
        ("flags", c.c_uint64),
        ("tensor", Tensor),
    )


def _api(name, result, *parameters):
    return c.PYFUNCTYPE(result, *parameters)((name, c.pythonapi))


_new = _api("PyCapsule_New", c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
_pointer = _api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
_rename = _api("PyCapsule_SetName", c.c_int, c.py_object, c.c_char_p)
_name = _api("PyCapsule_GetName", c.c_char_p, c.py_object)

# Every producer and what it has handed out, since a deleter may be called after its test.
_KEPT = []


class Memory:
    """int32s that amdrt did not allocate."""

    def __init__(self, values):
        self.host = np.array(values, np.int32)
        self.address = self.host.ctypes.data
        if BACKEND != "cpu":
            amdrt.current_stream().is_idle()  # Makes the device current.
            address, size = c.c_void_p(), c.c_size_t(self.host.nbytes)
            vendor("hipMalloc", "cuMemAlloc_v2", c.byref(address), size)
            vendor("hipMemcpyHtoD", "cuMemcpyHtoD_v2", address, c.c_void_p(self.address), size)
            vendor("hipStreamSynchronize", "cuStreamSynchronize", None)
            self.address = address.value
            weakref.finalize(self, vendor, "hipFree", "cuMemFree_v2", address).atexit = False

    def read(self):
        if BACKEND != "cpu":
            ends = c.c_void_p(self.host.ctypes.data), c.c_void_p(self.address)
            vendor("hipMemcpyDtoH", "cuMemcpyDtoH_v2", *ends, c.c_size_t(self.host.nbytes))
        return self.host.tolist()


class Producer:
    """Offers int32s at `memory.address`. `fields` replace those of the tensor."""

    def __init__(self, memory, shape, strides=None, *, version=(1, 0), flags=0, **fields):
        self.memory, self.version, self.flags = memory, version, flags
        self.stream, self.on_delete, self.deleted = None, None, 0
        self.tensor = Tensor(memory.address, DEVICE, len(shape), 0, 32, 1)
        self.tensor.shape = (c.c_int64 * len(shape))(*shape)
        if strides is not None:
            self.tensor.strides = (c.c_int64 * len(strides))(*strides)
        for name, value in fields.items():
            setattr(self.tensor, name, value)

    def __dlpack_device__(self):
        return DEVICE

    def __dlpack__(self, stream=None, **options):
        if options and self.version is None:
            raise TypeError("a producer from before DLPack 1.0 takes only a stream")
        if self.stream is not None:
            self.stream.lead(stream)
        deleter = Deleter(self._delete)
        if self.version is None:
            managed = Legacy(self.tensor, None, deleter)
        else:
            managed = Versioned(self.version, None, deleter, self.flags, self.tensor)
        _KEPT.append((self, managed))
        return _new(c.addressof(managed), NAMES[self.version is not None], None)

    def _delete(self, _):
        self.deleted += 1
        if self.on_delete is not None:
            self.on_delete()


class Consumer:
    """Takes over the tensor of a capsule."""

    def __init__(self, capsule):
        self.versioned = _name(capsule) == NAMES[True]
        address = _pointer(capsule, NAMES[self.versioned])
        _rename(capsule, USED_NAMES[self.versioned])
        self.managed = (Versioned if self.versioned else Legacy).from_address(address)
        self.tensor = self.managed.tensor
        self.address = (self.tensor.data or 0) + self.tensor.byte_offset

    def delete(self):
        """Calls the deleter, without the GIL."""
        self.managed.deleter(c.addressof(self.managed))
