"""A table's cells as text, cut out of a text file or a sheet but not yet given types."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from regress.tables.formats.plain import PlainColumns
from regress.tables.table import Decision


@dataclass
class Grid:
    names: list[str]  # as written: some may be empty or repeated
    cells: pa.Table  # text, except in the plain columns of a large file
    lines: np.ndarray  # each row's line in the file, or row in the sheet, from 1
    noun: str  # "line" or "row"
    decisions: list[Decision] = field(default_factory=list)
    separator: str = ""
    plain: PlainColumns = field(default_factory=PlainColumns)
    bare_na: bool = False  # text is quoted and NA is not, as R writes it
    names_line: int = 0

    def row(self, index: int) -> list[str]:
        cells = (column[index].as_py() for column in self.cells.columns)
        # With an exponent, 1.234 cannot be taken for 1,234.
        return ["" if c is None else f"{c:.17e}" if isinstance(c, float) else str(c) for c in cells]

    def rows_matching(self, wanted: list[str]) -> np.ndarray:
        """The rows equal to `wanted`, ignoring blanks. Each column tests only the rows matched so far."""
        rows = None
        for column, cell in zip(self.cells.columns, wanted, strict=True):
            candidates = column if rows is None else column.take(rows)
            if candidates.type != pa.string():
                if not candidates.null_count or cell.strip():
                    return np.empty(0, np.intp)
                candidates = pc.if_else(candidates.is_null(), "", "?")
            matches = pc.equal(pc.ascii_trim_whitespace(candidates), cell.strip()).fill_null(not cell.strip())
            rows = np.flatnonzero(matches.to_numpy()) if rows is None else rows[matches.to_numpy()]
            if not len(rows):
                break
        return np.empty(0, np.intp) if rows is None else rows

    def drop(self, rows: np.ndarray) -> None:
        self.lines = np.delete(self.lines, rows) if len(rows) else self.lines
        if len(rows) > 200:
            kept = np.ones(self.cells.num_rows, bool)
            kept[rows] = False
            self.cells = self.cells.filter(kept)
        elif len(rows):  # slices copy nothing
            edges = [-1, *np.unique(rows).tolist(), self.cells.num_rows]
            pieces = (self.cells.slice(a + 1, b - a - 1) for a, b in pairwise(edges))
            self.cells = pa.concat_tables(pieces)
