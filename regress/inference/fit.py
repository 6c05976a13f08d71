"""`regress.fit`, and the Fit that it returns: a Model with every analysis as a method."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from regress import wording
from regress.design.rows import column
from regress.design.spec import ErrorType, Scaling, Spec
from regress.errors import RegressError
from regress.inference.describing.notes import notes
from regress.inference.estimators import RidgeEstimates
from regress.inference.imputing.imputation import IMPUTATIONS, Imputation, imputed
from regress.inference.model import Model
from regress.inference.options import BY_KEYWORD, changed
from regress.inference.predicting.averages import average_effects, ratios
from regress.inference.predicting.effects import Effect, effect
from regress.inference.predicting.predict import predict
from regress.inference.question import require_focus
from regress.inference.testing.anova import anova
from regress.inference.testing.bootstrap import Bootstrap, Method, bootstrap
from regress.inference.testing.hypotheses import LinearTest, linear_test
from regress.inference.testing.pairwise import Adjustment, means, pairwise
from regress.inference.testing.wild import wild_test

if TYPE_CHECKING:
    from regress.inference.crosscheck.comparison import Crosscheck


class Fit(Model):
    def __repr__(self) -> str:
        return f"<Fit {self.spec.formula!r} on {self.design.n:,} rows>"

    @cached_property
    def notes(self) -> list[str]:
        return notes(self)

    def predict(self, frame: pd.DataFrame | None = None, **options: Any) -> pd.DataFrame:
        """For new rows, or those that lack a response. Options: `weights`, `scale`, `mean`, `details`."""
        return predict(self, frame, **options)

    @property
    def trace(self) -> pd.DataFrame:
        """Of a ridge fit, by penalty: `loo_rmse`, `df`, and the `slopes` for one SD of each column."""
        if not isinstance(self.estimates, RidgeEstimates):
            raise RegressError('Only a ridge fit has a trace. Fit with `method="ridge"`.')
        return self.estimates.trace

    def anova(self, type: int | str = 2) -> pd.DataFrame:
        """Sums of squares of type 1, 2 or 3: a row per term, then `Residuals`."""
        return anova(self, type)

    def test(self, *hypotheses: str) -> LinearTest:
        """Linear functions such as "a = b" or "a + 2 * b": `.table` for each, `.f` and `.p_value` for all."""
        return linear_test(self, *hypotheses)

    def means(self, category: str, by: str | None = None) -> pd.DataFrame:
        """Each level's adjusted mean, with its interval."""
        return means(self, category, by)

    def pairwise(self, category: str, by: str | None = None, adjust: Adjustment = "holm") -> pd.DataFrame:
        """Each difference between two levels, adjusted for their number."""
        return pairwise(self, category, by, adjust)

    def bootstrap(self, replicates: int = 2_000, seed: int = 0, method: Method = "cases") -> Bootstrap:
        """Percentile intervals for the coefficients: `.table`, `.draws`, `.notes`."""
        return bootstrap(self, replicates, seed, method)

    def wild_test(self, *hypotheses: str, replicates: int = 9_999, seed: int = 0) -> pd.DataFrame:
        """Each hypothesis, written as for `test`, by the restricted wild cluster bootstrap."""
        return wild_test(self, *hypotheses, replicates=replicates, seed=seed)

    def imputed(self, m: int = IMPUTATIONS, seed: int = 0) -> Imputation:
        """Multiple imputation of the covariates' gaps: `.table`, `.missing_information`, `.notes`."""
        return imputed(self, m, seed)

    def effect(self, column: str, by: str | None = None) -> Effect:
        """The fitted response along one covariate: `.curve`, `.points`."""
        return effect(self, column, by)

    @cached_property
    def ratios(self) -> pd.DataFrame:
        """Of a logistic or Poisson fit: odds or rate ratios, with their limits."""
        return ratios(self)

    def average_effects(self) -> pd.DataFrame:
        """Of a logistic or Poisson fit: each covariate's mean effect on the probability or the count."""
        return average_effects(self)

    def crosscheck(self) -> "Crosscheck":
        """The same model in statsmodels: `.agrees`, `.table`."""
        from regress.inference.crosscheck.comparison import crosscheck  # statsmodels is slow to load

        return crosscheck(self)


def fit(
    frame: pd.DataFrame,
    formula: str,
    scaling: Scaling = "none",
    weights: str | None = None,
    errors: ErrorType = "classical",
    cluster: str | Sequence[str] | None = None,
    **options: Any,
) -> Fit:
    """Fit a model. docs/library.md describes each option and each table."""
    spec = changed(Spec(formula, scaling, weights, errors), {"cluster": cluster, **options}, BY_KEYWORD)
    if spec.weights is None and spec.weight_type != "precision":
        raise RegressError(f"Name the column of {spec.weight_type} weights with `weights`.")
    fitted = Fit(frame, spec)
    require_focus(fitted.design)
    for name, _ in spec.references:
        column(fitted.data, name)
    if unknown := [row for row in spec.excluded if row not in fitted.data.index]:
        raise RegressError(
            f"The data has no {wording.rows(unknown)} to exclude. Name rows by the frame's index."
        )
    return fitted
