"""Steps that change which rows a table has."""

import numpy as np
import pandas as pd

from regress.design.expression import Problem
from regress.design.rows import Cells, column
from regress.design.spelling import ScriptSpeller
from regress.design.steps.action import Action, check_name
from regress.errors import RegressError
from regress.limits import limit
from regress.tables import column_kind
from regress.wording import names

SOURCE_ROW = "source row"


class DropDuplicates(Action):
    title, changes_rows = "Drop duplicated rows", True

    def reads(self, frame: pd.DataFrame) -> list[str]:
        return list(self.step.columns or frame.columns)

    @property
    def writes(self) -> list[str]:
        return []

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        return frame.drop_duplicates([str(column(frame, name).name) for name in self.reads(frame)])

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        template = ("data = data.drop_duplicates({})", "data <- data[!duplicated(data[{}]), ]")
        return [template[speller.language].format(speller.names(self.reads(frame)))]


class Stack(Action):
    """The rows are numbered afresh. `source row` keeps the old number, to cluster the errors by."""

    title, changes_rows, renumbers = "Stack columns into rows", True, True

    @property
    def writes(self) -> list[str]:
        return [SOURCE_ROW, self.step.key, self.step.name]

    def apply(self, frame: pd.DataFrame, problems: list[Problem] | None = None) -> pd.DataFrame:
        wide = [Cells(frame).series(name) for name in dict.fromkeys(self.step.columns)]
        if len(wide) < 2 or len({column_kind(cells) for cells in wide}) > 1:
            raise RegressError("Choose two or more columns of one type to stack.")
        if (rows := len(frame) * len(wide)) > (most := limit("REGRESS_MAX_ROWS")):
            raise RegressError(
                f"Stacking gives {rows:,} rows, past the limit of {most:,} (REGRESS_MAX_ROWS)."
            )
        rest = frame.drop(columns=list(self.step.columns))
        if len(set(self.writes)) < len(self.writes):
            raise RegressError(f"The new columns {names(self.writes)} need names of their own.")
        for name in self.writes:
            check_name(name, rest)
        row, which = np.divmod(np.arange(rows), len(wide))
        long = rest.iloc[row].set_axis(pd.RangeIndex(1, rows + 1))
        long[SOURCE_ROW] = frame.index[row]
        long[self.step.key] = pd.Categorical.from_codes(which, pd.Index([cells.name for cells in wide]))
        long[self.step.name] = pd.concat(wide).array.take(which * len(frame) + row)
        return long

    def code(self, frame: pd.DataFrame, speller: ScriptSpeller) -> list[str]:
        wide, after, size = speller.names(self.step.columns), self.apply(frame), len(self.step.columns)
        keys = speller.texts(self.step.columns)
        before, values, renumber = (
            (
                [f"wide = data[{wide}].to_numpy()", f"data = data.loc[data.index.repeat({size})]"],
                ["data.index", f"np.resize({keys}, len(data))", "wide.ravel()"],
                "data.index = range(1, len(data) + 1)",
            ),
            (
                [f"wide <- data[{wide}]", f"data <- data[rep(seq_len(nrow(wide)), each = {size}), ]"],
                [f"rep(as.integer(rownames(wide)), each = {size})", f"rep({keys}, nrow(wide))", "c(t(wide))"],
                "rownames(data) <- NULL",
            ),
        )[speller.language]
        made = (
            speller.assign(name, code, after[name]) for name, code in zip(self.writes, values, strict=True)
        )
        return [*before, *made, renumber]
