"""The ways to estimate a model, one to a file. All of them run on `core.solver`."""

from regress.design.spec import Spec
from regress.inference.estimators.estimator import Estimates, Estimator
from regress.inference.estimators.least_squares import LeastSquares

__all__ = ["ESTIMATORS", "Estimates", "Estimator", "estimator_for"]

ESTIMATORS: tuple[type[Estimator], ...] = (LeastSquares,)  # the first that suits a Spec is taken


def estimator_for(spec: Spec) -> Estimator:
    return next(kind() for kind in ESTIMATORS if kind.suits(spec))
