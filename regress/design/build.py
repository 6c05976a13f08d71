"""From a frame and a Spec to a Design, or to a refusal that names the cause."""

import datetime
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from regress import wording
from regress.design import refusals
from regress.design.bases import Basis, Sample, basis_of
from regress.design.derived import Deriver, source_columns
from regress.design.design import Design, grouping_columns
from regress.design.dialects import respelt
from regress.design.expression import columns_of, label_of
from regress.design.formula import Factor, Formula, parse_formula
from regress.design.layout import Powers, lay_out, shared_powers
from regress.design.levels import encode_levels, is_category
from regress.design.location import Location, locate
from regress.design.notation import parse_expression
from regress.design.rows import Cells, column, refuse, select_rows
from regress.design.scaling import unshiftable
from regress.design.spec import Spec
from regress.design.steps import stepped
from regress.design.syntax import Call, Chain, Name, Node, Text
from regress.design.weighting import weigh
from regress.errors import RegressError
from regress.limits import limit
from regress.tables import cleaned, filtered
from regress.tables.columns import identifier_columns, sounds_like_identifier
from regress.wording import quoted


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

    formula = parse_formula(respelt(spec.formula, frame.columns), dot_columns)
    if len(formula.mentioned) > len(formula.factors):  # a misspelt `- x` would leave x in the model
        for name in source_columns((name for f in formula.mentioned for name in f.columns), frame.columns):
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


def build_design(frame: pd.DataFrame, spec: Spec, required: Sequence[str] = ()) -> Design:
    """A row must also have a value in each `required` column, such as the one that names its cluster."""
    before_steps = cleaned(checked_frame(frame), spec.preparation)
    unfiltered = stepped(before_steps, spec.preparation)
    table, notes = filtered(unfiltered, spec.preparation), list[str]()
    cells = Cells(table)
    formula, weights_node = _formula(cells, spec, notes), weights_of(table, spec)
    deriver = Deriver(cells, spec)
    deriver.add(
        [
            *formula.response_columns,
            *formula.input_columns,
            *(columns_of(weights_node) if weights_node else ()),
        ]
    )
    response_levels = _as_zero_or_one(formula.response, deriver, notes)
    if deriver.problems:
        refuse(table.index, ~table.index.isin(spec.excluded), deriver.problems)
    frame = cells.frame
    cells.accept_finite([*formula.response_columns, *formula.covariate_columns])
    response = cells.numbers(formula.response, "The response")
    powers = shared_powers(formula)
    read = _read_covariates(formula, powers, cells)
    offsets = [cells.numbers(offset, "An offset") for offset in formula.offsets]
    weights = None if weights_node is None else cells.numbers(weights_node, "Weighting")
    for name in (*(part for each in required for part in grouping_columns(frame, each)), *formula.absorbed):
        cells.require(name)
    for name in filter(None, (spec.order, spec.unit, spec.label)):
        column(frame, name)
    positions, left_out = select_rows(cells, spec.excluded, weights, quoted(spec.weights))
    weights, positions = weigh(spec, weights, positions, frame.index)
    sample = Sample(cells, positions, dict(spec.references), notes)
    response = sample.used(response)
    refusals.check_rows(len(response), left_out)
    location = locate(label_of(formula.response), response)
    refusals.check_response(label_of(formula.response), location)

    learnt = {factor: kind.learn(factor, values, sample) for factor, (kind, values) in read.items()}
    layout = lay_out(formula, {factor: basis for factor, (basis, _) in learnt.items()}, powers)
    refusals.check_size(layout, len(response), left_out, spec.method == "ridge")
    measured = (basis.expression for basis in layout.variables if not basis.levels)
    notes.extend(_date_notes(cells, [formula.response, *measured]))
    fixed = unshiftable(layout)
    if fixed and spec.scaling != "none":
        raise refusals.scaling_refusal(layout, next(iter(fixed.values())))
    layout, values = layout.uncentred(fixed), [values for _, values in learnt.values()]
    location = location if formula.has_constant else Location()
    offset = sample.used(np.sum(offsets, axis=0)) if offsets else None
    return Design(
        spec,
        before_steps,
        unfiltered,
        table,
        frame,
        deriver.made,
        positions,
        left_out,
        layout,
        values,
        response,
        response_levels,
        location,
        offset,
        weights,
        weights_node,
        fixed,
        notes,
    )


def _as_zero_or_one(response: Node, deriver: Deriver, notes: list[str]) -> tuple[str, ...]:
    """A response with two levels becomes 1 for the second, as in R. Gives those levels."""
    if not (isinstance(response, Name) and deriver.cells.holds_category(response)):
        return ()
    codes, labels = encode_levels(deriver.cells.series(response.name))
    levels = [labels[code] for code in np.unique(codes[codes >= 0])]
    if len(levels) != 2:
        return ()
    zero, one = reversed(levels) if dict(deriver.spec.references).get(response.name) == levels[1] else levels
    deriver.define(response.name, Call("I", (Chain(response, (("==", Text(one)),)),)))
    notes.append(f"In {quoted(response.name)}, {quoted(one)} counts as 1 and {quoted(zero)} as 0.")
    return zero, one


def _read_covariates(formula: Formula, powers: Powers, cells: Cells) -> dict[Factor, tuple[type[Basis], Any]]:
    """Each factor's kind of basis, with what that reads from every row."""
    kinds = {factor: basis_of(factor, cells) for factor in formula.factors if factor not in powers}
    read = {factor: (kind, kind.read(factor, cells)) for factor, kind in kinds.items()}
    for power, (base, _) in powers.items():
        if not kinds[base].scalable:
            cells.numbers(power.expression)  # refuses: a category has no powers
    return read


def checked_frame(data: Any) -> pd.DataFrame:
    frame = data if isinstance(data, pd.DataFrame) else _from_arrow(data)
    if len(frame) > (most := limit("REGRESS_MAX_ROWS")):
        raise RegressError(
            f"The table has {len(frame):,} rows, past the limit of {most:,} (REGRESS_MAX_ROWS)."
        )
    # Under copy-on-write this costs nothing, and shields the fit from the caller's later edits.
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


def _from_arrow(data: Any) -> pd.DataFrame:
    """From Polars, Arrow and any other table with Arrow's stream interface. Its rows are numbered from 0."""
    try:
        table = pa.RecordBatchReader.from_stream(data).read_all()
    except (TypeError, pa.ArrowInvalid):
        raise RegressError(
            "The data must be a pandas DataFrame, such as `read_table(path).frame`, or from Polars or Arrow."
        ) from None
    frame: pd.DataFrame = table.to_pandas()
    for place, kind in enumerate(table.schema.types):
        if pa.types.is_dictionary(kind) and not kind.ordered:  # its levels are only in order of appearance
            frame.isetitem(place, frame.iloc[:, place].to_numpy())
    return frame


def _as_dates(cells: pd.Series) -> pd.Series | None:
    """Python's and Arrow's dates, as from `.dt.date` or a database, and periods by their first day."""
    if isinstance(cells.dtype, pd.PeriodDtype):
        return cells.dt.to_timestamp()
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.type is datetime.date:
        return cells.astype("datetime64[s]")
    # Look at the first cells first, to avoid a pass over a long column of text.
    if cells.dtype == object and all(
        pd.api.types.infer_dtype(part) in kinds
        for part, kinds in ((cells.iloc[:100], ("date", "datetime", "empty")), (cells, ("date", "datetime")))
    ):
        return pd.to_datetime(cells, utc=True).dt.tz_localize(None)
    return None


def _date_notes(cells: Cells, expressions: Sequence[Node]) -> Iterator[str]:
    for name in dict.fromkeys(name for expression in expressions for name in columns_of(expression)):
        if (kind := cells.series(name).dtype.kind) in "Mm":
            yield f"{quoted(name)} is counted in days{' from 1970-01-01' if kind == 'M' else ''}."
