"""A Spec, resolved and fitted. The analyses take a Model; `Fit` adds them to it as methods."""

from dataclasses import replace
from functools import cached_property
from typing import Self, Unpack

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.core.influence import Influence
from regress.design.build import build_design, checked_frame
from regress.design.spec import Spec, SpecChanges
from regress.errors import RegressError
from regress.inference import options
from regress.inference.covariances import Covariance, covariance_for
from regress.inference.covariances.mm import Asymptotic
from regress.inference.covariances.shrunken import Shrunken
from regress.inference.estimation import tables
from regress.inference.estimation.likelihood_statistics import likelihood_statistics
from regress.inference.estimation.parameters import Parameters, parameters
from regress.inference.estimation.ridge import ridge_statistics
from regress.inference.estimation.robust import robust_statistics
from regress.inference.estimation.statistics import Statistics, statistics
from regress.inference.estimators import Generalized, RidgeEstimates, RobustEstimates, estimator_for
from regress.inference.question import Question, question
from regress.tables import Preparation


class Model:
    """Its tables are computed on first use and kept."""

    def __init__(self, data: pd.DataFrame, spec: Spec) -> None:
        self.spec, self.design = spec, build_design(data, spec, covariance_for(spec).required(spec))
        self.data = self.design.table if spec.preparation == Preparation() else checked_frame(data)
        self.estimator = estimator_for(spec, absorbing=bool(self.design.formula.absorbed))
        self.estimates = self.estimator.estimate(self.design)
        self.parameters = parameters(self.estimates, spec.scaling)
        self.uncertainty = self.uncertainty_under(spec)

    def refit(self, **changes: Unpack[SpecChanges]) -> Self:
        """The same data under a changed Spec."""
        return type(self)(self.data, options.changed(self.spec, changes, options.BY_FIELD))

    def without_rows(self, rows: Positions) -> Self | None:
        """A real refit with classical errors, for rows too far out for closed forms. None if refused."""
        frame, spec = self.design.only(np.delete(np.arange(self.design.n), rows))
        try:
            return type(self)(frame, replace(spec, errors="classical", cluster=None, lags=None))
        except RegressError:
            return None

    def uncertainty_under(self, spec: Spec) -> Covariance:
        """The same estimates with another Spec's errors, whose columns must be complete in these rows."""
        if isinstance(self.estimates, RidgeEstimates):
            return Shrunken(self.estimates, spec)
        if spec.errors == "classical" and spec.cluster is None:  # the Spec's default
            if isinstance(self.estimates, RobustEstimates):
                return Asymptotic(self.estimates, spec)
            spec = replace(spec, errors=self.estimates.default_errors)
        return covariance_for(spec)(self.estimates, spec)

    def allows(self, spec: Spec) -> bool:
        """Whether a Spec only asks for other errors, and they need no refit: the same rows can have them."""
        own = replace(self.spec, errors=spec.errors, cluster=spec.cluster, lags=spec.lags)
        if own != spec or self.uncertainty.columns or "tests" in self.estimates.unsupported:
            return False
        try:
            required = covariance_for(spec).required(spec)
            complete = all(self.design.groups(name).min() >= 0 for name in required)
            return complete and bool(self.uncertainty_under(spec))
        except RegressError:
            return False

    def settings(self, *omitted: str) -> list[str]:
        """In words, each choice that is not the default."""
        said = options.settings(self.spec)
        said |= (
            {"errors": f"errors: {self.uncertainty.label}"}
            if "errors" in said or self.uncertainty.robust
            else {}
        )
        return [words for field, words in said.items() if field not in omitted]

    @property
    def residuals(self) -> Array:
        return self.estimates.residuals

    @property
    def fitted(self) -> Array:
        return self.estimates.fitted

    @cached_property
    def question(self) -> Question:
        return question(self.design, self.parameters, self.estimates.effects)

    @cached_property
    def standardized(self) -> Parameters | None:
        """The z-score fit, where there is one."""
        if self.design.unshiftable or not self.design.formula.has_constant:
            return None
        return self.parameters if self.spec.scaling == "zscore" else parameters(self.estimates, "zscore")

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        return tables.coefficient_table(self.uncertainty, self.parameters, self.standardized)

    @cached_property
    def statistics(self) -> Statistics:
        if isinstance(self.estimates, Generalized):
            return likelihood_statistics(self.estimates, self.uncertainty)
        if isinstance(self.estimates, RobustEstimates):
            return robust_statistics(self.estimates, self.uncertainty)
        if isinstance(self.estimates, RidgeEstimates):
            return ridge_statistics(self.estimates)
        return statistics(self.estimates, self.uncertainty)

    @cached_property
    def covariance(self) -> Array:
        """Of the coefficients, under the chosen errors. An aliased column has zeros."""
        self.estimates.require("tests")
        return self.uncertainty.covariance_of(self.parameters.basis)

    @cached_property
    def influence(self) -> Influence:
        return self.estimates.influence(self._rss_without)

    @cached_property
    def observations(self) -> pd.DataFrame:
        return tables.observation_table(self.estimates, self._rss_without)

    @cached_property
    def vif(self) -> pd.DataFrame:
        if "vif" in self.estimates.unsupported:
            return pd.DataFrame(columns=["vif", "df", "se_inflation"], dtype=float)
        return tables.vif_table(self.design.layout, self.parameters, self.standardized)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Of the model's columns other than the intercept, weighted if the fit is."""
        return tables.correlation_table(self.estimates, self.parameters)

    def _rss_without(self, row: int) -> float | None:
        rest = self.without_rows(np.array([row]))
        return None if rest is None else rest.estimates.rss
