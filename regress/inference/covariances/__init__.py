"""The kinds of standard error, one to a file."""

from regress.design.spec import Spec
from regress.inference.covariances.bias_reduced import BiasReduced
from regress.inference.covariances.classical import Classical
from regress.inference.covariances.clustered import Clustered
from regress.inference.covariances.covariance import ESTIMATE_COLUMNS, Choice, Covariance
from regress.inference.covariances.heteroskedastic import Heteroskedastic
from regress.inference.covariances.likelihood import FromLikelihood
from regress.inference.covariances.newey_west import NeweyWest
from regress.inference.covariances.persistent import Persistent

__all__ = ["CHOICES", "ESTIMATE_COLUMNS", "Covariance", "choice_of", "covariance_for"]

COVARIANCES: tuple[type[Covariance], ...] = (
    Classical,
    FromLikelihood,
    Heteroskedastic,
    BiasReduced,
    Clustered,
    Persistent,
    NeweyWest,
)
CHOICES: dict[str, Choice] = {key: choice for kind in COVARIANCES for key, choice in kind.choices.items()}


def covariance_for(spec: Spec) -> type[Covariance]:
    return next(kind for kind in COVARIANCES if choice_of(spec) in kind.choices)


def choice_of(spec: Spec) -> str:
    """The key in CHOICES of the errors that a Spec brings."""
    if spec.cluster is not None:
        return "CR1" if spec.errors == "HC1" else "cluster"
    return "HC3" if spec.errors == "classical" and spec.has_sampling_weights else spec.errors
