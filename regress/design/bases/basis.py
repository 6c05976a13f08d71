"""What every kind of covariate provides."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from numpy.typing import NDArray

from regress.core.blocks import Array, Positions
from regress.design.expression import label_of
from regress.design.factors import Factor
from regress.design.rows import Cells
from regress.design.spelling import Speller
from regress.design.syntax import Call, Node

Values = NDArray[Any]  # doubles, or a category's codes


@dataclass(frozen=True)
class Sample:
    """The rows that a basis learns from."""

    cells: Cells
    positions: Positions | None  # of the rows in use; None for all
    references: Mapping[str, str]
    notes: list[str]

    def used(self, values: Values) -> Values:
        return values if self.positions is None else values[self.positions]


@dataclass(frozen=True, eq=False)
class Basis(ABC):
    """Turns one covariate into columns. These are its numbered *pieces*: powers, degrees or levels."""

    expression: Node
    centre: float = 0.0  # subtracted before any power or product, for accuracy alone
    magnification: float = 1.0  # its size over its size once centred
    constant: bool = False
    levels: tuple[str, ...] = ()  # empty unless its values are codes
    reference: int = 0
    # True where `x` and `I(x^2)` share this basis: each power is then a covariate, scaled on its own.
    separate_powers: bool = False

    scalable: ClassVar[bool] = False  # its pieces are powers of a number that scaling applies to
    # What `setup` calls. The Python function computes the columns by another method than ours.
    python_helper: ClassVar[Callable[..., Any] | None] = None
    r_helper: ClassVar[str] = ""

    @property
    def label(self) -> str:
        return label_of(self.expression)

    @classmethod
    def parse(cls, call: Call) -> Factor:
        """For a call of the function under which it is registered."""
        return Factor(call)

    @classmethod
    def read(cls, factor: Factor, cells: Cells) -> Any:
        """Its values in every row. `cells` notes the gaps, which decide the rows in use."""
        return cells.numbers(factor.expression)

    @classmethod
    @abstractmethod
    def learn(cls, factor: Factor, read: Any, sample: Sample) -> tuple["Basis", Values]:
        """The basis, and its values on the rows in use."""

    def replay(self, cells: Cells) -> Values:
        """Its values in new rows."""
        return cells.numbers(self.expression, "The model")

    def pieces(self, factor: Factor) -> tuple[int, ...]:
        return tuple(range(1, (factor.degree or 1) + 1))

    @abstractmethod
    def write(self, values: Values, pieces: Sequence[int], out: Array) -> None:
        """The working columns of these pieces, one in each row of `out`."""

    def name(self, factor: Factor, piece: int) -> str:
        return f"{factor.text}[{piece}]"

    def setup(self, factor: Factor, speller: Speller) -> str | None:
        """Code for a matrix of its columns, if it learns them before any row is left out."""
        return None

    def code(self, factor: Factor, piece: int, speller: Speller) -> str:
        """Code for one of its columns."""
        return speller.stored(factor, piece)

    def r_term(self, factor: Factor, inner: str, speller: Speller) -> str:
        """How it stands in R's formula. `inner` is its expression, or the name of its `setup` matrix."""
        return inner
