"""An analysis without its cells: the part that is saved as JSON."""

from dataclasses import dataclass, field

import pandas as pd

from regress.analysis import Analysis, WriteUp
from regress.store.specs import Fields, from_fields, to_fields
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
    spec: Fields
    pinned: tuple[Fields, ...]
    write_up: WriteUp = field(default_factory=WriteUp)

    @classmethod
    def of(cls, analysis: Analysis) -> "Record":
        table = analysis.table
        reading = Reading(table.name, tuple(table.notes), table.options, table.decisions, table.format)
        return cls(
            reading, to_fields(analysis.spec), tuple(map(to_fields, analysis.pinned)), analysis.write_up
        )

    def analysis(self, table: Table) -> Analysis:
        return Analysis(
            table, from_fields(self.spec), tuple(map(from_fields, self.pinned)), write_up=self.write_up
        )
