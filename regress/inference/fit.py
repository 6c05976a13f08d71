"""A fitted model. Its tables are computed on first use and kept; other modules do the asking."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.core.collinearity import correlations, generalized_vif
from regress.core.factorization import triangular_inverse
from regress.core.influence import Influence, influence
from regress.core.solver import Solution, solve
from regress.design.build import build_design
from regress.design.design import Design
from regress.design.levels import level_label
from regress.design.rows import column
from regress.design.spec import ErrorType, Scaling, Spec
from regress.errors import RegressError
from regress.inference.notes import notes
from regress.inference.parameters import Parameters, parameters
from regress.inference.prediction import predict
from regress.inference.statistics import Statistics, statistics
from regress.inference.uncertainty import ESTIMATE_COLUMNS, Uncertainty, uncertainty
from regress.tables.preparation import Preparation

if TYPE_CHECKING:
    from regress.crosscheck import Crosscheck

_COEFFICIENT_COLUMNS = pd.Index([*ESTIMATE_COLUMNS, "std_estimate"])


class Fit:
    def __init__(self, data: pd.DataFrame, spec: Spec) -> None:
        self.spec = spec
        self.design: Design = build_design(data, spec)
        self.data = self.design.frame if spec.preparation == Preparation() else data.copy(deep=False)
        location = self.design.response_location
        magnification = np.array([*self.design.layout.magnification(), location.magnification])
        self.solution: Solution = solve(
            self.design.source, magnification, location.centre, self.design.layout.has_high_powers
        )
        if self.solution.rank == 0:
            raise RegressError(
                "Every covariate is zero in every row in use. Add the intercept or another covariate."
            )
        self.parameters: Parameters = parameters(self.design, self.solution, spec.scaling)
        self.uncertainty: Uncertainty = uncertainty(self.design, self.solution)

    def __repr__(self) -> str:
        return f"<Fit {self.spec.formula!r} on {self.design.n:,} rows>"

    def refit(self, **changes: Any) -> "Fit":
        """The same data under a changed Spec."""
        return Fit(self.data, replace(self.spec, **changes))

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        table = self.uncertainty.t_table(self.parameters.estimates, self.parameters.basis)
        standardized = np.full(len(table), np.nan)
        if self._standardized is not None:
            response_sd = np.sqrt(
                self.statistics.tss / self._total_weight * self.design.n / (self.design.n - 1)
            )
            standardized = self._standardized.estimates / response_sd
        table = np.column_stack([table, standardized])
        table[~self.parameters.kept] = np.nan
        return pd.DataFrame(
            table, index=pd.Index(self.design.names), columns=_COEFFICIENT_COLUMNS, copy=False
        )

    @cached_property
    def statistics(self) -> Statistics:
        return statistics(self.design, self.solution, self.uncertainty)

    @cached_property
    def covariance(self) -> Array:
        """Of the coefficients, under the chosen errors. An aliased column has zeros."""
        return self.parameters.basis @ self.uncertainty.covariance @ self.parameters.basis.T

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
        return influence(
            self.solution.residuals, self.solution.leverage, self.solution.rss, self.solution.rank
        )

    @cached_property
    def observations(self) -> pd.DataFrame:
        columns = {"fitted": self.fitted, "residual": self.residuals, "leverage": self.solution.leverage}
        return pd.DataFrame(columns | vars(self.influence), index=self.design.index)

    @cached_property
    def vif(self) -> pd.DataFrame:
        terms, kept = self.design.layout.terms, self.parameters.kept
        skipped = int(self.design.formula.intercept)
        # Centring leaves the VIFs of main effects as they are, and keeps raw powers within a double's reach.
        main_effects = all(len(term.parts) == 1 for term in terms)
        centred = (
            self._standardized if main_effects and any(len(term.columns) > 1 for term in terms) else None
        )
        if centred is None or any(variable.separate_powers for variable in self.design.layout.variables):
            centred = self.parameters
        inverse = centred.basis[kept][skipped:, skipped:]
        place = (np.cumsum(kept) - 1 - skipped).tolist()
        groups = [[place[j] for j in term.columns if kept[j]] for term in terms]
        inflation, df = (
            generalized_vif(triangular_inverse(inverse), inverse, groups),
            [len(g) for g in groups],
        )
        return pd.DataFrame(
            {
                "vif": inflation,
                "df": np.array(df, dtype=int),
                "se_inflation": inflation ** (0.5 / np.maximum(df, 1)),
            },
            index=pd.Index([term.label for term in terms]),
            copy=False,
        )

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns other than the intercept, weighted if the fit is."""
        skipped = int(self.design.formula.intercept)
        if skipped:
            cross_products = self.solution.factorization.cross_products[:-1, :-1]
            centred = cross_products - np.outer(cross_products[0], cross_products[0]) / cross_products[0, 0]
            working = np.linalg.inv(self.parameters.mapping)
            centred = (working[1:].T @ centred[1:, 1:] @ working[1:])[1:, 1:]
        else:
            centred = np.atleast_2d(
                np.cov(self.design.matrix({}), rowvar=False, aweights=self.design.weights)
            )
        names = self.design.names[skipped:]
        return pd.DataFrame(correlations(centred), index=names, columns=names)

    @cached_property
    def notes(self) -> list[str]:
        return notes(self)

    def predict(self, frame: pd.DataFrame | None = None, **options: Any) -> pd.DataFrame:
        """For new rows, or else for those that lack a response. Options: `weights`, `scale`, `details`."""
        return predict(self, frame, **options)

    def crosscheck(self) -> "Crosscheck":
        """The same model in statsmodels: `.agrees`, `.table`."""
        from regress.crosscheck import crosscheck

        return crosscheck(self)

    @property
    def _total_weight(self) -> float:
        return float(self.solution.factorization.cross_products[0, 0])

    @cached_property
    def _standardized(self) -> Parameters | None:
        """The z-score fit, where there is one."""
        if self.design.unshiftable or not self.design.formula.intercept:
            return None
        return (
            self.parameters
            if self.spec.scaling == "zscore"
            else parameters(self.design, self.solution, "zscore")
        )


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
    levels = tuple((name, level_label(level)) for name, level in (references or {}).items())
    excluded: tuple[Any, ...] = tuple(exclude)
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
