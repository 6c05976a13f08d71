"""From a frame and a Spec to a Design, or to a refusal that names the cause."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from regress import wording
from regress.design import refusals
from regress.design.design import Design
from regress.design.expression import columns_of, label_of
from regress.design.formula import Factor, Formula, parse_formula
from regress.design.layout import lay_out, shared_powers
from regress.design.levels import Codes, is_category
from regress.design.rounding import is_only_rounding
from regress.design.rows import Cells, column, select_rows
from regress.design.scaling import unshiftable
from regress.design.spec import Spec
from regress.design.syntax import Name, Node, parse_expression
from regress.design.variables import Location, Values, Variable, locate, polynomial
from regress.errors import RegressError
from regress.limits import limit
from regress.tables.columns import identifier_columns, sounds_like_identifier
from regress.tables.editing.preparation import prepare
from regress.wording import no_such, quoted


def formula_of(frame: pd.DataFrame, spec: Spec) -> Formula:
    """The Spec's formula on a prepared frame, with any `.` written out."""
    return _formula(Cells(frame), spec, [])


def _formula(cells: Cells, spec: Spec, notes: list[str]) -> Formula:
    frame = cells.frame

    def dot_columns() -> list[str]:
        columns = cells.all_series()
        suspects = [
            name
            for name, series in columns.items()
            if (sounds_like_identifier(name) if series.dtype.kind in "fiu" else is_category(series))
        ]
        identifiers = identifier_columns(frame[suspects]) if suspects else []
        roles = dict.fromkeys([*identifiers, spec.label], "names the rows")
        roles[spec.weights] = "holds the weights"
        notes.extend(
            f"{quoted(name)} {role}, so `.` leaves it out." for name, role in roles.items() if name in columns
        )
        return [name for name in columns if name not in roles]

    formula = parse_formula(spec.formula, dot_columns)
    if len(formula.mentioned) > len(formula.factors):  # a misspelt `- x` would leave x in the model
        for name in (name for factor in formula.mentioned for name in factor.columns):
            column(frame, name)
    return formula


def weights_of(frame: pd.DataFrame, spec: Spec) -> Node | None:
    """A column, or failing that arithmetic on columns."""
    if spec.weights is None:
        return None
    is_name = spec.weights in frame.columns or not any(symbol in spec.weights for symbol in "()*/^`")
    node = Name(spec.weights) if is_name else parse_expression(spec.weights, allow_by=True)
    if not columns_of(node):
        raise RegressError("The weights name no column. Choose a column, or write them as in `1 / x^2`.")
    return node


def build_design(frame: pd.DataFrame, spec: Spec) -> Design:
    frame = prepare(checked_frame(frame), spec.preparation)
    notes: list[str] = []
    cells = Cells(frame)
    formula = _formula(cells, spec, notes)
    cells.accept_finite([*formula.response_columns, *formula.covariate_columns])
    response = cells.numbers(formula.response, "The response")
    powers = shared_powers(formula)
    factors = [factor for factor in formula.factors if factor not in powers]
    levels = {
        factor: cells.levels(factor.columns[0])
        for factor in factors
        if factor.form == "factor" or (factor.form == "plain" and cells.holds_category(factor.expression))
    }
    numbers = {factor: cells.numbers(factor.expression) for factor in factors if factor not in levels}
    for power, (base, _) in powers.items():
        if base in levels:
            cells.numbers(power.expression)  # refuses: a category has no powers
    weights_node = weights_of(frame, spec)
    weights = None if weights_node is None else cells.numbers(weights_node, "Weighting")
    for name in filter(None, (spec.cluster, spec.order if spec.errors == "HAC" else None)):
        cells.require(name)
    for name in filter(None, (spec.order, spec.label)):
        column(frame, name)
    positions, left_out = select_rows(cells, spec.excluded, weights, quoted(spec.weights))
    n = len(frame) if positions is None else len(positions)
    refusals.check_rows(n, left_out)

    def used(values: Values) -> Values:
        return values if positions is None else values[positions]

    response = used(response)
    values = {factor: used(numbers[factor]) for factor in numbers}
    labels = [label_of(formula.response), *(label_of(factor.expression) for factor in values)]
    response_location, *locations = locate(labels, [response, *values.values()])
    refusals.check_response(labels[0], response_location)
    variables: dict[Factor, Variable] = {}
    bases = {base for base, _ in powers.values()}
    for factor, location in zip(numbers, locations, strict=True):
        if factor.form == "poly":
            variables[factor] = polynomial(factor.expression, numbers[factor], factor.degree)
            continue
        if len(factor.columns) > 1:
            inputs = {name: cells.numbers(Name(name)) for name in factor.columns}
            if is_only_rounding(factor.expression, inputs, values[factor], positions):
                location = Location(float(values[factor][0]), 1.0, True)
        if location.constant:  # its last bits may differ, and must not be fitted
            values[factor] = np.broadcast_to(location.centre, n)
        variables[factor] = Variable(
            factor.expression, "number", **vars(location), separate_powers=factor in bases
        )
    for factor, (codes, names) in levels.items():
        variables[factor], values[factor] = _category(factor, used(codes), names, spec, notes)
    notes.extend(_date_notes(cells, [formula.response, *(factor.expression for factor in numbers)]))

    roles = {factor: (index, 1) for index, factor in enumerate(factors)}
    roles |= {factor: (roles[base][0], power) for factor, (base, power) in powers.items()}
    layout = lay_out(formula, [variables[factor] for factor in factors], roles)
    refusals.check_size(layout, n, left_out)
    fixed = unshiftable(layout)
    if fixed:
        if spec.scaling != "none":
            raise refusals.scaling_refusal(layout, next(iter(fixed.values())))
        raw = (
            replace(v, centre=0.0, magnification=1.0) if i in fixed else v
            for i, v in enumerate(layout.variables)
        )
        layout = replace(layout, variables=tuple(raw))
    if not formula.intercept:
        response_location = Location(0.0, 1.0, False)
    by_variable = [values[factor] for factor in factors]
    weights = None if weights is None else used(weights)
    return Design(
        spec,
        frame,
        positions,
        left_out,
        layout,
        by_variable,
        response,
        response_location,
        weights,
        fixed,
        notes,
    )


def checked_frame(frame: pd.DataFrame) -> pd.DataFrame:
    if not isinstance(frame, pd.DataFrame):
        raise RegressError("The data must be a pandas DataFrame, such as `read_table(path).frame`.")
    if len(frame) > (most := limit("REGRESS_MAX_ROWS")):
        raise RegressError(
            f"The table has {len(frame):,} rows, past the limit of {most:,} (REGRESS_MAX_ROWS)."
        )
    # Copy-on-write: free, and the caller's later edits cannot reach tables that are computed on first use.
    frame = frame.copy(deep=False)
    if frame.columns.inferred_type != "string":
        frame.columns = pd.Index([str(name) for name in frame.columns])
    if not frame.columns.is_unique:
        twice = wording.names(frame.columns[frame.columns.duplicated()].unique())
        raise RegressError(f"More than one column is called {twice}. Give each its own name.")
    for position, dtype in enumerate(frame.dtypes.to_numpy()):
        if dtype.kind in "OM" and (dates := _as_dates(frame.iloc[:, position])) is not None:
            frame[frame.columns[position]] = dates
    return frame


def _as_dates(cells: pd.Series) -> pd.Series | None:
    """Python's and Arrow's dates, as from `.dt.date` or a database, and periods by their first day."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        return cells.dt.to_timestamp()
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.type is datetime.date:
        return cells.astype("datetime64[s]")
    # The first cells spare a pass over a long column of text.
    if cells.dtype == object and all(
        pd.api.types.infer_dtype(part) in kinds
        for part, kinds in ((cells.iloc[:100], ("date", "datetime", "empty")), (cells, ("date", "datetime")))
    ):
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None)
    return None


def _category(
    factor: Factor, codes: Codes, labels: list[str], spec: Spec, notes: list[str]
) -> tuple[Variable, Codes]:
    name = factor.columns[0]
    present = np.bincount(codes, minlength=len(labels)) > 0
    levels = [label for label, has_rows in zip(labels, present, strict=True) if has_rows]
    wanted = dict(spec.references).get(name)
    if wanted is not None and wanted not in labels:
        raise RegressError(no_such(f"level of {quoted(name)} called", wanted, labels))
    reference = levels.index(wanted) if wanted in levels else 0
    if len(levels) < len(labels):
        codes = (np.cumsum(present) - 1)[codes]
        gone = [label for label, has_rows in zip(labels, present, strict=True) if not has_rows]
        notes.append(
            f"In {quoted(name)}, {wording.names(gone)} {'has' if len(gone) == 1 else 'have'} no complete "
            f"rows in use, and so no coefficient. The reference level is {quoted(levels[reference])}."
        )
    variable = Variable(
        factor.expression, "category", constant=len(levels) == 1, levels=tuple(levels), reference=reference
    )
    return variable, codes.astype(np.int16 if len(levels) < 2**15 else np.int32)


def _date_notes(cells: Cells, expressions: Sequence[Node]) -> Iterator[str]:
    for name in dict.fromkeys(name for expression in expressions for name in columns_of(expression)):
        if (kind := cells.series(name).dtype.kind) in "Mm":
            yield f"{quoted(name)} is counted in days{' from 1970-01-01' if kind == 'M' else ''}."
