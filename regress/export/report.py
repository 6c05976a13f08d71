"""One HTML file that holds all it needs, and may fetch nothing."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from regress import wording
from regress.analysis import Analysis, WriteUp
from regress.design.design import row_names
from regress.design.rows import EXCLUDED
from regress.diagnosis.doubts import Doubts
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import diagnose, verdict
from regress.export import gaps, provenance, robustness
from regress.export.tables import readable
from regress.export.templating import prose, render
from regress.figures import calibration, ridge
from regress.figures.diagnostics import diagnostic_plots, readings
from regress.figures.sending import for_template
from regress.figures.theme import CONFIG
from regress.inference.describing import glossary
from regress.inference.describing.equation import equation
from regress.inference.describing.sentences import sentences
from regress.inference.fit import Fit
from regress.inference.predicting.averages import coefficients_to_read

MOST_SENTENCES = 12
MOST_LISTED_ROWS = 200


def model_parts(fit: Fit, findings: Sequence[Finding]) -> dict[str, Any]:
    """What the template needs for its headline, coefficients and findings, which a notebook shows too."""
    coefficients, doubts = coefficients_to_read(fit).dropna(axis=1, how="all"), Doubts.of(findings)
    statistics = {
        key: (
            *glossary.entry(key, fit),
            wording.signed(glossary.formatted(key, getattr(fit.statistics, key))),
        )
        for key in glossary.statistics_of(fit)
    }
    return {
        "prose": prose,
        "fit": fit,
        "headline": [statistics[key] for key in ("n", *glossary.headline_of(fit)[:3])],
        "statistics": statistics.values(),
        "equation": equation(fit, MOST_SENTENCES),
        "coefficients": readable(coefficients, fit, doubts).map(wording.signed),
        "doubts": doubts.note,
        "sentences": sentences(fit, MOST_SENTENCES).values(),
        "notes": fit.notes,
        "findings": findings,
        "verdict": verdict(findings),
        "meanings": glossary.explanations([*coefficients.columns, *fit.vif.columns], fit),
    }


def report(analysis: Analysis, fit: Fit) -> str:
    plots = diagnostic_plots(fit, height=360) | calibration.calibration_plots(fit, height=360)
    plots |= ridge.trace_plots(fit, height=360)
    reading = readings(fit) | calibration.READING | ridge.READING
    drawn = [plot.points.drawn for plot in plots.values() if plot.points]
    crosscheck, findings = fit.crosscheck(), diagnose(fit)
    data_notes = provenance.data_notes(analysis, fit)
    return render(
        "report.html",
        **model_parts(fit, findings) | {"notes": [note for note in fit.notes if note not in data_notes]},
        number=wording.number,
        source=analysis.table.name,
        size=len(fit.design.unfiltered),
        made=datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC"),
        plots={
            provenance.PLOT_FILES.get(key, key): (for_template(plot), reading[key])
            for key, plot in plots.items()
        },
        gaps=gaps.section(fit, findings),
        robustness=robustness.section(fit),
        config=CONFIG,
        libraries=_libraries(),
        vif=readable(fit.vif, fit),
        crosscheck=crosscheck,
        model_facts=provenance.model_facts(fit),
        data_facts=provenance.data_facts(analysis, fit),
        data_notes=data_notes,
        left_out=_left_out(fit, analysis.write_up),
        write_up=analysis.write_up,
        plotted=len(np.unique(np.concatenate(drawn))) if drawn else 0,
        versions=provenance.versions(),
    )


def _left_out(fit: Fit, write_up: WriteUp) -> list[tuple[str, str, str]]:
    """How many rows, why, and which: by number, and by name where they have one."""
    frame, label, groups = fit.design.frame, fit.spec.label, []
    for group in fit.design.left_out:
        by_reason: Mapping[str, Any] = (
            write_up.by_reason(group.rows) if group.reason == EXCLUDED else {"": group.rows}
        )
        for reason, labels in by_reason.items():
            shown = pd.Index(labels[:MOST_LISTED_ROWS])
            names = row_names(frame, label, frame.index.get_indexer(shown))
            rows = [
                f"{row} ({wording.quoted(name)})" if label else name
                for row, name in zip(shown, names, strict=True)
            ]
            why = group.reason.removesuffix(" by you") + f" ({reason})" * bool(reason)
            groups.append(
                (wording.count(len(labels), "row"), why, wording.listed(rows, MOST_LISTED_ROWS, len(labels)))
            )
    return groups


@cache
def _libraries() -> Markup:
    """plotly.js, and the dashboard's faster way to draw many points."""
    return Markup(f"{get_plotlyjs()};\n{(files('regress') / 'ui/clouds.js').read_text(encoding='utf-8')}")
