"""The exceptions, as a program and its user see them."""

import pickle
import traceback

import pytest

import amdrt


@pytest.mark.parametrize("name", [name for name in amdrt.__all__ if name.endswith("Error")])
def test_a_traceback_shows_the_name_to_catch(name):
    error = getattr(amdrt, name)("why")
    assert traceback.format_exception_only(error) == [f"amdrt.{name}: why\n"]


def test_an_error_reaches_another_process_whole():
    with pytest.raises(amdrt.InvalidArgumentError) as caught:
        amdrt.Device("gpu")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert type(copy) is amdrt.InvalidArgumentError
    assert str(copy) == str(caught.value)
    assert "hip:N" in copy.remedy
