"""Neural operators on float32, float16 and bfloat16 arrays. They compute in float32.

The arrays of one call have one dtype, any strides, and at most six axes. There is no autograd.
"""

from ._elementwise import (
    add,
    divide,
    gelu,
    maximum,
    minimum,
    multiply,
    relu,
    sigmoid,
    silu,
    subtract,
    swiglu,
    tanh,
)
from ._rows import argmax, layer_norm, log_softmax, mean, rms_norm, softmax, top_k
from ._transformer import Rope, add_positions, advance, append, attention, embedding, linear
from ._vision import (
    avg_pool2d,
    batch_norm,
    batch_norm_training,
    conv2d,
    conv2d_backward_data,
    conv2d_backward_weights,
    max_pool2d,
)

__all__ = [
    "Rope",
    "add",
    "add_positions",
    "advance",
    "append",
    "argmax",
    "attention",
    "avg_pool2d",
    "batch_norm",
    "batch_norm_training",
    "conv2d",
    "conv2d_backward_data",
    "conv2d_backward_weights",
    "divide",
    "embedding",
    "gelu",
    "layer_norm",
    "linear",
    "log_softmax",
    "max_pool2d",
    "maximum",
    "mean",
    "minimum",
    "multiply",
    "relu",
    "rms_norm",
    "sigmoid",
    "silu",
    "softmax",
    "subtract",
    "swiglu",
    "tanh",
    "top_k",
]
