"""Small pieces that every page draws in the same way."""

import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from heapq import nlargest
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from regress import wording
from regress.errors import RegressError
from regress.figures.labels import text_width
from regress.figures.sending import as_json, contents
from regress.figures.theme import CONFIG
from regress.server.internals import browser_holds, displayed_as
from regress.ui.components import component
from regress.ui.text import message

if TYPE_CHECKING:
    import plotly.graph_objects as go

CELL_PADDING, NARROWEST_COLUMN, WIDEST_COLUMN = 18, 48, 480  # pixels
SECONDS_ON_THE_WAY = 3  # at most, from a run to its drawing

_chart = component("chart", "clouds.js", "chart.js")


def bound(
    widget: Callable[..., Any],
    label: str,
    *,
    key: str,
    value: Any,
    change: Callable[[Any], Any],
    **options: Any,
) -> None:
    """A widget that only shows `value`. What the user enters goes to `change`, before the next draw."""
    # Setting a value has the browser draw the widget again, which for a whole page is a third of a click.
    looks, told = _looks(widget, label, options), st.session_state.setdefault("bound-told", {})
    told_looks, told_value, when = told.get(key, (None, None, -math.inf))
    # What the browser was last told may have crossed this click on its way, and would then overwrite it.
    crossed = told_value != value and time.monotonic() - when < SECONDS_ON_THE_WAY
    if told_looks != looks or crossed or not browser_holds(key, value):
        # A widget that is only now appearing cannot be clicked before it is told.
        told[key] = looks, value, time.monotonic() if key in st.session_state else -math.inf
        st.session_state[key] = value
    widget(label, key=key, on_change=lambda: _changed(st.session_state[key], change, options), **options)


def _changed(entered: Any, change: Callable[[Any], Any], options: Mapping[str, Any]) -> None:
    """A hurried click can name a choice that is no longer on offer. Streamlit then passes its label on."""
    if entered is None or "options" not in options or options.get("accept_new_options"):
        change(entered)
    elif isinstance(entered, list):
        change([choice for choice in entered if choice in options["options"]])
    elif entered in options["options"]:
        change(entered)


def _looks(widget: Callable[..., Any], label: str, options: Mapping[str, Any]) -> list[object]:
    """When any of this changes, the browser may take it for a new widget, which has no value yet."""
    choices = map(options.get("format_func", str), options.get("options", ()))
    return [widget, label, *choices, *(option for option in options.values() if not callable(option))]


def chart(figure: "go.Figure", key: str, clicked: Callable[[int], object] | None = None) -> None:
    """`clicked` is a callback that gets the point's position in its trace. Such a chart has no tools."""

    def click() -> None:
        if clicked and (event := st.session_state[key].get("click")):
            clicked(event["point"])

    config = CONFIG | {"displayModeBar": False if clicked else "hover", "clickable": bool(clicked)}
    _chart(key=key, data=as_json(contents(figure) | {"config": config}), on_click_change=click)


def tabs(key: str, panels: Mapping[str, Callable[[], object]]) -> None:
    """Tabs of which only the open one is computed. A refusal shows inside its tab."""
    for tab, draw in zip(st.tabs(list(panels), key=key, on_change="rerun"), panels.values(), strict=True):
        if tab.open:
            with tab, refusals_shown():
                draw()


def expander(label: str, key: str, draw: Callable[[], object]) -> None:
    """An expander that is computed only while it is open."""
    box = st.expander(label, key=key, on_change="rerun")
    if box.open:
        with box, refusals_shown():
            draw()


@contextmanager
def refusals_shown() -> Iterator[None]:
    try:
        yield
    except RegressError as error:
        st.warning(message(str(error)))


def working(text: str) -> Any:
    """A spinner, with the time so far, that appears only if the work is slow."""
    return st.spinner(text, show_time=True)


def download_button(label: str, make: Callable[[], bytes], name: str, **options: Any) -> None:
    """The file is made only once the button is pressed, and that does not redraw the page."""
    kind = "text/csv" if name.endswith(".csv") else "application/octet-stream"
    st.download_button(label, make, name, kind, on_click="ignore", icon=":material/download:", **options)


def number_table(
    frame: pd.DataFrame,
    *,
    key: str,
    explanations: Mapping[str, str] | None = None,
    p_values: Sequence[str] = (),
    digits: int = 4,
    most_styled: int = 20_000,
    **options: Any,
) -> Any:
    """A sortable table with significant digits. Names stay text; `explanations` go on the column headers."""
    explanations = explanations or {}
    config: dict[str, Any] = {
        str(name): st.column_config.Column(help=explanations.get(str(name))) for name in frame.columns
    }
    config |= options.pop("column_config", {})
    shown: Any = frame
    if frame.size <= most_styled:  # every cell is formatted in Python
        texts = _texts(frame, p_values, digits)
        shown = displayed_as(frame, texts)
        # Left to itself, the grid would keep the widths that it measured on an earlier model's cells.
        for name, width in _widths(texts).items():
            if isinstance(column := config.get(name, {}), dict):  # a column of buttons is not
                config[name] = column | {"width": column.get("width") or width}
    # Headings can only stand on the left. In a stretched column, a number would be nearer to the next one.
    options.setdefault("width", "content")
    options.setdefault("height", "content" if len(frame) <= 25 else 420)
    box = st.container(key=f"table-{key}")  # a dataframe gets no CSS class from its own key
    return box.dataframe(shown, key=key, column_config=config, placeholder=wording.UNDEFINED, **options)


def _texts(frame: pd.DataFrame, p_values: Sequence[str], digits: int) -> pd.DataFrame:
    cells = frame.to_numpy(dtype=object, copy=True)
    for position, (name, dtype) in enumerate(frame.dtypes.items()):
        write: Callable[[Any], str] = str
        if name in p_values:
            write = wording.p_value
        elif dtype.kind == "f":
            write = partial(_signed_number, digits=digits)
        cells[:, position] = [write(cell) for cell in cells[:, position]]
    return pd.DataFrame(cells, frame.index, frame.columns, dtype=object)


def _widths(texts: pd.DataFrame) -> dict[str, int]:
    """Room for each column's heading and its longest cells."""

    def width(heading: str, cells: Iterable[str]) -> int:
        # A table's type is smaller than a plot's, and a heading's letters are narrower than digits.
        widest = max(
            0.88 * text_width(heading), 0.93 * max(map(text_width, nlargest(3, cells, key=len)), default=0)
        )
        return min(max(round(widest) + CELL_PADDING, NARROWEST_COLUMN), WIDEST_COLUMN)

    widths = {
        name: width(name, cells) for name, cells in zip(map(str, texts), texts.to_numpy().T, strict=True)
    }
    return {"_index": width(str(texts.index.name or ""), map(str, texts.index))} | widths


def _signed_number(value: float, digits: int) -> str:
    return wording.signed(wording.number(value, digits))
