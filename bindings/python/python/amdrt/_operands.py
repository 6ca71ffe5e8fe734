"""Checks that the numerical functions share."""

from __future__ import annotations

from . import _creation
from ._array import Array
from ._errors import AliasError, InvalidArgumentError
from ._native import Stream
from ._shapes import Shape


def require(*operands: object) -> None:
    """Refuses whatever is not an `Array`."""
    for operand in operands:
        if not isinstance(operand, Array):
            raise TypeError(
                f"expected an amdrt.Array, not {type(operand).__module__}."
                f"{type(operand).__name__}; see amdrt.asarray and amdrt.from_dlpack"
            )


def result(
    out: Array | None,
    like: Array,
    stream: Stream | None,
    shape: Shape | None = None,
    dtype: str | None = None,
) -> Array:
    """`out` once it is checked, or else a new array. It is as `like`, except for what is given."""
    require(like)
    shape = like.shape if shape is None else shape
    dtype = dtype or like._dtype
    if out is None:
        return _creation.allocate(shape, dtype, like.device, stream)
    require(out)
    if out._dtype != dtype:
        raise TypeError(f"out must hold {dtype}, not {out._dtype}")
    if out.shape != shape:
        raise InvalidArgumentError(f"out must have the shape {shape}, not {out.shape}")
    return out


def apart(out: Array, *inputs: Array) -> None:
    """Refuses an overlap, for calls that would otherwise refuse it only in some layouts."""
    if any(map(out._overlaps, inputs)):
        raise AliasError("out overlaps an input; write to a separate array")
