"""A Python or R script that repeats an analysis with none of our code."""

from dataclasses import dataclass

from regress.analysis import Analysis
from regress.diagnosis.doubts import Doubts
from regress.diagnosis.findings import diagnose
from regress.errors import RegressError
from regress.export.script.data import ScriptData, script_data
from regress.export.script.numerics import numerics
from regress.export.script.python import Python
from regress.export.script.r import R
from regress.export.templating import render
from regress.inference.describing.notes import SELECTION_WARNINGS
from regress.inference.fit import Fit
from regress.version import __version__

LANGUAGES = {".py": Python, ".r": R}


@dataclass(frozen=True)
class Script:
    text: str
    data: ScriptData
    data_path: str  # from the script's folder


def script(analysis: Analysis, fit: Fit, suffix: str, stem: str, original: str | None) -> Script:
    """`original` is the way from the script to the user's own file, which it reads if any program could."""
    if fit.spec.method == "ridge" and fit.spec.scaling != "none" and fit.design.layout.has_products:
        raise RegressError(
            "Ridge penalizes the raw products and powers, which a script cannot make from scaled covariates. "
            "Keep the covariates raw: the predictions stay the same."
        )
    data = script_data(analysis.table, fit, original is not None)
    path = original if original is not None and data.plain else f"{stem}-script-data.csv"
    code = LANGUAGES[suffix.lower()](fit, data, numerics(fit))
    text = render(
        code.template,
        code=code,
        fit=fit,
        spec=fit.spec,
        caveat=SELECTION_WARNINGS.get(fit.spec.chosen_by or ""),
        data=data,
        path=path,
        stem=stem,
        source=analysis.table.name,
        version=__version__,
        doubts=Doubts.of(diagnose(fit)),
    )
    return Script(text, data, path)
