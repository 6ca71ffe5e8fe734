"""The scripts in the documentation run."""

import re
from pathlib import Path

import numpy as np
import pytest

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
