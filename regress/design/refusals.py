"""Models that cannot be fitted, each refused before any memory is spent on it."""

from collections import Counter
from collections.abc import Sequence

from regress import wording
from regress.design.bases import Basis
from regress.design.layout import Layout
from regress.design.location import Location
from regress.design.rows import EXCLUDED, LeftOut
from regress.errors import RegressError
from regress.limits import limit
from regress.wording import count, quoted

# Up to here, finding the rank of a model with more columns than rows keeps nobody waiting.
MOST_COLUMNS_TRIED = 500
MOST_LEVELS_A_ROW = 0.9
LONGEST_FORMULA = 200


def check_rows(n: int, left_out: Sequence[LeftOut]) -> None:
    if n < 2:
        raise RegressError(f"{_rows_in_use(n, left_out)}, too few for any model. It needs more rows.")


def check_response(label: str, location: Location) -> None:
    if location.constant:
        raise RegressError(
            f"{quoted(label)} is {location.centre:.10g} in every row, so there is nothing to explain. "
            "Choose another response."
        )


def check_size(layout: Layout, n: int, left_out: Sequence[LeftOut], penalized: bool) -> None:
    width = layout.width
    if layout.formula.absorbed and not layout.terms:
        raise RegressError("Absorbed effects leave no coefficient to show. Add a covariate before the `|`.")
    if width >= n and not penalized and not _may_be_aliased(layout, n):
        raise too_few_rows(layout, n, left_out)
    if width > (most := limit(variable := "REGRESS_MAX_MODEL_COLUMNS")):
        problem = f"The model has {width:,} columns, past the limit of {most:,} ({variable})."
        advice = "Use fewer covariates or interactions."
    elif width * n > (most := limit(variable := "REGRESS_MAX_MODEL_CELLS")):
        size = f"{n:,} rows × {width:,} columns"
        problem = f"The model has {size}, past the limit of {most:,} cells ({variable})."
        advice = "Use fewer covariates, or filter the rows."
    else:
        return
    raise too_large(layout, n, problem, advice)


def too_few_rows(layout: Layout, n: int, left_out: Sequence[LeftOut]) -> RegressError:
    size = f"{_rows_in_use(n, left_out)} for {layout.width:,} coefficients"
    return too_large(
        layout,
        n,
        f"{size}, so the error cannot be estimated.",
        "More rows or fewer covariates are needed, or ridge.",
    )


def _may_be_aliased(layout: Layout, n: int) -> bool:
    """Empty cells, nested categories and constants can leave fewer coefficients than columns."""
    if layout.width > MOST_COLUMNS_TRIED:
        return False
    numeric = [not (variable.levels or variable.constant) for variable in layout.variables]
    return sum(all(numeric[index] for index, _ in column) for column in layout.columns) <= n


def worth_absorbing(layout: Layout, n: int) -> Basis | None:
    """The category with most levels, of those that are in no interaction and do not just name the rows."""
    uses = Counter(part.variable for term in layout.terms for part in term.parts)
    alone = [term.parts[0].variable for term in layout.terms if len(term.parts) == 1]
    plain = [layout.variables[index] for index in alone if uses[index] == 1 and len(layout.terms) > 1]
    able = [variable for variable in plain if 1 < len(variable.levels) < MOST_LEVELS_A_ROW * n]
    return max(able, key=lambda variable: len(variable.levels), default=None)


def too_large(layout: Layout, n: int, problem: str, advice: str) -> RegressError:
    many = max(layout.width // 4, 5)
    if (category := worth_absorbing(layout, n)) and len(category.levels) > many and layout.width < n:
        name = quoted(category.label)
        formula = layout.formula.absorbing([*layout.formula.absorbed, category.label]).text
        return RegressError(
            f"{problem} {name} has {len(category.levels):,} levels. Least squares can absorb any number, "
            f"which gives the same fit: {quoted(wording.excerpt(formula, LONGEST_FORMULA))}.",
            way_out=(formula, f"Absorb {name}"),
        )
    largest = max(layout.variables, key=lambda candidate: len(candidate.levels), default=None)
    if largest is not None and len(largest.levels) > many:
        advice = (
            f"{quoted(largest.label)} has {len(largest.levels):,} levels. If it names the rows, leave it "
            "out; otherwise merge its rare levels."
        )
    return RegressError(f"{problem} {advice}")


def scaling_refusal(layout: Layout, blamed: int) -> RegressError:
    """`blamed` is a column whose centring would change the model."""
    effect = "centring the covariates would change the fitted values, not only the coefficients"
    if not layout.formula.has_constant:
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
