"""Steps that fill blank cells. `Step.pairs` holds each column with its filling, so new rows get the same."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd

from regress.design.expression import Problem
from regress.design.levels import encode_levels, is_category
from regress.design.rows import Cells, column
from regress.design.spelling import ScriptSpeller
from regress.design.steps.action import Action, check_name, report, with_column
from regress.errors import RegressError
from regress.tables.columns import as_numbers
from regress.tables.editing.step import Step
from regress.wording import quoted


def blank_means_none(frame: pd.DataFrame, columns: Iterable[str]) -> Step:
    """A number becomes 0. A category gets the level "none", in its own spelling if it has that already."""

    def none(cells: pd.Series) -> str:
        return next((label for label in encode_levels(cells)[1] if label.casefold() == "none"), "none")

    pairs = ((name, none(frame[name]) if is_category(column(frame, name)) else 0.0) for name in columns)
    return Step("fill_none", pairs=tuple(pairs))


def fill_and_flag(frame: pd.DataFrame, columns: Iterable[str]) -> Step:
    """A number takes its median, and gets a flag. A category gets the level "missing"."""

    def median(cells: pd.Series) -> float:
        if cells.isna().all():
            raise RegressError(f"{quoted(cells.name)} has no values to take the median of.")
        return float(np.nanquantile(as_numbers(cells), 0.5, method="lower"))

    pairs = tuple(
        (name, "missing" if is_category(column(frame, name)) else median(frame[name])) for name in columns
    )
    return Step("fill_flag", tuple(name for name, value in pairs if isinstance(value, float)), pairs=pairs)


def flag_of(name: str) -> str:
    return f"{name}_missing"


class FillNone(Action):
    """`Step.columns` are those that also get a flag."""

    title = "Blank means none"

    def reads(self, frame: pd.DataFrame) -> list[str]:
        return [name for name, _ in self.step.pairs]

    @property
    def writes(self) -> list[str]:
        return [*(name for name, _ in self.step.pairs), *map(flag_of, self.step.columns)]

    def only_for(self, names: list[str]) -> Self:
        flagged = tuple(name for name in self.step.columns if flag_of(name) in names)
        pairs = tuple(pair for pair in self.step.pairs if pair[0] in (*names, *flagged))
        return type(self)(replace(self.step, columns=flagged, pairs=pairs))

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        if not self.step.pairs:
            raise RegressError("Choose the columns to fill.")
        for name, value in self.step.pairs:
            cells = Cells(frame).series(name)
            if cells.dtype.kind in "Mm":
                raise RegressError(f"{quoted(name)} holds dates or times, which this step cannot fill.")
            if name in self.step.columns:
                check_name(flag_of(name), frame)
                frame = with_column(frame, flag_of(name), cells.isna().to_numpy(dtype=float))
            filled = (
                _levels(cells, value) if isinstance(value, str) else _numbers(cells, value, frame, problems)
            )
            frame = with_column(frame, name, filled)
        return frame

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        after, lines = self.apply(frame), []
        flag, fill = (
            ("{0}.isna().astype(float)", "{0}.fillna({1})"),
            ("as.numeric(is.na({0}))", "replace({0}, is.na({0}), {1})"),
        )[speller.language]
        for name, value in self.step.pairs:
            if name in self.step.columns:
                lines.append(
                    speller.assign(flag_of(name), flag.format(speller.column(name)), after[flag_of(name)])
                )
            if isinstance(value, str) and not all(
                isinstance(cell, str) for cell in frame[name].dropna().unique()
            ):
                as_text = speller.translated(name, {label: label for label in encode_levels(frame[name])[1]})
                lines.append(speller.assign(name, as_text, after[name]))
            filling = speller.text(value) if isinstance(value, str) else speller.number(value or 0.0)
            lines.append(speller.assign(name, fill.format(speller.column(name), filling), after[name]))
        return lines


class FillFlag(FillNone):
    title = "Fill blank cells and flag them"


def _levels(cells: pd.Series, filling: str) -> object:
    """The new level comes last, so that the reference stays."""
    codes, labels = encode_levels(cells)
    if (codes < 0).any():
        labels = list(dict.fromkeys([*labels, filling]))
        codes = np.where(codes < 0, labels.index(filling), codes.astype(int))
    return pd.Categorical.from_codes(codes, pd.Index(labels))


def _numbers(
    cells: pd.Series, filling: float | None, frame: pd.DataFrame, problems: list[Problem] | None
) -> object:
    blank = cells.isna().to_numpy()
    values = as_numbers(pd.to_numeric(cells.astype(object), errors="coerce") if is_category(cells) else cells)
    stray = Problem(f"{quoted(cells.name)} is not a number", np.isnan(values) & ~blank)
    report(frame, [stray], problems, "Remove the step that fills it, and add it again.")
    return np.where(blank, filling or 0.0, values)
