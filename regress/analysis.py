"""A table with everything that the user decided about it: what is undone, saved, shared and exported."""

from dataclasses import dataclass

from regress.design.spec import Spec
from regress.tables.table import Table


@dataclass(frozen=True)
class Analysis:
    table: Table
    spec: Spec
    pinned: tuple[Spec, ...] = ()  # the models on the Compare page
    example: str | None = None  # set while the table is a built-in example, as shipped
