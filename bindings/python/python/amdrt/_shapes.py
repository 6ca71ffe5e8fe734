"""The arithmetic of shapes and strides. Strides count elements."""

import math
import operator
from collections.abc import Iterable, Sequence
from types import EllipsisType
from typing import SupportsIndex, TypeAlias

import numpy as np

from ._errors import InvalidArgumentError

Shape: TypeAlias = tuple[int, ...]
ShapeLike: TypeAlias = SupportsIndex | Sequence[SupportsIndex]
AxisIndex: TypeAlias = SupportsIndex | slice | EllipsisType | None
Index: TypeAlias = AxisIndex | tuple[AxisIndex, ...]

_LARGEST = 2**63 - 1


def integers(numbers: ShapeLike) -> Shape:
    """One integer, or several, as a tuple."""
    if isinstance(numbers, (tuple, list)):
        return tuple(map(operator.index, numbers))
    if isinstance(numbers, Iterable) and getattr(numbers, "ndim", 1) > 0:
        return tuple(map(operator.index, numbers))
    return (operator.index(numbers),)  # type: ignore[arg-type]


def sizes(shape: ShapeLike) -> Shape:
    """A shape whose sizes are valid."""
    result = integers(shape)
    if result and (min(result) < 0 or max(result) > _LARGEST):
        raise InvalidArgumentError(f"the shape {result} has a size that is negative or too large")
    return result


def axis_number(axis: SupportsIndex, ndim: int) -> int:
    """An axis, counted from the first even if it is given from the last."""
    number = operator.index(axis)
    if not -ndim <= number < ndim:
        raise InvalidArgumentError(f"an array of {ndim} axes has no axis {number}")
    return number % ndim


def infer(shape: ShapeLike, size: int) -> Shape:
    """`shape` for `size` elements, with its -1 filled in."""
    given = integers(shape)
    known = math.prod(n for n in given if n != -1)
    result = given
    if given.count(-1) == 1 and known > 0:
        result = tuple(size // known if n == -1 else n for n in given)
    if math.prod(result) != size or any(n < 0 for n in result):
        raise InvalidArgumentError(f"{size} elements cannot have the shape {given}")
    return sizes(result)


def restride(shape: Shape, steps: Shape, new: Shape) -> Shape | None:
    """The strides that show the same elements, of which there are some, in the shape `new`."""
    old = [(size, step) for size, step in zip(shape, steps, strict=True) if size != 1]
    run, stride = 1, 1
    result: list[int] = []
    # From the innermost axis out, each new axis is cut from a run of evenly spaced elements.
    for size in reversed(new):
        while run % size:
            more, step = old.pop()
            if run == 1:
                run, stride = more, step
            elif step == run * stride:
                run *= more
            else:
                return None
        result.append(stride if size > 1 else 0)
        run, stride = run // size, stride * size
    return tuple(reversed(result))


def broadcast(*shapes: Shape) -> Shape:
    """The shape that NumPy's broadcasting gives."""
    result = [1] * max(map(len, shapes))
    for shape in shapes:
        for axis, size in enumerate(shape, -len(shape)):
            if result[axis] == 1:
                result[axis] = size
            elif size not in (1, result[axis]):
                listed = " and ".join(map(str, shapes))
                raise InvalidArgumentError(f"the shapes {listed} do not broadcast together")
    return tuple(result)


def spread(shape: Shape, steps: Shape, new: Shape) -> Shape:
    """The strides that repeat elements to fill the shape `new`."""
    added = len(new) - len(shape)
    if added < 0 or any(n not in (1, m) for n, m in zip(shape, new[added:], strict=True)):
        raise InvalidArgumentError(f"the shape {shape} does not broadcast to {new}")
    return (0,) * added + tuple(0 if n == 1 else s for n, s in zip(shape, steps, strict=True))


def select(shape: Shape, steps: Shape, index: Index) -> tuple[Shape, Shape, int]:
    """The shape, strides and offset that NumPy's basic indexing gives."""
    parts = list(index) if isinstance(index, tuple) else [index]
    ellipses = sum(part is ... for part in parts)
    spare = len(shape) - sum(part is not None for part in parts) + ellipses
    if ellipses > 1:
        raise IndexError("an index has at most one ellipsis")
    if spare < 0:
        raise IndexError(f"too many indices for an array of shape {shape}")
    axes: list[tuple[int, int]] = []
    axis = offset = 0
    for part in parts if ellipses else [*parts, ...]:
        if part is None:
            axes.append((1, 0))
        elif isinstance(part, EllipsisType):
            axes += zip(shape[axis : axis + spare], steps[axis : axis + spare], strict=True)
            axis += spare
        elif isinstance(part, slice):
            kept = range(shape[axis])[part]
            if kept.step < 0 and len(kept) > 1:
                raise IndexError("a slice of a device array cannot step backwards")
            axes.append((len(kept), steps[axis] * kept.step if len(kept) > 1 else 0))
            offset += steps[axis] * kept.start if kept else 0
            axis += 1
        else:
            offset += steps[axis] * _position(part, axis, shape[axis])
            axis += 1
    return tuple(size for size, _ in axes), tuple(step for _, step in axes), offset


def _position(index: SupportsIndex, axis: int, size: int) -> int:
    is_array = getattr(index, "ndim", 0) > 0
    if isinstance(index, (bool, np.bool_)) or is_array or not hasattr(index, "__index__"):
        raise IndexError(f"indices are integers, slices, ... and None, not {type(index).__name__}")
    position = operator.index(index)
    if not -size <= position < size:
        raise IndexError(f"index {position} is outside axis {axis}, of size {size}")
    return position % size
