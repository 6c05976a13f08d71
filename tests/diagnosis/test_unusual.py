import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import regress
from regress.diagnosis.unusual import largest, unusual_rows
from tests.support import PITFALLS, example_frame, plain_csv, r_answers


def test_duncans_three_kinds_of_row_are_kept_apart():
    fit = regress.fit(example_frame("duncan"), "prestige ~ income + education", label="occupation")
    found, answer = unusual_rows(fit), r_answers("plots")["outlier"]
    kinds = dict(zip(found.table["row"], found.table["kind"], strict=True))
    assert kinds["minister"] == "outlier, high leverage, influential"
    assert kinds["conductor"] == kinds["RR.engineer"] == "high leverage"
    assert found.counts == {"outlier": 1, "high leverage": 3, "influential": 1}
    assert found.table.index[0] == answer["row"]
    first = found.table.iloc[0]
    assert (first["student_residual"], first["bonferroni_p"]) == pytest.approx(
        (answer["student"], answer["p"])
    )
    assert len(unusual_rows(fit, everything=True).table) == 45


def test_rows_keep_their_original_number():
    first = unusual_rows(regress.fit(plain_csv(PITFALLS / "missing_row_identity.csv"), "y ~ x")).table.iloc[0]
    assert (first.name, first["row"]) == (11, "11")
    assert first["student_residual"] == pytest.approx(9.572849)


def test_a_row_of_leverage_one_comes_first():
    table = unusual_rows(regress.fit(plain_csv(PITFALLS / "leverage_one.csv"), "y ~ x + site")).table
    assert table.index[:2].tolist() == [7, 11]
    assert table.loc[7, "kind"] == "high leverage"
    assert table["cooks_distance"].iloc[:2].tolist() == pytest.approx([np.nan, 0.4340936], nan_ok=True)


def test_an_exact_fit_flags_no_outlier():
    found = unusual_rows(regress.fit(plain_csv(PITFALLS / "perfect_fit.csv"), "fahrenheit ~ celsius"))
    assert found.counts["outlier"] == found.counts["influential"] == 0


def test_among_many_rows_chance_makes_few_outliers_and_every_influential_row_is_listed():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(50_000, 2)), columns=["x", "y"])
    assert unusual_rows(regress.fit(frame, "y ~ x")).counts["outlier"] <= 2
    frame.loc[:3] = [[80, 20], [80, -20], [-80, 20], [-80, -20]]
    table = unusual_rows(regress.fit(frame, "y ~ x"), most=1, fewest=1).table
    assert sorted(table.index[table["kind"].str.contains("influential")]) == [0, 1, 2, 3]


@given(st.lists(st.sampled_from([0.0, 1.0, 2.5, -np.inf, np.inf, np.nan]), max_size=30), st.integers(0, 8))
def test_largest_is_a_sort_without_nan(values, count):
    scores = np.array(values, dtype=float)
    assert scores[largest(scores, count)].tolist() == sorted(scores[~np.isnan(scores)], reverse=True)[:count]


def test_largest_misses_nothing_in_a_long_vector():
    scores = np.random.default_rng(1).normal(size=300_000)
    assert largest(scores, 40).tolist() == np.argsort(-scores)[:40].tolist()


def test_a_row_of_leverage_one_counts_as_no_outlier_test():
    frame = example_frame("duncan")
    fit = regress.fit(
        frame.assign(alone=frame.index == frame.index[0]), "prestige ~ income + education + alone"
    )
    without = regress.fit(frame.iloc[1:], "prestige ~ income + education")
    smallest = [unusual_rows(each).table["bonferroni_p"].min() for each in (fit, without)]
    assert smallest[0] == pytest.approx(smallest[1])
    assert smallest[0] < 1
