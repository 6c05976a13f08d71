"""The Box–Cox profile likelihood."""

import numpy as np

from regress.diagnosis.boxcox import Profile
from regress.figures.theme import BLUE, GREY, VERMILION, Plot, axis, faded, figure, plain
from regress.wording import percent, signed

TICKS = {-2: "−2", -1: "−1<br>inverse", 0: "0<br>log", 0.5: "½<br>root", 1: "1<br>as is", 2: "2<br>square"}


def box_cox_plot(profile: Profile, height: int = 300) -> Plot:
    powers, heights = profile.powers[::10], profile.log_likelihood[::10]
    top = float(profile.log_likelihood.max())
    # The y axis reaches just below the log-likelihood of the untransformed response.
    depth = 1.3 * max(top - float(np.interp(1, powers, heights)), 6 * (top - profile.floor))
    bottom = max(top - depth, float(heights.min()))
    curve = {
        "type": "scatter",
        "mode": "lines",
        "x": powers,
        "y": heights,
        "line": {"color": BLUE, "width": 2.5},
        "hovertemplate": "Power %{x:.2f}<br>Log-likelihood %{y:,.1f}<extra></extra>",
    }
    best = {
        "type": "scatter",
        "mode": "markers+text",
        "x": [profile.best],
        "y": [top],
        "text": [signed(f"{profile.best:.2f}")],
        "textposition": "top center",
        "marker": {"color": VERMILION, "size": 9},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    interval = {"type": "rect", "x0": profile.low, "x1": profile.high, "yref": "paper", "y0": 0, "y1": 1}
    return figure(
        [curve, best],
        axis(
            f"Power of {plain(profile.column, 30)}",
            tickvals=list(TICKS),
            ticktext=list(TICKS.values()),
            tickangle=0,
        ),
        axis("Log-likelihood", range=[bottom, top + 0.14 * (top - bottom)]),
        f"Box–Cox profile, with its {percent(profile.confidence)} interval",
        height=height,
        shapes=[interval | {"fillcolor": faded(GREY, 0.25), "line": {"width": 0}, "layer": "below"}],
    )
