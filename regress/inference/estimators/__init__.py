"""The ways to estimate a model, one to a file. All of them run on `core.solver`."""

from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.estimators.absorbed import Absorbed
from regress.inference.estimators.estimator import Estimates, Estimator
from regress.inference.estimators.generalized import Logistic, PoissonRegression
from regress.inference.estimators.generalized_estimates import Generalized
from regress.inference.estimators.least_squares import LeastSquares
from regress.inference.estimators.ridge import Ridge, RidgeEstimates
from regress.inference.estimators.robust import Robust, RobustEstimates

__all__ = [
    "ESTIMATORS",
    "Estimates",
    "Estimator",
    "Generalized",
    "RidgeEstimates",
    "RobustEstimates",
    "estimator_for",
]

# The first that suits a Spec is taken.
ESTIMATORS: tuple[type[Estimator], ...] = (Logistic, PoissonRegression, Robust, Ridge, LeastSquares)


def estimator_for(spec: Spec, absorbing: bool = False) -> Estimator:
    kind = next(kind for kind in ESTIMATORS if kind.suits(spec))
    if spec.family != "gaussian" and spec.prediction_intervals == "empirical":
        raise RegressError(
            "Intervals from the residuals are for least squares, not for a logistic or Poisson fit."
        )
    if absorbing and kind is not LeastSquares:
        raise RegressError(
            "Only least squares can absorb effects. Enter the columns after `|` as covariates instead, "
            "as in `y ~ x + factor(year)`."
        )
    return Absorbed() if absorbing else kind()
