import numpy as np
import pytest
import statsmodels.api as sm

from regress.core.replicates import Projector

RANDOM = np.random.default_rng(5)
MATRIX = np.column_stack([np.ones(40), RANDOM.normal(size=(40, 2))])
RESPONSES = RANDOM.normal(size=(40, 3)) * np.exp(MATRIX[:, 1:2])
CONTRAST = np.array([0.5, 1, -2])


@pytest.mark.parametrize("replicate", range(3))
def test_each_replicate_is_what_statsmodels_gives_for_it(replicate):
    fits, model = Projector(MATRIX).solve(RESPONSES), sm.OLS(RESPONSES[:, replicate], MATRIX)
    plain = model.fit()
    assert fits.coefficients[:, replicate] == pytest.approx(plain.params)
    assert fits.residuals[:, replicate] == pytest.approx(plain.resid)
    assert fits.rss[replicate] == pytest.approx(plain.ssr)
    for errors, theirs in (
        (fits.classical_errors(CONTRAST), plain),
        (fits.hc3_errors(CONTRAST), model.fit(cov_type="HC3")),
        (fits.newey_west_errors(CONTRAST, 3), model.fit(cov_type="HAC", cov_kwds={"maxlags": 3})),
    ):
        assert errors[replicate] ** 2 == pytest.approx(CONTRAST @ theirs.cov_params() @ CONTRAST)


def test_the_later_of_two_equal_columns_is_aliased():
    doubled = np.column_stack([MATRIX, MATRIX[:, 1]])
    projector = Projector(doubled)
    assert projector.kept.tolist() == [True, True, True, False]
    assert doubled @ projector.null_space == pytest.approx(0, abs=1e-12)
    expected = np.linalg.lstsq(MATRIX, RESPONSES)[0]
    assert projector.solve(RESPONSES).coefficients == pytest.approx(np.vstack([expected, np.zeros(3)]))


def test_a_row_of_leverage_one_leaves_hc3_defined():
    alone = np.column_stack([MATRIX, np.arange(40) == 0])
    errors = Projector(alone).solve(RESPONSES).hc3_errors(np.array([0, 0, 0, 1.0]))
    assert np.all(np.isfinite(errors) & (errors > 0))
