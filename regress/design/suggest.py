"""A first model for a new table, so that an upload leads straight to something to look at."""

import re

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.formula import Factor, Formula
from regress.design.roles import MOST_LEVELS, role
from regress.design.spec import Spec
from regress.design.syntax import Name
from regress.errors import RegressError
from regress.tables import column_kind, identifier_columns, suggest_label
from regress.tables.columns import as_numbers

MOST_COLUMNS = 30
MOST_TRIED = 200
ROWS_PER_COLUMN = 3
ROWS_KEPT = 0.7  # of those that have a response
# Shares of a column's variation that others leave unexplained.
EXACT = 1e-10
ROUNDED = 1e-4  # as when a copy in other units is rounded
ROWS_TO_TELL = 10  # spare rows, without which a close fit may be chance
ROWS_TO_SEE_A_FORMULA = 100
_RESPONSE_NAME = re.compile(  # with or without a unit in brackets
    r"(y|response|outcome|output|target|price|sales|revenue|yield|score)\s*([(\[].*)?", re.IGNORECASE
)


def suggest(frame: pd.DataFrame) -> Spec:
    """A likely response on the other columns, less codes, constants, copies and columns with many gaps.

    It is the dashboard's first guess: `Fit(frame, suggest(frame))`. Its formula is empty if no number varies.
    """
    if not isinstance(frame, pd.DataFrame):
        raise RegressError("Give `suggest` a pandas DataFrame, such as `read_table(path).frame`.")

    label = suggest_label(frame)
    unfit = {*identifier_columns(frame), *frame.attrs.get("unsettled", ())}
    sample = frame.iloc[sample_positions(len(frame), 5_000)].rename(columns=str)
    sample = sample.loc[:, ~sample.columns.duplicated(keep=False)]
    distinct = {str(name): column.nunique() for name, column in sample.items() if name not in unfit}
    varying = [name for name, values in distinct.items() if values > 1]
    roles = {name: role(name, sample[name]) for name in varying if column_kind(sample[name]) == "number"}
    numbers = [name for name in roles if roles[name] == "measure"] or [n for n in roles if roles[n] == "time"]
    if not numbers:
        return Spec(label=label)
    measured = [name for name in numbers if distinct[name] > min(MOST_LEVELS, len(sample) // 2)] or numbers
    named = (name for name in numbers if _RESPONSE_NAME.fullmatch(name))
    response = next(named, None) or _last_recorded(sample[list(roles)], measured)
    factors = [
        Factor(Name(name), "factor" if roles.get(name) == "category" else None)
        for name in varying
        if name != response and roles.get(name) != "code"
    ]
    terms = _covariates(sample[np.isfinite(as_numbers(sample[response]))], response, factors[:MOST_TRIED])
    formula = Formula(Name(response), tuple((factor,) for factor in terms))
    yes_or_no = set(sample[response].dropna().unique()) == {0, 1}
    return Spec(formula.text, label=label, family="binomial" if yes_or_no else "gaussian")


def _last_recorded(numbers: pd.DataFrame, candidates: list[str]) -> str:
    """The last that was not computed from earlier columns, as the logs and squares at a table's end are."""
    rows = numbers.iloc[sample_positions(len(numbers), ROWS_TO_SEE_A_FORMULA), :MOST_TRIED]
    columns = np.array([as_numbers(cells) for _, cells in rows.items()])
    for name in reversed(candidates):
        if name not in rows or not _is_computed(columns[at := list(rows).index(name)], columns[:at]):
            return name
    return candidates[-1]


def _is_computed(y: Array, earlier: Array) -> bool:
    """Whether it is the log or square of one of these, or its product with a dummy."""
    known = np.isfinite(y)
    y, earlier = y[known], earlier[:, known]
    if len(y) < ROWS_TO_TELL or not y.any():
        return False
    with np.errstate(all="ignore"):
        dummies = earlier[np.isin(earlier, (0, 1)).all(axis=1)]
        forms = np.vstack([np.log(earlier), earlier**2, *(dummy * earlier for dummy in dummies)])
        return bool((np.abs(forms - y).max(axis=1) < ROUNDED * np.abs(y).max()).any())


def _covariates(sample: pd.DataFrame, response: str, factors: list[Factor]) -> list[Factor]:
    """In the table's order, each that adds to those before it and does not give the response away."""
    y = as_numbers(sample[response])
    budget = min(MOST_COLUMNS, max(1, len(y) // ROWS_PER_COLUMN))
    chosen: dict[Factor, Array] = {}
    rows = np.ones(len(y), dtype=bool)
    for factor in factors:
        new = _columns(sample[factor.columns[0]], factor)
        if new is None or len(new) > budget:
            continue
        complete = rows & np.isfinite(new).all(axis=0)
        if complete.mean() < ROWS_KEPT:
            continue
        old, own = [columns[:, complete] for columns in chosen.values()], new[:, complete]
        # A sole covariate may follow the response as closely as a calibration does.
        copies = len(factors) > 1 and _gives_away(y[complete], own, old)
        if not copies and not _is_redundant(own, old):
            chosen[factor], rows, budget = new, complete, budget - len(new)
    return list(chosen)


def _columns(values: pd.Series, factor: Factor) -> Array | None:
    """One in each row: a number, or a category's dummies. None if it has too many levels."""
    if not factor.function and column_kind(values) != "category":
        return as_numbers(values)[None]
    codes, levels = pd.factorize(values)
    if not 1 < len(levels) <= MOST_LEVELS + 1:
        return None
    return np.where(codes < 0, np.nan, codes == np.arange(1, len(levels))[:, None])


def _is_redundant(new: Array, old: list[Array]) -> bool:
    """An exact combination of the earlier covariates, or a power or the log of one."""
    spare = new.shape[1] - sum(map(len, old)) - len(new)
    least = ROUNDED if spare >= ROWS_TO_TELL else EXACT
    if any(_unexplained(column, [*old, new[:position]]) < least for position, column in enumerate(new)):
        return True
    return len(new) == 1 and _is_rescaled(new[0], [one[0] for one in old if len(one) == 1], least)


def _gives_away(y: Array, new: Array, old: list[Array]) -> bool:
    """Whether it is the response on another scale or cut into classes, or completes a sum or ratio for it."""
    columns = np.vstack([*old, new])
    if len(y) < len(columns) + ROWS_TO_TELL:
        return False
    if len(new) == 1 and (_is_rescaled(y, [new[0]], ROUNDED) or _ranks_alike(y, new[0])):
        return True
    if len(np.unique(y[y == new[0]])) > 0.8 * len(y):  # a copy with a few corrections
        return True
    for scale in (np.asarray, np.log):
        with np.errstate(all="ignore"):
            target, parts = scale(y), scale(columns)
        usable = np.isfinite(parts).all(axis=1)
        if np.isfinite(target).all() and usable[-1] and _unexplained(target, [parts[usable]]) < ROUNDED:
            return True
    return _is_cut_from(y, np.arange(1, len(new) + 1) @ new)


def _is_rescaled(values: Array, others: list[Array], tolerance: float) -> bool:
    if not others:
        return False
    with np.errstate(all="ignore"):
        own, theirs = (np.vstack([x, np.log(x), np.log1p(x), np.sqrt(x)]) for x in (values, np.array(others)))
        own, theirs = (
            (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True) for x in (own, theirs)
        )
        return bool((1 - (own @ theirs.T / len(values)) ** 2 < tolerance).any())


def _ranks_alike(y: Array, x: Array) -> bool:
    """Each rises with the other without exception. Two series that only grow down the file do that too."""
    steps = np.diff(np.unique([y, x], axis=1), axis=1)
    one_way = (steps[1] > 0).all() or (steps[1] < 0).all()
    return bool(
        steps.shape[1] >= ROWS_TO_TELL
        and steps[0].all()
        and one_way
        and (np.diff(y) < 0).any()
        and (np.diff(y) > 0).any()
    )


def _is_cut_from(y: Array, classes: Array) -> bool:
    """Each class holds one stretch of the response, and they touch. A real effect would leave gaps."""
    count, distinct = len(np.unique(classes)), len(np.unique(y))
    if not 1 < count <= MOST_LEVELS + 1 or distinct < 2 * count or len(y) < 10 * count:
        return False
    ranges = pd.Series(y).groupby(classes).agg(["min", "max"]).sort_values("min").to_numpy()
    gaps = ranges[1:, 0] - ranges[:-1, 1]
    return bool((gaps >= 0).all() and np.median(gaps) < 0.3 * y.std())


def _unexplained(target: Array, others: list[Array]) -> float:
    columns = np.vstack([*others, target])
    columns = columns - columns.mean(axis=1, keepdims=True)
    columns /= np.maximum(np.abs(columns).max(axis=1, keepdims=True), 1e-300)
    products = columns @ columns.T
    explained = products[-1, :-1] @ np.linalg.lstsq(products[:-1, :-1], products[-1, :-1])[0]
    return float(1 - explained / products[-1, -1]) if np.ptp(target) else 0.0
