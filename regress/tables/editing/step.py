"""One change that the user makes to a table by clicking. `design.steps` carries it out."""

from dataclasses import dataclass
from typing import Literal

from regress.wording import listed, names, quoted

StepKind = Literal[
    "compute", "recode", "score", "bin", "fill_down", "fill_none", "fill_flag", "drop_duplicates", "stack"
]


@dataclass(frozen=True)
class Step:
    kind: StepKind
    columns: tuple[str, ...] = ()  # that it works on
    name: str = ""  # of the column that it makes
    expression: str = ""  # to compute
    # Each level and what it becomes, where None is missing; or each column and what fills its blank cells.
    pairs: tuple[tuple[str, str | float | None], ...] = ()
    cuts: tuple[float, ...] = ()  # between bins
    key: str = ""  # the column that says which of the stacked columns a row came from

    def describe(self) -> str:
        name, columns = quoted(self.name), names(self.columns)
        into = "" if self.columns == (self.name,) else f", as {name}"
        changes = listed((f"{quoted(old)} → {_shown(new)}" for old, new in self.pairs if old != new), 6)
        fillings = listed((f"{_shown(value)} in {quoted(column)}" for column, value in self.pairs), 6)
        among = f" in {columns}" if self.columns else ""
        return {
            "compute": f"{name} is {quoted(self.expression)}",
            "recode": f"{columns} is recoded{into}: {changes}"
            if changes
            else f"{columns} has its levels in the order {names(old for old, _ in self.pairs)}{into}",
            "score": f"{columns} is scored{into}: {changes}",
            "bin": f"{columns} is cut at {listed(f'{cut:g}' for cut in self.cuts)}{into}",
            "fill_down": f"Blank cells of {columns} take the value above",
            "fill_none": f"A blank cell means none: {fillings}",
            "fill_flag": f"Blank cells are filled and flagged: {fillings}",
            "drop_duplicates": f"Rows that repeat an earlier row{among} are dropped",
            "stack": f"{columns} are stacked into {name}, by {quoted(self.key)}",
        }[self.kind]


def _shown(value: str | float | None) -> str:
    return "missing" if value is None else quoted(value) if isinstance(value, str) else f"{value:g}"
