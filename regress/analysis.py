"""A table with everything that the user decided about it: what is undone, saved, shared and exported."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from regress.design.spec import Spec
from regress.tables.table import Table


@dataclass(frozen=True)
class WriteUp:
    """The user's own words for a report or a paper."""

    title: str = ""
    author: str = ""
    notes: str = ""
    reasons: tuple[tuple[int, str], ...] = ()  # why each row is excluded

    def by_reason(self, rows: Iterable[Hashable]) -> dict[str, list[Hashable]]:
        """Rows without a reason come under ""."""
        reasons: dict[Hashable, str] = dict(self.reasons)
        groups: dict[str, list[Hashable]] = {}
        for row in rows:
            groups.setdefault(reasons.get(row, ""), []).append(row)
        return groups


@dataclass(frozen=True)
class Analysis:
    table: Table
    spec: Spec
    pinned: tuple[Spec, ...] = ()  # the models on the Compare page
    example: str | None = None  # set while the table is a built-in example, as shipped
    write_up: WriteUp = field(default_factory=WriteUp)
