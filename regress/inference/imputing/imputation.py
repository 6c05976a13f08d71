"""`Fit.imputed`: the model on many completed copies of the table, pooled by Rubin's rules."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import special

from regress.core.blocks import Array
from regress.core.matching import ROUNDS
from regress.design.build import build_design
from regress.design.derived import follows_time, inner_columns, source_columns
from regress.design.design import Design
from regress.design.gaps import Gaps, gaps_in
from regress.design.levels import is_category
from regress.design.spec import Spec
from regress.errors import RegressError
from regress.inference.covariances import ESTIMATE_COLUMNS
from regress.inference.imputing.equations import MOST_LEVELS, Equations, Filling
from regress.inference.model import Model
from regress.tables import Preparation
from regress.tables.columns import as_numbers
from regress.wording import count, names, quoted

IMPUTATIONS, MOST_IMPUTATIONS = 20, 1_000
ROUGH_IMPUTATIONS, ROUGH_ROUNDS = 5, 3


@dataclass(frozen=True, eq=False)
class Imputation:
    table: pd.DataFrame  # shaped like `coefficients`
    answers: pd.DataFrame  # the same for the answers to the fit's question
    missing_information: pd.Series  # the share of each coefficient's variance that is owed to the gaps
    n: int
    m: int
    notes: list[str]


def imputed(fit: Model, m: int = IMPUTATIONS, seed: int = 0) -> Imputation:
    if not isinstance(m, Integral) or not 2 <= m <= MOST_IMPUTATIONS:
        raise RegressError(
            f"Give `m`, the number of imputations, as a whole number from 2 to {MOST_IMPUTATIONS:,}."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise RegressError("The seed must be a whole number, and cannot be negative.")
    gaps = gaps_in(fit.design)
    if gaps is None or not gaps.answered.any():
        why = "No row is lost to a missing value" if gaps is None else "The rows left out lack the response"
        answers = fit.uncertainty.t_table(fit.question.estimates, fit.question.loadings)
        return Imputation(
            fit.coefficients.copy(),
            pd.DataFrame(answers, list(fit.question.labels), ESTIMATE_COLUMNS),
            0 * fit.coefficients["estimate"].abs().rename(None),
            fit.design.n,
            0,
            [f"{why}, so imputation has nothing to add. These are the fit's own estimates."],
        )
    completer = Completer(fit, gaps)
    draws, standardized = [], []
    for frame in completer.frames(m, np.random.default_rng(seed)):
        draws.append(_estimates(last := completer.fitted(frame)))
        standardized.append(last.coefficients["std_estimate"].to_numpy())
    table, shares = pooled(*np.moveaxis(np.array(draws), 0, 1), fit.spec.confidence)
    width = len(last.design.names)
    whole = np.column_stack([table[:width], np.mean(standardized, axis=0)])
    return Imputation(
        pd.DataFrame(whole, last.coefficients.index, last.coefficients.columns),
        pd.DataFrame(table[width:], list(last.question.labels), ESTIMATE_COLUMNS),
        pd.Series(shares[:width], last.coefficients.index),
        last.design.n,
        m,
        list(_notes(completer, gaps, m)),
    )


def rough_answers(fit: Model, gaps: Gaps) -> pd.Series:
    """The answers to the fit's question, by a few short imputations and without their errors."""
    completer = Completer(fit, gaps)
    frames = completer.frames(ROUGH_IMPUTATIONS, np.random.default_rng(0), ROUGH_ROUNDS)
    questions = [completer.fitted(frame).question for frame in frames]
    return pd.DataFrame([dict(zip(each.labels, each.estimates, strict=True)) for each in questions]).mean()


def _estimates(fit: Model) -> Array:
    """Three rows: estimates, variances and df; of the coefficients, then of the question's answers."""
    errors, question = fit.uncertainty, fit.question
    estimates = np.append(np.where(fit.parameters.kept, fit.parameters.estimates, np.nan), question.estimates)
    loadings = np.vstack([fit.parameters.basis, question.loadings])
    estimates[fit.estimates.unbounded(loadings)] = np.nan
    variances = errors.std_errors(loadings) ** 2
    variances[[*errors.carried(loadings), *np.flatnonzero(variances == 0)]] = (
        np.nan
    )  # these have no honest error
    return np.array(
        [estimates, variances, np.broadcast_to(errors.degrees_of_freedom(loadings), len(loadings))]
    )


def pooled(estimates: Array, variances: Array, df: Array, confidence: float) -> tuple[Array, Array]:
    """ESTIMATE_COLUMNS on Barnard and Rubin's df, and the shares of variance owed to the gaps.

    Each argument has a row for each imputation.
    """
    m, mean, complete_df = len(estimates), estimates.mean(axis=0), np.minimum(df.mean(axis=0), 1e12)
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    share, error = between / total, np.sqrt(total)
    with np.errstate(divide="ignore"):
        observed_df = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - share)
        pooled_df = 1 / (share**2 / (m - 1) + 1 / observed_df)
    t, margin = mean / error, special.stdtrit(pooled_df, (1 + confidence) / 2) * error
    p = 2 * special.stdtr(pooled_df, -np.abs(t))
    return np.array([mean, error, t, p, mean - margin, mean + margin]).T, share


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

    def frames(self, m: int, random: np.random.Generator, rounds: int = ROUNDS) -> Iterator[pd.DataFrame]:
        for _ in range(m):
            drawn = self.equations.draw(random, rounds)
            placed = [
                each._replace(gaps=self.rows[each.gaps], donors=self.rows[each.donors]) for each in drawn
            ]
            yield self._filled(self.start, placed)

    def fitted(self, frame: pd.DataFrame) -> Model:
        try:
            return Model(frame, self.spec)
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
        raise RegressError(
            f"The gaps are in {names(name for name in gaps.blank if name not in gaps.responses)}. Imputation fills "
            f"only covariates: not weights, offsets, times, groups or a category of over {MOST_LEVELS} levels."
        )
    lagged = (inner_columns(call) for call in design.derived.values() if follows_time(call))
    if fit.uncertainty.sorted_by or any(
        set(source_columns(read, design.table)) & {*columns} for read in lagged
    ):
        raise RegressError(
            "Imputation takes no account of the rows' order, so it does not suit lags, changes or time-series "
            "errors. Interpolate the series before you open it, or use the complete rows."
        )
    if design.spec.weights is not None and design.spec.weight_type == "frequency":
        raise RegressError("Imputation needs a row for each case, so it cannot take frequency weights.")
    return columns


def _notes(completer: Completer, gaps: Gaps, m: int) -> Iterator[str]:
    equations, n = completer.equations, completer.design.n
    helpers = f", helped by {names(equations.helpers)}" if equations.helpers else ""
    yield (
        f"Gaps in {names(equations.missing)} are filled {m} times from the response and the other covariates"
        f"{helpers}. That uses {n:,} rows in place of {completer.fit.design.n:,}."
    )
    yield "It assumes that, given those columns, whether a value is missing does not depend on the value itself."
    if left := int(gaps.lost.sum()) - (n - completer.fit.design.n):
        yield f"Still left out: {count(left, 'row')} without the response, or another value that cannot be filled."
    for name, (other, cell) in list(gaps.witnesses.items())[:1]:
        yield (
            f"{quoted(name)} is blank where {quoted(other)} is {quoted(cell)}. If a blank means that there is "
            "none, imputing it is wrong: fill it with none first."
        )
