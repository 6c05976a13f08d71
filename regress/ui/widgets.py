"""Small pieces that every page draws in the same way."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import pandas as pd
import streamlit as st

from regress import wording
from regress.errors import RegressError
from regress.figures.theme import CONFIG
from regress.ui.text import message

if TYPE_CHECKING:
    import plotly.graph_objects as go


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
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: change(st.session_state[key]), **options)


def chart(figure: "go.Figure", key: str) -> None:
    st.plotly_chart(figure, key=key, config=CONFIG | {"displayModeBar": "hover"})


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
    floats = [name for name, dtype in frame.dtypes.items() if dtype.kind == "f"]
    config = {str(name): st.column_config.Column(help=explanations.get(str(name))) for name in frame.columns}
    config |= options.pop("column_config", {})
    shown: Any = frame
    if frame.size <= most_styled:  # a Styler formats every cell in Python
        formats: dict[Any, Any] = dict.fromkeys(floats, lambda value: wording.number(value, digits))
        formats.update(dict.fromkeys(p_values, wording.p_value))
        shown = frame.style.format(formats)
    options.setdefault("height", "content" if len(frame) <= 25 else 420)
    box = st.container(key=f"table-{key}")  # a dataframe gets no CSS class from its own key
    return box.dataframe(shown, key=key, column_config=config, placeholder=wording.UNDEFINED, **options)
