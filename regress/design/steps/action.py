"""What every kind of step provides."""

from abc import ABC, abstractmethod
from typing import ClassVar, Self

import pandas as pd

from regress import wording
from regress.design.expression import Problem
from regress.design.rows import Cells
from regress.design.spelling import ScriptSpeller
from regress.errors import RegressError
from regress.tables.editing.step import Step
from regress.wording import quoted


class Action(ABC):
    title: ClassVar[str]
    changes_rows: ClassVar[bool] = False  # then it is not replayed on rows to predict
    renumbers: ClassVar[bool] = False

    def __init__(self, step: Step) -> None:
        self.step = step

    def reads(self, frame: pd.DataFrame) -> list[str]:
        return list(self.step.columns)

    @property
    def writes(self) -> list[str]:
        return [self.step.name]

    def only_for(self, names: list[str]) -> Self:
        """The part of it that makes these columns."""
        return self

    @abstractmethod
    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        """Rows that it cannot work out are refused, unless there is a list of `problems` to put them in."""

    @abstractmethod
    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        """Lines that do the same to `data`, which holds this frame."""

    def only_column(self, frame: pd.DataFrame) -> pd.Series:
        if len(self.step.columns) != 1:
            raise RegressError("Choose one column for this step.")
        return Cells(frame).series(self.step.columns[0])


def check_name(name: str, frame: pd.DataFrame) -> None:
    if not name.strip():
        raise RegressError("Give the new column a name.")
    if name in frame.columns:
        raise RegressError(f"There is a column {quoted(name)} already. Give the new one another name.")


def with_column(frame: pd.DataFrame, name: str, values: object) -> pd.DataFrame:
    cells = Cells(frame)
    cells.replace(name, values)
    return cells.frame


def report(frame: pd.DataFrame, found: list[Problem], problems: list[Problem] | None, advice: str) -> None:
    if problems is not None:
        problems += found
        return
    for problem in (problem for problem in found if problem.rows.any()):
        raise RegressError(f"{problem.reason} in {wording.rows(frame.index[problem.rows])}. {advice}")
