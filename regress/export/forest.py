"""The forest plot of variants, as plain HTML: its names wrap on any screen, and it needs no script."""

import math
from importlib.resources import files

from markupsafe import Markup

from regress import wording
from regress.diagnosis.robustness.result import Robustness
from regress.diagnosis.robustness.verdict import Row, outcome
from regress.export.templating import prose, render

STYLE = (files("regress.export") / "templates/forest.css").read_text(encoding="utf-8")
WIDEST = 2.5  # times the usual interval: a wider one runs off the axis, and does not squeeze the others
MOST_TICKS = 6


def forest(result: Robustness, clickable: bool = False) -> Markup:
    """With `clickable`, each variant is a button whose `data-variant` is its position in `result.rows`."""
    rows, own = result.rows, result.own
    low, high = _limits(rows)

    def place(value: float) -> str:
        return f"{100 * min(max((value - low) / (high - low), 0), 1):.2f}%"

    decimals = _decimals(rows)
    return Markup(
        render(
            "forest.html",
            prose=prose,
            place=place,
            figure=lambda value: wording.signed(_figure(value, decimals)),
            p_value=wording.p_value,
            outcomes=[outcome(own, row.found, result.alpha) for row in rows[1:]],
            result=result,
            rows=rows,
            limits=(low, high),
            ticks=[(tick, wording.signed(f"{tick:,.6g}")) for tick in _ticks(low, high)],
            level=wording.percent(1 - result.alpha),
            alpha=wording.percent(result.alpha),
            clickable=clickable,
        )
    )


def _reach(rows: list[Row]) -> float:
    """Half of the usual interval's width."""
    widths = sorted(
        width for row in rows if 0 < (width := row.found.conf_high - row.found.conf_low) < math.inf
    )
    return widths[len(widths) // 2] / 2 if widths else abs(rows[0].found.estimate) or 1.0


def _limits(rows: list[Row]) -> tuple[float, float]:
    """Zero is always in view, since the question is on which side of it the effect lies."""
    reach, ends = WIDEST * _reach(rows), [0.0]
    for found in (row.found for row in rows):
        ends += [
            found.estimate,
            max(found.estimate - reach, found.conf_low),
            min(found.estimate + reach, found.conf_high),
        ]
    margin = 0.04 * (max(ends) - min(ends)) or 1.0
    return min(ends) - margin, max(ends) + margin


def _ticks(low: float, high: float) -> list[float]:
    unit = 10.0 ** math.floor(math.log10((high - low) / MOST_TICKS))
    step = next(unit * times for times in (1, 2, 5, 10) if (high - low) / (unit * times) <= MOST_TICKS)
    return [step * count for count in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _decimals(rows: list[Row]) -> int:
    """Enough for two digits of an interval's half-width, and the same in every row."""
    return 1 - math.floor(math.log10(_reach(rows)))


def _figure(value: float, decimals: int) -> str:
    plain = math.isfinite(value) and decimals <= 6 and abs(value) < 1e9
    return f"{value:,.{max(decimals, 0)}f}" if plain else wording.number(value, 3)
