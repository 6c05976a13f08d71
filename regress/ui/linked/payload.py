"""What the browser is sent for a group of plots."""

import base64
import hashlib
import html
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from regress.core.blocks import Positions
from regress.core.sampling import sample_positions
from regress.figures.colouring import Colouring
from regress.figures.description import describe
from regress.figures.rows import MOST_POINTS
from regress.figures.sending import as_json
from regress.figures.theme import CONFIG, Plot, Points
from regress.inference.fit import Fit

SAMPLE = 4_000  # undrawn rows sent with large data, so that a lasso highlights some without waiting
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
        unsent = unsent[sample_positions(len(unsent), MOST_EXTRA_MARKS)]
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


def group_of(fit: Fit, figures: tuple[tuple[str, Plot], ...], settings: tuple[tuple[str, Any], ...]) -> Group:
    """Takes pairs in place of mappings, so that the arguments can key the cache."""
    design = fit.design
    points = {name: figure.points for name, figure in figures if figure.points}
    sent = np.arange(min(design.n, MOST_POINTS))
    if design.n > MOST_POINTS:
        sample = sample_positions(design.n, SAMPLE)
        sent = np.unique(np.concatenate([sample, *(plot.drawn for plot in points.values())]))
    body = msgspec.json.encode(
        dict(settings)
        | {
            "config": CONFIG,
            "rows": _packed(design.index[sent].to_numpy(), "<f8"),
            "names": design.row_names(sent) if design.spec.label else None,
            "plots": [_plot(name, figure, sent) for name, figure in figures],
        }
    )
    revision = hashlib.sha256(body).hexdigest()
    return Group(points, sent, revision, revision.encode() + body)


def _plot(name: str, figure: Plot, sent: Positions) -> dict[str, Any]:
    """Rows are sent apart from the traces: the browser paints them on a canvas, far faster than plotly."""
    traces, layout, points = figure.data, figure.layout, figure.points
    notes = [note["text"] for note in layout.get("annotations", ()) if note.get("name") == "note"]
    plot: dict[str, Any] = {"name": name, "title": _words(layout), "note": html.unescape("".join(notes))}
    plot["description"] = describe(figure)
    if points is not None:
        markers = next(trace for trace in traces if trace.get("meta") == "rows")
        traces = [trace for trace in traces if trace.get("meta") not in ("rows", "prominent")]
        plot["points"] = _coordinates(points, sent) | {
            "drawn": _packed(np.isin(sent, points.drawn), "u1"),
            "labelled": np.searchsorted(sent, points.labelled).tolist(),
            "prominent": np.searchsorted(sent, points.prominent).tolist(),
            "marker": markers["marker"],
            "titles": [_words(layout["xaxis"]), _words(layout["yaxis"])],
        }
    return plot | {"figure": msgspec.Raw(as_json({"data": traces, "layout": layout}))}


def _words(titled: dict[str, Any]) -> str:
    return html.unescape(titled.get("title", {}).get("text") or "")


def _coordinates(points: Points, rows: Positions) -> dict[str, Any]:
    return {"x": _packed(points.x[rows], "<f8"), "y": _packed(points.y[rows], "<f8")}


def _packed(values: np.ndarray, dtype: str) -> str:
    return base64.b64encode(values.astype(dtype).tobytes()).decode()
