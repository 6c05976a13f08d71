"""How the rows that gaps cost differ from those in use, and what the loss does to the answers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import special

from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.gaps import Gaps, gaps_in
from regress.design.levels import encode_levels, is_category
from regress.diagnosis.gaps.remedies import attempted, none_remedy, without
from regress.diagnosis.stakes import Move
from regress.errors import RegressError
from regress.inference.fit import Fit
from regress.inference.imputing.imputation import rough_answers
from regress.tables import Preparation
from regress.tables.columns import as_numbers

SAMPLE_ROWS = 10_000
MOST_WORK = 5e8  # rows × columns² × columns with gaps, past which imputing would hold up the page


def move_to(fit: Fit, answers: pd.Series) -> Move:
    """To another fit's answers, by label. Columns of a spline differ between fits, and so are passed over."""
    question, layout = fit.question, fit.design.layout
    changes = answers[~answers.index.duplicated()].reindex(question.labels).to_numpy() - question.estimates
    if not question.averaged:
        bases = ([layout.variables[index] for index, _ in layout.columns[at]] for at in question.positions)
        changes = changes * [all(one.scalable or one.levels for one in each) for each in bases]
    return Move(fit, np.nan_to_num(changes))


def answers_of(fit: Fit) -> pd.Series:
    return pd.Series(fit.question.estimates, list(fit.question.labels))


def kept_and_lost(gaps: Gaps) -> pd.DataFrame:
    """For each column of the model, its mean in either set of rows; for a category, its most telling level.

    `difference` is in SDs of all the rows.
    """
    design, rows = gaps.design, {}
    kept, lost = (np.flatnonzero(each) for each in (gaps.used, gaps.lost))
    kept, lost = (each[sample_positions(len(each), 10 * SAMPLE_ROWS)] for each in (kept, lost))
    for name in [*design.formula.response_columns, *design.formula.covariate_columns]:
        for label, values in _as_measures(design.frame[name], kept, lost):
            a, b = (each[np.isfinite(each)] for each in (values[kept], values[lost]))
            if len(b) and (sd := np.concatenate([a, b]).std()) > 0:
                rows[label] = a.mean(), b.mean(), (b.mean() - a.mean()) / sd, _p_value(a, b)
    return pd.DataFrame(list(rows.values()), list(rows), ["kept", "lost", "difference", "p_value"], float)


def _as_measures(cells: pd.Series, kept: np.ndarray, lost: np.ndarray) -> Iterator[tuple[str, Array]]:
    if not is_category(cells):
        yield from [] if cells.dtype.kind == "M" else [(str(cells.name), as_numbers(cells))]
        return
    codes, labels = encode_levels(cells)
    counts = [np.bincount(codes[rows][codes[rows] >= 0], minlength=len(labels)) for rows in (kept, lost)]
    level = int(np.argmax(counts[1] / max(counts[1].sum(), 1) - counts[0] / counts[0].sum()))
    yield f"{cells.name}[{labels[level]}]", np.where(codes < 0, np.nan, codes == level)


def _p_value(a: np.ndarray, b: np.ndarray) -> float:
    """That the two are a random split of their values, going by their means."""
    error = np.concatenate([a, b]).std() * np.sqrt(1 / len(a) + 1 / len(b))
    return float(2 * special.ndtr(-abs(a.mean() - b.mean()) / error)) if error > 0 else 1.0


class Loss:
    """Leaving rows out biases a fit only if, given the covariates, their loss goes with the response."""

    def __init__(self, fit: Fit, gaps: Gaps) -> None:
        self.fit, self.gaps = fit, gaps

    @cached_property
    def p_value(self) -> float:
        """Kept against lost rows, in the level and spread of their residuals from the complete columns."""
        fit, gaps = self.fit, self.gaps
        formula = without(fit.design, list(gaps.blank))
        spec = replace(
            fit.spec, formula=formula.text, errors="classical", cluster=None, lags=None, method="ls"
        )
        if (rest := attempted(fit, replace(spec, weights=None, weight_type="precision"))) is None:
            return 1.0
        lost = gaps.answered if rest.design.positions is None else gaps.answered[rest.design.positions]
        # Ranks, so that one wild row among a few lost ones is no evidence.
        at = sample_positions(len(lost), 10 * SAMPLE_ROWS, rest.residuals)
        ranks, lost = pd.Series(rest.residuals[at]).rank(pct=True).to_numpy(np.float64), lost[at]
        if rest.estimates.exact or not lost.any() or lost.all():
            return 1.0
        return min(2 * min(_p_value(each[~lost], each[lost]) for each in (ranks, np.abs(ranks - 0.5))), 1.0)

    @cached_property
    def with_none(self) -> Fit | None:
        """Where other columns show that a blank means none: the fit once it is read so."""
        remedy = none_remedy(self.fit, self.gaps) if self.gaps.witnesses else None
        return attempted(self.fit, remedy.spec) if remedy else None

    @cached_property
    def as_none(self) -> Move | None:
        return move_to(self.fit, answers_of(self.with_none)) if self.with_none else None

    @cached_property
    def imputed(self) -> Move | None:
        """By a few imputations, on a sample of a large table. None where that is refused or slow."""
        fit, design = self.fit, self.fit.design
        rows = len(design.table)
        if min(rows, SAMPLE_ROWS) * design.layout.width**2 * len(self.gaps.covariates) > MOST_WORK:
            return None
        try:
            if rows > SAMPLE_ROWS:
                spec = replace(fit.spec, formula=design.formula.text, preparation=Preparation())
                key = as_numbers(design.frame[design.formula.response_columns[0]])
                fit = Fit(design.frame.iloc[sample_positions(rows, SAMPLE_ROWS, key)], spec)
            gaps = self.gaps if fit is self.fit else gaps_in(fit.design)
            return move_to(fit, rough_answers(fit, gaps)) if gaps and gaps.answered.any() else None
        except RegressError:
            return None
