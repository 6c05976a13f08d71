"""The file as it was written: to show the user what was taken as what, and to hand their cells back."""

from contextlib import suppress

import pandas as pd

from regress.errors import RegressError
from regress.tables.formats import delimited, sources
from regress.tables.formats.encoding import to_utf8
from regress.tables.layout.grid import Grid
from regress.tables.options import ReadOptions
from regress.tables.reader import GRID_FORMATS, cut_grid, data_of
from regress.tables.table import Table
from regress.wording import excerpt

_ROWS_AT_EACH_END, _MOST_COLUMNS = 200, 30


def raw_grid(raw: bytes, options: ReadOptions) -> pd.DataFrame:
    """The first and last lines by number, cut into cells, even if the table is refused.

    The column "Read as" says what each line was taken for.
    """
    content = sources.unpack(raw, options.member).content
    if (kind := sources.format_of(content)) == "workbook":
        from regress.tables.formats.workbook import sheet_rows

        rows = sheet_rows(content, options, _ROWS_AT_EACH_END)
    elif kind == "text":
        rows = delimited.split_lines(to_utf8(content, options.encoding)[0], options, _ROWS_AT_EACH_END)
    else:
        raise RegressError("This file states its own names and types.")
    width = min(max(map(len, rows.values()), default=0), _MOST_COLUMNS)
    cells = [[excerpt(cell) for cell in (row + [""] * width)[:width]] for row in rows.values()]
    view = pd.DataFrame(cells, list(rows), [str(place + 1) for place in range(width)], dtype="str")
    roles = pd.Series("", view.index)
    with suppress(RegressError):
        grid = _data_grid(content, kind, options)
        roles[view.ne("").any(axis=1)] = "Left out"
        roles[view.index.isin(grid.lines)] = "Data"
        roles[view.index == grid.names_line] = "Names"
    view.insert(0, "Read as", roles)
    return view


def original_cells(table: Table) -> pd.DataFrame:
    """The table with each cell as the file spells it. A file that states its types gives `table.frame`."""
    if table.source is None or table.format not in GRID_FORMATS:
        return table.frame
    grid = _data_grid(sources.unpack(table.source, table.options.member).content, table.format, table.options)
    if grid.cells.shape != table.frame.shape:  # it was stored by a release that read the file otherwise
        return table.frame
    return grid.cells.rename_columns(list(table.frame.columns)).to_pandas().set_axis(table.frame.index)


def _data_grid(content: bytes, kind: str, options: ReadOptions) -> Grid:
    grid = cut_grid(content, kind, options, as_written=True)
    data_of(grid, options)
    return grid
