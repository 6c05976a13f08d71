"""Remedies for rows that stand apart."""

from typing import TYPE_CHECKING

from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Remedy
from regress.diagnosis.remedies.form import logs, rescalings
from regress.diagnosis.remedies.offers import fitting, improving, offer, tried
from regress.diagnosis.search.trial import Positions
from regress.wording import count

if TYPE_CHECKING:
    from regress.inference.fit import Fit

FAR_OUT = 3.0  # SDs above a covariate's mean
TAMED = 3.5  # a studentized residual


def for_rows(fit: "Fit", rows: Positions) -> tuple[Remedy, ...]:
    """A scale on which the rows are ordinary comes first. Leaving them out is only ever a comparison."""
    design = fit.design
    skewed = [
        variable.label
        for variable, values in zip(design.layout.variables, design.values, strict=True)
        if variable.kind == "number" and values[rows].max() > values.mean() + FAR_OUT * values.std()
    ]
    scales = improving(fit, [*rescalings(fit), *logs(fit, skewed[:2])])
    taming = tuple(
        remedy
        for remedy in scales
        if (after := tried(fit, remedy)) and (abs(after.influence.student_residual[rows]) < TAMED).all()
    )
    labels = design.index[rows].tolist()
    excluded = (*fit.spec.excluded, *labels)
    label = (
        f"Compare without {phrases.rows(fit, rows) if len(rows) <= 2 else 'these ' + count(len(rows), 'row')}"
    )
    reason = (
        "A sensitivity check, not a cure. Look the values up first: unless they are mistakes, keep them and "
        "report both fits."
    )
    if all(isinstance(row, int) for row in excluded):
        excluded = tuple(sorted(excluded))
    return taming + fitting(fit, [offer(fit, "rows", label, reason, excluded=excluded)])
