"""What the browser is sent for a group of plots."""

import base64
import hashlib
import html
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np
import plotly.graph_objects as go

from regress.core.blocks import Positions, sample_positions
from regress.figures.colouring import Colouring
from regress.figures.rows import MOST_POINTS, Points, points_of
from regress.figures.sending import as_json, contents
from regress.figures.theme import CONFIG
from regress.inference.fit import Fit

SAMPLE = 4_000  # of large data, sent unseen so that a lasso over the density lights up every plot at once
MOST_EXTRA_MARKS = 1_500


@dataclass(frozen=True)
class Group:
    points: dict[str, Points]
    sent: Positions  # the rows that the browser knows, in every plot of the group
    revision: str
    payload: bytes  # the revision, and then JSON

    def marks(self, selected: Positions, colours: Colouring | None) -> dict[str, Any]:
        """The selection and the colours of the rows sent, and where some other selected rows lie."""
        unsent = selected[~np.isin(selected, self.sent)]
        unsent = unsent[:: 1 + len(unsent) // MOST_EXTRA_MARKS]
        return {
            "marksOf": self.revision,
            "selected": _packed(np.isin(self.sent, selected), "u1"),
            "extra": {name: _coordinates(points, unsent) for name, points in self.points.items()},
            "colours": colours
            and {
                "column": colours.column,
                "codes": _packed(colours.codes[self.sent], "u1"),
                "labels": colours.labels,
                "palette": colours.palette,
            },
        }


def group_of(fit: Fit, figures: Mapping[str, go.Figure], settings: dict[str, Any]) -> Group:
    """Packed once: the result is kept on the first figure, and goes when that does."""
    if not figures:
        return _pack(fit, figures, settings)
    first, *others = figures.values()
    asked = (list(figures), [id(other) for other in others], settings)
    # The others are held too, or a later figure could take the id of one.
    kept = getattr(first, "_group", None)
    if kept is None or kept[0] != asked:
        kept = first._group = (asked, _pack(fit, figures, settings), others)
    return kept[1]


def _pack(fit: Fit, figures: Mapping[str, go.Figure], settings: dict[str, Any]) -> Group:
    design = fit.design
    points = {name: found for name, figure in figures.items() if (found := points_of(figure))}
    sent = np.arange(min(design.n, MOST_POINTS))
    if design.n > MOST_POINTS:
        sample = sample_positions(design.n, SAMPLE)
        sent = np.unique(np.concatenate([sample, *(plot.drawn for plot in points.values())]))
    body = msgspec.json.encode(
        settings
        | {
            "config": CONFIG,
            "rows": _packed(design.index[sent].to_numpy(), "<f8"),
            "names": design.row_names(sent) if design.spec.label else None,
            "plots": [_plot(name, figure, points.get(name), sent) for name, figure in figures.items()],
        }
    )
    revision = hashlib.sha256(body).hexdigest()
    return Group(points, sent, revision, revision.encode() + body)


def _plot(name: str, figure: go.Figure, points: Points | None, sent: Positions) -> dict[str, Any]:
    """The rows leave the figure: the browser paints them on a canvas, many times faster than plotly does."""
    content = contents(figure)
    layout = content["layout"]
    notes = [note["text"] for note in layout.get("annotations", ()) if note.get("name") == "note"]
    plot: dict[str, Any] = {"name": name, "title": _words(layout), "note": html.unescape("".join(notes))}
    if points is not None:
        markers = next(trace for trace in content["data"] if trace.get("meta") == "rows")
        content["data"] = [
            trace for trace in content["data"] if trace.get("meta") not in ("rows", "prominent")
        ]
        plot["points"] = _coordinates(points, sent) | {
            "drawn": _packed(np.isin(sent, points.drawn), "u1"),
            "labelled": np.searchsorted(sent, points.labelled).tolist(),
            "prominent": np.searchsorted(sent, points.prominent).tolist(),
            "marker": markers["marker"],
            "titles": [_words(layout["xaxis"]), _words(layout["yaxis"])],
        }
    return plot | {"figure": msgspec.Raw(as_json(content))}


def _words(titled: dict[str, Any]) -> str:
    return html.unescape(titled.get("title", {}).get("text") or "")


def _coordinates(points: Points, rows: Positions) -> dict[str, Any]:
    return {"x": _packed(points.x[rows], "<f8"), "y": _packed(points.y[rows], "<f8")}


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
