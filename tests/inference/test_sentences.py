"""Each sentence is read as a user would read it, and held to the model's own predictions."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest

import regress
from regress.inference.describing.equation import equation
from regress.inference.describing.sentences import scaling_sentences, sentences
from tests.inference.r_grid import frame
from tests.support import PITFALLS, plain_csv

CARS = frame("cars").dropna()
NUMBER = r"-?[\d,]*\.?\d+(?:e[-+]\d+)?"
STEP = re.compile(
    rf"`(\w+)` (?:at `(\w+)` rather than `(\w+)`|(10%) higher|(?:one [\w ]+ \()?({NUMBER})\)? higher"
    rf"(?: along the curve's tangent at ({NUMBER}))?)"
)
CONDITION = re.compile(rf"`(\w+|log\(\w+\))` is (?:`(\w+)`|(?:at its mean \()?({NUMBER}))")
CLAIM = re.compile(rf"(?<= is )(?:multiplied by ({NUMBER})|({NUMBER})(%?) (higher|lower))")
ANYWHERE = {"wt": 2.9, "hp": 131.0, "drat": 3.3, "cyls": "c6", "shift": "manual", "engine": "vee"}


def value(text):
    return float(text.replace(",", ""))


def row_where(text):
    row = dict(ANYWHERE)
    for name, level, number in CONDITION.findall(text):
        row[name.removeprefix("log(").removesuffix(")")] = level or (np.exp if "(" in name else float)(
            value(number)
        )
    return row


def predicted(fit, row):
    """On the natural-log scale for a logged response."""
    return fit.predict(pd.DataFrame([row]))["fitted"].iloc[0] * (
        np.log(10) if "log10(mpg" in fit.spec.formula else 1
    )


def check(fit, sentence):
    logged = fit.spec.formula.startswith("log")
    if sentence.startswith("Where"):
        conditions, _, claim = sentence.rpartition(", the fitted")
        stated = value(re.search(rf"is ({NUMBER})\.$", claim)[1])
        found = predicted(fit, row_where(conditions))
        return pytest.approx(stated, rel=3e-3) == (np.exp(found) if logged else found)
    claim = CLAIM.search(sentence)
    row, steps, size = row_where(sentence[claim.end() :]), {}, 1
    for name, level, reference, percent, amount, tangent in STEP.findall(sentence[: claim.start()]):
        if tangent:
            steps[name], size = (value(tangent) - 1e-4, value(tangent) + 1e-4), size * value(amount) / 2e-4
        elif level:
            steps[name] = reference, level
        else:
            steps[name] = row[name], row[name] * 1.1 if percent else row[name] + value(amount)
    found = size * sum(
        (-1) ** sides.count(0)
        * predicted(fit, row | {n: steps[n][side] for n, side in zip(steps, sides, strict=True)})
        for sides in itertools.product((0, 1), repeat=len(steps))
    )
    factor, amount, percent, direction = claim.groups()
    stated = np.log(value(factor)) if factor else value(amount) * (1 if direction == "higher" else -1)
    assert logged == bool(factor or percent)
    return pytest.approx(np.log1p(stated / 100) if percent else stated, rel=5e-3) == found


@pytest.mark.parametrize("response", ["mpg", "log(mpg)", "log10(mpg)", "sqrt(mpg)"])
@pytest.mark.parametrize("scaling", ["none", "center", "zscore", "unit"])
@pytest.mark.parametrize(
    "terms",
    [
        "wt + log(hp) + cyls",
        "wt * shift + wt * hp",
        "log(wt) * cyls + drat",
        "shift * engine * wt",
        "cyls + cyls:wt + hp",
    ],
)
def test_sentences_match_predictions(response, scaling, terms):
    fit = regress.fit(CARS, f"{response} ~ {terms}", scaling, weights="w", references={"cyls": "c8"})
    for sentence in sentences(fit).values():
        assert check(fit, sentence), sentence


@pytest.mark.parametrize(
    "formula",
    ["mpg ~ 0 + cyls * wt", "mpg ~ wt + wt:hp", "mpg ~ wt:shift + wt:engine", "mpg ~ 0 + log10(hp)"],
)
def test_models_without_all_their_margins(formula):
    fit = regress.fit(CARS, formula)
    for sentence in sentences(fit).values():
        assert check(fit, sentence), sentence


@pytest.mark.parametrize("scaling", ["none", "zscore"])
@pytest.mark.parametrize("terms", ["hp + I(hp^2)", "poly(hp, 2, raw=TRUE)"])
def test_a_parabola(terms, scaling):
    fit = regress.fit(CARS, f"mpg ~ {terms}", scaling)
    _, slope, bend = sentences(fit).values()
    assert check(fit, slope), slope
    a, b, _ = np.polyfit(CARS["hp"], CARS["mpg"], 2)
    assert bend.endswith(f"bends upwards: the fitted `mpg` is lowest where `hp` is {-b / (2 * a):.1f}.")


@pytest.mark.parametrize(
    ("formula", "name", "said"),
    [
        ("mpg ~ hp + log(hp)", "hp", "cannot change alone"),
        ("mpg ~ hp + log(hp)", "Intercept", "cannot be read alone"),
        ("mpg ~ poly(hp, 2)", "poly(hp, 2)[1]", "one of the terms of the curve"),
        ("mpg ~ wt + drat + both", "wt", "also stands in for `both`"),
        ("mpg ~ wt + drat + both", "both", "no estimate"),
    ],
)
def test_no_number_is_claimed_where_none_is_true(formula, name, said):
    sentence = sentences(regress.fit(CARS, formula))[name]
    assert said in sentence
    assert not CLAIM.search(sentence)


def test_dates_are_days():
    fit = regress.fit(regress.read_table(PITFALLS / "dates.csv").frame, "level ~ date")
    assert list(sentences(fit).values()) == [
        "Where `date` is 1970-01-01, the fitted `level` is -2,570.",
        "With `date` 1 day later, the fitted `level` is 0.1321 higher.",
    ]


def test_what_the_intercept_means_under_scaling():
    def said(formula, scaling, **options):
        return " ".join(scaling_sentences(regress.fit(CARS, formula, scaling, **options)))

    assert f"the mean of `mpg`, {CARS['mpg'].mean():.2f}: its variance is σ²/n" in said("mpg ~ wt", "center")
    assert f"weighted mean of `mpg`, {np.average(CARS['mpg'], weights=CARS['w']):.2f}" in said(
        "mpg ~ wt", "center", weights="w"
    )
    assert "Z'Z is the covariates' correlation matrix" in said("mpg ~ wt + hp", "unit")
    assert "reference levels" in said("mpg ~ wt + cyls", "zscore")
    assert said("mpg ~ wt", "none") == ""


@pytest.mark.parametrize("scaling", ["none", "center", "zscore", "unit"])
@pytest.mark.parametrize("terms", ["wt * hp + drat + both", "poly(wt, 2, raw=TRUE) * shift", "hp + I(hp^2)"])
def test_the_equation_gives_the_fitted_values(terms, scaling):
    fit = regress.fit(CARS, f"mpg ~ {terms}", scaling)
    names = {"I(hp^2)": "(hp^2)", "shift[manual]": "am"}
    text = equation(fit, digits=13, name=lambda name: names.get(name, name)).removeprefix("fitted mpg = ")
    arithmetic = text.translate(str.maketrans({"−": "-", "×": "*", "^": "**", ",": ""}))
    np.testing.assert_allclose(CARS.eval(arithmetic), fit.fitted, rtol=1e-8)


def test_a_mean_far_from_zero_keeps_the_digits_that_matter():
    data = plain_csv(PITFALLS / "huge_offset.csv")
    shown = re.search(
        rf"stamp − ({NUMBER})", equation(regress.fit(data, "temp ~ stamp", "center"), name=str)
    )[1]
    assert abs(value(shown) - data["stamp"].mean()) < data["stamp"].std() / 100


def test_the_equation_as_it_reads():
    fit = regress.fit(plain_csv(PITFALLS / "collinear_sum.csv"), "y ~ a + b + total + h")
    assert equation(fit) == "fitted `y` = 3.717 + 1.907 × `a` − 1.123 × `b` + 0.5801 × `h`"
    assert equation(fit, most=2, name=str) == "fitted y = 3.717 + 1.907 × a + … (2 more terms)"
