"""The tables that leave as CSV files and as sheets, under the library's own column names."""

import numpy as np
import pandas as pd

from regress.diagnosis.doubts import Doubts
from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import diagnose
from regress.export.spreadsheet import csv_bytes, unused_name
from regress.inference.describing import glossary
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit
from regress.inference.options import CHOSEN_BY


def coefficients(fit: Fit, findings: list[Finding] | None = None) -> pd.DataFrame:
    """`in_doubt` holds the finding that puts a p-value in doubt, if one does."""
    ratios = [fit.ratios] if isinstance(fit.estimates, Generalized) else []
    table = pd.concat([fit.coefficients, *ratios], axis=1)
    table["in_doubt"] = pd.array(Doubts.of(findings or diagnose(fit)).why(table.index), "str")
    if fit.spec.chosen_by:
        table["model"] = CHOSEN_BY[fit.spec.chosen_by]
    return table.reset_index(names="term")


def statistics(fit: Fit) -> pd.DataFrame:
    rows = [
        (key, float(getattr(fit.statistics, key)), *glossary.entry(key, fit))
        for key in glossary.statistics_of(fit)
    ]
    return pd.DataFrame(rows, columns=["statistic", "value", "name", "meaning"])


def vif(fit: Fit) -> pd.DataFrame:
    return fit.vif.reset_index(names="term")


def observations(fit: Fit) -> pd.DataFrame:
    """Every row that passes the filters. One that the model leaves out has the reason, and no diagnostics."""
    frame, left_out = fit.design.table, fit.design.left_out
    added = {name: fit.design.frame[name] for name in fit.design.derived}
    used = fit.observations[~fit.design.index.duplicated()]  # frequency weights repeat a row
    added |= {str(name): values for name, values in used.reindex(frame.index).items()}
    if left_out:
        reasons = np.full(len(frame), -1)
        for code, group in enumerate(left_out):
            reasons[frame.index.get_indexer(group.rows)] = code
        added["left_out"] = (
            pd.Series([group.reason for group in left_out]).reindex(reasons).set_axis(frame.index)
        )
    ours = pd.DataFrame(
        {unused_name(str(name), frame.columns): values for name, values in added.items()}, copy=False
    )
    rows = frame.index.to_series(name=unused_name("row", frame.columns))
    return pd.concat([rows, frame, ours], axis=1).reset_index(drop=True)


TABLES = {"coefficients": coefficients, "statistics": statistics, "vif": vif, "observations": observations}


def csv_of(table: str, fit: Fit) -> bytes:
    return csv_bytes(TABLES[table](fit))


def readable(table: pd.DataFrame, fit: Fit, doubts: Doubts | None = None) -> pd.DataFrame:
    """As text with sensible digits, under the headings that the pages use."""
    shown = {
        glossary.entry(str(key), fit).name: [glossary.formatted(str(key), value) for value in values]
        for key, values in table.items()
    }
    text = pd.DataFrame(shown, index=table.index)
    if doubts and (heading := glossary.entry("p_value", fit).name) in text:
        text[heading] = doubts.marked(text[heading])
    return text
