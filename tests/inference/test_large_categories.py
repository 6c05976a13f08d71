"""A category with many levels is held as sparse rows. The fit must be that of the dense columns."""

import pytest
from numpy.testing import assert_allclose

import regress
from regress.design import sparse_columns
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
