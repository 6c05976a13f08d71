"""Results as HTML for a notebook, made of the report's own parts."""

from collections.abc import Sequence

from regress import wording
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import diagnose
from regress.diagnosis.monitoring.result import Checked
from regress.diagnosis.robustness.result import Robustness
from regress.export.forest import forest
from regress.export.report import model_parts
from regress.export.tables import readable
from regress.export.templating import prose, render
from regress.inference.fit import Fit
from regress.inference.selection.comparison import Comparison


def fit_html(fit: Fit) -> str:
    """Only the findings that call for attention, under the verdict."""
    findings = diagnose(fit)
    parts = model_parts(fit, findings) | {"findings": [found for found in findings if found.is_remark]}
    return render("notebook.html", shown="fit", **parts)


def findings_html(fit: Fit, findings: Sequence[Finding]) -> str:
    return render("notebook.html", shown="findings", **model_parts(fit, findings))


def checked_html(checked: Checked) -> str:
    parts = {"fit": checked.fit, "findings": checked.findings, "verdict": checked.verdict, "prose": prose}
    figures = [(name, meaning, wording.signed(value)) for name, meaning, value in checked.figures]
    return render("notebook.html", shown="checked", headline=figures, notes=checked.notes, **parts)


def comparison_html(comparison: Comparison) -> str:
    fit = next(iter(comparison.fits.values()))
    models = comparison.table.set_axis(
        [f"{name}: {text}" for name, text in comparison.table["formula"].items()]
    )
    tests = comparison.tests.set_axis(comparison.tests["larger"] + " against " + comparison.tests["smaller"])
    return render(
        "notebook.html",
        shown="comparison",
        comparison=comparison,
        models=readable(models.drop(columns="formula"), fit).map(wording.signed),
        tests=readable(tests[["df", "f", "p_value"]], fit),
        estimates=comparison.coefficients.map(lambda value: wording.signed(wording.number(value))),
        **model_parts(fit, []),
    )


def robustness_html(result: Robustness) -> str:
    said = [*result.notes, *result.on_confounding]
    parts = model_parts(result.study.fit, [])
    return render(
        "notebook.html", shown="robustness", result=result, forest=forest(result), said=said, **parts
    )
