"""`fit.check`: does the model still hold?"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress import wording
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import LEVELS, Finding
from regress.diagnosis.monitoring import accuracy, covariates
from regress.diagnosis.monitoring.scoring import score
from regress.inference.model import Model
from regress.wording import count, number, quoted


@dataclass(frozen=True, eq=False, repr=False)
class Checked:
    """Errors are observed less predicted, on the scale of the formula's left side."""

    fit: Model
    table: pd.DataFrame  # the rows scored: the columns of `predict`, then `observed`, `error` and `missed`
    bias: float
    rmse: float
    expected_rmse: float  # of fitted rows that are left out in turn
    coverage: float  # NaN where the model has no prediction intervals
    findings: list[Finding]  # most serious first
    notes: list[str]

    @property
    def n(self) -> int:
        return len(self.table)

    @property
    def matters(self) -> bool:
        return any(finding.level == "matters" for finding in self.findings)

    @property
    def verdict(self) -> str:
        rows, levels = count(self.n, "new row"), {finding.level for finding in self.findings}
        if self.matters:
            return f"The model does not hold on the {rows}"
        if "unknown" in levels:
            return f"Too little to tell from {rows}"
        return f"{'Nothing that matters' if 'minor' in levels else 'No fault'} seen on the {rows}"

    @property
    def figures(self) -> list[tuple[str, str, str]]:
        """Each one's name, meaning and value."""
        name, level = quoted(self.fit.design.response_label), wording.percent(self.fit.spec.confidence)
        figures = [
            ("Bias", f"The mean of {name} less its prediction.", number(self.bias)),
            ("RMSE", "The root mean squared error on the new rows.", number(self.rmse)),
            ("Expected RMSE", "That of fitted rows that are left out in turn.", number(self.expected_rmse)),
        ]
        if not math.isnan(self.coverage):
            meaning = f"The share of rows within their {level} prediction interval."
            figures.append(("Coverage", meaning, phrases.share(self.coverage)))
        return figures

    def __repr__(self) -> str:
        figures = "; ".join(f"{name} {value}" for name, _, value in self.figures)
        return "\n".join([f"{self.verdict}. {figures}", *map(str, self.findings), *self.notes])


def check(fit: Model, frame: pd.DataFrame) -> Checked:
    """The model on new rows with known responses: `.bias`, `.rmse`, `.coverage`, `.findings`."""
    scored = score(fit, frame)
    shift = accuracy.bias(scored)
    found = [
        shift,
        accuracy.swings(scored),
        accuracy.error(scored, shift.is_remark),
        accuracy.coverage(scored),
    ]
    harmed = any(finding and finding.level == "matters" for finding in found)
    found += [
        covariates.unpredicted(scored),
        covariates.extrapolation(scored, harmed),
        covariates.drift(scored, harmed),
    ]
    missed, notes = accuracy.missed(scored), []
    if len(blank := scored.frame.index[np.isnan(scored.observed)]):
        notes.append(
            f"Left out for want of a usable {quoted(fit.design.response_label)}: {wording.rows(blank)}."
        )
    if len(fit.design.frame) < len(fit.design.unfiltered):
        notes.append("The model was fitted to filtered rows. The filters do not apply to new ones.")
    return Checked(
        fit,
        scored.table.assign(missed=missed == 1),
        float(scored.errors.mean()),
        accuracy.root_mean_square(scored.errors),
        accuracy.root_mean_square(scored.old_errors),
        1 - float(np.nanmean(missed)) if np.isfinite(missed).any() else math.nan,
        sorted(filter(None, found), key=lambda finding: LEVELS.index(finding.level)),
        notes,
    )
