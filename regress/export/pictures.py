"""The diagnostic plots as PNG and SVG. Matplotlib redraws the figures, so no browser is needed."""

import html
import io
import re
import threading
import warnings
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, fontManager
from matplotlib.ft2font import FT2Font

from regress.export.provenance import PLOT_FILES
from regress.figures.diagnostics import cooks_plot, diagnostic_plots
from regress.figures.theme import GRID, Plot, Trace
from regress.inference.fit import Fit

INCHES, DPI = (6.4, 4.4), 250
POINTS_A_PIXEL = 0.75
FONT = "DejaVu Sans"  # comes with Matplotlib
NO_FONT = "Boxes stand for characters that no installed font has. The SVG holds them."
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_SETTINGS: Any = {
    "svg.fonttype": "none",  # text stays text, in the viewer's own fonts
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
}
_settings_lock = threading.Lock()  # Matplotlib's settings are global

warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from", module=__name__)  # the picture says so itself


def pictures(fit: Fit) -> dict[str, bytes]:
    plots = diagnostic_plots(fit) | {"cooks": cooks_plot(fit)}
    return {
        f"{PLOT_FILES[key]}.{suffix}": content
        for key, plot in plots.items()
        for suffix, content in png_and_svg(plot).items()
    }


def png_and_svg(plot: Plot) -> dict[str, bytes]:
    """Of a figure made by `row_scatter`."""
    with _settings_lock, matplotlib.rc_context(_SETTINGS):
        figure = Figure(INCHES, DPI)
        figure.subplots_adjust(left=0.14, right=0.95, bottom=0.13, top=0.88)
        axes = figure.subplots()
        for trace in plot.data:
            _draw(axes, trace)
        _frame(axes, plot.layout)
        texts = [*axes.texts, axes.xaxis.label, axes.yaxis.label]
        families, complete = _fonts("".join(text.get_text() for text in texts))
        for text in texts:
            text.set_fontfamily([*families, "sans-serif"])
        svg, png = io.BytesIO(), io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None})
        if not complete:
            figure.text(0.01, 0.005, NO_FONT, size=6)
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
    return {"png": png.getvalue(), "svg": svg.getvalue()}


def _draw(axes: Axes, trace: Trace) -> None:
    if trace["type"] == "heatmap":
        shade = np.asarray(trace["z"])
        left, bottom = trace["x0"] - trace["dx"] / 2, trace["y0"] - trace["dy"] / 2
        extent = (left, left + trace["dx"] * shade.shape[1], bottom, bottom + trace["dy"] * shade.shape[0])
        scale = LinearSegmentedColormap.from_list("", [(at, _colour(c)) for at, c in trace["colorscale"]])
        axes.imshow(
            shade / trace["zmax"], scale, vmin=0, vmax=1, extent=extent, origin="lower", aspect="auto"
        )
    elif "text" in trace["mode"]:
        _label(axes, trace)
    elif trace["mode"] == "markers":
        marker = trace["marker"]
        size = (marker["size"] * POINTS_A_PIXEL) ** 2
        axes.scatter(
            trace["x"],
            trace["y"],
            size,
            [_colour(marker["color"])],
            alpha=marker.get("opacity"),
            linewidths=0,
            zorder=2,
        )
    elif trace.get("fill"):
        axes.fill(trace["x"], trace["y"], color=_colour(trace["fillcolor"]), linewidth=0)
    else:
        line = trace["line"]
        style = {"color": _colour(line["color"]), "linewidth": line["width"] * POINTS_A_PIXEL}
        axes.plot(trace["x"], trace["y"], _DASHES[line["dash"]], **style)


def _label(axes: Axes, trace: Trace) -> None:
    sides = np.broadcast_to(trace["textposition"], len(trace["text"]))
    colour = trace.get("textfont", {}).get("color", "black")
    for x, y, text, side in zip(trace["x"], trace["y"], trace["text"], sides, strict=True):
        up, across = ({"top": 1, "right": 1, "bottom": -1, "left": -1}.get(word, 0) for word in side.split())
        axes.annotate(
            _words(text),
            (x, y),
            (5 * across, 4 * up),
            textcoords="offset points",
            ha=("center", "left", "right")[across],
            va=("center", "bottom", "top")[up],
            size=9,
            color=colour,
            annotation_clip=False,
        )


def _frame(axes: Axes, layout: dict[str, Any]) -> None:
    axes.set_title(_words(layout["title"]["text"]), loc="left", pad=17)
    for note in layout.get("annotations", ()):
        place = {"va": "bottom", "size": 8} if note.get("name") == "note" else {"ha": "center"}
        axes.text(note["x"], note["y"] + 0.01, _words(note["text"]), place, transform=axes.transAxes)
    x, y = layout["xaxis"], layout["yaxis"]
    if not x.get("visible", True):
        axes.set_axis_off()
        return
    axes.set(
        xlim=x["range"], ylim=y["range"], xlabel=_words(x["title"]["text"]), ylabel=_words(y["title"]["text"])
    )
    axes.ticklabel_format(scilimits=(-3, 5))
    axes.grid(color=_colour(GRID))


def _words(markup: str) -> str:
    text = html.unescape(markup.replace("<br>", "\n"))
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)  # XML has no control characters


def _colour(css: str) -> Any:
    if css.startswith("#"):
        return css
    *channels, opacity = map(float, re.findall(r"[\d.]+", css))
    return (*(channel / 255 for channel in channels), opacity)


def _fonts(text: str) -> tuple[list[str], bool]:
    """Installed fonts that between them hold these characters, and whether they hold them all."""
    families, lacking = [], {ord(c) for c in text if not c.isspace()}
    usable = (f for f in fontManager.ttflist if f.style == "normal" and "Last Resort" not in f.name)
    others = sorted(usable, key=lambda font: ("Sans" not in font.name, font.weight != 400, font.name))
    for family, path in [(FONT, findfont(FONT)), *((font.name, font.fname) for font in others)]:
        if not lacking:
            break
        if held := lacking & FT2Font(path).get_charmap().keys():
            families.append(family)
            lacking -= held
    return families, not lacking
