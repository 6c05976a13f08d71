"""A paragraph on the methods, written from the Spec and the findings."""

from collections.abc import Iterator, Sequence

from regress import wording
from regress.analysis import Analysis
from regress.design.rows import EXCLUDED
from regress.design.syntax import Name
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import CHECKS
from regress.export.paper.labels import readable, response_label
from regress.inference.fit import Fit
from regress.version import __version__
from regress.wording import count, listed, unfenced


def methods(analysis: Analysis, fits: Sequence[Fit], findings: Sequence[Sequence[Finding]]) -> str:
    rows = count(len(analysis.table.frame), "row")
    said = [f"The data are the {rows} of {analysis.table.name}.", *fits[0].spec.preparation.describe()]
    for number, (fit, found) in enumerate(zip(fits, findings, strict=True), 1):
        name = f"Model ({number})" if len(fits) > 1 else "The model"
        said += [_model(name, fit), *_rows(analysis, fit), *_checks(found)]
    said += ["The models are fitted to different rows."] * any(
        not fit.design.index.equals(fits[0].design.index) for fit in fits
    )
    ran = dict.fromkeys(
        CHECKS[f.check].heading.lower() for found in findings for f in found if f.level != "unknown"
    )
    said.append(f"The analysis used Regress {__version__}, with its checks of {listed(ran, len(ran))}.")
    return unfenced(" ".join(said))


def _model(name: str, fit: Fit) -> str:
    formula = fit.design.formula
    terms = [
        " × ".join(
            readable(f.expression, fit) + f" (a curve on {f.degree} df)" * (f.degree > 1) for f in term
        )
        for term in formula.terms
    ]
    effects = listed(readable(Name(column), fit) for column in formula.absorbed)
    choices = [
        f"fixed effects for {effects}" * bool(formula.absorbed),
        "no intercept" * (not formula.has_constant),
        *(f"the offset {readable(offset, fit)}" for offset in formula.offsets),
        f"standard errors: {fit.uncertainty.label}",
        *fit.settings("errors", "excluded", "references"),
    ]
    return (
        f"{name} relates {response_label(fit)} to {listed(terms, 30) or 'a constant'} by "
        f"{fit.estimator.name}, on {count(fit.design.n, 'row')} ({'; '.join(filter(None, choices))})."
    )


def _rows(analysis: Analysis, fit: Fit) -> Iterator[str]:
    lost = []
    for group in fit.design.left_out:
        if group.reason != EXCLUDED:
            lost.append(f"{count(len(group.rows), 'row')} where {group.reason}")
            continue
        for reason, rows in analysis.write_up.by_reason(group.rows).items():
            lost.append(f"{wording.rows(rows)} ({reason or 'excluded by the analyst'})")
    if lost:
        yield f"It leaves out {listed(lost, 20)}."


def _checks(findings: Sequence[Finding]) -> Iterator[str]:
    if serious := [finding.title for finding in findings if finding.level == "matters"]:
        yield f"Its diagnostics found what could change the result: {'; '.join(serious)}."
    else:
        yield "Its diagnostics found nothing that changes the result."
    if unknown := [
        CHECKS[finding.check].heading.lower() for finding in findings if finding.level == "unknown"
    ]:
        yield f"They could not judge {listed(unknown)}."
