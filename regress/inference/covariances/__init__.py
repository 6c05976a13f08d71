"""The kinds of standard error, one to a file."""

from regress.design.spec import Spec
from regress.inference.covariances.classical import Classical
from regress.inference.covariances.clustered import Clustered
from regress.inference.covariances.covariance import ESTIMATE_COLUMNS, Choice, Covariance
from regress.inference.covariances.heteroskedastic import Heteroskedastic
from regress.inference.covariances.newey_west import NeweyWest

__all__ = ["CHOICES", "ESTIMATE_COLUMNS", "Covariance", "covariance_for"]

COVARIANCES: tuple[type[Covariance], ...] = (Classical, Heteroskedastic, Clustered, NeweyWest)
CHOICES: dict[str, Choice] = {key: choice for kind in COVARIANCES for key, choice in kind.choices.items()}


def covariance_for(spec: Spec) -> type[Covariance]:
    return Clustered if spec.cluster is not None else next(k for k in COVARIANCES if spec.errors in k.choices)
