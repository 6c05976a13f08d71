"""Absorbed effects against R's fixest. tests/data/r/absorbed.R made the answers."""

import json
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regress
from regress.core import absorption

STORED = json.loads((Path(__file__).parents[1] / "data/r/absorbed.json").read_text())
DATA = pd.DataFrame(STORED["data"])


@pytest.mark.parametrize("most_direct", [2_000, 0], ids=["direct", "iterative"])
@pytest.mark.parametrize(
    "answer", STORED["answers"], ids=lambda a: f"{a['effects']}, {a['errors']}, {a['weighted']}"
)
def test_it_agrees_with_fixest(answer, most_direct, monkeypatch):
    monkeypatch.setattr(absorption, "MOST_DIRECT_LEVELS", most_direct)
    groups = tuple(answer["errors"].split(" + "))
    errors = {"iid": {}, "hetero": {"errors": "HC1"}}.get(
        answer["errors"], {"errors": "HC1", "cluster": groups}
    )
    fit = regress.fit(
        DATA, f"y ~ x + z | {answer['effects']}", weights="w" if answer["weighted"] else None, **errors
    )
    assert_allclose(fit.coefficients.iloc[:, :4], answer["table"], rtol=1e-6)
    assert_allclose(
        [fit.statistics.r_squared, fit.statistics.within_r_squared], answer["r_squared"], rtol=1e-6
    )
    assert_allclose(fit.predict(DATA.head(8).assign(x=2))["fitted"], answer["predicted"], rtol=1e-6)
