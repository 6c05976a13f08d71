from typing import Any  # TRANSITIONAL

from regress.inference.covariances import ESTIMATE_COLUMNS, covariance_for  # noqa: F401
from regress.inference.estimators import Estimates


def uncertainty(design: Any, solution: Any) -> Any:
    return covariance_for(design.spec)(Estimates(design, solution), design.spec)
