"""What reading a file gives: the cells, and what was decided on the way."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import msgspec
import numpy as np
import pandas as pd

from regress.tables.options import Choice, ReadOptions
from regress.tables.suspects import suspicions


@dataclass(frozen=True)
class Decision:
    """A note, and the option that would decide otherwise: `options.choosing(option, choice, column)`."""

    note: str
    option: str | None = None
    chosen: Choice | None = None
    choices: tuple[tuple[Choice, str], ...] = ()  # (choice, how a control words it)
    column: str | None = None
    doubtful: bool = False  # the file does not settle it, so the user should look


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` has unique names, and rows numbered from 1. Do not edit it once the digest is in use."""

    frame: pd.DataFrame = field(repr=False)
    name: str = "data"
    notes: Sequence[str] = ()
    options: ReadOptions = field(default_factory=ReadOptions)
    decisions: tuple[Decision, ...] = field(default=(), repr=False)
    source: bytes | None = field(default=None, repr=False)  # the file, to read again with other options
    format: str | None = None  # of that file: "text", "workbook", "parquet" and so on

    @cached_property
    def doubts(self) -> list[str]:
        """A sentence for each thing that the file does not settle."""
        return [decision.note for decision in self.decisions if decision.doubtful] + suspicions(self.frame)

    @cached_property
    def digest(self) -> str:
        """Changes with any cell, name, type or open question, and survives a trip through Parquet."""
        frame = self.frame
        unsettled = [
            item for key in ("unsettled", "doubts") for item in sorted(frame.attrs.get(key, {}).items())
        ]
        hasher = hashlib.sha256(repr((frame.shape, list(frame.columns), unsettled)).encode())
        for _, column in frame.items():
            if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
                values = column.to_numpy()
                if values.dtype.kind == "f" and (missing := np.isnan(values)).any():
                    values = np.where(missing, np.nan, values)  # NaN has many bit patterns
                description = str(values.dtype)
            elif isinstance(column.dtype, pd.CategoricalDtype):
                values, description = column.cat.codes.to_numpy(), f"category{column.cat.categories.tolist()}"
            else:
                values, levels = pd.factorize(column)
                description = f"text{levels.tolist()}"
            hasher.update(description.encode())
            hasher.update(np.ascontiguousarray(values).view(np.uint8).data)
        return hasher.hexdigest()


def attach_doubts(frame: pd.DataFrame, decisions: Sequence[Decision]) -> None:
    """Lets the doubts travel with the bare frame. pandas copies `attrs` often, so they are one string."""
    if doubts := [decision for decision in decisions if decision.doubtful]:
        frame.attrs["doubts"] = {"json": msgspec.json.encode(doubts).decode()}


def doubts_about(data: Table | pd.DataFrame, columns: Collection[str]) -> list[Decision]:
    """The open decisions that bear on these columns' values: their own, and those about the rows."""
    if isinstance(data, Table):
        decisions: Sequence[Decision] = data.decisions
    else:
        decisions = msgspec.json.decode(data.attrs.get("doubts", {}).get("json", "[]"), type=list[Decision])
    return [d for d in decisions if d.doubtful and d.option != "encoding" and d.column in (None, *columns)]
