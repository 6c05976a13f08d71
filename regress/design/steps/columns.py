"""Steps that make or change a column."""

import itertools
import math
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from regress import wording
from regress.design.derived import Deriver, follows_time, inner_columns, source_columns
from regress.design.derived_code import column_code
from regress.design.expression import Problem
from regress.design.levels import encode_levels, level_label, recode
from regress.design.notation import parse_expression, write
from regress.design.rows import Cells
from regress.design.spec import Spec
from regress.design.spelling import ScriptSpeller
from regress.design.steps.action import Action, check_name, report, with_column
from regress.design.syntax import Name, Node
from regress.errors import RegressError
from regress.wording import quoted


class Compute(Action):
    title = "A new column from an expression"

    @cached_property
    def node(self) -> Node:
        if not self.step.expression.strip():
            raise RegressError("Type an expression, such as `weight / height^2`.")
        return parse_expression(self.step.expression)

    def reads(self, frame: pd.DataFrame) -> list[str]:
        return source_columns(inner_columns(self.node), frame.columns)

    def _deriver(self, frame: pd.DataFrame) -> Deriver:
        deriver = Deriver(Cells(frame), Spec())
        deriver.add(inner_columns(self.node))
        for call in (
            call
            for call in deriver.made.values()
            if follows_time(call) or call.function in ("scale", "trend")
        ):
            raise RegressError(
                f"{quoted(write(call))} depends on the other rows, so it belongs in the model's formula, "
                "which knows their order and can repeat it on new rows."
            )
        return deriver

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        check_name(self.step.name, frame)
        deriver = self._deriver(frame)
        is_column = isinstance(self.node, Name)
        values = (
            deriver.cells.series(inner_columns(self.node)[0])
            if is_column
            else deriver.numbers(self.node).copy()
        )
        report(frame, deriver.problems, problems, "Mark that value as missing, or choose with `ifelse()`.")
        return with_column(frame, self.step.name, values)

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        deriver = self._deriver(frame)
        lines = [
            speller.assign(name, column_code(call, speller), deriver.cells.frame[name])
            for name, call in deriver.made.items()
        ]
        return [
            *lines,
            speller.assign(self.step.name, speller.expression(self.node), self.apply(frame)[self.step.name]),
        ]


class Recode(Action):
    """Levels that are not listed stay as they are, after those that are."""

    title = "Recode, merge or order levels"

    def mapping(self, cells: pd.Series) -> dict[str, str | float | None]:
        given = dict(self.step.pairs)
        if self.step.name != cells.name:
            return given
        # Rows to predict may hold either the old or the new values, so these must mean the same.
        for new in (
            new for new in given.values() if new is not None and given.get(level_label(new), new) != new
        ):
            raise RegressError(
                f"{quoted(level_label(new))} would mean one thing before this step and another after it. "
                "Give the result a name of its own."
            )
        return {level_label(new): new for new in given.values() if new is not None} | given

    def becomes(self, label: str, mapping: dict[str, Any]) -> Any:
        return mapping.get(label, label)

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        cells = self.only_column(frame)
        if self.step.name != cells.name:
            check_name(self.step.name, frame)
        return with_column(frame, self.step.name, self.values(cells, frame, problems))

    def values(self, cells: pd.Series, frame: pd.DataFrame, problems: list[Problem] | None) -> object:
        (codes, labels), mapping = encode_levels(cells), self.mapping(cells)
        renamed = [self.becomes(label, mapping) for label in labels]
        levels = [
            new for new in dict.fromkeys([*dict(self.step.pairs).values(), *renamed]) if new is not None
        ]
        return pd.Categorical.from_codes(recode(codes, renamed, levels), pd.Index(levels))

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        cells, mapping = self.only_column(frame), self.mapping(self.only_column(frame))
        whole = {
            label: new
            for label in encode_levels(cells)[1]
            if (new := self.becomes(label, mapping)) is not None
        }
        code = speller.translated(self.step.columns[0], whole)
        return [speller.assign(self.step.name, code, self.apply(frame)[self.step.name])]


class Score(Recode):
    title = "Score a worded scale"

    def becomes(self, label: str, mapping: dict[str, Any]) -> Any:
        return mapping.get(label)

    def values(self, cells: pd.Series, frame: pd.DataFrame, problems: list[Problem] | None) -> object:
        (codes, labels), mapping = encode_levels(cells), self.mapping(cells)
        if any(isinstance(score, str) for score in mapping.values()):
            raise RegressError("Give each answer a number, or leave it blank to mark it as missing.")
        unknown = [code for code, label in enumerate(labels) if label not in mapping]
        reason = f"{quoted(cells.name)} has no score for {wording.names(labels[code] for code in unknown)}"
        report(frame, [Problem(reason, np.isin(codes, unknown))], problems, "Score the column again.")
        return np.array([*map(mapping.get, labels), None], dtype=float)[codes]


class Bin(Action):
    """A bin holds its lower end."""

    title = "Cut a number into bins"

    @cached_property
    def labels(self) -> list[str]:
        cuts = self.step.cuts
        if not cuts or not all(map(math.isfinite, cuts)) or any(a >= b for a, b in itertools.pairwise(cuts)):
            raise RegressError("Give one or more rising numbers to cut at, such as `30 50`.")
        ends = [level_label(float(cut)) for cut in cuts]
        return [
            f"under {ends[0]}",
            *(f"{a} to under {b}" for a, b in itertools.pairwise(ends)),
            f"{ends[-1]} or more",
        ]

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        check_name(self.step.name, frame)
        values = Cells(frame).numbers(Name(str(self.only_column(frame).name)), "Cutting into bins")
        codes = np.where(np.isnan(values), -1, np.searchsorted(self.step.cuts, values, "right"))
        bins = pd.Categorical.from_codes(codes, pd.Index(self.labels))
        return with_column(frame, self.step.name, bins)

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        edges = speller.sequence(map(speller.number, [-math.inf, *self.step.cuts, math.inf]))
        template = (
            "pd.cut({}, {}, labels={}, right=False).astype(object)",
            "as.character(cut({}, {}, {}, right = FALSE))",
        )
        code = template[speller.language].format(
            speller.column(self.step.columns[0]), edges, speller.texts(self.labels)
        )
        return [speller.assign(self.step.name, code, self.apply(frame)[self.step.name])]


class FillDown(Action):
    title = "Fill blank cells from above"

    @property
    def writes(self) -> list[str]:
        return list(self.step.columns)

    def only_for(self, names: list[str]) -> Self:
        return type(self)(replace(self.step, columns=tuple(names)))

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        if not self.step.columns:
            raise RegressError("Choose the columns to fill.")
        for name in self.step.columns:
            frame = with_column(frame, name, Cells(frame).series(name).ffill())
        return frame

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        template = ("{0}.ffill()", "c(NA, {0})[1 + cummax(seq_along({0}) * !is.na({0}))]")[speller.language]
        return [
            speller.assign(name, template.format(speller.column(name)), frame[name])
            for name in self.step.columns
        ]
