"""The scripts in the documentation run."""

import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

import amdrt

PACKAGE = Path(__file__).parents[1]
ROOT = PACKAGE.parents[1]


def blocks(path):
    return re.findall(r"^```python\n(.*?)^```", path.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("readme", [ROOT / "README.md", PACKAGE / "README.md"], ids=["root", "own"])
def test_the_first_block_of_a_readme_is_a_whole_script(readme, capsys):
    names = {}
    exec(blocks(readme)[0], names)
    y = 0.1 * np.arange(6).reshape(2, 3)
    powers = np.exp(y @ y.T)
    np.testing.assert_allclose(names["shares"].numpy(), powers / powers.sum(1)[:, None], 1e-5)
    assert str(names["shares"].device) in capsys.readouterr().out


def test_the_manuals_tour_runs():
    names = {}
    exec(blocks(ROOT / "docs/python.md")[0], names)
    np.testing.assert_array_equal(names["ids"].numpy()[:, 0], names["scores"].numpy()[:4].argmax(1))


def test_the_version_is_cargos():
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text())
    assert amdrt.__version__ == manifest["workspace"]["package"]["version"]


def test_everything_public_has_a_docstring():
    for package in (amdrt, amdrt.nn, amdrt.fft):
        for item in (getattr(package, name) for name in package.__all__ if name != "bfloat16"):
            members = (
                [m for name, m in vars(item).items() if name[0] != "_"]
                if isinstance(item, type)
                else []
            )
            assert [x for x in (item, *members) if not x.__doc__] == []
