"""FFTs against NumPy."""

import numpy as np
import pytest

import amdrt
from support import assert_close, random


@pytest.mark.parametrize(
    ("name", "source", "options", "target"),
    [
        ("fft", "complex64", {}, "complex64"),
        ("fft", "float32", {"n": 8, "axis": 0, "norm": "ortho"}, "complex64"),
        ("ifft", "complex128", {"norm": "forward"}, "complex128"),
        ("rfft", "float32", {}, "complex64"),
        ("irfft", "complex64", {"n": 8}, "float32"),
        ("fft2", "complex64", {}, "complex64"),
        ("ifft2", "complex64", {}, "complex64"),
        ("rfft2", "float32", {"axes": (2, 0), "s": (4, 8)}, "complex64"),
        ("irfft2", "complex64", {"s": (4, 8)}, "float32"),
        ("fftn", "complex64", {}, "complex64"),
        ("ifftn", "complex64", {"axes": (1, 2)}, "complex64"),
        ("rfftn", "float32", {"axes": (1, 2)}, "complex64"),
        ("irfftn", "complex64", {"axes": (1,)}, "float32"),
    ],
)
def test_transforms_match_numpy(rng, name, source, options, target):
    x, host = random(rng, (3, 4, 8), source)
    found = getattr(amdrt.fft, name)(x, **options)
    assert found.is_contiguous
    assert_close(found, getattr(np.fft, name)(host, **options), target)
    assert_close(x, host)


def test_a_transform_works_in_place_and_in_a_graph(rng):
    x, host = random(rng, (3, 4, 8), "complex64")
    with amdrt.capture() as graph:
        assert amdrt.fft.fft(x, out=x) is x
    graph.replay()
    assert_close(x, np.fft.fft(host))
    assert amdrt.fft.fft(x[:0]).shape == (0, 4, 8)


def test_bad_transforms_are_refused():
    x = amdrt.zeros((2, 2, 2, 2), "complex64")
    for error, call in [
        (ValueError, lambda: amdrt.fft.fftn(x)),
        (ValueError, lambda: amdrt.fft.fft(x, 0)),
        (ValueError, lambda: amdrt.fft.fft(x, axis=4)),
        (ValueError, lambda: amdrt.fft.fft2(x, axes=(0, 0))),
        (ValueError, lambda: amdrt.fft.fft(x, norm="none")),
        (amdrt.AliasError, lambda: amdrt.fft.fft(x, out=x.T)),
        (TypeError, lambda: amdrt.fft.rfft(x)),
    ]:
        with pytest.raises(error):
            call()
