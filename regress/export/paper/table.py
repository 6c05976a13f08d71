"""The cells of the table, as plain text. Each model stands on its own sample."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress import wording
from regress.design.layout import INTERCEPT
from regress.design.scaling import SCALING_WORDS
from regress.design.syntax import Name
from regress.diagnosis.doubts import MARK, Doubts
from regress.diagnosis.finding import Finding
from regress.export.paper.labels import coefficient_labels, readable, response_label
from regress.inference.describing import glossary
from regress.inference.describing.notes import SELECTION_WARNINGS
from regress.inference.fit import Fit
from regress.wording import unfenced

STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"))
MOST_LEVELS_SHOWN = 12  # a larger category gets one row that says Yes
STATISTICS = (
    "r_squared",
    "adj_r_squared",
    "within_r_squared",
    "sigma",
    "deviance_explained",
    "loo_rmse",
    "penalty",
)

Row = list[str]  # a label, then a cell for each model


@dataclass(frozen=True)
class PaperTable:
    head: list[Row]
    body: list[Row]  # an estimate's row, then its uncertainty's
    foot: list[Row]
    notes: list[str]


def paper_table(
    fits: Sequence[Fit], findings: Sequence[Sequence[Finding]], intervals: bool = False, stars: bool = False
) -> PaperTable:
    doubts = [Doubts.of(found) for found in findings]
    tables = [_coefficients(fit, doubted) for fit, doubted in zip(fits, doubts, strict=True)]
    terms = dict.fromkeys(term for table in tables for term in table.index)
    body = []
    for term in sorted(terms, key=lambda term: term == (INTERCEPT, 0)):
        body += _rows(
            term[0], [table.loc[term] if term in table.index else None for table in tables], intervals, stars
        )
    levels = wording.listed(dict.fromkeys(wording.percent(fit.spec.confidence) for fit in fits))
    notes = [
        f"{levels} confidence intervals in brackets." if intervals else "Standard errors in parentheses."
    ]
    notes += [", ".join(f"{mark} p < {level}" for level, mark in reversed(STARS)) + "."] * stars
    for number, doubted in enumerate(doubts, 1):
        notes += [f"{MARK} In doubt in ({number}): {unfenced(doubted.causes)}"] * bool(doubted)
    for chooser, warning in SELECTION_WARNINGS.items():
        chosen = [f"({number})" for number, fit in enumerate(fits, 1) if fit.spec.chosen_by == chooser]
        notes += [f"{wording.listed(chosen, len(fits))}: {warning}"] * bool(chosen)
    head = [["", *(f"({number})" for number in range(1, len(fits) + 1))], ["", *map(response_label, fits)]]
    return PaperTable(head, body, list(_foot(fits)), notes)


def _large_categories(fit: Fit) -> dict[str, range]:
    layout = fit.design.layout
    return {
        readable(term.term[0].expression, fit): term.columns
        for term in layout.terms
        if len(term.parts) == 1 and len(layout.variables[term.parts[0].variable].levels) > MOST_LEVELS_SHOWN
    }


def _coefficients(fit: Fit, doubts: Doubts) -> pd.DataFrame:
    """By label, so that a square typed in two ways is one row; and by repeat, since labels may clash."""
    labels = pd.Series(coefficient_labels(fit))
    table = fit.coefficients.assign(mark=doubts.marks(fit.coefficients.index))
    table.index = pd.MultiIndex.from_arrays([labels, labels.groupby(labels).cumcount()])
    hidden = [column for columns in _large_categories(fit).values() for column in columns]
    return table.iloc[np.delete(np.arange(len(table)), hidden)]


def _rows(label: str, cells: Sequence[pd.Series | None], intervals: bool, stars: bool) -> list[Row]:
    decimals = _decimals(
        abs(cell["estimate"]) / 10 if math.isnan(cell["std_error"]) else cell["std_error"]
        for cell in cells
        if cell is not None
    )
    top, bottom = [label], [""]
    for cell in cells:
        if cell is None or math.isnan(cell["estimate"]):
            top, bottom = [*top, "" if cell is None else wording.UNDEFINED], [*bottom, ""]
            continue
        estimate, error, low, high = (
            _fixed(cell[key], decimals) for key in ("estimate", "std_error", "conf_low", "conf_high")
        )
        top.append(estimate + next((mark for level, mark in STARS if stars and cell["p_value"] < level), ""))
        doubt = f"[{low}, {high}]" if intervals else f"({error})"
        bottom.append("" if math.isnan(cell["std_error"]) else doubt + cell["mark"])
    return [top, bottom]


def _decimals(errors: Iterable[float]) -> int:
    """Enough for two digits of the row's smallest standard error, and at least two unless that is large."""
    smallest = min((error for error in errors if 0 < error < math.inf), default=0.01)
    return 0 if smallest >= 100 else max(2, 1 - math.floor(math.log10(smallest)))


def _fixed(value: float, decimals: int) -> str:
    if not math.isfinite(value) or decimals > 7 or abs(value) >= 1e12:
        return wording.signed(wording.number(value, 3))
    return f"{value:z,.{decimals}f}".replace("-", "−")


def _foot(fits: Sequence[Fit]) -> Iterator[Row]:
    held = [
        [*_large_categories(fit), *(readable(Name(name), fit) for name in fit.design.formula.absorbed)]
        for fit in fits
    ]
    for name in dict.fromkeys(name for names in held for name in names):
        yield [f"{name} effects", *("Yes" if name in names else "No" for names in held)]
    choices = {
        "Model": [fit.estimator.name for fit in fits],
        "Weights": [fit.spec.weights or "none" for fit in fits],
        "Covariates": [SCALING_WORDS[fit.spec.scaling].name.lower() for fit in fits],
    }
    usual = ({"least squares"}, {"none"}, {"raw"})
    yield from (
        [name, *cells]
        for (name, cells), plain in zip(choices.items(), usual, strict=True)
        if set(cells) != plain
    )
    yield ["Standard errors", *(unfenced(fit.uncertainty.label) for fit in fits)]
    yield ["Observations", *(f"{fit.design.n:,}" for fit in fits)]
    rows: dict[str, Row] = {}
    for key in STATISTICS:
        for place, fit in enumerate(fits):
            if key in glossary.statistics_of(fit):
                value, name = getattr(fit.statistics, key), glossary.entry(key, fit).name.removesuffix(" σ̂")
                text = (
                    wording.number(value, 4) if key in ("sigma", "loo_rmse", "penalty") else _fixed(value, 3)
                )
                rows.setdefault(name, [""] * len(fits))[place] = text
    yield from ([name, *cells] for name, cells in rows.items())
