"""`amdrt.Array`."""

from __future__ import annotations

import operator
from collections.abc import Iterator
from typing import Any, Self, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _dtypes, _native, _shapes
from ._errors import InvalidArgumentError
from ._native import Device, Stream
from ._shapes import Index, Shape, ShapeLike


class Array(_native.Array):
    """An n-dimensional array in a device's memory.

    It comes from `asarray`, `from_dlpack`, `empty`, `zeros`, `ones` or `full`. Indexing,
    transposing and most reshaping give views of the same memory. `with array:` closes it at the end.
    """

    __slots__ = ("__weakref__",)
    # Makes NumPy's scalars leave `2.0 * array` to us, instead of copying the array to the host.
    __array_priority__ = 100

    @property
    def dtype(self) -> _dtypes.DType:
        """The NumPy dtype of the elements."""
        return _dtypes.BY_NAME[self._dtype]

    @property
    def strides(self) -> Shape:
        """The distance between neighbours along each axis, in bytes."""
        return tuple(step * self.itemsize for step in self._steps)

    @property
    def nbytes(self) -> int:
        """The bytes in the elements."""
        return self.size * self.itemsize

    @property
    def closed(self) -> bool:
        """Whether this array, or another view of its memory, has been closed."""
        return self._memory.closed

    def close(self) -> None:
        """Lets go of the memory, for every view of it.

        Queued work, graphs and DLPack's consumers keep it for as long as they need it.
        """
        self._memory.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Views.

    def _view(
        self, shape: Shape, steps: Shape | None, skip: int = 0, writable: bool = True
    ) -> Array:
        offset = self._offset + skip * self.itemsize
        return Array(self._memory, self._dtype, shape, steps, offset, writable and self.is_writable)

    def __getitem__(self, index: Index) -> Array:
        return self._view(*_shapes.select(self.shape, self._steps, index))

    def reshape(self, *shape: ShapeLike, stream: Stream | None = None) -> Array:
        """The same elements in another shape, of which one size may be -1.

        As in NumPy, it is a view where strides allow that, and otherwise a copy.
        """
        new = _shapes.infer(_unpack(shape), self.size)
        if self.is_contiguous:
            return self._view(new, None)
        steps = _shapes.restride(self.shape, self._steps, new)
        return (
            self._view(new, steps) if steps is not None else self.copy(stream=stream).reshape(new)
        )

    def transpose(self, *axes: ShapeLike) -> Array:
        """A view whose axis `i` is axis `axes[i]` of this. With none, the axes are reversed."""
        shape, steps = self.shape, self._steps
        if not axes:
            return self._view(shape[::-1], steps[::-1])
        order = [_shapes.axis_number(axis, self.ndim) for axis in _unpack(axes)]
        if sorted(order) != list(range(self.ndim)):
            raise InvalidArgumentError(f"{order} does not name each of {self.ndim} axes once")
        return self._view(tuple(shape[i] for i in order), tuple(steps[i] for i in order))

    def swapaxes(self, first: SupportsIndex, second: SupportsIndex) -> Array:
        """A view with two axes exchanged."""
        i, j = (_shapes.axis_number(axis, self.ndim) for axis in (first, second))
        order = list(range(self.ndim))
        order[i], order[j] = j, i
        return self if i == j else self.transpose(order)

    @property
    def T(self) -> Array:
        """A view with the axes reversed."""
        return self.transpose()

    @property
    def mT(self) -> Array:
        """A view with the last two axes exchanged."""
        return self.swapaxes(-2, -1)

    def broadcast_to(self, shape: ShapeLike) -> Array:
        """A read-only view that repeats elements to fill `shape`."""
        new = _shapes.sizes(shape)
        return self._view(new, _shapes.spread(self.shape, self._steps, new), writable=False)

    def readonly(self) -> Array:
        """A view that cannot be written."""
        return self._view(self.shape, self._steps, writable=False)

    def view(self, dtype: DTypeLike) -> Array:
        """The same bytes as another dtype. One of another size changes the last axis."""
        name = _dtypes.name_of(dtype)
        if not np.dtype(dtype).isnative:
            raise TypeError("a device array cannot be seen in another byte order")
        shape, steps, size = self.shape, self._steps, _dtypes.BY_NAME[name].itemsize
        if size != self.itemsize:
            if not shape or steps[-1] != 1:
                raise InvalidArgumentError(
                    "the last axis must be contiguous to change the itemsize"
                )
            outer = [s if n > 1 else 0 for n, s in zip(shape[:-1], self.strides, strict=False)]
            row = shape[-1] * self.itemsize
            if any(length % size for length in (row, *outer)):
                raise InvalidArgumentError(f"the array's rows do not divide into {name}")
            shape, steps = (*shape[:-1], row // size), (*(s // size for s in outer), 1)
        return Array(self._memory, name, shape, steps, self._offset, self.is_writable)

    # Copies.

    def copy(self, *, stream: Stream | None = None) -> Array:
        """A contiguous copy."""
        return self.astype(self._dtype, stream=stream)

    def contiguous(self, *, stream: Stream | None = None) -> Array:
        """This array if it is contiguous, and otherwise a copy that is."""
        return self if self.is_contiguous else self.copy(stream=stream)

    def astype(self, dtype: DTypeLike, *, copy: bool = True, stream: Stream | None = None) -> Array:
        """A contiguous copy in another dtype. With `copy=False`, this array if it has that dtype.

        A NaN, or a float outside an integer dtype's range, gives a value that depends on the device.
        """
        name = _dtypes.name_of(dtype)
        if name == self._dtype and not copy:
            return self
        result = _creation.allocate(self.shape, name, self.device, stream)
        _copying.convert(self, result, stream)
        return result

    def to(self, device: Device | str) -> Array:
        """This array if it is on `device`, and otherwise a copy there, made through the host."""
        target = Device(device)
        return self if target == self.device else _creation.asarray(self.numpy(), device=target)

    def fill(self, value: complex | np.generic, *, stream: Stream | None = None) -> None:
        """Sets every element to `value`."""
        _copying.fill(self, value, stream)

    def copy_from(self, source: Array | ArrayLike, *, stream: Stream | None = None) -> None:
        """Sets the elements to those of `source`, broadcast and converted as NumPy would.

        Data on the host has been read when this returns.
        """
        _copying.assign(source, self, stream)

    def __setitem__(self, index: Index, source: Array | ArrayLike) -> None:
        _copying.assign(source, self[index], None)

    def numpy(
        self, *, out: NDArray[Any] | None = None, stream: Stream | None = None
    ) -> NDArray[Any]:
        """Waits for the work that writes this array, and copies it to a NumPy array, or to `out`."""
        return _copying.download(self, out, stream)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a device array reaches NumPy by a copy, or by numpy.from_dlpack")
        return np.asarray(self.numpy(), dtype)

    def item(self) -> Any:
        """The one element, as a Python number."""
        if self.size != 1:
            raise InvalidArgumentError(f"an array of {self.size} elements is not one number")
        return self.numpy().item()

    def tolist(self) -> Any:
        """The elements, as nested lists."""
        return self.numpy().tolist()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self.item())

    def __float__(self) -> float:
        return float(self.item())

    def __complex__(self) -> complex:
        return complex(self.item())

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[Any, ...]:
        return _creation.asarray, (self.numpy(),)

    # DLPack.

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.device_code(self.device)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return _dlpack.export(self, stream, max_version, dl_device, copy)

    # Operators.

    def __matmul__(self, other: Array) -> Array:
        return _products.matmul(self, other)

    def __add__(self, other: Array | float) -> Array:
        return _elementwise.add(self, other)

    def __sub__(self, other: Array | float) -> Array:
        return _elementwise.subtract(self, other)

    def __mul__(self, other: Array | float) -> Array:
        return _elementwise.multiply(self, other)

    def __truediv__(self, other: Array | float) -> Array:
        return _elementwise.divide(self, other)

    def __radd__(self, other: float) -> Array:
        return _elementwise.add(other, self)

    def __rsub__(self, other: float) -> Array:
        return _elementwise.subtract(other, self)

    def __rmul__(self, other: float) -> Array:
        return _elementwise.multiply(other, self)

    def __rtruediv__(self, other: float) -> Array:
        return _elementwise.divide(other, self)

    def __iadd__(self, other: Array | float) -> Self:
        _elementwise.add(self, other, out=self)
        return self

    def __isub__(self, other: Array | float) -> Self:
        _elementwise.subtract(self, other, out=self)
        return self

    def __imul__(self, other: Array | float) -> Self:
        _elementwise.multiply(self, other, out=self)
        return self

    def __itruediv__(self, other: Array | float) -> Self:
        _elementwise.divide(self, other, out=self)
        return self

    def __imatmul__(self, other: Array) -> Self:
        product = _products.matmul(self, other)
        _operands.result(self, product, None).copy_from(product)
        return self

    def __neg__(self) -> Array:
        return _elementwise.multiply(self, -1.0)

    def __eq__(self, other: object) -> bool:
        if other is None:
            return False
        # Comparing identities would pass for an answer.
        raise TypeError("device arrays cannot be compared; compare `array.numpy()`")

    __hash__ = None  # type: ignore[assignment]

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("an array with no axes has no length")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        state = ", closed" if self.closed else ""
        return f"<amdrt.Array {self.shape} of {self._dtype} on {self.device}{state}>"


def _unpack(arguments: tuple[Any, ...]) -> Shape:
    """Integers that were passed one by one, or as one sequence."""
    if len(arguments) == 1:
        return _shapes.integers(arguments[0])
    return tuple(map(operator.index, arguments))


# These make arrays, so they come after the class.
from . import _copying, _creation, _dlpack, _operands, _products
from .nn import _elementwise
