"""The Data page's steps, between a table's cleaning and its filters."""

from collections.abc import Iterator

import pandas as pd

from regress.design.steps.action import Action
from regress.design.steps.columns import Bin, Compute, FillDown, Recode, Score
from regress.design.steps.gaps import FillFlag, FillNone
from regress.design.steps.rows import DropDuplicates, Stack
from regress.tables import Preparation, cleaned, filtered
from regress.tables.editing.step import StepKind

ACTIONS: dict[StepKind, type[Action]] = {
    "compute": Compute,
    "recode": Recode,
    "score": Score,
    "bin": Bin,
    "fill_down": FillDown,
    "fill_none": FillNone,
    "fill_flag": FillFlag,
    "drop_duplicates": DropDuplicates,
    "stack": Stack,
}


def prepare(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    """The frame as the user wants it. The original is never changed."""
    return filtered(stepped(cleaned(frame, preparation), preparation), preparation)


def stepped(frame: pd.DataFrame, preparation: Preparation) -> pd.DataFrame:
    for action in actions(preparation):
        frame = action.apply(frame)
    return frame


def actions(preparation: Preparation) -> Iterator[Action]:
    return (ACTIONS[step.kind](step) for step in preparation.steps)
