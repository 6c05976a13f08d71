"""R's natural cubic spline, `ns(x, 4)`: a smooth curve that goes on as a straight line beyond the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.design.bases.basis import Basis, Sample, Values
from regress.design.expression import label_of
from regress.design.factors import Factor
from regress.design.location import locate
from regress.design.spelling import Speller
from regress.design.syntax import Call, Number, children
from regress.errors import RegressError
from regress.wording import quoted

MOST_DF = 30


def natural_spline(x: pd.Series, df: int) -> pd.DataFrame:
    """As R's splines::ns."""
    from scipy.interpolate import BSpline

    x = x[np.isfinite(x)]
    knots = np.r_[[x.min()] * 3, x.quantile(np.linspace(0, 1, df + 1)), [x.max()] * 3]
    splines = BSpline(knots, np.eye(df + 3)[:, 1:], 3)
    straight_at_the_ends = np.linalg.qr(splines([x.min(), x.max()], 2).T, "complete")[0][:, 2:]
    return pd.DataFrame(splines(x) @ straight_at_the_ends, x.index, range(1, df + 1))


@dataclass(frozen=True, eq=False)
class Spline(Basis):
    curves: Any = None  # SciPy's BSpline of the centred covariate, with one output for each column

    python_helper = staticmethod(natural_spline)
    r_helper = "natural_spline <- function(x, df) splines::ns(ifelse(is.finite(x), x, NA), df)"

    @classmethod
    def parse(cls, call: Call) -> Factor:
        match list(children(call)):
            case [inner, Number(df)] if df in range(1, MOST_DF + 1) and set(dict(call.keywords)) <= {"df"}:
                return Factor(inner, "ns", int(df))
        raise RegressError(f"Write a natural spline as `ns(x, 4)`, with 1 to {MOST_DF} degrees of freedom.")

    @classmethod
    def learn(cls, factor: Factor, read: Array, sample: Sample) -> tuple[Basis, Values]:
        """The knots are quantiles of all rows that have a value, so they stay when rows are left out."""
        from scipy.interpolate import BSpline  # slow to load, and most models do without it

        label, values = label_of(factor.expression), read[np.isfinite(read)]
        location = locate(label, values)
        knots = np.quantile(values - location.centre, np.linspace(0, 1, factor.degree + 1))
        if not (np.diff(knots) > 0).all():
            raise RegressError(
                f"{quoted(label)} has too many tied values for {quoted(factor.text)}. Give it fewer degrees "
                "of freedom, or treat it as a category."
            )
        knots, splines = np.pad(knots, 3, "edge"), np.eye(factor.degree + 3)[:, 1:]
        curvature = BSpline(knots, splines, 3)(knots[[0, -1]], 2)
        curves = BSpline(knots, splines @ np.linalg.qr(curvature.T, "complete")[0][:, 2:], 3)
        return cls(factor.expression, **vars(location), curves=curves), sample.used(read)

    def write(self, values: Values, pieces: Sequence[int], out: Array) -> None:
        shifted = values - self.centre
        inside = shifted.clip(self.curves.t[0], self.curves.t[-1])
        out[:] = self.curves(inside).T
        if len(beyond := np.flatnonzero(shifted != inside)):
            out[:, beyond] += self.curves(inside[beyond], 1).T * (shifted - inside)[beyond]

    def setup(self, factor: Factor, speller: Speller) -> str:
        return f"natural_spline({speller.expression(self.expression)}, {factor.degree})"
