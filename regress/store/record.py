"""An analysis without its cells: the part that is saved as JSON."""

from dataclasses import dataclass

import msgspec
import pandas as pd

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.tables import Decision, ReadOptions, Table


@dataclass(frozen=True)
class Reading:
    """A Table's name, and how it was read."""

    name: str
    notes: tuple[str, ...]
    options: ReadOptions
    decisions: tuple[Decision, ...]
    format: str | None = None

    def table(self, frame: pd.DataFrame, source: bytes | None = None) -> Table:
        return Table(frame, self.name, self.notes, self.options, self.decisions, source, self.format)


@dataclass(frozen=True)
class Record:
    reading: Reading
    spec: Spec
    pinned: tuple[Spec, ...]

    @classmethod
    def of(cls, analysis: Analysis) -> "Record":
        table = analysis.table
        reading = Reading(table.name, tuple(table.notes), table.options, table.decisions, table.format)
        return cls(reading, analysis.spec, analysis.pinned)


def to_json(value: object) -> bytes:
    """A row label or a filter's value that was taken from a frame is a NumPy scalar."""
    return msgspec.json.encode(value, enc_hook=lambda scalar: scalar.item())
