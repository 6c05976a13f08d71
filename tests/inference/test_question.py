"""The focus and the purpose, resolved to the numbers that the user will read."""

import numpy as np
import pytest

import regress
from tests.support import example_frame

DUNCAN = example_frame("duncan")


def asked(formula, focus, frame=DUNCAN, **options):
    fit = regress.fit(frame, formula, focus=focus, **options)
    return fit, fit.question, fit.coefficients["estimate"]


def test_a_plain_focus_is_its_coefficients():
    fit, question, b = asked("prestige ~ log(income) + type", "income")
    assert question.names == ("`log(income)`",) and question.estimates == b["log(income)"]
    assert fit.refit(focus="type").question.positions.tolist() == [2, 3]


def test_a_focus_that_bends_or_interacts_is_its_average_effect():
    fit, question, b = asked("prestige ~ income * education + I(income^2)", "income", errors="HC3")
    weights = {
        "income": 1,
        "I(income^2)": 2 * DUNCAN.income.mean(),
        "income:education": DUNCAN.education.mean(),
    }
    by_hand = np.array([weights.get(name, 0) for name in b.index])
    assert question.estimates == pytest.approx(by_hand @ b)
    assert fit.uncertainty.std_errors(question.loadings) ** 2 == pytest.approx(
        by_hand @ fit.covariance @ by_hand
    )


def test_a_category_that_interacts_is_compared_at_the_average_row():
    _, question, b = asked("prestige ~ type * income", "type")
    assert question.names == ("`type[prof]` (on average)", "`type[wc]` (on average)")
    assert question.estimates[0] == pytest.approx(
        b["type[prof]"] + b["type[prof]:income"] * DUNCAN.income.mean()
    )


def test_an_interaction_or_a_difference_can_be_the_focus():
    _, question, b = asked("prestige ~ income * education", "education:income")
    assert question.estimates == b["income:education"]
    _, question, b = asked("diff(prestige) ~ diff(income) + education", "income")
    assert question.estimates == b["diff(income)"]


def test_without_a_focus_the_dummies_of_a_large_category_are_left_out():
    frame = DUNCAN.assign(batch=[f"b{row % 9}" for row in range(45)])
    assert asked("prestige ~ income + batch", None, frame)[1].names == ("`income`",)
    assert len(asked("prestige ~ batch", None, frame)[1].names) == 8


def test_a_mistyped_focus_is_refused_and_one_left_behind_is_ignored():
    with pytest.raises(regress.RegressError, match="`income`"):
        asked("prestige ~ income", "incom")
    assert asked("prestige ~ income", "income")[0].refit(formula="prestige ~ type").question.focus is None
    with pytest.raises(regress.RegressError, match="one thing"):
        asked("prestige ~ income", "income", purpose="predict")
