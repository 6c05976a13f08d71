"""What a check has to say: a finding, its named tests and its remedies."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from regress.design.spec import Spec
from regress.wording import number, p_equals

Level = Literal["matters", "minor", "clear", "unknown"]
Plot = Literal[
    "fitted",
    "scale",
    "qq",
    "leverage",
    "covariate",
    "order",
    "groups",
    "collinearity",
    "calibration",
    "missing",
]
Kind = Literal[
    "term",
    "response",
    "errors",
    "weights",
    "centring",
    "drop",
    "rows",
    "data",
    "filling",
    "shrinkage",
    "intervals",
]
LEVELS: tuple[Level, ...] = get_args(Level)  # most serious first


@dataclass(frozen=True)
class NamedTest:
    """A textbook test, as R computes it. The findings do not rest on these."""

    name: str
    symbol: str  # of the statistic: "F", "W", "DW"
    statistic: float
    df: tuple[int, ...]
    p_value: float
    asks: str  # one sentence

    @property
    def result(self) -> str:
        df = f" on {' and '.join(f'{df:,}' for df in self.df)} df" if self.df else ""
        p = "" if math.isnan(self.p_value) else f", {p_equals(self.p_value)}"
        return f"{self.symbol} = {number(self.statistic)}{df}{p}"

    def __str__(self) -> str:
        return f"{self.name}: {self.result}"


@dataclass(frozen=True)
class Remedy:
    label: str
    reason: str
    spec: Spec  # the whole changed Spec: `Fit(fit.data, remedy.spec)` is the remedied fit
    kind: Kind = "term"
    tuned: int = 0  # how many numbers in the formula were chosen to suit the data


@dataclass(frozen=True)
class Statement:
    """The part of a Finding that a check words."""

    title: str
    seen: str
    consequence: str = ""
    variables: tuple[str, ...] = ()
    rows: tuple[Hashable, ...] = ()  # labels of the frame's index
    plot: Plot | None = None  # None for the check's usual one
    # Tests and remedies wait until someone asks. They are kept, so they must not hold the search's arrays.
    find_remedies: Callable[[], tuple[Remedy, ...]] = field(default=tuple, repr=False, compare=False)
    doubts: tuple[str, ...] = ()  # the coefficients whose p-values and intervals it puts in doubt
    vouches: str = ""  # for the standard errors; it joins `consequence` only if no finding doubts them
    blunts: bool = False  # it leaves the checks of the residuals' form unable to clear anything
    grouping: str | None = None  # the groups and the time order that the plots should follow
    order: str | None = None


@dataclass(frozen=True, kw_only=True)
class Finding(Statement):
    check: str
    level: Level
    plot: Plot
    ran: bool = True  # False where the fit lacks something that the check needs
    run_tests: Callable[[], tuple[NamedTest, ...]] = field(default=tuple, repr=False, compare=False)

    @property
    def is_remark(self) -> bool:
        return self.level in ("matters", "minor")

    @cached_property
    def tests(self) -> tuple[NamedTest, ...]:
        return self.run_tests()

    @cached_property
    def remedies(self) -> tuple[Remedy, ...]:
        """The most fitting first."""
        return self.find_remedies()

    def __str__(self) -> str:
        return f"[{self.level}] {self.check}: {self.title}. {self.seen} {self.consequence}".rstrip()
