"""The diagnosis of an absorbed fit, against real refits and against the same model with dummies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regress
from regress.core.what_if import first_trial
from regress.diagnosis import envelopes
from regress.diagnosis.boxcox import box_cox
from regress.diagnosis.checks.absorbed_overlap import absorbed_overlap
from regress.diagnosis.deletion import deletion_table
from regress.diagnosis.fragility import fragility
from regress.diagnosis.named_tests.auxiliary import reset
from regress.diagnosis.partial import added_variable
from regress.wording import number
from tests.inference.test_absorbed import both, panel


@pytest.mark.parametrize("weights", [None, "w"])
def test_what_if_fits_are_those_with_dummies(weights):
    fits = both("x + z", weights=weights)
    frame, random = fits[0].design.frame, np.random.default_rng(0)
    rows, scale = np.array([3, 4, 50, 99]), random.uniform(0.5, 2, len(frame))
    added, probe = random.normal(size=(2, 2, len(frame)))
    for change in (
        lambda trial: trial.extended(added).without(rows),
        lambda trial: trial.without(rows).scaled(scale),
        lambda trial: trial.without(rows).on(np.arange(2, len(frame) - 30)),
    ):
        ours, theirs = (change(first_trial(fit.estimates.solution)) for fit in fits)
        assert ours.df == theirs.df
        assert_allclose(ours.errors, theirs.errors, atol=1e-9)
        probed = probe[:, : len(ours.errors)]
        assert_allclose(ours.unexplained(probed), theirs.unexplained(probed), atol=1e-9)
        assert_allclose(ours.standardized, theirs.standardized, atol=2e-3)  # theirs skips slight changes
    ours, theirs = (first_trial(fit.estimates.solution) for fit in fits)
    assert_allclose(ours.explained(np.eye(4), rows), theirs.explained(np.eye(4), rows), atol=1e-12)
    level = np.flatnonzero(frame["firm"] == "f7")
    assert ours.without(level).needed(level).tolist() == [len(level) - 1]


def test_deeper_views_are_those_with_dummies():
    absorbed, dummies = both("x + z", weights="w")
    table = deletion_table(absorbed)
    assert_allclose(table, deletion_table(dummies)[table.columns], atol=1e-9)
    assert_allclose(*(added_variable(fit, "x").x for fit in (absorbed, dummies)), atol=1e-9)
    assert_allclose(box_cox(absorbed).log_likelihood, box_cox(dummies).log_likelihood, rtol=1e-7)
    assert reset(absorbed).p_value == pytest.approx(reset(dummies).p_value)
    assert_allclose(*(envelopes.sound_residuals(fit, 2) for fit in (absorbed, dummies)), atol=1e-9)
    ours, theirs = (fragility(fit, "x").rows for fit in (absorbed, dummies))
    assert 0 < len(ours) == len(theirs)


def test_large_sample_envelopes_are_as_wide_as_simulated_ones(monkeypatch):
    fit = regress.fit(panel(firms=700, years=2), "y ~ x + z | firm + year")

    def widths():
        made = envelopes.Envelopes(fit)
        curves = made.residual_trend(), made.spread_trend(), made.quantile_band()
        return [np.median(curve.high - curve.low) for curve in curves]

    simulated = widths()
    monkeypatch.setattr(envelopes, "MANY_ROWS_WITH_EFFECTS", 0)
    assert_allclose(widths(), simulated, rtol=0.25)


@pytest.mark.parametrize(
    ("check", "response", "remedy"),
    [
        ("linearity", lambda rows: rows["y"] + rows["z"] ** 2, "I(z^2) | firm + year"),
        ("influence", lambda rows: rows["y"] + 15 * (rows.index == rows["z"].idxmax()), "z | firm + year"),
    ],
)
def test_a_fault_is_found_and_its_remedy_keeps_the_effects(check, response, remedy):
    first = regress.diagnose(regress.fit(panel().assign(y=response), "y ~ x + z | firm + year"))[0]
    assert (first.check, first.level) == (check, "matters")
    assert first.remedies[0].spec.formula.endswith(remedy)


def test_singletons_and_absorbed_covariates_are_no_faults_of_the_others():
    found = {each.check: each for each in regress.diagnose(both("x + z + founded")[0])}
    assert found["influence"].level == "clear"
    assert found["collinearity"].level == "minor"
    assert "beyond the effects of `firm` and `year`" in found["collinearity"].seen


@pytest.mark.parametrize(("within_sd", "level"), [(0.02, "matters"), (20, None)])
def test_a_covariate_that_hardly_varies_within_the_levels(within_sd, level):
    frame = panel().assign(size=lambda rows: rows["founded"] + within_sd * rows["z"])
    evidence = absorbed_overlap(regress.fit(frame, "y ~ x + size | firm"))
    assert (evidence and evidence.judge()) == level
    if evidence:
        vif = regress.fit(frame, "y ~ size + firm").vif["vif"]["size"]
        assert f"(VIF {number(vif, 3)})" in evidence.word(level).seen
