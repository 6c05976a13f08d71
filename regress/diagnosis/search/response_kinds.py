"""What kind of thing a response is, told from its values and, for a survival time, from names."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.sampling import sample_positions
from regress.design.design import Design
from regress.design.response import original_response, response_transform
from regress.diagnosis import policy

Kind = Literal["two values", "survival", "scores", "counts", "floor", "ceiling", "shares", "measurement"]

MOST_ROWS = 20_000
# Names are matched word by word, once `camelCase` and `snake_case` are split.
_TIME = re.compile(
    r"\w*time\w*|t\d?|stop|tstop|surv\w*|dur\w*|spell|tenure|lifespan|follow\w*|fu|os|pfs|dfs|rfs"
    r"|days?|weeks?|months?|years|exit"
)
_STATUS = re.compile(
    r"\w*cens\w*|\w*status|fustat|\w*event|death|dead|died|delta|fail\w*|relapse\w*|arrest|churn\w*|observed"
)
_SHARE = re.compile(r"rate|share|prop\w*|frac\w*|ratio|prob\w*")
_PERCENT = re.compile(r"pct|perc|percent\w*|%")


@dataclass(frozen=True)
class Response:
    kind: Kind
    label: str  # of the column itself, where the formula takes a log or a power of it
    low: float
    high: float
    at_low: float  # the share of the rows
    at_high: float
    distinct: int
    status: str | None = None  # the column that says whether a time is censored

    @property
    def whole(self) -> float:
        """Of a share: 1, or 100 for a percentage."""
        return 1.0 if self.high <= 1 else 100.0


def has_two_values(values: Array) -> bool:
    return len(np.unique(values[:100])) <= 2 and bool(
        ((values == values.min()) | (values == values.max())).all()
    )


def classify(design: Design) -> Response:
    transform = response_transform(design)
    label = design.response_label if transform is None else transform.column
    every = design.response if transform is None or not transform.steps else original_response(design)
    low, high = float(every.min()), float(every.max())
    values, counts = np.unique(every[sample_positions(design.n, MOST_ROWS)], return_counts=True)
    at_low, at_high = np.count_nonzero(every == low), np.count_nonzero(every == high)
    status = _status(design, label) if low >= 0 else None
    if at_low + at_high == design.n:
        kind: Kind = "two values"
    elif getattr(design.derived.get(label), "function", "") == "diff":  # changes have no limits
        kind = "measurement"
    elif status:
        kind = "survival"
    else:
        kind = _by_values(label, values, counts, low, high)
    return Response(kind, label, low, high, at_low / design.n, at_high / design.n, len(values), status)


def _by_values(label: str, values: Array, counts: Positions, low: float, high: float) -> Kind:
    rows, whole = counts.sum(), bool((values % 1 == 0).all())
    # A scale's top score is in use, where counts thin out into a tail.
    thins_out = counts[-1] <= max(0.08 * rows, 2) or high - values[-2] > 1
    starts_low = low == 0 or (low == 1 and high > policy.MOST_SCORES)
    crowds_zero = starts_low and counts[values <= low + 2].sum() >= 0.1 * rows
    leans_right = np.average(values, weights=counts) < (low + high) / 2.1
    if whole and crowds_zero and leans_right and thins_out and not _piled(counts, values, first_gap=True):
        return "counts"
    steps = np.diff(values)
    even = (
        np.allclose(steps / steps.min(), np.rint(steps / steps.min())) and np.ptp(values) < 12 * steps.min()
    )
    if len(values) <= policy.MOST_SCORES and rows >= 5 * len(values) and even:
        return "scores"
    if low >= 0 and (
        (high <= 1 and (high > 0.5 or _named(label, _SHARE)))
        or (high <= 100 and (_named(label, _PERCENT) or (high == 100 and counts[-1] >= 0.03 * rows)))
    ):
        return "shares"
    if _piled(counts, values):
        return "floor"
    return "ceiling" if _piled(counts[::-1], values[::-1]) else "measurement"


def _piled(counts: Positions, values: Array, first_gap: bool = False) -> bool:
    """Whether far more rows have the first value than have the next ones.

    With `first_gap`, the next ones must also be spread thinly, as hours of work are and visits are not.
    """
    if first_gap:
        return bool(
            counts[0] >= 10 and counts[1:][values[1:] <= values[0] + 3].sum() < 0.03 * counts[1:].sum()
        )
    usual = max(float(counts[1:4].mean()), 1.0)
    return bool(counts[0] >= max(policy.PILE_SHARE * counts.sum(), policy.PILE_FACTOR * usual, 8))


def _named(name: str, pattern: re.Pattern[str]) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+\d*|[A-Z]+\d*|%", name)
    return any(pattern.fullmatch(word.lower()) for word in words)


def _status(design: Design, label: str) -> str | None:
    """A column with two or three values, that is named as a censoring status is."""
    if not _named(label, _TIME):
        return None
    rows = sample_positions(design.n, MOST_ROWS)
    for name in map(str, design.table.columns):
        other_status = re.search("marital|job|employ|work|smok|hiv|meno", name.lower())
        is_named = name != label and _named(name, _STATUS) and not other_status
        if is_named and 2 <= design.column(name).iloc[rows].nunique() <= 3:
            return name
    return None
