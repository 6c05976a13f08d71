"""Models that cannot be fitted, each refused before any memory is spent on it."""

from collections.abc import Sequence

from regress import wording
from regress.design.layout import Layout
from regress.design.rows import EXCLUDED, LeftOut
from regress.design.variables import Location
from regress.errors import RegressError
from regress.limits import limit
from regress.wording import count, quoted


def check_rows(n: int, left_out: Sequence[LeftOut]) -> None:
    if n < 2:
        raise RegressError(f"{_rows_in_use(n, left_out)}, too few for any model. It needs more rows.")


def check_response(label: str, location: Location) -> None:
    if location.constant:
        raise RegressError(
            f"{quoted(label)} is {location.centre:.10g} in every row, so there is nothing to explain. "
            "Choose another response."
        )


def check_size(layout: Layout, n: int, left_out: Sequence[LeftOut]) -> None:
    width = layout.width
    if width >= n:
        problem = f"{_rows_in_use(n, left_out)} for {width:,} coefficients, so the error cannot be estimated."
        advice = "More rows or fewer covariates are needed."
    elif width > (most := limit(variable := "REGRESS_MAX_MODEL_COLUMNS")):
        problem = f"The model has {width:,} columns, past the limit of {most:,} ({variable})."
        advice = "Use fewer covariates or interactions."
    elif width * n > (most := limit(variable := "REGRESS_MAX_MODEL_CELLS")):
        size = f"{n:,} rows × {width:,} columns"
        problem = f"The model has {size}, past the limit of {most:,} cells ({variable})."
        advice = "Use fewer covariates, or filter the rows."
    else:
        return
    largest = max(layout.variables, key=lambda candidate: len(candidate.levels), default=None)
    if largest is not None and len(largest.levels) > max(width // 4, 5):
        advice = (
            f"{quoted(largest.label)} has {len(largest.levels):,} levels. If it names the rows, leave it "
            "out; otherwise merge its rare levels, or use it as the cluster column instead."
        )
    raise RegressError(f"{problem} {advice}")


def scaling_refusal(layout: Layout, blamed: int) -> RegressError:
    """`blamed` is a column whose centring would change the model."""
    effect = "centring the covariates would change the fitted values, not only the coefficients"
    if not layout.formula.intercept:
        return RegressError(f"Without an intercept, {effect}. Add the intercept, or keep the covariates raw.")
    term = next(term for term in layout.terms if blamed in term.columns)
    return RegressError(
        f"The model has {quoted(term.label)} without all of its main effects, so {effect}. "
        "Add the main effects, or keep the covariates raw."
    )


def _rows_in_use(n: int, left_out: Sequence[LeftOut]) -> str:
    lost = [f"{len(g.rows):,} {'' if g.reason == EXCLUDED else 'where '}{g.reason}" for g in left_out]
    aside = f" (not counting {wording.listed(lost, most=3)})" if lost else ""
    return f"There {'is' if n == 1 else 'are'} {count(n, 'row')}{aside}"
