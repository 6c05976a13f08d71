"""Which columns are missing together, and in how many rows."""

import numpy as np

from regress.design.gaps import Gaps
from regress.figures.theme import BLUE, CLEAR, VERMILION, Plot, axis, faded, figure, plain, ticks_at

MOST_COLUMNS, MOST_PATTERNS = 12, 10
READING = (
    "Each line is a set of rows with the same gaps, and orange marks a column that they lack. A column whose "
    "mark stands alone in a large set is costly: without it, those rows come back."
)


def pattern_plot(gaps: Gaps) -> Plot:
    columns = list(gaps.blank)[:MOST_COLUMNS]
    patterns = gaps.patterns(columns)
    shown = patterns.head(MOST_PATTERNS)
    blank = shown.index.to_frame().to_numpy(dtype=int)

    cells = {
        "type": "heatmap",
        "z": blank.tolist(),
        "zmin": 0,
        "zmax": 1,
        "colorscale": [[0, faded(BLUE, 0.22)], [1, VERMILION]],
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
        "text": [
            [
                f"{plain(name, 60)}: {'missing' if gap else 'present'}"
                for name, gap in zip(columns, line, strict=True)
            ]
            for line in blank
        ],
        "hovertemplate": "%{text}<extra></extra>",
    }
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": shown.tolist(),
        "y": list(range(len(shown))),
        "xaxis": "x2",
        "text": [f"{rows:,}" for rows in shown],
        "textposition": "outside",
        "cliponaxis": False,
        "marker": {"color": np.where(blank.any(axis=1), VERMILION, BLUE).tolist(), "line": {"color": CLEAR}},
        "hoverinfo": "skip",
    }
    is_whole = len(shown) == len(patterns) and len(columns) == len(gaps.blank)
    return figure(
        [cells, bars],
        axis(None, domain=[0, 0.68], **ticks_at([plain(name, 22) for name in columns]), showgrid=False),
        axis(None, autorange="reversed", visible=False),
        "Patterns of gaps" if is_whole else "The commonest patterns of gaps",
        xaxis2=axis(
            "Rows", domain=[0.72, 1], range=[0, 1.35 * int(shown.max())], showgrid=False, showticklabels=False
        ),
        height=150 + 28 * len(shown),
    )
