"""A lab's controls. Each reads its value from any text in an address, and writes it back."""

import math
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

Places = tuple[tuple[float, float], ...]  # points, as shares of a plot's width and height

MOST_PLACES = 80


@dataclass(frozen=True)
class Control:
    key: str  # in the address, and the scene's argument
    label: str
    _: KW_ONLY
    help: str | None = None
    made_up: bool = False  # it only affects made-up data, so it is hidden on the user's own model
    shown: bool = True  # else a button or the pointer sets it

    def read(self, text: str | None) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        return str(value)


@dataclass(frozen=True)
class Slider(Control):
    """Its values are integers if `step` is an integer."""

    low: float
    high: float
    step: float
    default: float

    def read(self, text: str | None) -> float:
        value = _finite(text)
        value = self.default if value is None else min(max(value, self.low), self.high)
        value = round(self.low + round((value - self.low) / self.step) * self.step, 6)
        return int(value) if isinstance(self.step, int) else float(value)


@dataclass(frozen=True)
class Ladder(Control):
    """A slider whose stops are uneven."""

    stops: tuple[int, ...]
    default: int

    def read(self, text: str | None) -> int:
        value = _finite(text)
        wanted = self.default if value is None else min(value, self.stops[-1])
        return min(self.stops, key=lambda stop: abs(stop - wanted))


@dataclass(frozen=True)
class Choice(Control):
    """The first option is the default."""

    options: Mapping[str, str]  # word in the address: label

    def read(self, text: str | None) -> str:
        return text if text and text in self.options else next(iter(self.options))


@dataclass(frozen=True)
class Switch(Control):
    def read(self, text: str | None) -> bool:
        return text == "1"

    def write(self, value: bool) -> str:
        return str(int(value))


@dataclass(frozen=True)
class Dragged(Control):
    """Where the handles were left; empty until one is moved."""

    fewest: int
    most: int
    shown: bool = field(default=False, kw_only=True)

    def read(self, text: str | None) -> Places:
        numbers = [_finite(part) for part in (text or "").split("_", 2 * self.most)]
        shares = [min(max(number, 0.0), 1.0) for number in numbers if number is not None]
        if len(shares) < len(numbers) or len(shares) % 2 or not self.fewest <= len(shares) / 2 <= self.most:
            return ()
        return tuple(zip(shares[::2], shares[1::2], strict=True))

    def write(self, value: Places) -> str:
        return "_".join(f"{share:.12g}" for place in value for share in place)


@dataclass(frozen=True)
class Rows(Control):
    """A few typed pairs of x and y."""

    default: Places
    largest: float = 10_000.0

    def read(self, text: str | None) -> Places:
        size = 2 * len(self.default)
        numbers = [_finite(part) for part in (text or "").split("_", size)]
        typed = [
            round(min(max(each, -self.largest), self.largest), 3) for each in numbers if each is not None
        ]
        if not len(typed) == len(numbers) == size:
            typed = [float(each) for row in self.default for each in row]
        return tuple(zip(typed[::2], typed[1::2], strict=True))

    def write(self, value: Places) -> str:
        return "_".join(f"{each:.12g}" for row in value for each in row)


@dataclass(frozen=True)
class Integers(Control):
    def read(self, text: str | None) -> tuple[int, ...]:
        return tuple(int(_finite(part) or 0) for part in text.split("_", MOST_PLACES)) if text else ()

    def write(self, value: tuple[int, ...]) -> str:
        return "_".join(map(str, value))


SEED = Slider("seed", "Seed", 0, 999_999, 1, 1)
NEW_SAMPLE = "New sample"  # a scene may offer this action itself, to change more than the seed
FOCUS = Slider("row", "Row in focus", 0, MOST_PLACES, 1, 0, shown=False)  # the handle last touched, from 1
# Which of the starting points each point is, from 1, or 0 if it was added. So a row keeps its name.
ORIGINS = Integers("origins", "Origins of the points", shown=False)
COVARIATE = Slider("covariate", "Covariate", 1, 999, 1, 1)  # of the user's own model
OWN = Switch("own", "My model", help="Run this on the data and model of the other pages.")


def next_seed(seed: int) -> int:
    return (seed + 1) % (int(SEED.high) + 1)


def _finite(text: str | None) -> float | None:
    try:
        value = float(text or "")
    except ValueError:
        return None
    return value if math.isfinite(value) else None
