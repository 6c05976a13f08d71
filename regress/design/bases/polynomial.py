"""R's orthogonal polynomial, `poly(x, 3)`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.design.bases.basis import Basis, Sample, Values
from regress.design.expression import label_of
from regress.design.factors import Factor
from regress.design.location import locate
from regress.design.spelling import Speller
from regress.design.syntax import Call, Name, Number
from regress.errors import RegressError
from regress.wording import count, quoted

MOST_DEGREE = 20
_FLAGS = {
    Name(word): word[0] in "Tt" for word in ("TRUE", "True", "true", "T", "FALSE", "False", "false", "F")
}


def orthogonal(x: pd.Series, degree: int) -> pd.DataFrame:
    """Orthogonal polynomials, as in R."""
    x = x[np.isfinite(x)]
    q, r = np.linalg.qr(np.vander((x - x.mean()) / x.std(), degree + 1, increasing=True))
    return pd.DataFrame(q * np.sign(np.diag(r)), x.index)


@dataclass(frozen=True, eq=False)
class Polynomial(Basis):
    recurrence: tuple[tuple[float, float], ...] = ()  # the mean and the length of each degree
    rows: int = 1  # on which it is orthonormal

    python_helper = staticmethod(orthogonal)
    r_helper = "orthogonal <- function(x, degree) predict(poly(x[is.finite(x)], degree), x)"

    @classmethod
    def parse(cls, call: Call) -> Factor:
        options = dict(call.keywords)
        raw = options.pop("raw", Name("FALSE"))
        match [*call.arguments, *([options.pop("degree")] if "degree" in options else [])]:
            case [inner, Number(degree)] if (
                not options and raw in _FLAGS and degree in range(1, MOST_DEGREE + 1)
            ):
                return Factor(inner, "poly", int(degree), _FLAGS[raw])
        raise RegressError(
            f"Write a polynomial as `poly(x, 3)` or `poly(x, 3, raw=TRUE)`, of degree 1 to {MOST_DEGREE}."
        )

    @classmethod
    def learn(cls, factor: Factor, read: Array, sample: Sample) -> tuple[Basis, Values]:
        """From all rows that have a value, so that the basis stays the same when rows are left out."""
        label, degree, values = label_of(factor.expression), factor.degree or 1, read[np.isfinite(read)]
        location = locate(label, values)
        if len(np.unique(values[:4096])) <= degree and (distinct := len(np.unique(values))) <= degree:
            raise RegressError(
                f"{quoted(label)} has {count(distinct, 'distinct value')}, too few for a polynomial of "
                f"degree {degree}. Use a lower degree."
            )
        shifted, recurrence = values - location.centre, []
        earlier, current, length = np.zeros(1), np.ones(len(values)), 0.0
        for _ in range(degree):  # Stieltjes' three-term recurrence, on columns of mean square 1
            following = shifted * current
            mean = float(following @ current) / len(values)
            following -= mean * current + length * earlier
            length = math.sqrt(following @ following / len(values))
            earlier, current = current, following / length
            recurrence.append((mean, length))
        basis = cls(factor.expression, **vars(location), recurrence=tuple(recurrence), rows=len(values))
        return basis, sample.used(read)

    def write(self, values: Values, pieces: Sequence[int], out: Array) -> None:
        shifted, earlier, current, before = values - self.centre, 0.0, 1.0, 0.0
        for row, (mean, length) in zip(out, self.recurrence, strict=True):
            np.divide((shifted - mean) * current - before * earlier, length, out=row)
            earlier, current, before = current, row, length
        out /= math.sqrt(self.rows)

    def setup(self, factor: Factor, speller: Speller) -> str:
        return f"orthogonal({speller.expression(self.expression)}, {factor.degree})"
