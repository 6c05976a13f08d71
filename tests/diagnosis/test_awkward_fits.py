"""Whatever can be fitted can be diagnosed: six findings in real words, and remedies that fit."""

import re

import numpy as np
import pandas as pd
import pytest

import regress
from regress.diagnosis.finding import LEVELS
from regress.diagnosis.findings import CHECKS, checks_for
from tests.support import PITFALLS

pytestmark = pytest.mark.filterwarnings("error")

FORMULAS = [
    "y ~ 1",
    "y ~ a",
    "y ~ g",
    "y ~ 0 + a",
    "y ~ 0 + g + a",
    "y ~ a + b + g",
    "y ~ a * g",
    "y ~ g * h",
    "y ~ a:b",
    "y ~ a * b + I(a^2)",
    "y ~ poly(a, 2) + b",
    "y ~ poly(a, 3, raw=TRUE)",
    "y ~ a + b + I(a + b) + flat",
    "log(y) ~ log(a) + factor(h)",
    "I(y / b) ~ a",
]
OPTIONS = [
    {},
    {},
    {"weights": "w"},
    {"weights": "1 / w^2", "order": "t"},
    {"errors": "HC3"},
    {"cluster": "g"},
    {"order": "t", "errors": "HAC"},
    {"order": "g"},
    {"order": "flat", "scaling": "zscore"},
]


def awkward_column(rng, n):
    kinds = [
        rng.normal(size=n),
        rng.lognormal(0, 2, n),
        rng.uniform(1, 9, n),
        rng.integers(0, 2, n),
        rng.integers(1, 4, n),
        rng.poisson(0.2, n),
        1.7e9 + rng.integers(0, 50, n),
        1e-12 * rng.exponential(size=n),
        np.append(rng.normal(5, 1, n - 1), rng.choice([30, 1e4, 1e9])),
        np.append(np.full(n - 1, 8), 19),
        np.arange(n),
    ]
    return kinds[rng.integers(len(kinds))].astype(float)


def awkward_fit(seed):
    rng = np.random.default_rng(seed)
    n = rng.choice([3, 4, 6, 9, 14, 30, 80, 300])
    a, b, noise = (awkward_column(rng, n) for _ in range(3))
    z = (a - a.mean()) / (a.std() or 1)
    responses = [
        noise,
        z + noise,
        z**2,
        z**2 + noise,
        np.exp(z.clip(-3, 3)) * noise,
        3 * z + (np.arange(n) == 1),
    ]
    frame = pd.DataFrame({"y": responses[rng.integers(len(responses))], "a": a, "b": b, "flat": 2.0})
    frame = frame.assign(g=rng.choice(list("pqrs"), n, p=[0.6, 0.3, 0.07, 0.03]), h=rng.choice(list("uv"), n))
    frame = frame.assign(w=rng.lognormal(0, rng.choice([0.0, 0.5, 3]), n), t=rng.permutation(n))
    try:
        return regress.fit(
            frame, FORMULAS[rng.integers(len(FORMULAS))], **OPTIONS[rng.integers(len(OPTIONS))]
        )
    except regress.RegressError:
        return None


def assert_sensible(fit):
    findings = regress.diagnose(fit)
    checks = [finding.check for finding in findings]
    assert sorted(checks) == sorted({*checks_for(fit)} - ({"data", "missing", "overfit"} - {*checks}))
    ranks = [LEVELS.index(finding.level) for finding in findings]
    assert ranks == sorted(ranks)
    for finding in findings:
        words = " ".join([str(finding), *map(str, finding.tests), *(one.label for one in finding.remedies)])
        words = words.replace("NA means none", "")
        assert not re.search(r"\bnan\b|\binf\b|\bNone\b|\bnone\b| –|(?<!t = )(?<!t = -)∞", words), words
        assert not finding.is_remark or re.search(r"\d", finding.seen + finding.consequence)
        assert set(finding.rows) <= set(fit.design.index)
        assert not any(test.p_value < 0 or test.p_value > 1 for test in finding.tests)
        for remedy in finding.remedies:
            after = regress.Fit(fit.data, remedy.spec)
            gone = len(finding.rows) if remedy.kind in ("rows", "data") else 0
            gone += remedy.label == "Model the changes"  # the first row has none
            if finding.check == "missing":
                assert after.design.n > fit.design.n
            else:
                assert after.design.n == fit.design.n - gone
    return {finding.check: finding for finding in findings}


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_awkward_fits_get_sensible_findings(first):
    fits = list(filter(None, map(awkward_fit, range(first, first + 100))))
    assert len(fits) > 40
    for fit in fits:
        assert_sensible(fit)


def pitfall(name, formula, **options):
    return assert_sensible(regress.fit(regress.read_table(PITFALLS / name).frame, formula, **options))


def test_an_exact_fit_gets_no_verdict_on_its_residuals():
    findings = pitfall("perfect_fit.csv", "fahrenheit ~ celsius")
    for check in set(CHECKS) - {"collinearity", "response", "data", "missing", "overfit"}:
        assert (findings[check].level, findings[check].rows, findings[check].tests) == ("unknown", (), ())


def test_one_residual_degree_of_freedom_tells_nothing():
    findings = pitfall("too_few_rows.csv", "y ~ x1 + x2 + x3 + x4 + x5 + x6")
    assert {
        findings[check].level
        for check in set(CHECKS) - {"collinearity", "response", "data", "missing", "overfit"}
    } == {"unknown"}


def test_the_only_row_of_a_level_is_named():
    influence = pitfall("leverage_one.csv", "y ~ x + site")["influence"]
    assert (influence.level, influence.rows, influence.variables) == ("minor", (7,), ("site[island]",))


def test_an_outlier_keeps_its_row_number():
    assert pitfall("missing_row_identity.csv", "y ~ x")["influence"].rows == (11,)


def test_an_exact_dependency_is_named_and_can_be_left_out():
    collinearity = pitfall("collinear_sum.csv", "y ~ a + b + total + h")["collinearity"]
    assert (collinearity.level, collinearity.variables) == ("matters", ("total",))
    assert collinearity.remedies[0].spec.formula == "y ~ a + b + h"


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("tiny_scale.csv", "y ~ charge + count"),
        ("huge_offset.csv", "temp ~ stamp"),
        ("gvif_factor.csv", "y ~ size + age + grade"),
    ],
)
def test_units_offsets_and_coding_are_no_collinearity(name, formula):
    assert pitfall(name, formula)["collinearity"].level == "clear"
