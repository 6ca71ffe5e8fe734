"""The tests run on the default device, so AMDRT_DEVICE picks it, and its absence fails them."""

import gc

import numpy as np
import pytest

import amdrt
from support import KERNELS, Gate


@pytest.fixture(scope="session")
def module():
    return amdrt.Module.from_file(KERNELS, instantiate=["set<float>"])


@pytest.fixture(scope="session")
def scale(module):
    return module.kernel("scale")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def gate(module):
    # Releasing what earlier tests dropped could wait for every stream.
    gc.collect()
    amdrt.synchronize()
    gate = Gate(module)
    yield gate
    gate.open()
    amdrt.synchronize()
