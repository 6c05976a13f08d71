"""The ways in which a covariate becomes columns, one to a file."""

from regress.design.bases.basis import Basis, Sample, Values
from regress.design.bases.category import Category
from regress.design.bases.number import Numeric
from regress.design.bases.polynomial import Polynomial
from regress.design.bases.spline import Spline
from regress.design.factors import Factor
from regress.design.rows import Cells

__all__ = ["BASES", "Basis", "Sample", "Values", "basis_of"]

# By the function that asks for it.
BASES: dict[str, type[Basis]] = {"factor": Category, "relevel": Category, "poly": Polynomial, "ns": Spline}


def basis_of(factor: Factor, cells: Cells) -> type[Basis]:
    if factor.function is None:
        return Category if cells.holds_category(factor.expression) else Numeric
    return Numeric if factor.raw else BASES[factor.function]
