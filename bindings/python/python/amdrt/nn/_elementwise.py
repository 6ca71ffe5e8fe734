"""Operators that work element by element, with NumPy's broadcasting. `out` may be an input."""

from __future__ import annotations

import numbers
from typing import Literal, TypeAlias

from .. import _copying, _creation, _dtypes, _native, _operands, _shapes
from .._array import Array
from .._errors import InvalidArgumentError
from .._native import Stream

Activation: TypeAlias = Literal["relu", "gelu", "gelu_tanh", "silu", "sigmoid", "tanh"]


def _activate(x: Array, name: Activation | None, out: Array | None, stream: Stream | None) -> Array:
    y = _operands.result(out, x, stream)
    _native.activate(None if out is not None and _copying.is_same(x, y) else x, name, y, stream)
    return y


def _as_array(operand: Array | float, like: Array, stream: Stream | None) -> Array:
    if like._dtype not in _dtypes.NEURAL:
        raise TypeError(
            f"arithmetic takes float32, float16 or bfloat16, not {like._dtype}; "
            "convert it with astype"
        )
    if isinstance(operand, numbers.Real) or type(operand) is like.dtype.type:
        return _creation.full((), float(operand), like._dtype, device=like.device, stream=stream)
    _operands.require(operand)
    return operand  # type: ignore[return-value]


def _combine(
    left: Array | float,
    operation: str,
    right: Array | float,
    activation: Activation | None,
    out: Array | None,
    stream: Stream | None,
) -> Array:
    if isinstance(left, Array):
        a, b = left, _as_array(right, left, stream)
    elif isinstance(right, Array):
        a, b = _as_array(left, right, stream), right
    else:
        raise TypeError(f"{operation} takes at least one amdrt.Array")
    shape = a.shape if a.shape == b.shape else _shapes.broadcast(a.shape, b.shape)
    y = _operands.result(out, a, stream, shape)
    if out is not None and _copying.is_same(b, y):
        b = b.copy(stream=stream)
    in_place = out is not None and _copying.is_same(a, y)
    _native.combine(None if in_place else a, operation, b, activation, y, stream)
    return y


def swiglu(
    gate: Array, up: Array, *, out: Array | None = None, stream: Stream | None = None
) -> Array:
    """`silu(gate) * up`. The inputs can be the halves of one projection, and neither can be `out`."""
    _operands.require(gate, up)
    out = _operands.result(out, gate, stream, _shapes.broadcast(gate.shape, up.shape))
    _native.swiglu(gate, up, out, stream)
    return out


def gelu(
    x: Array,
    *,
    approximate: Literal["none", "tanh"] = "none",
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """GELU, by the error function or, as in GPT-2, by tanh."""
    if approximate not in ("none", "tanh"):
        raise InvalidArgumentError(f'approximate is "none" or "tanh", not {approximate!r}')
    return _activate(x, "gelu" if approximate == "none" else "gelu_tanh", out, stream)


def relu(x: Array, *, out: Array | None = None, stream: Stream | None = None) -> Array:
    """`max(x, 0)`."""
    return _activate(x, "relu", out, stream)


def silu(x: Array, *, out: Array | None = None, stream: Stream | None = None) -> Array:
    """`x / (1 + exp(-x))`."""
    return _activate(x, "silu", out, stream)


def sigmoid(x: Array, *, out: Array | None = None, stream: Stream | None = None) -> Array:
    """`1 / (1 + exp(-x))`."""
    return _activate(x, "sigmoid", out, stream)


def tanh(x: Array, *, out: Array | None = None, stream: Stream | None = None) -> Array:
    """The hyperbolic tangent."""
    return _activate(x, "tanh", out, stream)


def add(
    a: Array | float,
    b: Array | float,
    *,
    activation: Activation | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(a + b)`."""
    return _combine(a, "add", b, activation, out, stream)


def subtract(
    a: Array | float,
    b: Array | float,
    *,
    activation: Activation | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(a - b)`."""
    return _combine(a, "subtract", b, activation, out, stream)


def multiply(
    a: Array | float,
    b: Array | float,
    *,
    activation: Activation | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(a * b)`."""
    return _combine(a, "multiply", b, activation, out, stream)


def divide(
    a: Array | float,
    b: Array | float,
    *,
    activation: Activation | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(a / b)`."""
    return _combine(a, "divide", b, activation, out, stream)


def minimum(
    a: Array | float,
    b: Array | float,
    *,
    activation: Activation | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(min(a, b))`."""
    return _combine(a, "minimum", b, activation, out, stream)


def maximum(
    a: Array | float,
    b: Array | float,
    *,
    activation: Activation | None = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """`activation(max(a, b))`."""
    return _combine(a, "maximum", b, activation, out, stream)
