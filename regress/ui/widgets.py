"""Small pieces that every page draws in the same way."""

import secrets
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from regress import wording
from regress.errors import RegressError
from regress.figures.sending import as_json, described
from regress.figures.theme import CONFIG, Plot
from regress.server.internals import browser_holds
from regress.server.turns import is_crowded
from regress.ui import session, table_layout
from regress.ui.components import component
from regress.ui.text import message

MOST_FORMATTED_CELLS = 3_000  # pandas' Styler is slow, so the browser formats a larger table
FIRST: Any = object()  # as a default: the first option

_chart = component("chart", "clouds.js", "chart.js")
_start_download = component("download", "download.js")


@dataclass
class _Sent:
    """The values that were sent to the browser's widgets, in numbered batches. See `receipt`."""

    latest: dict[str, tuple[list[object], Any, int]] = field(default_factory=dict)  # identity, value, batch
    batches: int = 0
    drawn: int = 0  # the last batch that the browser is known to have drawn


def _sent() -> _Sent:
    sent: _Sent = st.session_state.setdefault("sent-to-widgets", _Sent())
    if sent.drawn < sent.batches and browser_holds("receipt", sent.batches):
        sent.drawn = sent.batches
    return sent


def receipt() -> None:
    """A hidden widget at the end of every page, which holds the number of the last batch of values.

    The browser reports every widget with each click, so this one says whether it had drawn that batch.
    """
    sent = _sent()
    sent.batches = max([sent.batches, *(batch for _, _, batch in sent.latest.values())])
    if sent.drawn < sent.batches:
        st.session_state["receipt"] = sent.batches
        st.number_input("Receipt", step=1, key="receipt")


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
    # Sending every value on every run would add half to a click's time, so only those in need are sent.
    identity, sent = _identity(widget, label, options), _sent()
    sent_identity, sent_value, batch = sent.latest.get(key, (None, None, 0))
    # An older value that the browser has yet to draw would overwrite what the user has entered since.
    overtaken = batch > sent.drawn and sent_value != value
    if sent_identity != identity or overtaken or not browser_holds(key, value):
        # A widget that is new on the page arrives with its value, so no click can overtake that.
        sent.latest[key] = identity, value, sent.batches + 1 if key in st.session_state else 0
        st.session_state[key] = value
    widget(label, key=key, on_change=partial(_changed, key, change, options, _columns()), **options)


def _columns() -> pd.Index | None:
    return analysis.table.frame.columns if (analysis := session.current()) else None


def _changed(
    key: str, change: Callable[[Any], Any], options: Mapping[str, Any], drawn: pd.Index | None
) -> None:
    """Drops what a click on an outdated page can send: a choice for another table, or one not on offer."""
    entered, columns = st.session_state[key], _columns()
    if drawn is not None and (columns is None or not drawn.equals(columns)):
        return
    if entered is None or "options" not in options or options.get("accept_new_options"):
        change(entered)
    elif isinstance(entered, list):
        change([choice for choice in entered if choice in options["options"]])
    elif entered in options["options"]:
        change(entered)


def _identity(widget: Callable[..., Any], label: str, options: Mapping[str, Any]) -> list[object]:
    """When any of this changes, the browser may take it for a new widget, which has no value yet."""
    choices = map(options.get("format_func", str), options.get("options", ()))
    return [widget, label, *choices, *(option for option in options.values() if not callable(option))]


def pick(
    widget: Callable[..., Any],
    label: str,
    options: Sequence[Any],
    *,
    key: str,
    default: Any = FIRST,
    then: Callable[[], object] = lambda: None,
    **settings: Any,
) -> Any:
    """A choice of what to show, which outlasts a change of tab, page or model while it is on offer.

    Until the user chooses, it follows `default`: a list for a multiselect, None for an empty select box.
    `then` is called after each choice.
    """
    picks = session.visit().picks

    def remember(choice: Any) -> None:
        picks[key] = choice
        then()

    value = default = options[0] if default is FIRST else default
    chosen = picks.get(key, default)
    if isinstance(chosen, list):
        value = [one for one in chosen if one in options] or (default if chosen else [])
    elif chosen in options or (chosen is None and settings.get("index", 0) is None):
        value = chosen
    bound(
        widget,
        label,
        key=key,
        value=value,
        change=remember,
        options=options,
        **settings,
    )
    return value


def chart(figure: Plot, key: str, clicked: Callable[[int], object] | None = None) -> None:
    """`clicked` is a callback that gets the point's position in its trace. Such a chart has no tools."""

    def click() -> None:
        if clicked and (event := st.session_state[key].get("click")):
            clicked(event["point"])

    config = CONFIG | {"displayModeBar": False if clicked else "hover", "clickable": bool(clicked)}
    _chart(
        key=key,
        data=as_json(described(figure) | {"config": config}),
        on_click_change=click,
    )


Panel = Callable[[], object]


def tabs(key: str, panels: Mapping[str, Panel | Mapping[str, Panel]]) -> None:
    """Tabs of which only the open one is computed. One may hold several views. A refusal shows in its tab."""
    for tab, label in zip(st.tabs(list(panels), key=key, on_change="rerun"), panels, strict=True):
        if tab.open:
            with tab, refusals_shown():
                panel = panels[label]
                if isinstance(panel, Mapping):
                    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed"}
                    panel = panel[pick(st.pills, "View", list(panel), key=f"{key}-{label}", **look)]
                panel()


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
    return nullcontext() if is_crowded() else st.spinner(text, show_time=True)  # each starts a thread


def download_button(
    label: str, make: Callable[[], bytes], name: str, key: str | None = None, **options: Any
) -> None:
    """Downloads what the page shows once the press, and anything typed before it, has been answered.

    Streamlit's own button would serve the file of the previous run. So the user presses a plain button, and
    download.js then presses Streamlit's, which is in view only while the file is being made.
    """
    key, presses = key or f"download-{name}", st.session_state.setdefault("download-presses", {})
    options["icon"] = ":material/download:"
    with st.container(key=f"downloader-{key}", width="content", gap=None):
        st.button(label, key=key, on_click=lambda: presses.update({key: secrets.token_hex(8)}), **options)
        if press := presses.get(key):
            kind = "text/csv" if name.endswith(".csv") else "application/octet-stream"
            st.download_button(label, make, name, kind, key=f"file-{press}", on_click="ignore", **options)
            _start_download(key=f"start-{press}", data={"press": press})


def number_table(
    frame: pd.DataFrame,
    *,
    key: str,
    explanations: Mapping[str, str] | None = None,
    p_values: Sequence[str] = (),
    digits: int = 4,
    **options: Any,
) -> None:
    """A table with significant digits. Names stay text; `explanations` go on the column headers.

    It is a sortable grid. A grid cannot wrap, so a table with long names and no controls is drawn as HTML.
    So is any on a crowded server, since a formatted grid takes a fifth of a click's time.
    """
    explanations, own_config = explanations or {}, options.pop("column_config", {})
    config: dict[str, Any] = {
        str(name): st.column_config.Column(help=explanations.get(str(name))) for name in frame.columns
    }
    box = st.container(key=f"table-{key}")  # a dataframe gets no CSS class from its own key
    # Headings can only stand on the left. In a stretched column, a number would be nearer to the next one.
    options.setdefault("width", "content")
    options.setdefault("height", "content" if len(frame) <= 25 else 420)
    shown: Any = frame
    if frame.size > MOST_FORMATTED_CELLS:
        for name in map(str, frame.select_dtypes(float)):
            config[name] = st.column_config.NumberColumn(help=explanations.get(name), format=f"%.{digits}g")
        config |= own_config
    else:
        config |= own_config
        formats = table_layout.formats(frame, p_values, digits)
        texts = table_layout.texts(frame, formats)
        names = table_layout.name_columns(frame, config, with_index=not options.get("hide_index"))
        has_controls = "on_select" in options or not all(isinstance(one, dict) for one in config.values())
        if not has_controls and (is_crowded() or table_layout.has_long_names(texts, names)):
            box.html(table_layout.html(texts, names, config, options["height"]))
            return
        shown, config = frame.style.format(formats), table_layout.with_widths(config, texts)
    box.dataframe(shown, key=key, column_config=config, placeholder=wording.UNDEFINED, **options)
