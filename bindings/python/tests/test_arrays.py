"""Arrays: to and from NumPy, views, copies and closing."""

import copy
import pickle

import numpy as np
import pytest

import amdrt
from support import assert_same

DTYPES = ["bool", "int8", "uint16", "int32", "uint64", "float16", "bfloat16", "float32"]
DTYPES += ["float64", "complex64", "complex128"]
BASE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)


@pytest.mark.parametrize("dtype", DTYPES)
def test_every_dtype_is_kept_filled_and_rearranged(dtype):
    host = (np.arange(6).reshape(2, 3) % 4).astype(dtype)
    x = amdrt.asarray(host)
    assert (x.dtype, x.strides, x.nbytes, x.ndim) == (host.dtype, host.strides, host.nbytes, 2)
    assert_same(x, host)
    assert_same(x.T, host.T)
    assert_same(amdrt.full((2, 2), 3, dtype), np.full((2, 2), 3, dtype))
    assert_same(amdrt.zeros_like(x), np.zeros_like(host))


@pytest.mark.parametrize(
    "host",
    [
        BASE[:, ::2, 1:],
        BASE[::-1, :, ::-2],
        BASE.T,
        BASE.astype(">f4"),
        BASE.astype(">c16")[:, ::-1],
        np.broadcast_to(BASE[0, 0], (3, 4)),
        np.frombuffer(b"\0" + BASE.tobytes(), np.float32, offset=1),
        np.array([(1, 2.5), (3, 4.5)], "i1,<f8")["f1"],
        BASE[:, :0],
        np.array(2.5),
        np.int16(3),
        [[1, 2], [3, 4]],
        True,
    ],
)
def test_any_layout_on_the_host_gives_its_values(host):
    expected = np.asarray(host)
    assert_same(amdrt.asarray(host), expected.astype(expected.dtype.newbyteorder("=")))


@pytest.mark.parametrize(
    "host",
    [
        np.array([object()]),
        np.array(["a"]),
        np.zeros(1, "i4,f4"),
        np.zeros(1, "M8[s]"),
        np.ma.masked_array([1], [True]),
        None,
    ],
)
def test_other_data_is_refused(host):
    with pytest.raises(TypeError):
        amdrt.asarray(host)


def test_the_host_array_has_been_read_when_asarray_returns(gate):
    host = BASE.copy()
    gate.delay(amdrt.current_stream())
    x = amdrt.asarray(host)
    host[...] = 0
    assert_same(x, BASE)


def test_numpy_writes_into_any_writable_out():
    x = amdrt.asarray(BASE)
    for out in (np.empty_like(BASE), np.empty((4, 3, 2), "f4").T, np.empty(BASE.shape, ">f4")):
        assert x.numpy(out=out) is out
        np.testing.assert_array_equal(out, BASE)
    with pytest.raises(ValueError, match="writable"):
        x.numpy(out=np.broadcast_to(BASE, BASE.shape))
    with pytest.raises(ValueError, match="shape"):
        x.numpy(out=np.empty(24, "f4"))
    with pytest.raises(TypeError):
        x.numpy(out=np.empty(BASE.shape))


def test_random_chains_of_views_match_numpy(rng):
    def index(shape):
        def part(size):
            start, stop = (int(n) for n in rng.integers(-size - 1, size + 2, 2))
            whole = [slice(None), slice(start, None), slice(None, stop, int(rng.integers(1, 4)))]
            return [*whole, int(rng.integers(-size, size)) if size else slice(0)][rng.integers(4)]

        parts = [part(size) for size in shape[: rng.integers(len(shape) + 1)]]
        return (*parts, *[(), (...,), (None,), (..., None)][rng.integers(4)])

    base = np.arange(360, dtype=np.int32).reshape(3, 4, 5, 6)
    whole = amdrt.asarray(base)
    for _ in range(60):
        x, host = whole, base
        for _ in range(2):
            at = index(host.shape)
            x, host = x[at], host[at if ... in at else (*at, ...)]
            order = [int(axis) for axis in rng.permutation(host.ndim)]
            x, host = x.transpose(order), host.transpose(order)
        shape = (-1, 2) if host.size % 2 == 0 else (1, -1)
        x, host = x.reshape(shape), host.reshape(shape)
        assert_same(x, host)
        if host.size:
            assert (whole.ptr <= x.ptr < whole.ptr + whole.nbytes) == np.shares_memory(host, base)


def test_an_array_of_many_axes_is_copied():
    host = np.arange(2**7).astype(np.complex64).reshape((2,) * 7)
    assert_same(amdrt.asarray(host).T, host.T)
    with pytest.raises(ValueError, match="at most 32 axes"):
        amdrt.empty((1,) * 33)


@pytest.mark.parametrize(
    "index",
    [2, -3, (0, 0, 0, 0), (..., ...), [0, 1], np.array([0]), 1.0, True, np.True_, np.s_[::-1]],
)
def test_bad_indices_are_refused(index):
    with pytest.raises(IndexError):
        amdrt.asarray(BASE)[index]


def test_bad_shapes_are_refused():
    x = amdrt.asarray(BASE)
    for call in (
        lambda: amdrt.empty((2, -1)),
        lambda: amdrt.empty((0, 2**62, 2**62)),
        lambda: x.reshape(5, -1),
        lambda: x.reshape(-1, -1),
        lambda: x.transpose(0, 0, 1),
        lambda: x.broadcast_to((3, 4)),
        lambda: x.broadcast_to((2**62, 2, 3, 4)),
        lambda: x[..., 1:3].view("float64"),
        lambda: x.T.view("uint8"),
        x.item,
    ):
        with pytest.raises(amdrt.InvalidArgumentError):
            call()
    for size in (2**50, (2**40, 2**40)):
        with pytest.raises(MemoryError):
            amdrt.empty(size)


def test_assignment_matches_numpy_even_with_overlap():
    x, host = amdrt.asarray(BASE), BASE.copy()
    for array in (x, host):
        array[0, :, ::2] = -1
        array[1, 1] = np.arange(4)[::-1]
        array[:, 2] = [5, 6, 7, 8]
        array[..., 1:] = array[..., :-1]
        array[0, :3, :3] = array[0, :3, :3].T
        array[1] += array[0]
    assert_same(x, host)
    with pytest.raises(ValueError, match="broadcast"):
        x[0] = [1, 2, 3]
    with pytest.raises(ValueError, match="read-only"):
        x.readonly()[0] = 1
    with pytest.raises(TypeError):
        x.fill(None)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("float32", "bfloat16"),
        ("int64", "float16"),
        ("bfloat16", "bool"),
        ("float32", "complex64"),
        ("complex128", "complex64"),
    ],
)
def test_astype_matches_numpy(source, target):
    host = np.array([[0, 0.25, -3], [1001.5, 256, 1]]).astype(source)
    assert_same(amdrt.asarray(host).T.astype(target), host.T.astype(target))


def test_a_double_is_rounded_to_float16_once():
    ties = np.array([1 + 2**-11, 1 + 3 * 2**-11, 65520, 2**-25])
    host = np.concatenate([ties, ties * (1 + 2**-40), ties * (1 - 2**-40), [0, 1e300, 1e-300]])
    host = np.concatenate([host, -host, [np.inf, np.nan]])
    with np.errstate(over="ignore"):
        assert_same(amdrt.asarray(host).astype("float16"), host.astype("float16"))


@pytest.mark.parametrize(
    ("value", "dtype"),
    [
        (True, "bool"),
        (2**24 + 1, "int64"),
        (0.5, "float32"),
        (1j, "complex64"),
        (np.float64(0.1), "float64"),
        (np.uint64(2**64 - 1), "uint64"),
        (amdrt.bfloat16.type(3), "bfloat16"),
    ],
)
def test_full_takes_its_dtype_from_the_value(value, dtype):
    assert_same(amdrt.full(2, value), np.full(2, value, dtype))


def test_other_new_arrays_are_float32():
    for make in (amdrt.empty, amdrt.zeros, amdrt.ones):
        assert make(1).dtype == make(1, None).dtype == "float32"


def test_a_number_that_does_not_fit_fills_nothing():
    x = amdrt.ones(2, "uint8")
    for error, values in [
        (OverflowError, [300, -1, np.int64(300), np.float32(1e9)]),
        (ValueError, [np.nan, np.float32("nan")]),
        (TypeError, [1j, np.complex64(1j), "3", np.str_("3")]),
    ]:
        for value in values:
            with pytest.raises(error):
                x[...] = value
    assert x.tolist() == [1, 1]


def test_what_is_no_operand_is_refused_in_the_users_terms():
    for message, call in [
        ("not uint8", lambda: -amdrt.ones(2, "uint8")),
        ("not complex64", lambda: amdrt.ones(2, "complex64") * 1j),
        ("Array", lambda: amdrt.nn.layer_norm(amdrt.ones(2), np.ones(2, "float32"))),
    ]:
        with pytest.raises(TypeError, match=message):
            call()


def test_conversions_to_python():
    x = amdrt.asarray(BASE)
    assert (float(x[1, 2, 3]), int(x[0, 0, 2]), bool(x[0, 0, 0]), len(x)) == (23, 2, False, 2)
    assert [row.tolist() for row in x] == BASE.tolist()
    np.testing.assert_array_equal(np.asarray(x, "float64"), BASE)
    for twin in (copy.deepcopy(x), pickle.loads(pickle.dumps(x)), x.to("cpu").to(x.device).copy()):
        assert twin.ptr != x.ptr
        assert_same(twin, BASE)
    assert amdrt.asarray(x) is x
    assert_same(x.view("uint16"), BASE.view("uint16"))
    assert repr(x) == f"<amdrt.Array (2, 3, 4) of float32 on {x.device}>"
    with pytest.raises(TypeError, match="compared"):
        _ = x == BASE
    with pytest.raises(TypeError, match="imaginary"):
        amdrt.zeros(1, "complex64").astype("float32")


def test_a_closed_array_and_its_views_raise(scale):
    with amdrt.asarray(BASE) as x:
        view, kept = x[0], x.copy()
    x.close()
    assert view.closed and "closed" in repr(view)
    for use in (
        view.numpy,
        view.copy,
        view.__dlpack__,
        lambda: view[0],
        lambda: view.ptr,
        lambda: view.fill(0),
        lambda: view @ kept.mT,
        lambda: amdrt.nn.relu(kept, out=x),
        lambda: scale(1, 1, (1, 1, kept, x)),
    ):
        with pytest.raises(amdrt.ClosedError):
            use()
    assert_same(kept, BASE)
