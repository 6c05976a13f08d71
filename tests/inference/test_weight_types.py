import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regress
from regress.export.tables import observations
from tests.support import r_answers

R = r_answers("clusters")
DATA = pd.DataFrame(R["data"])
FORMULA = "y ~ x + treated + kind"
NEW = pd.DataFrame({"x": [1.0], "treated": 0, "kind": "a"})


def test_frequency_weights_give_rs_answer_for_the_repeated_rows():
    fit = regress.fit(DATA, FORMULA, weights="w", weight_type="frequency")
    assert_allclose(fit.coefficients.iloc[:, :4], R["frequency"], rtol=1e-9)
    assert (fit.statistics.n, fit.statistics.df_residual) == (DATA.w.sum(), DATA.w.sum() - 5)


@pytest.mark.parametrize("options", [{}, {"errors": "HC3"}, {"cluster": "firm"}, {"exclude": [3]}], ids=str)
def test_frequency_weights_are_repeated_rows_everywhere(options):
    data = DATA.assign(w=DATA.w - 1)
    fit = regress.fit(data, FORMULA, weights="w", weight_type="frequency", **options)
    repeated = data.loc[data.index.repeat(data.w)]
    plain = regress.fit(
        repeated, FORMULA, **({} if 3 not in repeated.index and "exclude" in options else options)
    )
    assert fit.statistics == plain.statistics
    assert_allclose(fit.predict(NEW).iloc[:, :5], plain.predict(NEW).iloc[:, :5])
    assert_allclose(fit.bootstrap(50).table, plain.bootstrap(50).table)
    assert fit.without_rows(np.array([0])).design.n == len(plain.observations) - 1


def test_frequency_weights_in_tables_and_comparisons():
    data = DATA.assign(gappy=DATA.x.mask(DATA.index < 5))
    fit = regress.fit(data, FORMULA, weights="w", weight_type="frequency")
    assert_allclose(observations(fit)["residual"] @ data.w, 0, atol=1e-9)
    assert any(
        "that they share" in note for note in regress.compare(fit, fit.refit(formula="y ~ gappy")).notes
    )
    assert any("not ranked" in note for note in regress.compare(fit, fit.refit(weights=None)).notes)


def test_frequency_weights_must_be_counts_of_a_size_that_fits(monkeypatch):
    with pytest.raises(regress.RegressError, match=r"not a whole number in rows .*`sampling`"):
        regress.fit(DATA, FORMULA, weights="w / 2", weight_type="frequency")
    monkeypatch.setenv("REGRESS_MAX_ROWS", "500")
    with pytest.raises(regress.RegressError, match=r"add up to .* past the limit of 500"):
        regress.fit(DATA, FORMULA, weights="w", weight_type="frequency")


def test_sampling_weights_bring_robust_errors_and_have_no_scale():
    fit, scaled = (regress.fit(DATA, FORMULA, weights=w, weight_type="sampling") for w in ("w", "1000 * w"))
    assert_allclose(fit.coefficients["std_error"], R["sampling"], rtol=1e-9)
    assert "errors: HC3" in fit.settings()
    assert_allclose(fit.predict(NEW).iloc[:, :5], scaled.predict(NEW).iloc[:, :5], equal_nan=False)
    n = len(DATA)
    assert fit.statistics.sigma**2 == pytest.approx(
        np.average(fit.residuals**2, weights=DATA.w) * n / (n - 5)
    )


@pytest.mark.parametrize("kind", ["sampling", "frequency"])
def test_no_remedy_changes_weights_that_say_who_the_rows_stand_for(kind):
    random = np.random.default_rng(0)
    x, w = random.uniform(1, 5, 400), random.integers(1, 30, 400)
    data = pd.DataFrame({"x": x, "w": w, "y": x + x * random.normal(size=400)})
    findings = regress.diagnose(regress.fit(data, "y ~ x", weights="w", weight_type=kind))
    assert {(r.spec.weights, r.spec.weight_type) for f in findings for r in f.remedies} <= {("w", kind)}
    as_precisions = regress.diagnose(regress.fit(data, "y ~ x", weights="w"))
    assert any(r.spec.weights != "w" for f in as_precisions for r in f.remedies)


def test_a_type_needs_weights_and_a_known_name():
    with pytest.raises(regress.RegressError, match="Name the column of sampling weights"):
        regress.fit(DATA, FORMULA, weight_type="sampling")
    with pytest.raises(regress.RegressError, match="did you mean `sampling`"):
        regress.fit(DATA, FORMULA, weights="w", weight_type="sample")
