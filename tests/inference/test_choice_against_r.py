"""Prediction, comparison and search against the answers of tests/data/r/choice.R."""

import pandas as pd
import pytest

import regress
from tests.inference.r_grid import agree
from tests.support import r_answers

ANSWERS = r_answers("choice")
FRAMES = {name: pd.DataFrame(columns) for name, columns in ANSWERS["data"].items()}
ERRORS = {
    "cluster": {"cluster": "group", "errors": "HC1"},
    "HAC": {"errors": "HAC", "order": "time", "lags": 3},
}


def cases(kind):
    def name(case):
        return f"{case['formula']}, {'weighted' if case['weighted'] else 'plain'}, {case.get('errors', '')}"

    return pytest.mark.parametrize("case", ANSWERS[kind], ids=name)


def options(case):
    errors = case.get("errors", "classical")
    return ERRORS.get(errors, {"errors": errors}) | {"weights": "w" if case["weighted"] else None}


@cases("predictions")
def test_predictions_agree_with_predict_lm_and_sandwich(case):
    frame = FRAMES[case["data"]]
    held_out = frame["time"] % 17 == 0
    fit = regress.fit(frame[~held_out], case["formula"], confidence=0.9, **options(case))
    agree(fit.predict(frame[held_out]).drop(columns="extrapolates"), case["values"])


@cases("comparisons")
def test_comparisons_agree_with_anova_and_aic(case):
    fits = [
        regress.fit(FRAMES[case["data"]], case[which], **options(case)) for which in ("formula", "larger")
    ]
    comparison = regress.compare(*fits)
    assert fits[0].statistics.n > case["n"]
    assert comparison.table["n"].tolist() == [case["n"]] * 2
    for criterion in ("aic", "bic", "adj_r_squared", "loo_rmse"):
        agree(comparison.table[criterion], case[criterion])
    for statistic in ("df", "sum_sq", "f", "p_value"):
        agree(comparison.tests[statistic], [case[statistic]])


@cases("subsets")
def test_best_subsets_agree_with_leaps(case):
    table = regress.best_subsets(FRAMES[case["data"]], case["formula"], **options(case))
    assert table.attrs["exact"]
    assert table.index.tolist() == list(range(1, len(table) + 1))
    assert [list(terms) for terms in table["terms"]] == case["terms"]
    for criterion in ("rss", "adj_r_squared", "cp", "aic", "bic"):
        agree(table[criterion], case[criterion])


@cases("subsets")
def test_stepwise_does_at_least_as_well_as_step(case):
    table = regress.stepwise(FRAMES[case["data"]], case["formula"], **options(case))
    assert not table.attrs["exact"]
    assert min(case["aic"]) - 1e-8 <= table["aic"].min() <= case["step_aic"] + 1e-8
    assert min(case["bic"]) - 1e-8 <= table["bic"].min() <= case["step_bic"] + 1e-8
