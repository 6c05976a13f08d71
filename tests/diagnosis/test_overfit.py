"""The error of a whole search, and the check that says when the error shown flatters a model."""

import itertools

import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.selection.cross_validation import assign_folds
from tests.support import DATA, example_frame

SPECTRA = pd.read_csv(DATA / "tecator.csv")


def overfit(fit):
    return next((finding for finding in regress.diagnose(fit) if finding.check == "overfit"), None)


@pytest.mark.parametrize("weights", [None, "qsec"])
def test_the_error_is_that_of_trying_every_subset_in_every_fold(weights):
    cars, names = example_frame("mtcars"), ["wt", "hp", "disp", "drat", "am"]
    formula, y = "mpg ~ " + " + ".join(names), cars["mpg"].to_numpy()
    roots = np.ones(32) if weights is None else np.sqrt(cars[weights].to_numpy())
    folds, squares = assign_folds([regress.fit(cars, formula)], 10, 0)[0], np.zeros(5)
    for fold, size in itertools.product(range(10), range(1, 6)):
        kept, scores = folds != fold, []
        for subset in itertools.combinations(names, size):
            x = np.column_stack([np.ones(32), cars[list(subset)]]) * roots[:, None]
            errors = y * roots - x @ np.linalg.lstsq(x[kept], (y * roots)[kept])[0]
            scores.append((np.sum(errors[kept] ** 2), np.sum(errors[~kept] ** 2)))
        squares[size - 1] += min(scores)[1]
    found = regress.best_subsets(cars, formula, weights=weights)
    assert found["cv_rmse"].tolist() == pytest.approx(np.sqrt(squares / (roots @ roots)).tolist())
    assert "cv_rmse" not in regress.best_subsets(cars, formula, folds=None)


def test_on_the_spectra_the_search_is_found_out_and_ridge_does_better_on_the_test_rows():
    fitted, test = SPECTRA[:172], SPECTRA[172:]
    models = regress.stepwise(fitted, "fat ~ .")
    best = models.loc[models["loo_rmse"].idxmin()]
    winner = regress.fit(fitted, best["formula"], chosen_from="fat ~ .")
    error = winner.check(test).rmse
    assert best["loo_rmse"] < error / 2
    assert best["cv_rmse"] == pytest.approx(error, rel=0.25)
    finding = overfit(winner)
    assert finding.level == "matters"
    ridge = regress.Fit(fitted, finding.remedies[0].spec)
    assert ridge.check(test).rmse < error / 2
    assert overfit(ridge) is None


def test_many_coefficients_matter_and_a_sound_model_hears_nothing():
    assert overfit(regress.fit(SPECTRA[:172], "fat ~ .")).remedies[0].spec.method == "ridge"
    duncan = example_frame("duncan")
    assert overfit(regress.fit(duncan, "prestige ~ income + education", purpose="predict")) is None
    chosen = regress.fit(duncan, "prestige ~ income + education", chosen_from="prestige ~ income * education")
    assert overfit(chosen) is None
