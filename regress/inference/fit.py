"""A fitted model. Its tables are computed on first use and kept; other modules do the asking."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import fields, replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.core.influence import Influence, influence
from regress.core.solver import Solution
from regress.design.build import build_design
from regress.design.design import Design
from regress.design.levels import level_label
from regress.design.rows import column
from regress.design.spec import ErrorType, Scaling, Spec
from regress.errors import RegressError
from regress.inference.describing.notes import notes
from regress.inference.estimation import tables
from regress.inference.estimation.parameters import Parameters, parameters
from regress.inference.estimation.refits import rss_without
from regress.inference.estimation.solving import solve_design
from regress.inference.estimation.statistics import Statistics, statistics
from regress.inference.estimation.uncertainty import Uncertainty, uncertainty
from regress.inference.predicting.effects import Effect, effect
from regress.inference.predicting.prediction import predict
from regress.inference.testing.anova import anova
from regress.inference.testing.bootstrap import Bootstrap, Method, bootstrap
from regress.inference.testing.hypotheses import LinearTest, linear_test
from regress.inference.testing.pairwise import pairwise
from regress.tables.editing.preparation import Preparation

if TYPE_CHECKING:
    from regress.crosscheck import Crosscheck


class Fit:
    def __init__(self, data: pd.DataFrame, spec: Spec) -> None:
        self.spec = spec
        self.design: Design = build_design(data, spec)
        self.data = self.design.frame if spec.preparation == Preparation() else data.copy(deep=False)
        self.solution: Solution = solve_design(self.design)
        self.parameters: Parameters = parameters(self.design, self.solution, spec.scaling)
        self.uncertainty: Uncertainty = uncertainty(self.design, self.solution)

    def __repr__(self) -> str:
        return f"<Fit {self.spec.formula!r} on {self.design.n:,} rows>"

    def refit(self, **changes: Any) -> "Fit":
        """The same data under a changed Spec."""
        for name in changes.keys() - (known := [field.name for field in fields(Spec)]):
            raise RegressError(wording.no_such("setting", name, known))
        for name, tidy in (("references", _references), ("excluded", _rows)):
            if name in changes:
                changes[name] = tidy(changes[name])
        return Fit(self.data, replace(self.spec, **changes))

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return tables.coefficient_table(self)

    @cached_property
    def statistics(self) -> Statistics:
        return statistics(self.design, self.solution, self.uncertainty)

    @cached_property
    def covariance(self) -> Array:
        """Of the coefficients, under the chosen errors. An aliased column has zeros."""
        return self.uncertainty.covariance_of(self.parameters.basis)

    @cached_property
    def residuals(self) -> Array:
        """y − ŷ. `solution.residuals` holds them times √w."""
        roots = self.design.root_weights
        return self.solution.residuals if roots is None else self.solution.residuals / roots

    @cached_property
    def fitted(self) -> Array:
        return self.design.response - self.residuals

    @cached_property
    def influence(self) -> Influence:
        return influence(self.solution, partial(rss_without, self))

    @cached_property
    def observations(self) -> pd.DataFrame:
        return tables.observation_table(self)

    @cached_property
    def vif(self) -> pd.DataFrame:
        return tables.vif_table(self)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns other than the intercept, weighted if the fit is."""
        return tables.correlation_table(self)

    @cached_property
    def notes(self) -> list[str]:
        return notes(self)

    def predict(self, frame: pd.DataFrame | None = None, **options: Any) -> pd.DataFrame:
        """For new rows, or else for those that lack a response. Options: `weights`, `scale`, `details`."""
        return predict(self, frame, **options)

    def anova(self, type: int | str = 2) -> pd.DataFrame:
        """Sums of squares of type 1, 2 or 3: a row per term, then `Residuals`."""
        return anova(self, type)

    def test(self, *hypotheses: str) -> LinearTest:
        """Linear functions such as "a = b" or "a + 2 * b": `.table` for each, `.f` and `.p_value` for all."""
        return linear_test(self, *hypotheses)

    def pairwise(self, category: str, by: str | None = None) -> pd.DataFrame:
        """Each difference between two levels, with Holm's adjustment."""
        return pairwise(self, category, by)

    def bootstrap(self, replicates: int = 2_000, seed: int = 0, method: Method = "cases") -> Bootstrap:
        """Percentile intervals for the coefficients: `.table`, `.draws`, `.notes`."""
        return bootstrap(self, replicates, seed, method)

    def effect(self, column: str, by: str | None = None) -> Effect:
        """The fitted response along one covariate: `.curve`, `.points`."""
        return effect(self, column, by)

    def crosscheck(self) -> "Crosscheck":
        """The same model in statsmodels: `.agrees`, `.table`."""
        from regress.crosscheck import crosscheck

        return crosscheck(self)

    @cached_property
    def standardized(self) -> Parameters | None:
        """The z-score fit, where there is one."""
        if self.design.unshiftable or not self.design.formula.intercept:
            return None
        if self.spec.scaling == "zscore":
            return self.parameters
        return parameters(self.design, self.solution, "zscore")


def fit(
    frame: pd.DataFrame,
    formula: str,
    scaling: Scaling = "none",
    weights: str | None = None,
    errors: ErrorType = "classical",
    cluster: str | None = None,
    *,
    order: str | None = None,
    lags: int | None = None,
    confidence: float = 0.95,
    references: Mapping[str, object] | None = None,
    exclude: Iterable[Hashable] = (),
    label: str | None = None,
) -> Fit:
    """Fit a linear model by least squares. docs/library.md describes each argument and each table."""
    levels, excluded = _references(references), _rows(exclude)
    fitted = Fit(
        frame,
        Spec(formula, scaling, weights, errors, cluster, order, lags, confidence, levels, excluded, label),
    )
    for name, _ in levels:
        column(fitted.data, name)
    if strangers := [row for row in excluded if row not in fitted.data.index]:
        raise RegressError(
            f"The data has no {wording.rows(strangers)} to exclude. Name rows by the frame's index."
        )
    return fitted


def _references(given: Any) -> tuple[tuple[str, str], ...]:
    try:
        return tuple((str(name), level_label(level)) for name, level in dict(given or {}).items())
    except (TypeError, ValueError):
        raise RegressError('Give reference levels by column, as in `{"type": "prof"}`.') from None


def _rows(given: Any) -> tuple[Any, ...]:
    """One label stands for itself."""
    rows = tuple(given) if pd.api.types.is_list_like(given) else () if given is None else (given,)
    if any(isinstance(row, bool | np.bool_) or not isinstance(row, Hashable) for row in rows):
        raise RegressError("Name the rows to exclude by their labels, as in `frame.index[mask]`.")
    return rows
