"""Rows to predict, made to look like those that were fitted: same types, missing codes and spellings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from regress.design.build import checked_frame
from regress.design.derived import Deriver, source_columns
from regress.design.design import Design
from regress.design.expression import Problem, columns_of, inputs_of
from regress.design.levels import encode_levels, is_category, recode
from regress.design.rows import Cells, column
from regress.design.steps.replay import steps_behind
from regress.design.syntax import ByLevel, Node
from regress.errors import RegressError
from regress.tables import Preparation, ReadOptions, Table, cleaned, column_kind
from regress.tables.columns import ColumnKind
from regress.tables.editing.conversion import convert
from regress.tables.formats.sources import Source
from regress.tables.replay import MEANINGS, NOTATIONS, read_like
from regress.tables.values.categories import as_categories, parse_levels
from regress.wording import names, quoted


def _precisions(design: Design) -> Node | None:
    """Other weights say nothing of a new row."""
    return design.weighting if design.spec.weight_type == "precision" else None


def weight_columns(design: Design) -> list[str]:
    weights = _precisions(design)
    return [] if weights is None else columns_of(weights)


def asked_columns(design: Design) -> list[str]:
    """What a new row must hold: the table's own columns, and any lag, which one row cannot give."""
    return source_columns(design.formula.input_columns, design.table.columns, through_time=False)


def weights_by_level(design: Design) -> list[ByLevel]:
    weights = _precisions(design)
    return [] if weights is None else [each for each in inputs_of(weights) if isinstance(each, ByLevel)]


def read_new_rows(source: Source, like: Table, name: str | None = None) -> Table:
    """Rows to predict. Their layout is their own, but a few rows say little about how to read a column."""
    own = like.options
    options = ReadOptions(
        below_limit=own.below_limit or "missing",
        spellings=own.spellings,
        long_rows="drop",
        columns=tuple(entry for entry in own.columns if entry[1] not in NOTATIONS),
    )
    options = replace(options, **{option: getattr(own, option) for option in MEANINGS})
    for decision in like.decisions:
        if decision.option == "na_text" and decision.chosen == "keep":
            options = options.choosing(decision.option, decision.chosen, decision.column)
    return read_like(source, like, options, name)


def conform(
    design: Design, frame: pd.DataFrame, wanted: Sequence[str] | None = None
) -> tuple[pd.DataFrame, list[Problem]]:
    """The columns `wanted`, or else those that the model reads, and the rows with a mistyped cell."""
    frame = with_fitted_names(design, checked_frame(frame))
    wanted = design.formula.input_columns if wanted is None else wanted
    needed = source_columns(wanted, {*design.table.columns, *frame.columns}, through_time=False)
    in_time = [name for name in needed if name not in frame.columns and name not in design.table.columns]
    needed = [name for name in needed if name not in in_time]
    needed += [name for name in (design.spec.order, design.spec.unit) if name and in_time]
    optional = source_columns([*in_time, *weight_columns(design)], frame.columns)
    needed += [name for name in optional if set(steps_behind(design, [name], frame.columns)[1]) <= set(frame)]
    steps, sources = steps_behind(design, needed, frame.columns)
    _check_columns(frame, sources)
    frame, problems = frame[sources], list[Problem]()
    frame.attrs = {}  # an unsettled cell such as <0.01 is missing, and need not hold up the other rows
    # A column that a step changes in place may hold its old or its new values, so its type is left alone.
    in_place = {name for step in steps for name in step.writes}
    for name in sources:
        fitted = next(
            table[name] for table in (design.unfiltered, design.before_steps, design.frame) if name in table
        )
        fitted = design.before_steps.get(name, fitted) if name in in_place else fitted
        frame[name] = _like(fitted, frame[name], design, name in in_place, problems)
    for step in steps:
        frame = step.apply(frame, problems)
    problems = [problem for problem in problems if problem.rows.any()]
    return _with_derived(design, frame, wanted, problems), problems


def with_fitted_names(design: Design, frame: pd.DataFrame) -> pd.DataFrame:
    """A name that differs from one of the table's only in letter case or blanks becomes that name."""
    known = dict.fromkeys([*design.before_steps.columns, *design.frame.columns])
    absent, others = (
        [name for name in known if name not in frame],
        [name for name in frame.columns if name not in known],
    )
    keys = [[" ".join(str(name).casefold().split()) for name in names] for names in (absent, others)]
    return frame.rename(columns=_unique_matches(absent, keys[0], others, keys[1])) if others else frame


def _check_columns(frame: pd.DataFrame, needed: list[str]) -> None:
    if len(absent := [name for name in needed if name not in frame.columns]) > 1:
        raise RegressError(f"The new rows lack the columns {names(absent)}, which the model needs.")
    for name in absent:
        try:
            column(frame, name)
        except RegressError as error:
            raise RegressError(f"The new rows lack a column that the model needs. {error}") from None


def _like(
    fitted: pd.Series, cells: pd.Series, design: Design, keeps_type: bool, problems: list[Problem]
) -> pd.Series:
    """With the missing codes, the type and the spellings of the fitted column."""
    name, preparation, kind = str(cells.name), design.spec.preparation, column_kind(fitted)
    codes = Preparation(tuple(entry for entry in preparation.missing_codes if entry[0] == name))
    cells = cleaned(cells.to_frame(), codes)[name]
    if is_category(fitted):
        levels = next((basis.levels for basis, _ in design.categories if basis.label == name), None)
        typed = _respelt(cells, encode_levels(fitted)[1] if keeps_type or not levels else levels)
    elif keeps_type or (not is_category(cells) and column_kind(cells) == kind):
        return cells
    else:
        typed = _converted(cells, kind, retyped=name in dict(preparation.types))
        if name not in weight_columns(design) or name in design.formula.input_columns:
            problems.append(
                Problem(f"{quoted(name)} is not a {kind}", (typed.isna() & cells.notna()).to_numpy())
            )
    return cleaned(typed.to_frame(name), codes)[name] if codes.missing_codes else typed


def _with_derived(
    design: Design, frame: pd.DataFrame, wanted: Sequence[str], problems: list[Problem]
) -> pd.DataFrame:
    """The fitted rows go first, because a lag can reach back into them and `scale` learnt from them."""
    wanted = [name for name in wanted if name not in frame.columns]
    if not wanted:
        return frame
    sources = dict.fromkeys([*source_columns(wanted, design.table.columns), *frame.columns])
    earlier = design.table[[name for name in sources if name in design.table]]
    deriver = Deriver(Cells(pd.concat([earlier, frame], ignore_index=True)), design.spec, len(earlier))
    deriver.add(wanted)
    problems += [Problem(each.reason, each.rows[len(earlier) :]) for each in deriver.problems]
    return pd.concat([frame, deriver.cells.frame[wanted].iloc[len(earlier) :].set_axis(frame.index)], axis=1)


def _converted(cells: pd.Series, kind: ColumnKind, retyped: bool) -> pd.Series:
    blank = pd.Series(pd.NaT if kind == "date" else np.nan, cells.index)
    if not is_category(cells):
        if kind != "date" and cells.dtype.kind != "M":  # numbers held as objects, or durations
            return cells
        if not retyped:  # nothing says which number is which day
            return blank
    if cells.isna().all():
        return blank
    try:
        return convert(cells, kind)
    except RegressError:
        return blank


def _respelt(cells: pd.Series, levels: Sequence[str]) -> pd.Series:
    """Labels that the reader would have merged into a fitted level become that level."""
    codes, labels = encode_levels(cells)
    known = set(levels)
    if unknown := [label for label in labels if label not in known]:
        matches = _same_number(unknown, levels) | _same_spelling(unknown, levels)
        labels = [matches.get(label, label) for label in labels]
    distinct = list(dict.fromkeys([*levels, *labels]))
    return pd.Series(
        pd.Categorical.from_codes(recode(codes, labels, distinct), pd.Index(distinct)), cells.index
    )


def _same_spelling(unknown: list[str], levels: Sequence[str]) -> dict[str, str]:
    """Asks the reader itself. Each label goes in twice, since it merges only labels that repeat."""
    parsed = parse_levels(pa.chunked_array([[*levels, *unknown] * 2], pa.string()))
    merged = as_categories("", parsed, ReadOptions(na_text="keep"), set(), True)[0].tolist()
    return _unique_matches(levels, merged[: len(levels)], unknown, merged[len(levels) :])


def _same_number(unknown: list[str], levels: Sequence[str]) -> dict[str, str]:
    """A file that holds only the code 007 reads it as the number 7."""
    level_keys, keys = (
        pd.to_numeric(pd.Series(text), errors="coerce").tolist() for text in (levels, unknown)
    )
    return _unique_matches(levels, level_keys, unknown, keys)


def _unique_matches(
    levels: Sequence[str], level_keys: Sequence[object], unknown: list[str], keys: Sequence[object]
) -> dict[str, str]:
    by_key = pd.Series(levels, pd.Index(list(level_keys), dtype=object))
    found = by_key[by_key.index.notna() & ~by_key.index.duplicated(keep=False)].to_dict()
    return {label: found[key] for label, key in zip(unknown, keys, strict=False) if key in found}
