"""Compiling kernels, and the checks of their arguments."""

import numpy as np
import pytest

import amdrt
from support import assert_same

PTX = """
.version 7.0
.target sm_70
.address_size 64
.visible .entry add(.param .u64 x, .param .u64 out, .param .u32 step) {
    .reg .b32 %r<3>;
    .reg .b64 %rd<2>;
    ld.param.u64 %rd0, [x];
    ld.param.u64 %rd1, [out];
    ld.param.u32 %r0, [step];
    ld.global.u32 %r1, [%rd0];
    add.u32 %r2, %r1, %r0;
    st.global.u32 [%rd1], %r2;
    ret;
}"""


def test_a_kernel_describes_itself(module, scale):
    assert scale.parameters == ["uint32", "float32", "const float32*", "float32*"]
    assert (scale.name, scale.device) == ("scale", module.device)
    assert {"scale", "count"} <= set(module.kernel_names)
    assert scale.max_block_threads >= 256 and scale.occupancy(64) >= 1
    with pytest.raises(amdrt.NotFoundError, match="absent"):
        module.kernel("absent")


def test_integers_are_converted_by_their_parameters(module):
    out, kernel = amdrt.zeros(5, "uint64"), module.kernel("integers")
    kernel(1, 1, (-128, np.int64(65535), -(2**63), 2**64 - 1, np.True_, out))
    assert out.tolist() == [2**64 - 128, 65535, 2**63, 2**64 - 1, 1]
    for position, value in [(0, 128), (1, -1), (2, 2**63), (3, 2**64), (3, 2**200), (4, 2)]:
        args = [0, 0, 0, 0, False, out]
        args[position] = value
        with pytest.raises(OverflowError, match=f"argument {position + 1} of integers"):
            kernel(1, 1, args)


def test_floats_are_converted_by_their_parameters(module):
    out, kernel = amdrt.zeros(4, "float64"), module.kernel("floats")
    kernel(1, 1, (0.1, 3, np.float16("inf"), 0.1, out))
    assert out.tolist() == [float(np.float16(0.1)), 3, np.inf, 0.1]
    for args in [(1e5, 0, 0, 0), (0, 1e39, 0, 0), (0, 0, 1e39, 0), (0, 0, 0, 10**400)]:
        with pytest.raises(OverflowError):
            kernel(1, 1, (*args, out))


def test_arguments_of_the_wrong_type_are_refused(scale):
    x, y = amdrt.ones(4), amdrt.zeros(4)
    wrong = [1.0, np.float32(1), "1", x, None], ["1", 1j, np.complex64(1), x[0], np.ones(1), None]
    wrong += ([np.ones(4, "f4"), x.ptr, x.view("int32"), amdrt.ones(4, "float64")],)
    for position, values in enumerate(wrong):
        for value in values:
            args = [4, 2, x, y]
            args[position] = value
            with pytest.raises(amdrt.SignatureError, match=f"argument {position + 1} of scale"):
                scale(1, 4, args)
    with pytest.raises(TypeError, match="takes 4 arguments, not 3"):
        scale(1, 4, (4, x, y))
    with pytest.raises(ValueError, match="not contiguous"):
        scale(1, 4, (2, 2, x[::2], y))
    assert y.tolist() == [0] * 4


def test_only_what_is_written_may_not_overlap(module):
    add, x = module.kernel("add"), amdrt.asarray([0, 1, 2, 3, 4, 5], "float32")
    for a, out in [(x, x), (x[:2], x[1:3]), (x[3:], x[2:4])]:
        with pytest.raises(amdrt.AliasError):
            add(1, 2, (a, a, out))
    add(1, 2, (x[:2], x[4:], x[2:4]))
    add(1, 2, (x[2:4], x[2:4].readonly(), x[:2]))
    assert x.tolist() == [8, 12, 4, 6, 4, 5]


def test_structs_vectors_and_null(module):
    kernel, out = module.kernel("structs"), amdrt.zeros(1)
    pair, vectors = np.array((3, 0.5), "i4,f4"), amdrt.asarray(np.arange(12), "float32")
    kernel(1, 1, (pair, vectors, None, out))
    assert out.item() == 8.5
    kernel(1, 1, (pair.tobytes(), vectors[4:], vectors[2:], out))
    assert out.item() == 14.5
    for value in (3, b"1234", pair.astype(">i4,>f4"), np.array([None]), vectors[:2]):
        with pytest.raises(amdrt.SignatureError):
            kernel(1, 1, (value, vectors, None, out))
    with pytest.raises(amdrt.SignatureError):
        kernel(1, 1, (pair, vectors[:9], None, out))
    with pytest.raises(ValueError, match="aligned"):
        kernel(1, 1, (pair, vectors[1:9], None, out))


def test_the_shape_of_a_launch(module):
    out, sizes = amdrt.zeros(6, "uint32"), module.kernel("sizes")
    sizes(0, 1, (out,))
    assert out.tolist() == [0] * 6
    sizes((2, np.int64(3)), [4, 1, 2], (out,))
    assert out.tolist() == [2, 3, 1, 4, 1, 2]
    for grid, block in [(-1, 1), (2**32, 1), ((), 1), ((1,) * 4, 1), (1.0, 1), (1, 0), (1, 4096)]:
        with pytest.raises(amdrt.InvalidArgumentError):
            sizes(grid, block, (out,))
    x = amdrt.asarray(np.arange(100), "int32")
    module.kernel("reverse")(1, 100, (x,), shared_bytes=400)
    assert_same(x, np.arange(100, dtype="int32")[::-1])


def test_templates_and_variables(module):
    x = amdrt.zeros(())
    module.kernel("set<float>")(1, 1, (x, 2))
    assert x.item() == 2
    totals = module.variable("totals", "int32")
    totals[...] = [3, 0]
    module.kernel("count")(2, 5, ())
    assert module.variable("totals", "int32").tolist() == [3, 30]


def test_ptx_takes_only_values_of_a_definite_type():
    add = amdrt.Module.load(PTX.encode()).kernel("add")
    x, out = amdrt.asarray([5], "uint32"), amdrt.zeros(1, "uint32")
    add(1, 1, (x.readonly(), out, np.uint32(2)))
    assert out.item() == 7
    for step in (2, 2.0, np.uint64(2)):
        with pytest.raises(amdrt.SignatureError):
            add(1, 1, (x, out, step))


def test_settings_reach_the_compiler_and_a_closed_module_raises():
    source = '#include "two.h"\n__global__ void k(int *x) { *x = TWO * FACTOR; }'
    x = amdrt.zeros(1, "int32")
    with amdrt.Module(source, headers={"two.h": "#define TWO 2"}, defines={"FACTOR": 21}) as module:
        kernel = module.kernel("k")
        kernel(1, 1, (x,))
    assert x.item() == 42
    for use in (lambda: kernel(1, 1, (x,)), lambda: module.kernel("k")):
        with pytest.raises(amdrt.ClosedError):
            use()


def test_bad_code_is_an_exception(tmp_path):
    with pytest.raises(amdrt.CompileError, match="undeclared_name"):
        amdrt.Module("__global__ void k() { undeclared_name; }")
    with pytest.raises(amdrt.InvalidBinaryError):
        amdrt.Module.load(b"\x7fELF and no more")
    with pytest.raises(amdrt.Error, match="absent"):
        amdrt.Module.from_file(tmp_path / "absent.hip")
    with pytest.raises(TypeError, match="define"):
        amdrt.Module("", define={})
