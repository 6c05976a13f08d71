"""A category with many levels is held as sparse rows. The fit must be that of the dense columns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import regress
from regress.design import sparse_columns
from regress.inference.covariances import nested
from tests.inference.test_absorbed import panel


def both(formula, monkeypatch, frame, **options):
    dense = regress.fit(frame, formula, **options)
    monkeypatch.setattr(sparse_columns, "LEAST_WORK", 0)
    sparse = regress.fit(frame, formula, **options)
    assert sparse.estimates.solution.sparse and not dense.estimates.solution.sparse
    return sparse, dense


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ x + firm", {}),
        ("y ~ kind * z + firm + offset(x)", {"weights": "w", "references": {"firm": "f9"}, "errors": "HC3"}),
        ("y ~ 0 + firm + z:firm + poly(x, 2)", {}),
        ("y ~ founded + firm + age + factor(year)", {"scaling": "zscore"}),
        ("y ~ x + kind:firm", {}),
        ("y ~ firm + founded + x", {"weights": "w", "errors": "HC1", "cluster": "year"}),
        ("y ~ I(founded + z / 1e6) + firm", {}),  # nearly aliased, and so kept
    ],
)
def test_the_fit_is_that_of_dense_columns(formula, options, monkeypatch):
    sparse, dense = both(formula, monkeypatch, panel(firms=40, years=12), **options)
    assert_allclose(sparse.coefficients, dense.coefficients, rtol=1e-6)
    assert_allclose(sparse.observations, dense.observations, rtol=1e-6, atol=1e-9)
    meats = (fit.estimates.solution.scaled_products(dense.residuals) for fit in (sparse, dense))
    assert_allclose(*meats, atol=1e-7)


@pytest.mark.parametrize(
    ("formula", "cluster"),
    [
        ("y ~ x + z + firm", "firm"),
        ("y ~ x + founded + firm + factor(year) + one", "firm"),
        ("y ~ x + firm + two", "region"),
        ("y ~ x + firm", ("firm", "year")),
        ("y ~ firm", "region"),
    ],
)
def test_cr2_errors_are_those_of_dense_columns(formula, cluster, monkeypatch):
    frame = panel(firms=40, years=12)
    late, number = frame["year"] > frame["year"].median(), frame["firm"].str[1:].astype(int)
    frame = frame.assign(region=number // 2, one=1 * late * (number == 3), two=1 * late * (number < 4))
    sparse, dense = both(formula, monkeypatch, frame, cluster=cluster)
    assert_allclose(sparse.coefficients, dense.coefficients, rtol=1e-6, atol=1e-9)
    assert sparse.notes == dense.notes
    joint = np.linalg.qr(dense.parameters.basis[1:3].T).Q.T
    assert_allclose(*(fit.uncertainty.f_test(joint) for fit in (sparse, dense)), rtol=1e-6)


def test_cr2_errors_across_a_huge_category_are_refused_with_a_way_out(monkeypatch):
    frame = panel(firms=40, years=12)
    monkeypatch.setattr(sparse_columns, "LEAST_WORK", 0)
    monkeypatch.setattr(nested, "MOST_DENSE_CELLS", 0)
    assert regress.fit(frame, "y ~ x + firm", cluster="firm").coefficients.loc["x", "p_value"] < 1
    assert "too large" in " ".join(regress.fit(frame, "y ~ x + firm", cluster="year", errors="HC1").notes)
    with pytest.raises(regress.RegressError, match=r"too much memory.*y ~ x \| firm"):
        regress.fit(frame, "y ~ x + firm", cluster="year")


def test_findings_come_from_the_absorbed_twin_and_remedies_keep_the_category(monkeypatch):
    frame = panel(firms=40, years=12).assign(y=lambda rows: rows["y"] + rows["z"] ** 2)

    def linearity(fit):
        return next(each for each in regress.diagnose(fit) if each.check == "linearity")

    expected = linearity(regress.fit(frame, "y ~ x + z + firm"))
    found = linearity(both("y ~ x + z + firm", monkeypatch, frame)[0])
    assert str(found) == str(expected)
    assert found.tests[0].statistic == pytest.approx(expected.tests[0].statistic)
    assert found.remedies[0].spec.formula == "y ~ x + z + I(z^2) + firm"


def test_a_covariate_of_the_levels_is_still_a_finding_that_matters(monkeypatch):
    fit = both("y ~ x + founded + firm", monkeypatch, panel(firms=40, years=12))[0]
    assert {each.check: each.level for each in regress.diagnose(fit)}["collinearity"] == "matters"
