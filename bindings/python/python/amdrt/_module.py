"""`amdrt.Module`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Self, TypeAlias, TypedDict, Unpack

from numpy.typing import DTypeLike

from . import _dtypes, _native
from ._array import Array
from ._native import Device, Kernel

Path: TypeAlias = str | os.PathLike[str]


class Settings(TypedDict, total=False):
    """How a source is compiled."""

    defines: Mapping[str, object]
    headers: Mapping[str, str]
    include_dirs: Sequence[Path]
    options: Sequence[str]
    instantiate: Sequence[str]
    fast_math: bool
    debug: bool


def _complete(settings: Settings) -> dict[str, object]:
    if unknown := settings.keys() - Settings.__optional_keys__:
        raise TypeError(f"Module has no setting {min(unknown)!r}")
    defines = settings.get("defines", {})
    return {
        "include_dirs": (),
        "options": (),
        "instantiate": (),
        "fast_math": False,
        "debug": False,
        **settings,
        "defines": [(k, str(int(v) if isinstance(v, bool) else v)) for k, v in defines.items()],
        "headers": list(settings.get("headers", {}).items()),
    }


class Module:
    """HIP C++ source, compiled for a device or found in the disk cache, and loaded there.

    A `name` that ends in ".cu" makes it CUDA, and one that ends in ".ptx" makes it PTX. The
    settings are `defines` and `headers` (mappings by name), `include_dirs`, compiler `options`,
    the templates to `instantiate` (such as "scale<float>"), `fast_math` and `debug`.

    You vouch for the code, as with `ctypes`: a kernel that leaves its arrays can corrupt others,
    and on the CPU can crash Python.
    """

    def __init__(
        self,
        source: str,
        *,
        name: str = "module.hip",
        device: Device | str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        if not isinstance(source, str):
            raise TypeError("source is text; Module.from_file and Module.load take files")
        self._device = Device(device)
        self._code = _native.Code.compile(self._device, name, source, _complete(settings))

    @classmethod
    def from_file(
        cls, path: Path, *, device: Device | str | None = None, **settings: Unpack[Settings]
    ) -> Self:
        """Compiles a source file. Its folder is searched for headers."""
        module = cls.__new__(cls)
        module._device = Device(device)
        module._code = _native.Code.compile(module._device, path, None, _complete(settings))
        return module

    @classmethod
    def load(cls, binary: bytes | Path, *, device: Device | str | None = None) -> Self:
        """Loads compiled code, such as the output of `amdrt compile`, from bytes or a file."""
        module = cls.__new__(cls)
        module._device = Device(device)
        if isinstance(binary, bytes):
            module._code = _native.Code.from_bytes(module._device, binary)
        else:
            module._code = _native.Code.from_file(module._device, binary)
        return module

    @property
    def device(self) -> Device:
        """The device that the code is loaded on."""
        return self._device

    @property
    def kernel_names(self) -> list[str]:
        """The names that `kernel` takes."""
        return self._code.kernel_names

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return self._code.log

    def kernel(self, name: str) -> Kernel:
        """The kernel of this name."""
        return self._code.kernel(name)

    def variable(self, name: str, dtype: DTypeLike) -> Array:
        """A `__device__` or `__constant__` variable, as an array with one axis."""
        memory, nbytes = self._code.variable(name)
        return Array(memory, "uint8", (nbytes,), None, 0, True).view(_dtypes.name_of(dtype))

    def close(self) -> None:
        """Closes the module and its kernels. Queued work, graphs and variables keep the code."""
        self._code.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<amdrt.Module of {', '.join(self.kernel_names) or 'no kernels'} on {self.device}>"
