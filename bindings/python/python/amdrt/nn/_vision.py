"""Convolution, pooling and batch normalisation of `[batch, channels, rows, columns]`.

Strides decide the order in memory, so NHWC data is an array transposed by `(0, 3, 1, 2)`. A new
result has the order of its input. `engine` insists on the vendor's library or on amdrt's kernels.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from .. import _creation, _native, _operands, _shapes
from .._array import Array
from .._errors import InvalidArgumentError
from .._native import Stream
from .._shapes import Shape

Pair: TypeAlias = int | Sequence[int]
Engine: TypeAlias = Literal["vendor", "builtin"] | None


def _pair(what: str, value: Pair) -> Shape:
    numbers = _shapes.integers(value)
    if len(numbers) not in (1, 2) or min(numbers) < 0:
        raise InvalidArgumentError(f"{what} is one or two integers from 0 up, not {value}")
    return numbers[0], numbers[-1]


def _four_axes(shape: Shape) -> Shape:
    if len(shape) != 4:
        raise InvalidArgumentError(f"images and filters have four axes, not the shape {shape}")
    return shape


def _shape_of(x: Array) -> Shape:
    _operands.require(x)
    return _four_axes(x.shape)


def _images(out: Array | None, like: Array, shape: Sequence[int], stream: Stream | None) -> Array:
    """`out`, or a new array whose channels come last in memory if those of `like` do."""
    n, c, h, w = shape
    if out is None and not like.is_contiguous and like.transpose(0, 2, 3, 1).is_contiguous:
        return _operands.result(None, like, stream, (n, h, w, c)).transpose(0, 3, 1, 2)
    return _operands.result(out, like, stream, (n, c, h, w))


def _dense(vector: Array, stream: Stream | None) -> Array:
    _operands.require(vector)
    return vector.contiguous(stream=stream)


def _convolution(
    stride: Pair, padding: Pair, dilation: Pair, groups: int, tf32: bool, engine: Engine
) -> _native.Convolution:
    pairs = _pair("stride", stride), _pair("padding", padding), _pair("dilation", dilation)
    return _native.Convolution(*pairs, groups, tf32, engine)


def conv2d(
    x: Array,
    weight: Array,
    bias: Array | None = None,
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    groups: int = 1,
    *,
    residual: Array | None = None,
    relu: bool = False,
    tf32: bool = False,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """2-D convolution, as PyTorch defines it. It then adds `bias` and `residual`, and applies ReLU.

    `weight` is `[filters, channels / groups, rows, columns]`.
    """
    options = _convolution(stride, padding, dilation, groups, tf32, engine)
    out = _images(out, x, options.output_shape(_shape_of(x), _shape_of(weight)), stream)
    if residual is not None and _shape_of(residual) == out.shape and residual._steps != out._steps:
        # The library takes a residual that is laid out as the output is.
        span = sum((n - 1) * step for n, step in zip(out.shape, out._steps, strict=True)) + 1
        moved = _creation.allocate((span,), residual._dtype, residual.device, stream)
        moved = moved._view(out.shape, out._steps)
        moved.copy_from(residual, stream=stream)
        residual = moved
    options.forward(
        x, weight, None if bias is None else _dense(bias, stream), residual, relu, out, stream
    )
    return out


def conv2d_backward_data(
    grad: Array,
    weight: Array,
    input_shape: Sequence[int],
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    groups: int = 1,
    *,
    tf32: bool = False,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The gradient of `conv2d` with respect to its input, which is also a transposed convolution."""
    _shape_of(grad)
    out = _images(out, grad, _four_axes(_shapes.sizes(input_shape)), stream)
    _convolution(stride, padding, dilation, groups, tf32, engine).backward(
        False, grad, weight, out, stream
    )
    return out


def conv2d_backward_weights(
    x: Array,
    grad: Array,
    weight_shape: Sequence[int],
    stride: Pair = 1,
    padding: Pair = 0,
    dilation: Pair = 1,
    groups: int = 1,
    *,
    tf32: bool = False,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The gradient of `conv2d` with respect to its weight, summed over the batch."""
    _shape_of(x)
    out = _images(out, x, _four_axes(_shapes.sizes(weight_shape)), stream)
    _convolution(stride, padding, dilation, groups, tf32, engine).backward(
        True, x, grad, out, stream
    )
    return out


def _pool(
    x: Array,
    sizes: tuple[Pair | None, Pair | None, Pair],
    flags: tuple[bool, bool],
    average: bool,
    engine: Engine,
    out: Array | None,
    stream: Stream | None,
) -> Array:
    shape, (kernel_size, stride, padding) = _shape_of(x), sizes
    window = shape[2:] if kernel_size is None else _pair("kernel_size", kernel_size)
    step = window if stride is None else _pair("stride", stride)
    options = _native.Pooling(window, step, _pair("padding", padding), *flags, engine)
    out = _images(out, x, options.output_shape(shape), stream)
    options.run(x, average, out, stream)
    return out


def max_pool2d(
    x: Array,
    kernel_size: Pair | None,
    stride: Pair | None = None,
    padding: Pair = 0,
    *,
    ceil_mode: bool = False,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The greatest value in each window, as PyTorch defines it. A size of None is the whole image."""
    return _pool(x, (kernel_size, stride, padding), (ceil_mode, True), False, engine, out, stream)


def avg_pool2d(
    x: Array,
    kernel_size: Pair | None,
    stride: Pair | None = None,
    padding: Pair = 0,
    *,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """The mean of each window, as PyTorch defines it. A size of None is the whole image."""
    flags = (ceil_mode, count_include_pad)
    return _pool(x, (kernel_size, stride, padding), flags, True, engine, out, stream)


def _affine(
    x: Array, weight: Array | None, bias: Array | None, stream: Stream | None
) -> tuple[Array, Array]:
    def vector(given: Array | None, default: float) -> Array:
        if given is None:
            return _creation.full(_shape_of(x)[1], default, device=x.device, stream=stream)
        return _dense(given, stream)

    return vector(weight, 1.0), vector(bias, 0.0)


def batch_norm(
    x: Array,
    mean: Array,
    variance: Array,
    weight: Array | None = None,
    bias: Array | None = None,
    *,
    eps: float = 1e-5,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> Array:
    """Batch normalisation for inference. The four vectors are float32, whatever `x` holds."""
    out = _images(out, x, _shape_of(x), stream)
    statistics = _dense(mean, stream), _dense(variance, stream)
    _native.batch_norm(x, *_affine(x, weight, bias, stream), *statistics, eps, engine, out, stream)
    return out


def batch_norm_training(
    x: Array,
    running_mean: Array | None = None,
    running_variance: Array | None = None,
    weight: Array | None = None,
    bias: Array | None = None,
    *,
    momentum: float = 0.1,
    eps: float = 1e-5,
    engine: Engine = None,
    out: Array | None = None,
    stream: Stream | None = None,
) -> tuple[Array, Array, Array]:
    """Normalises by the batch's own statistics, and moves the running ones towards them, in place.

    It returns the result, the batch's mean, and `1 / sqrt(variance + eps)`.
    """
    if (running_mean is None) != (running_variance is None):
        raise TypeError("running_mean and running_variance are given together")
    out = _images(out, x, _shape_of(x), stream)
    make = _creation.empty if x.size else _creation.zeros
    mean, inverse = (make(x.shape[1], device=x.device, stream=stream) for _ in range(2))
    vectors = (*_affine(x, weight, bias, stream), running_mean, running_variance, mean, inverse)
    _native.batch_norm_training(x, *vectors, momentum, eps, engine, out, stream)
    return out, mean, inverse
