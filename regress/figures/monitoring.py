"""Observed against predicted, for new rows."""

import numpy as np
import pandas as pd

from regress.core.sampling import sample_positions
from regress.diagnosis.monitoring.result import Checked
from regress.figures.theme import BLUE, VERMILION, Plot, Trace, faded, figure, guide, plain
from regress.inference.estimators import Generalized
from regress.wording import percent

MOST_POINTS = 2_000
WORST_POINTS = 100  # drawn even if the sample misses them
ROWS_A_GROUP, MOST_GROUPS = 20, 10


def observed_plot(checked: Checked) -> Plot:
    fit, table = checked.fit, checked.table
    name = plain(fit.design.response_label, 40)
    titles = f"Predicted {name}", f"Observed {name}"
    if isinstance(fit.estimates, Generalized) and fit.estimates.binary:
        traces, titles = [_groups(table)], ("Predicted probability", "Observed share")
    else:
        traces = _rows(table, f"Outside the {percent(fit.spec.confidence)} prediction interval")
    values = np.concatenate([trace[side] for trace in traces for side in "xy"])
    ends = [values.min(), values.max()]
    diagonal = guide(ends, ends) | {"showlegend": False}
    return figure([diagonal, *traces], *titles, height=380, showlegend=True)


def _rows(table: pd.DataFrame, outside: str) -> list[Trace]:
    worst = np.argsort(table["error"].abs().to_numpy())[-WORST_POINTS:]
    drawn = table.iloc[np.union1d(sample_positions(len(table), MOST_POINTS), worst)]
    sample = f"A sample of {MOST_POINTS:,} rows, and the worst" if len(drawn) < len(table) else ""
    styles = {False: (sample, BLUE, "circle"), True: (outside, VERMILION, "diamond")}
    return [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            "showlegend": bool(name),
            "x": rows["fitted"].to_numpy(),
            "y": rows["observed"].to_numpy(),
            "text": [plain(label, 40) for label in rows.index],
            "marker": {"color": faded(colour, 0.7), "size": 8 if len(drawn) < 300 else 5, "symbol": symbol},
            "hovertemplate": "Row %{text}<br>predicted %{x:,.5~g}<br>observed %{y:,.5~g}<extra></extra>",
        }
        for missed, (name, colour, symbol) in styles.items()
        if len(rows := drawn[drawn["missed"] == missed])
    ]


def _groups(table: pd.DataFrame) -> Trace:
    """A yes or no tells little by itself, so rows of like predictions are pooled."""
    groups = int(np.clip(len(table) // ROWS_A_GROUP, 2, MOST_GROUPS))
    pooled = table.groupby(np.ceil(table["fitted"].rank(pct=True).to_numpy() * groups))
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "Groups of rows with like predictions",
        "x": pooled["fitted"].mean().to_numpy(),
        "y": pooled["observed"].mean().to_numpy(),
        "customdata": pooled.size().to_numpy(),
        "marker": {"color": BLUE, "size": 10},
        "hovertemplate": "%{customdata:,} rows<br>predicted %{x:.3~g}<br>observed %{y:.3~g}<extra></extra>",
    }
