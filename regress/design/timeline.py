"""The rows' places in time: each one's unit, and its period counted in the table's own steps."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress.core.blocks import Array, Positions
from regress.design.levels import encode_levels, is_category
from regress.design.rows import column
from regress.tables.columns import as_numbers

SLACK = 0.05  # of a step, for times such as 1949.083


@dataclass(frozen=True, eq=False)
class Timeline:
    """One entry for each row, and −1 where its unit or time is missing."""

    units: Positions  # numbered from 0; all 0 for a single series
    periods: Positions  # from 0, with numbers skipped where time has a gap

    @property
    def keys(self) -> Positions:
        """Equal for two rows of one unit and period, and one higher in the next period."""
        placed = (self.units >= 0) & (self.periods >= 0)
        return np.where(placed, self.units * (int(self.periods.max()) + 1) + self.periods, -1)

    @property
    def has_ties(self) -> bool:
        keys = self.keys
        return not pd.Index(keys[keys >= 0]).is_unique

    def earlier(self, steps: int = 1) -> Positions:
        """The position of the unit's row so many periods before, or −1. Of tied rows the last counts."""
        keys = self.keys
        placed = np.flatnonzero((keys >= 0) & ~pd.Index(keys).duplicated(keep="last"))
        found = np.append(placed, -1)[pd.Index(keys[placed]).get_indexer(pd.Index(keys - steps))]
        return np.where((keys >= 0) & (self.periods >= steps), found, -1)


def timeline(frame: pd.DataFrame, order: str | None, unit: str | None = None) -> Timeline:
    """Without `order`, each unit's rows follow each other as in the file."""
    units = np.zeros(len(frame), np.intp) if unit is None else pd.factorize(column(frame, unit))[0]
    if order is None:
        return Timeline(units, pd.Series(units).groupby(units).cumcount().to_numpy().astype(np.intp))
    ranks, periods = time_ranks(column(frame, order))
    return Timeline(units, np.append(periods, -1)[ranks])


def time_ranks(times: pd.Series) -> tuple[Positions, Positions]:
    """Each row's rank among the distinct times, and the period of each of those.

    Times on a regular grid skip the periods that have no row. Irregular ones just follow each other.
    """
    if is_category(times):
        ranks, labels = encode_levels(times)
        return ranks.astype(np.intp), np.arange(len(labels))
    ranks, distinct = pd.factorize(times, sort=True)
    gaps = np.diff(_on_its_own_scale(pd.Series(distinct)))
    if len(gaps) and np.isfinite(gaps).all():
        steps = gaps / np.median(gaps[gaps < (1 + 2 * SLACK) * gaps.min()])
        whole = np.round(steps)
        on_grid = (np.abs(steps - whole) <= SLACK * np.sqrt(whole)).all() and whole.sum() < 2**31
        if on_grid and (whole == 1).mean() >= 0.5:
            return ranks, np.concatenate([[0], np.cumsum(whole)]).astype(np.intp)
    return ranks, np.arange(len(distinct))


def _on_its_own_scale(times: pd.Series) -> Array:
    """Sorted distinct times as months, working days or days, whichever makes their steps equal."""
    if times.dtype.kind != "M":
        numbers = as_numbers(times)
        is_year_and_month = (
            (numbers > 150_000) & (numbers < 250_000) & np.isin(numbers % 100, range(1, 13))
        ).all()
        return numbers // 100 * 12 + numbers % 100 if is_year_and_month else numbers
    local = times.dt.tz_localize(None)
    months = (local.dt.year * 12 + local.dt.month).to_numpy(dtype=float)
    if (np.diff(months) > 0).all():
        return months
    days = local.to_numpy().astype("datetime64[D]")
    if (np.diff(days).astype(int) > 0).all():
        working = len(days) > 5 and np.is_busday(days).all()
        return (np.busday_count(days[0], days) if working else days.astype(int)).astype(float)
    return as_numbers(times)
