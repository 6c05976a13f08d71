import numpy as np
import pytest

import regress
from regress.diagnosis.deletion import covariance_ratio, deletion_table, dfbetas
from regress.diagnosis.dependencies import dependencies
from regress.diagnosis.partial import added_variable, additive_covariates, component
from tests.support import PITFALLS, example_frame, plain_csv, r_answers

ANSWERS = r_answers("deeper")


@pytest.fixture(params=ANSWERS)
def case(request):
    answer = ANSWERS[request.param]
    return regress.fit(example_frame(answer["example"]), answer["formula"], weights=answer["weights"]), answer


def assert_close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-10 * np.abs(theirs).max())


def test_deletion_diagnostics_agree_with_r(case):
    fit, answer = case
    assert_close(
        deletion_table(fit), np.column_stack([answer[key] for key in ("dfbetas", "dffits", "covratio")])
    )


def test_added_variable_plots_agree_with_car(case):
    fit, answer = case
    for name, theirs in zip(fit.coefficients.index, answer["added"], strict=True):
        added = added_variable(fit, name)
        assert_close(added.x, np.array(theirs)[:, 0])
        assert_close(added.y, np.array(theirs)[:, 1])


@pytest.mark.parametrize("case", ["duncan", "weighted", "longley"], indirect=True)
def test_components_agree_with_car(case):
    fit, answer = case
    ours = [component(fit, name).with_residual for name in additive_covariates(fit)]
    assert_close(np.transpose(ours), answer["partial"])


def test_condition_indices_and_proportions_agree_with_the_svd_in_r(case):
    fit, answer = case
    found = dependencies(fit, centred=False)
    assert_close(found.condition_indices, answer["condition_indices"])
    assert_close(found.proportions, answer["proportions"])


def test_powers_of_one_covariate_are_one_component_and_interactions_have_none():
    cars = example_frame("mtcars")
    fit = regress.fit(cars, "mpg ~ wt + I(wt^2) + hp * qsec")
    curve = fit.coefficients.estimate["wt"] * cars.wt + fit.coefficients.estimate["I(wt^2)"] * cars.wt**2
    assert additive_covariates(fit) == ["wt"]
    assert_close(component(fit, "wt").component, curve - curve.mean())
    with pytest.raises(regress.RegressError, match="interaction"):
        component(fit, "hp")


def test_an_offset_changes_no_partial_view():
    cars = example_frame("mtcars")
    plain, far = (regress.fit(cars.assign(hp=cars.hp + shift), "mpg ~ wt + hp") for shift in (0, 1.7e12))
    assert_close(dfbetas(far, ["hp", "wt"]), dfbetas(plain, ["hp", "wt"]).to_numpy())
    assert_close(added_variable(far, "hp").x, added_variable(plain, "hp").x)


def test_a_row_with_leverage_one_has_no_deletion_diagnostics():
    fit = regress.fit(plain_csv(PITFALLS / "leverage_one.csv"), "y ~ x + site")
    assert dfbetas(fit).isna().any(axis=1).tolist() == [row == 7 for row in fit.design.index]
    assert np.isnan(covariance_ratio(fit)).sum() == 1


def test_an_aliased_column_is_refused_and_changes_nothing_else():
    frame = plain_csv(PITFALLS / "collinear_sum.csv")
    fit, without = regress.fit(frame, "y ~ a + b + total + h"), regress.fit(frame, "y ~ a + b + h")
    assert_close(dfbetas(fit), dfbetas(without).to_numpy())
    assert_close(component(fit, "a").with_residual, component(without, "a").with_residual)
    with pytest.raises(regress.RegressError, match="`total` is aliased"):
        added_variable(fit, "total")
