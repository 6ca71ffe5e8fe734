"""PyTorch's tensors pass both ways without a copy. These run only with `-m torch`."""

import importlib

import pytest

import amdrt
from support import BACKEND

pytestmark = pytest.mark.torch
# PyTorch calls an AMD GPU "cuda" too.
DEVICE = "cpu" if BACKEND == "cpu" else "cuda"


@pytest.fixture(scope="module")
def torch():
    return importlib.import_module("torch")


@pytest.mark.parametrize("name", ["bool", "int64", "float16", "bfloat16", "float32", "complex64"])
def test_a_strided_tensor_makes_the_round_trip(torch, name):
    tensor = torch.zeros(4, 6, dtype=getattr(torch, name), device=DEVICE)
    part = tensor[1:, ::2].T
    x = amdrt.from_dlpack(part)
    assert (x.ptr, x.shape, x.dtype, x.device) == (part.data_ptr(), (3, 3), name, amdrt.Device())
    x.fill(1)
    back = torch.from_dlpack(x)
    assert (back.data_ptr(), back.stride(), back.dtype) == (x.ptr, part.stride(), part.dtype)
    assert tensor.count_nonzero().item() == 9


def test_operators_agree_with_pytorch(torch):
    q, k, v = torch.randn(3, 2, 4, 50, 64, device=DEVICE, dtype=torch.bfloat16)
    arrays = [amdrt.from_dlpack(t.transpose(1, 2)) for t in (q, k, v)]
    found = torch.from_dlpack(amdrt.nn.attention(*arrays, causal=True)).transpose(1, 2)
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    torch.testing.assert_close(found, expected, atol=0.03, rtol=0.03)

    x, weight = torch.randn(2, 4, 9, 9, device=DEVICE), torch.randn(6, 2, 3, 3, device=DEVICE)
    found = amdrt.nn.conv2d(amdrt.asarray(x), amdrt.asarray(weight), None, 2, 1, 2, 2)
    expected = torch.nn.functional.conv2d(x.double(), weight.double(), None, 2, 1, 2, 2)
    torch.testing.assert_close(torch.from_dlpack(found), expected.float(), atol=1e-4, rtol=1e-4)


def test_asarray_copies_a_host_tensor_and_a_capsule_is_taken(torch):
    x = amdrt.asarray(torch.arange(4, dtype=torch.bfloat16))
    assert (x.device, x.tolist()) == (amdrt.Device(), [0, 1, 2, 3])
    capsule = torch.utils.dlpack.to_dlpack(torch.ones(2, device=DEVICE))
    assert amdrt.from_dlpack(capsule).tolist() == [1, 1]


if BACKEND != "cpu":

    @pytest.mark.parametrize("side", [False, True])
    def test_each_exchange_is_ordered_on_any_stream(torch, scale, side):
        n, ours = 1 << 22, amdrt.Stream()
        with torch.cuda.stream(torch.cuda.Stream() if side else None):
            sums = []
            for step in range(20):
                tensor = torch.zeros(n, device="cuda")
                torch.cuda._sleep(2_000_000)
                tensor += step
                with ours:
                    y = amdrt.empty(n)
                    scale(n // 256, 256, (n, 2, amdrt.from_dlpack(tensor), y))
                back = torch.from_dlpack(y)
                torch.cuda._sleep(2_000_000)
                sums.append(back.double().mean())
                del tensor, y, back
                amdrt.full(n, -1.0, stream=ours)
            assert [total.item() for total in sums] == [2 * step for step in range(20)]

    def test_pytorch_gets_its_memory_back(torch):
        amdrt.synchronize()
        before = torch.cuda.memory_allocated()
        x = amdrt.from_dlpack(torch.ones(1 << 20, device="cuda"))
        assert torch.cuda.memory_allocated() == before + (4 << 20)
        del x
        amdrt.synchronize()
        assert torch.cuda.memory_allocated() == before
