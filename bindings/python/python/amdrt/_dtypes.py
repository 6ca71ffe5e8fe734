"""The NumPy dtypes that an array can hold."""

from typing import Any, TypeAlias

import ml_dtypes
import numpy as np
from numpy.typing import DTypeLike

DType: TypeAlias = np.dtype[Any]

bfloat16: DType = np.dtype(ml_dtypes.bfloat16)

_INTEGERS = [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]
_OTHERS = ["bool", "float16", "float32", "float64", "complex64", "complex128"]
BY_NAME: dict[str, DType] = {name: np.dtype(name) for name in _INTEGERS + _OTHERS}
BY_NAME["bfloat16"] = bfloat16
_NAMES: dict[DType, str] = {dtype: name for name, dtype in BY_NAME.items()}
_OF_NUMBERS = ((bool, "bool"), (int, "int64"), (complex, "complex64"))

# What the neural operators compute on.
NEURAL = ("float32", "float16", "bfloat16")
COMPLEX_PARTS = {"complex64": "float32", "complex128": "float64"}


def name_of(dtype: DTypeLike) -> str:
    """The name of a supported dtype, whatever its byte order."""
    if isinstance(dtype, str) and dtype in BY_NAME:
        return dtype
    given = np.dtype(dtype)
    name = _NAMES.get(given if given.isnative else given.newbyteorder("="))
    if name is None:
        raise TypeError(f"an array cannot hold {given}; its dtypes are {', '.join(BY_NAME)}")
    return name


def name_for(value: complex | np.generic) -> str:
    """The dtype of a number that comes without one."""
    if not isinstance(value, np.generic):
        for kind, name in _OF_NUMBERS:
            if isinstance(value, kind):
                return name
    return name_of(getattr(value, "dtype", "float32"))
