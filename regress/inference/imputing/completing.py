"""Completed copies of a model's table, and the model fitted to each."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from regress.core.matching import ROUNDS
from regress.design.build import build_design
from regress.design.derived import follows_time, inner_columns, source_columns
from regress.design.design import Design
from regress.design.gaps import Gaps
from regress.design.levels import is_category
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.imputing.equations import MOST_LEVELS, Equations, Filling
from regress.inference.model import Model
from regress.tables import Preparation
from regress.tables.columns import as_numbers
from regress.wording import names


class Completer:
    """Fills the covariates' gaps. A row without a response stays out: it would add only noise."""

    def __init__(self, fit: Model, gaps: Gaps) -> None:
        self.fit, self.table, self.columns = fit, fit.design.table, fillable(fit, gaps)
        design = fit.design
        # A level that only the recovered rows have must not become the reference.
        references = {basis.label: basis.levels[basis.reference] for basis, _ in design.categories}
        self.spec: Spec = replace(
            fit.spec,
            formula=design.formula.text,
            preparation=Preparation(),
            references=tuple((dict(fit.spec.references) | references).items()),
        )
        stand_ins = []
        for name in self.columns:
            blank = np.flatnonzero(gaps.blank[name])
            stand_ins.append(Filling(name, blank, np.resize(np.flatnonzero(gaps.used), len(blank))))
        self.start = self._filled(self.table, stand_ins)
        try:
            self.design: Design = build_design(self.start, self.spec, fit.uncertainty.required(self.spec))
        except RegressError as error:
            raise RegressError(
                f"The model cannot take the rows that imputation brings back. {error}"
            ) from None
        self.rows = np.arange(len(self.table)) if self.design.positions is None else self.design.positions
        missing = {name: rows for name in self.columns if (rows := gaps.blank[name][self.rows]).any()}
        if not missing:
            raise RegressError("Imputation brings back no row: each also lacks a value that it cannot fill.")
        self.equations = Equations(self.design, missing)

    def fits(self, m: int, seed: int = 0, rounds: int = ROUNDS) -> Iterator[Model]:
        random, rows = np.random.default_rng(seed), self.rows
        for _ in range(m):
            drawn = self.equations.draw(random, rounds)
            placed = [each._replace(gaps=rows[each.gaps], donors=rows[each.donors]) for each in drawn]
            try:
                yield Model(self._filled(self.start, placed), self.spec)
            except RegressError as error:
                raise RegressError(f"The model cannot take some of the imputed values. {error}") from None

    @staticmethod
    def _filled(table: pd.DataFrame, fillings: list[Filling]) -> pd.DataFrame:
        frame = table.copy(deep=False)
        for name, gaps, donors, values in fillings:
            source = np.arange(len(table))
            source[gaps] = donors
            if values is None:
                frame[name] = table[name].array.take(source)
                continue
            numbers = as_numbers(table[name])[source]
            numbers[gaps] = np.where(np.isfinite(values), values, numbers[gaps])
            frame[name] = numbers
        return frame


def fillable(fit: Model, gaps: Gaps) -> list[str]:
    """The columns to impute, or a refusal that says why this model cannot be imputed."""
    design = fit.design
    columns = [
        name
        for name in gaps.covariates
        if not is_category(cells := design.table[name]) or cells.nunique() <= MOST_LEVELS
    ]
    if not columns:
        others = names(name for name in gaps.blank if name not in gaps.responses)
        raise RegressError(
            f"The gaps are in {others}. Imputation fills only covariates: not weights, offsets, times, "
            f"groups or a category of over {MOST_LEVELS} levels."
        )
    lagged = (inner_columns(call) for call in design.derived.values() if follows_time(call))
    if fit.uncertainty.sorted_by or any(
        set(source_columns(read, design.table)) & {*columns} for read in lagged
    ):
        raise RegressError(
            "Imputation takes no account of the rows' order, so it does not suit lags, changes or "
            "time-series errors. Interpolate the series before you open it, or use the complete rows."
        )
    if design.spec.weights is not None and design.spec.weight_type == "frequency":
        raise RegressError("Imputation needs a row for each case, so it cannot take frequency weights.")
    return columns
