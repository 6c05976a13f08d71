"""The text of a table's cells, and a layout in which long names leave the figures in view."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from heapq import nlargest
from html import escape
from typing import Any

import pandas as pd

from regress import wording
from regress.figures.labels import text_width

INDEX = "_index"  # Streamlit's name for the column that shows the index
CELL_PADDING, NARROWEST_COLUMN, WIDEST_COLUMN, SHORT_NAME, LONG_NAME = 18, 48, 320, 96, 190  # pixels

Formats = dict[Any, Any]  # by column, a function from a cell to its text


def formats(frame: pd.DataFrame, p_values: Sequence[str], digits: int) -> Formats:
    number = partial(_signed_number, digits=digits)
    return {
        name: wording.p_value if name in p_values else number if dtype.kind == "f" else _text
        for name, dtype in frame.dtypes.items()
    }


def texts(frame: pd.DataFrame, formats: Formats) -> dict[str, list[str]]:
    """Each column as text, the index first. A column's first text is its heading."""
    columns = {str(name): [str(name), *map(formats[name], cells.tolist())] for name, cells in frame.items()}
    return {INDEX: [str(frame.index.name or ""), *map(str, frame.index)]} | columns


def name_columns(frame: pd.DataFrame, config: Mapping[str, Any], with_index: bool) -> list[str]:
    """The columns of text, other than figures that the caller has written out and aligned right."""
    text = [str(name) for name, dtype in frame.dtypes.items() if dtype.kind == "O"]
    plain = [name for name in text if isinstance(config[name], dict)]
    return [INDEX] * with_index + [name for name in plain if config[name].get("alignment") != "right"]


def has_long_names(texts: Mapping[str, list[str]], names: list[str]) -> bool:
    return any(width(texts[name]) > LONG_NAME for name in names)


def with_widths(config: Mapping[str, Any], texts: Mapping[str, list[str]]) -> dict[str, Any]:
    """Left to itself, the grid would keep the widths that it measured on an earlier model's cells."""
    sized = dict(config)
    for name, cells in texts.items():
        if isinstance(column := sized.get(name, {}), dict) and not column.get("width"):
            sized[name] = column | {"width": min(max(width(cells), NARROWEST_COLUMN), WIDEST_COLUMN)}
    return sized


def html(
    texts: Mapping[str, list[str]], names: list[str], config: Mapping[str, Any], height: int | str
) -> str:
    """A table whose `names` wrap to the room that the figures leave. See style.css."""
    columns = [name for name in texts if name != INDEX or INDEX in names]
    kinds = {name: "name" if width(texts[name]) > SHORT_NAME else "word" for name in names}

    def cell(name: str, row: int) -> str:
        text, kind = escape(texts[name][row]), kinds.get(name, "figure")
        text = text.replace("_", "_<wbr>").replace(":", ":<wbr>").replace("[", "<wbr>[")  # where to wrap
        if row > 0:
            return f'<td class="{kind}">{text}</td>'
        return f'<th class="{kind}" title="{escape(config.get(name, {}).get("help") or "")}">{text}</th>'

    rows = ("".join(cell(name, row) for name in columns) for row in range(len(texts[INDEX])))
    head, *body = (f"<tr>{row}</tr>" for row in rows)
    limit = "" if isinstance(height, str) else f"max-height: {height}px"
    table = f"<table><thead>{head}</thead><tbody>{''.join(body)}</tbody></table>"
    return f'<div class="wrapped-table" style="{limit}" tabindex="0">{table}</div>'


def width(column: Iterable[str]) -> int:
    """In pixels, for a heading and the cells under it."""
    heading, *cells = column
    # `text_width` measures a plot's type. A table's is smaller, and its headings' smaller still.
    widest_cell = max(map(text_width, nlargest(3, cells, key=len)), default=0)
    return round(max(0.88 * text_width(heading), 0.93 * widest_cell)) + CELL_PADDING


def _signed_number(value: float, digits: int) -> str:
    return wording.signed(wording.number(value, digits))


def _text(value: Any) -> str:
    return wording.UNDEFINED if pd.isna(value) else str(value)
