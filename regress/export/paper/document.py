"""An analysis' pinned models, and its current one, as a file."""

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.diagnosis.findings import diagnose
from regress.export.paper.formats import FORMATS
from regress.export.paper.methods import methods
from regress.export.paper.table import paper_table
from regress.inference.fit import Fit


def models_of(analysis: Analysis) -> list[Spec]:
    return list(dict.fromkeys([*analysis.pinned, analysis.spec]))


def paper(analysis: Analysis, fit: Fit, suffix: str, intervals: bool = False, stars: bool = False) -> bytes:
    fits = [fit if spec == fit.spec else Fit(analysis.table.frame, spec) for spec in models_of(analysis)]
    findings = [diagnose(each) for each in fits]
    table = paper_table(fits, findings, intervals, stars)
    return FORMATS[suffix](table, methods(analysis, fits, findings), analysis.write_up.title)
