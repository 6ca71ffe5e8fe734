"""Convolution, pooling and batch normalisation against NumPy."""

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import amdrt
from amdrt import nn
from support import assert_close, random


def windows(x, size, stride, padding, value=0.0):
    padded = np.pad(x, [(0, 0), (0, 0), *((p, p) for p in padding)], constant_values=value)
    return sliding_window_view(padded, size, (2, 3))[:, :, :: stride[0], :: stride[1]]


def conv(x, weight, stride=(1, 1), padding=(0, 0)):
    return np.einsum("ncyxij,fcij->nfyx", windows(x, weight.shape[2:], stride, padding), weight)


@pytest.mark.parametrize(
    ("dtype", "engine"), [("float32", None), ("float16", "builtin"), ("bfloat16", "builtin")]
)
def test_convolution(rng, dtype, engine):
    (x, x0), (w, w0), (b, b0) = (random(rng, s, dtype) for s in [(2, 3, 6, 5), (4, 3, 3, 2), 4])
    found = nn.conv2d(x, w, b, (2, 1), (1, 0), engine=engine)
    assert_close(found, conv(x0, w0, (2, 1), (1, 0)) + b0[:, None, None], dtype)


def test_groups_dilation_and_a_residual_with_channels_last(rng):
    (x, x0), (w, w0), (r, r0) = (random(rng, s) for s in [(1, 5, 5, 2), (2, 1, 2, 2), (1, 2, 3, 3)])
    x, x0 = x.transpose(0, 3, 1, 2), x0.transpose(0, 3, 1, 2)
    found = nn.conv2d(x, w, dilation=2, groups=2, residual=r, relu=True, engine="builtin")
    dilated = np.zeros((2, 2, 3, 3))
    dilated[[0, 1], [0, 1], ::2, ::2] = w0[:, 0]
    assert_close(found, np.maximum(conv(x0, dilated) + r0, 0))
    assert found.transpose(0, 2, 3, 1).is_contiguous


def test_gradients(rng):
    (x, x0), (w, w0), (g, g0) = (random(rng, s) for s in [(2, 2, 4, 4), (3, 2, 3, 3), (2, 3, 2, 2)])
    of_input = conv(g0, w0[:, :, ::-1, ::-1].swapaxes(0, 1), padding=(2, 2))
    of_weight = conv(x0.swapaxes(0, 1), g0.swapaxes(0, 1)).swapaxes(0, 1)
    assert_close(nn.conv2d_backward_data(g, w, x.shape, engine="builtin"), of_input)
    assert_close(nn.conv2d_backward_weights(x, g, w.shape, engine="builtin"), of_weight)


def test_pooling(rng):
    x, x0 = random(rng, (2, 2, 5, 6))
    seen = windows(x0, (3, 3), (2, 2), (1, 1), np.nan)
    assert_close(nn.max_pool2d(x, 3, 2, 1), np.nanmax(seen, (4, 5)))
    found = nn.avg_pool2d(x, 3, 2, 1, count_include_pad=False, engine="builtin")
    assert_close(found, np.nanmean(seen, (4, 5)))
    assert_close(nn.avg_pool2d(x, None, engine="builtin"), x0.mean((2, 3), keepdims=True))
    assert nn.max_pool2d(x, 2, ceil_mode=True).shape == (2, 2, 3, 3)


def test_batch_norm(rng):
    (x, x0), (w, w0), (b, b0) = (random(rng, s) for s in [(3, 2, 2, 2), 2, 2])
    channels = x0.transpose(0, 2, 3, 1)
    mean0, variance0 = channels.mean((0, 1, 2)), channels.var((0, 1, 2))
    normal = (channels - mean0) / np.sqrt(variance0 + 1e-5)
    running = amdrt.zeros((2, 2))
    y, mean, inverse = nn.batch_norm_training(x, *running, w, b, momentum=0.5, engine="builtin")
    assert_close(y, (normal * w0 + b0).transpose(0, 3, 1, 2))
    assert_close(inverse, (variance0 + 1e-5) ** -0.5)
    assert_close(running, np.stack([mean0, variance0 * 12 / 11]) / 2)
    y = nn.batch_norm(x, mean, amdrt.asarray(variance0, "float32"), engine="builtin")
    assert_close(y, normal.transpose(0, 3, 1, 2))


def test_bad_geometry_is_refused():
    x, w = amdrt.ones((1, 2, 3, 3)), amdrt.ones((2, 2, 1, 1))
    for call in (
        lambda: nn.conv2d(x[0], w),
        lambda: nn.conv2d(x, w, stride=0),
        lambda: nn.conv2d(x, w, padding=-1),
        lambda: nn.conv2d(x, w, groups=2),
        lambda: nn.conv2d(x, w, engine="fast"),
        lambda: nn.conv2d(x, w, out=x),
        lambda: nn.max_pool2d(x, 4),
    ):
        with pytest.raises(amdrt.InvalidArgumentError):
            call()
