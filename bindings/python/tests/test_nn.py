"""The operators by element and by row, and those of a transformer, against NumPy."""

import math

import numpy as np
import pytest

import amdrt
from amdrt import nn
from support import assert_close, assert_same, random

FLOATS = pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])


def softmax(x, axis=-1):
    powers = np.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def rms(x):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-5)


def layer(x):
    return rms(x - x.mean(-1, keepdims=True))


def attention(q, k, v, seen, scale=None):
    k, v = (np.repeat(x, q.shape[2] // x.shape[2], 2) for x in (k, v))
    scores = np.einsum("bqhd,bkhd->bhqk", q, k) * (scale or q.shape[-1] ** -0.5)
    return np.einsum("bhqk,bkhd->bqhd", softmax(np.where(seen, scores, -np.inf)), v)


def test_activations(rng):
    x, x0 = random(rng, (3, 8))
    assert_close(nn.relu(x), np.maximum(x0, 0))
    assert_close(nn.silu(x), x0 * sigmoid(x0))
    assert_close(nn.sigmoid(x), sigmoid(x0))
    assert_close(nn.gelu(x), x0 / 2 * (1 + np.vectorize(math.erf)(x0 / 2**0.5)))
    inner = (2 / np.pi) ** 0.5 * (x0 + 0.044715 * x0**3)
    assert_close(nn.gelu(x, approximate="tanh"), x0 / 2 * (1 + np.tanh(inner)))
    assert_close(nn.swiglu(x[:, :4], x[:, 4:]), x0[:, :4] * sigmoid(x0[:, :4]) * x0[:, 4:])
    assert nn.tanh(x, out=x[...]).ptr == x.ptr
    assert_close(x, np.tanh(x0))


def test_arithmetic_broadcasts_and_works_in_place(rng):
    (a, a0), (b, b0) = random(rng, (3, 8)), random(rng, 8)
    assert_close((1 - a) * b / 4 + np.float32(2) * -a, (1 - a0) * b0 / 4 - 2 * a0)
    assert_close(nn.minimum(a, nn.maximum(b, 0)), np.minimum(a0, np.maximum(b0, 0)))
    nn.subtract(b, a, activation="relu", out=a)
    a *= a
    assert_close(a, np.maximum(b0 - a0, 0) ** 2)


@FLOATS
def test_softmax_and_norms(rng, dtype):
    (x, x0), (w, w0), (b, b0) = (random(rng, s, dtype) for s in [(3, 8), 8, 8])
    assert_close(nn.softmax(x), softmax(x0), dtype)
    assert_close(nn.layer_norm(x, w, b), layer(x0) * w0 + b0, dtype)


def test_other_axes_and_residuals(rng):
    (x, x0), (r, r0), (b, b0) = (random(rng, s) for s in [(3, 8), (3, 8), 8])
    assert_close(nn.log_softmax(x, 0), np.log(softmax(x0, 0)))
    assert_close(nn.rms_norm(x, residual=r, branch_bias=b), rms(r0 + x0 + b0))
    assert_close(r, r0 + x0 + b0)
    nn.layer_norm(x, residual=r, out=r)
    assert_close(r, layer(r0 + 2 * x0 + b0))


@pytest.mark.parametrize("axis", [None, 0, -1])
def test_reductions(rng, axis):
    x, x0 = random(rng, (3, 4, 8))
    assert_close(nn.mean(x, axis), x0.mean(axis))
    assert_same(nn.argmax(x, axis), x0.argmax(axis).astype("uint32"))
    values, ids = nn.top_k(x, 2, axis or 0)
    order = np.argsort(-x0, axis or 0).take([0, 1], axis or 0)
    assert_same(ids, order.astype("uint32"))
    assert_close(values, np.take_along_axis(x0, order, axis or 0))


def test_embeddings(rng):
    table, table0 = random(rng, (5, 8))
    x = nn.embedding(amdrt.asarray([[4, -1, 5]], "int32"), table)
    nn.add_positions(x, table, 2)
    assert_close(x, np.stack([table0[4] + table0[2], table0[3], table0[4]])[None])


@FLOATS
def test_linear(rng, dtype):
    (x, x0), (w, w0), (b, b0) = (random(rng, s, dtype) for s in [(2, 3, 8), (4, 8), 4])
    assert_close(nn.linear(x, w, b, activation="relu"), np.maximum(x0 @ w0.T + b0, 0), dtype)


def test_linear_with_a_norm_a_residual_and_gaps(rng):
    (x, x0), (w, w0), (g, g0), (y, y0) = (random(rng, s) for s in [(2, 16), (4, 16), 8, (2, 4)])
    nn.linear(x[:, ::2], w[:, ::2], norm="rms", norm_weight=g, accumulate=True, out=y)
    assert_close(y, (rms(x0[:, ::2]) * g0) @ w0[:, ::2].T + y0)


def test_rope(rng):
    x, x0 = random(rng, (1, 3, 2, 8))
    frequencies = 100.0 ** -(np.arange(4) / 4)
    turns = np.exp(1j * np.outer(5 + np.arange(3), frequencies))[:, None]
    halves = (x0[..., :4] + 1j * x0[..., 4:]) * turns
    assert_close(nn.Rope(8, 100)(x, 5), np.concatenate([halves.real, halves.imag], -1))
    nn.Rope(frequencies=frequencies, pairing="adjacent")(x, amdrt.full(1, 5, "uint32"), out=x)
    assert_close(x, (x0.view(complex) * turns).view(float))


@FLOATS
def test_attention(rng, dtype):
    (q, q0), (kv, kv0) = random(rng, (1, 3, 4, 16), dtype), random(rng, (1, 3, 2, 2, 16), dtype)
    mask = np.array([[True, False, True]])
    options = {"causal": True, "scale": 0.3, "key_mask": amdrt.asarray(mask)}
    expected = attention(q0, kv0[:, :, 0], kv0[:, :, 1], np.tri(3, dtype=bool) & mask, 0.3)
    assert_close(nn.attention(q, kv[:, :, 0], kv[:, :, 1], **options), expected, dtype)


def test_one_graph_decodes_every_token(rng):
    tokens, tokens0 = random(rng, (1, 4, 2, 16))
    cache, position = amdrt.zeros((2, 1, 6, 2, 16)), amdrt.ones(1, "uint32")
    for half in cache:
        nn.append(tokens[:, :1], half, 0)
    x = amdrt.empty((1, 1, 2, 16))
    with amdrt.capture() as graph:
        y = nn.attention(x, x, x, position=position, cache=(cache[0], cache[1]))
        nn.advance(position)
    for t in range(1, 4):
        x[...] = tokens[:, t : t + 1]
        graph.replay()
        known = tokens0[:, : t + 1]
        assert_close(y, attention(known[:, t:], known, known, True))
    assert position.item() == 4


def test_misuse_is_refused():
    x, half = amdrt.ones((2, 2)), amdrt.ones((2, 2), "float16")
    for error, call in [
        (amdrt.AliasError, lambda: nn.softmax(x, out=x)),
        (amdrt.AliasError, lambda: nn.relu(x, out=x.T)),
        (amdrt.AliasError, lambda: nn.add(x, x[0], out=x)),
        (TypeError, lambda: x + half),
        (TypeError, lambda: x + np.ones(2, "f4")),
        (TypeError, lambda: nn.relu(np.ones(2, "f4"))),
        (TypeError, lambda: nn.relu(amdrt.ones(2, "float64"))),
        (TypeError, lambda: nn.relu(x, out=half)),
        (TypeError, lambda: nn.embedding(amdrt.ones(2, "int64"), x)),
        (ValueError, lambda: x + amdrt.ones(3)),
        (ValueError, lambda: nn.add(x, x, activation="swish")),
        (ValueError, lambda: nn.softmax(x, 2)),
        (ValueError, lambda: nn.top_k(x, 3)),
        (ValueError, lambda: nn.layer_norm(x, amdrt.ones(3))),
        (ValueError, lambda: nn.linear(x, x, accumulate=True)),
        (ValueError, lambda: nn.attention(x, x, x)),
        (ValueError, lambda: nn.add_positions(x[None], half, -1)),
    ]:
        with pytest.raises(error):
            call()
    assert x.tolist() == [[1, 1], [1, 1]]
    assert nn.softmax(x[:0]).shape == (0, 2)
