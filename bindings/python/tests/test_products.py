"""GEMM against NumPy."""

import numpy as np
import pytest

import amdrt
from support import assert_close, assert_same, random


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "bfloat16", "complex64"])
def test_gemm_scales_and_accumulates(rng, dtype):
    (a, a0), (b, b0), (c, c0) = (random(rng, s, dtype) for s in [(5, 7), (3, 7), (5, 3)])
    alpha = 0.5 + 1j if dtype == "complex64" else 0.5
    assert amdrt.gemm(a, b.T, alpha=alpha, beta=2, out=c) is c
    assert_close(c, alpha * a0 @ b0.T + 2 * c0, dtype)


def test_narrow_inputs_can_give_wide_sums(rng):
    a, a0 = random(rng, (4, 8), "float16")
    assert_close(amdrt.gemm(a, a.T, dtype="float32"), a0 @ a0.T, "float32")
    host = rng.integers(-128, 128, (4, 8), dtype=np.int8)
    x = amdrt.asarray(host)
    assert_same(x @ x.T, host.astype("int32") @ host.T)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((4,), (4,)),
        ((3, 4), (4,)),
        ((4,), (2, 4, 3)),
        ((2, 3, 4), (4, 5)),
        ((2, 1, 3, 4), (3, 4, 2)),
        ((3, 1), (1, 2)),
        ((3, 0), (0, 2)),
        ((0, 3, 4), (4, 2)),
    ],
)
def test_matmul_has_numpys_shapes(rng, left, right):
    (a, a0), (b, b0) = random(rng, left), random(rng, right)
    assert_close(a @ b, a0 @ b0)


def test_any_strides_give_the_product(rng):
    (x, x0), (y, y0) = random(rng, (6, 6, 6)), random(rng, (6, 6, 6))
    views = [
        lambda x: x[:3, :3, :3],
        lambda x: x[::2, ::2, ::2],
        lambda x: x[:3, :3, :3].swapaxes(0, 1),
        lambda x: x[:3, 1:4, 2:5].swapaxes(1, 2),
    ]
    for first, second in zip(views, views[1:] + views[:1], strict=True):
        amdrt.gemm(first(x), second(x), beta=1, out=first(y))
        first(y0)[...] += first(x0) @ second(x0)
        assert_close(y, y0)
    assert_close(x[0, :1, ::2] @ x[0, ::2, :1], x0[0, :1, ::2] @ x0[0, ::2, :1])
    assert_close(x[0, 0].broadcast_to((2, 6)) @ x[1], np.stack([x0[0, 0]] * 2) @ x0[1])


def test_a_product_in_place_writes_through_a_view(rng):
    (x, x0), (w, w0) = random(rng, (4, 3)), random(rng, (3, 3))
    rows = x[::2]
    rows @= w
    x0[::2] @= w0
    assert_close(x, x0)
    with pytest.raises(ValueError, match="shape"):
        rows @= w[:, :1]
    assert_close(x, x0)


def test_bad_products_are_refused():
    a, whole = amdrt.ones((2, 2)), amdrt.ones((2, 2), "int32")
    for error, call in [
        (amdrt.AliasError, lambda: amdrt.matmul(a, a, out=a)),
        (ValueError, lambda: a @ amdrt.ones((3, 2))),
        (ValueError, lambda: amdrt.gemm(a, a, beta=1)),
        (ValueError, lambda: amdrt.matmul(a, a, out=amdrt.ones(4))),
        (ValueError, lambda: amdrt.matmul(a, a, out=a.copy().readonly())),
        (TypeError, lambda: a @ whole),
        (TypeError, lambda: whole @ whole),
        (TypeError, lambda: a @ np.ones((2, 2), "f4")),
        (TypeError, lambda: amdrt.gemm(a, a, alpha=1j)),
        (TypeError, lambda: amdrt.gemm(a, a, alpha=a[0, 0])),
    ]:
        with pytest.raises(error):
            call()
    assert a.tolist() == [[1, 1], [1, 1]]
