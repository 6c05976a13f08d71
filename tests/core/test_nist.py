"""NIST's certified values, with default settings."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regress
from tests.support import DATA

CERTIFIED = json.loads((DATA / "nist" / "certified.json").read_text())


def check(frame, formula, certified):
    fit = regress.fit(frame, formula)
    # No absolute tolerance: the exact fits must have standard errors of exactly zero.
    assert_allclose(fit.coefficients.estimate, certified["estimate"], rtol=1e-13)
    assert_allclose(fit.coefficients.std_error, certified["std_error"], rtol=1e-13)
    assert_allclose(
        [fit.statistics.sigma, fit.statistics.r_squared],
        [certified["sigma"], certified["r_squared"]],
        rtol=1e-13,
    )


@pytest.mark.parametrize("name", CERTIFIED)
def test_thirteen_digits_in_any_row_order(name):
    frame = pd.read_csv(DATA / "nist" / f"{name}.csv")
    for rows in [
        frame,
        frame[::-1],
        frame.sort_values("y"),
        *(frame.sample(frac=1, random_state=s) for s in range(12)),
    ]:
        check(rows, CERTIFIED[name]["formula"], CERTIFIED[name])


@pytest.mark.parametrize("name", [name for name in CERTIFIED if "poly" in CERTIFIED[name]["formula"]])
def test_powers_written_out_are_as_exact(name):
    powers = "".join(f" + I(x^{power})" for power in range(2, len(CERTIFIED[name]["estimate"])))
    check(pd.read_csv(DATA / "nist" / f"{name}.csv"), f"y ~ x{powers}", CERTIFIED[name])


@pytest.mark.parametrize(
    "name", ["Filip", "Longley", "Norris", "Pontius", "Wampler1", "Wampler2", "Wampler3"]
)
def test_repeating_the_rows_takes_the_large_path_to_the_same_estimates(name):
    frame = pd.read_csv(DATA / "nist" / f"{name}.csv")
    fit = regress.fit(frame.iloc[np.tile(np.arange(len(frame)), 700)], CERTIFIED[name]["formula"])
    assert_allclose(fit.coefficients.estimate, CERTIFIED[name]["estimate"], rtol=1e-10)
    assert fit.estimates.exact == (CERTIFIED[name]["sigma"] == 0)
