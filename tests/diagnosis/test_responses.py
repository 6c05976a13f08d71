"""The response check, and the diagnosis of logistic and Poisson fits."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import special

import regress
from regress.diagnosis.calibration import calibration
from regress.diagnosis.envelopes import Envelopes
from tests.diagnosis.cases import by_check
from tests.support import DATA, plain_csv
from tooling.families import FAULT_ROWS, FAULTS, fits

RANDOM = np.random.default_rng(16)
X, NOISE = RANDOM.normal(size=(2, 400))
LATENT = X + NOISE
KINDS = {
    "two levels": ({"y": np.where(LATENT > 0, "yes", "no")}, "two values", "binomial"),
    "coded 1 and 2": ({"y": 1 + (LATENT > 0)}, "two values", "binomial"),
    "counts": ({"y": RANDOM.poisson(np.exp(0.7 * X))}, "is a count", "poisson"),
    "proportions": ({"y": special.expit(2 * LATENT)}, "is a proportion", "binomial"),
    "floor at zero": ({"y": 700 * LATENT.clip(0)}, "piles up at 0.*Tobit", "poisson"),
    "ceiling": ({"y": 50 + LATENT.clip(max=1)}, "piles up at 51.*Tobit", None),
    "scores": ({"y": np.rint(3 + LATENT).clip(1, 5)}, "5 ordered values.*ordinal", None),
    "survival": ({"futime": np.exp(LATENT), "status": NOISE > 0}, "survival time.*Cox", None),
}


def finding_of(fit, check):
    return next(finding for finding in regress.diagnose(fit) if finding.check == check)


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_response_is_named_and_gets_its_family(kind):
    columns, words, family = KINDS[kind]
    fit = regress.fit(pd.DataFrame(columns | {"x": X}), f"{next(iter(columns))} ~ x")
    finding = regress.diagnose(fit)[0]
    assert (finding.check, finding.level) == ("response", "matters")
    assert re.search(words, str(finding))
    assert [remedy.spec.family for remedy in finding.remedies[:1]] == [family] * bool(family)
    if family:
        assert finding_of(regress.Fit(fit.data, finding.remedies[0].spec), "response").level == "clear"


@pytest.mark.parametrize(
    "y", [LATENT, np.rint(40 + 8 * LATENT), 0.5 + 0.05 * LATENT, np.exp(LATENT).round(2), np.arange(400)]
)
def test_an_ordinary_measurement_is_left_alone(y):
    assert finding_of(regress.fit(pd.DataFrame({"y": y, "x": X}), "y ~ x"), "response").level == "clear"


def test_separation_is_named_and_firths_fit_ends_it():
    fit = regress.fit(
        plain_csv(DATA / "families" / "endometrial.csv"), "HG ~ NV + PI + EH", family="binomial"
    )
    finding = regress.diagnose(fit)[0]
    assert (finding.level, finding.variables) == ("matters", ("NV",))
    assert regress.diagnose(regress.Fit(fit.data, finding.remedies[0].spec))[0].level != "matters"


@pytest.mark.parametrize(
    ("name", "family"), [(name, family) for name, fault in FAULTS.items() for family in fault.families]
)
def test_a_planted_fault_is_found_and_has_a_remedy(name, family):
    fault = FAULTS[name]
    found = [regress.diagnose(fit) for fit in fits(1, family, FAULT_ROWS[family], 3, fault.plant)]
    found = [findings for findings in found if fault.is_found(findings)]
    assert len(found) >= 2
    own = next(finding for finding in found[0] if finding.check == fault.check)
    assert own.remedies or own.level == "minor"


@pytest.mark.parametrize("family", ["binomial", "poisson"])
def test_sound_data_seldom_matters_and_stays_within_its_bands(family):
    alarms, outside = 0, []
    for fit in fits(1, family, 150, 40):
        alarms += regress.diagnose(fit)[0].level == "matters"
        curves = Envelopes(fit)
        band, trends = curves.quantile_band(), (curves.residual_trend(), curves.spread_trend())
        lines = [np.sort(fit.influence.std_residual), *(trend.y for trend in trends)]
        outside.append(
            [((y < c.low) | (y > c.high)).any() for y, c in zip(lines, (band, *trends), strict=True)]
        )
    assert alarms <= 3
    assert 0 < np.sum(outside) <= 13  # 6 are expected


def test_overdispersion_matters_only_where_the_errors_ignore_it():
    fit = regress.fit(
        plain_csv(DATA / "families" / "warpbreaks.csv"), "breaks ~ wool * tension", family="poisson"
    )
    assert finding_of(fit, "variance").level == "minor"
    finding = finding_of(fit.refit(errors="likelihood"), "variance")
    assert (finding.level, finding.remedies[0].spec.errors) == ("matters", "HC3")


def test_calibration_has_wilsons_intervals():
    from statsmodels.stats.proportion import proportion_confint

    frame = pd.DataFrame({"y": LATENT > 0.5, "x": X > 0})
    table = calibration(regress.fit(frame, "y ~ x", family="binomial").estimates, 0.95)
    counts = frame.groupby("x")["y"].agg(["sum", "size"])
    expected = proportion_confint(counts["sum"], counts["size"], method="wilson")
    np.testing.assert_allclose(table[["low", "high"]].T, expected)


FORMULAS = ["y ~ 1", "y ~ a", "y ~ a + b + g", "y ~ a * g", "y ~ 0 + g + a", "y ~ poly(a, 2) + offset(b)"]
OPTIONS = [
    {},
    {},
    {"weights": "w"},
    {"cluster": "site"},
    {"method": "firth"},
    {"focus": "a"},
    {"scaling": "zscore"},
]


def awkward_fit(seed):
    random = np.random.default_rng(seed)
    n, family = random.choice([6, 12, 30, 120]), random.choice(["binomial", "poisson"])
    frame = pd.DataFrame(
        {
            "a": random.standard_t(random.choice([1, 30]), n),
            "b": random.normal(size=n).round(),
            "g": random.choice(list("pqr"), n, p=[0.7, 0.25, 0.05]),
            "site": random.integers(12, size=n),
            "w": random.integers(1, 9, n),
        }
    )
    linear = (random.choice([0, 1, 5]) * frame["a"] + random.choice([-3, 0, 4])).clip(-12, 12)
    trials = [1, frame["w"], 1000][random.choice([0, 0, 1, 2])]
    shares = random.binomial(trials, special.expit(linear)) / trials
    frame["y"] = shares if family == "binomial" else random.poisson(np.exp(linear) * trials) / trials
    try:
        return regress.fit(frame, random.choice(FORMULAS), family=family, **random.choice(OPTIONS))
    except regress.RegressError as error:
        assert "converge" not in str(error), seed
        return None


def check_awkward(fit):
    words = " ".join([*map(str, findings := regress.diagnose(fit)), *fit.notes])
    assert not re.search(r"\bnan\b|\binf\b|\bNone\b| –|∞", words), words
    assert all(regress.Fit(fit.data, remedy.spec) for remedy in findings[0].remedies)
    predicted = fit.predict(fit.data).iloc[:, :5]
    assert not ((predicted < 0) | (predicted > fit.estimates.family.ceiling)).any(axis=None)
    assert fit.crosscheck().agrees, fit.crosscheck().table


def test_awkward_fits_get_sensible_findings():
    found = list(filter(None, map(awkward_fit, range(60))))
    assert len(found) > 30
    for fit in found:
        check_awkward(fit)


def test_a_count_on_a_log_scale_no_longer_matters_for_its_range():
    x = np.random.default_rng(0).normal(size=300)
    frame = pd.DataFrame({"x": x, "y": np.random.default_rng(1).poisson(np.exp(0.5 * x))})
    levels = [by_check(regress.fit(frame, f"{y} ~ x"))["response"].level for y in ("y", "log1p(y)")]
    assert levels == ["matters", "minor"]
