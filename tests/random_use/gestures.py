"""Everything that can be done on a screen, as the messages that a browser would send for it."""

import json
from datetime import date, timedelta

from streamlit.components.v2.bidi_component.main import _make_trigger_id
from streamlit.proto.WidgetStates_pb2 import WidgetState

from tests.random_use import inputs


def gesture(node, random, frame):
    """One way to work this element or block, or None if there is none. `frame` is the data that is open."""
    if (work := _WORK.get(node.type)) is None or getattr(node.proto, "disabled", False):
        return None
    state = work(node, random, frame)
    return state if state is not None and state.id else None


def _state(node, **value):
    return WidgetState(id=node.proto.id, **value)


def _options(node, random, frame):
    typed = node.proto.accept_new_options and random.random() < 0.3
    return [inputs.text(random, frame, inputs.NEW_OPTIONS).strip() or "0"] if typed else node.proto.options


def _select(node, random, frame):
    if not node.proto.HasField("default") and random.random() < 0.15:  # only then can it be cleared
        return _state(node)
    options = _options(node, random, frame)
    return _state(node, string_value=random.choice(options)) if options else None


def _several(node, random, frame):
    proto, options = node.proto, _options(node, random, frame)
    chosen = list(proto.raw_values) if proto.set_value else [proto.options[at] for at in proto.default]
    for option in random.sample(list(options), min(len(options), random.choice([1, 1, 2]))):
        chosen.remove(option) if option in chosen else chosen.append(option)
    chosen = [] if random.random() < 0.05 else chosen[: proto.max_selections or None]
    return _state(node, string_array_value={"data": chosen})


def _segment(node, random, frame):
    cleared = not node.proto.required and random.random() < 0.2
    chosen = [] if cleared else [random.choice(node.proto.options).content]
    return _state(node, string_array_value={"data": chosen})


def _number(node, random, frame):
    proto, cells = node.proto, frame.select_dtypes("number").head(50).stack().dropna().tolist()
    if not proto.HasField("default") and random.random() < 0.15:
        return _state(node)
    value = random.choice([0, 1, 2, 3, -1, 40, 1e6, *random.sample(cells, min(len(cells), 7))])
    value = min(max(value, proto.min if proto.has_min else -1e300), proto.max if proto.has_max else 1e300)
    return _state(node, double_value=int(value) if proto.data_type == proto.INT else value)


def _slide(node, random, frame):
    proto = node.proto
    steps = round((proto.max - proto.min) / proto.step)
    place = proto.min + proto.step * random.choice([0, steps, random.randint(0, steps)])
    return _state(node, double_array_value={"data": [min(place, proto.max)]})


def _day(node, random, frame):
    day = (date(2019, 12, 1) + timedelta(random.randrange(200))).isoformat()
    return _state(node, string_array_value={"data": [day + "T12:30" * (node.type == "date_time_input")]})


def _type(node, random, frame):
    if node.proto.form_id:
        return _state(node, string_value=inputs.file(random)[1].decode(errors="replace"))
    if (node.key or "").startswith("value-"):
        return _state(
            node, string_value=random.choice(["0", "-1", "2,5", "40", "1e6", "1,500", "inf", "x", ""])
        )
    if (node.key or "").startswith("step-"):
        if "-text" not in node.key:
            return _state(node, string_value=random.choice(["made", "dose", "2; 5", "3", "a `b`", ""]))
        return _state(node, string_value=inputs.text(random, frame, inputs.EXPRESSIONS))
    templates = inputs.HYPOTHESES if node.type == "text_area" else inputs.FORMULAS
    return _state(node, string_value=inputs.text(random, frame, templates))


def _tab(node, random, frame):
    label = random.choice([tab.label for tab in node.children.values()])
    return WidgetState(id=node.proto.tab_container.id, string_value=label)


def _table(node, random, frame):
    proto, table = node.proto, node.value
    if table.empty:
        return None
    rows = random.sample(range(len(table)), random.randint(1, min(len(table), 3)))
    if proto.editing_mode:  # a step's table of levels
        column = random.choice(list(table.columns[2:]))
        values = ["other", " ", None] if column == "Becomes" else [0, 1, -2.5, None]
        edits = {row: {column: random.choice(values)} for row in rows}
        edited = {"edited_rows": edits, "added_rows": [], "deleted_rows": []}
        return _state(node, string_value=json.dumps(edited))
    if proto.button_click_widgets:
        button = random.choice(sorted(proto.button_click_widgets.values()))
        return WidgetState(
            id=button, string_trigger_value={"data": json.dumps({"row": rows[0], "label": ""})}
        )
    if not proto.selection_mode:
        return None
    by_cell = proto.SINGLE_CELL in proto.selection_mode
    picked = {"cells": [[rows[0], table.columns[0]]]} if by_cell else {"rows": rows}
    selection = {"rows": [], "columns": [], "cells": []} | picked
    return _state(node, string_value=json.dumps({"selection": selection}))


def _component(node, random, frame):
    if node.proto.component_name == "lab_stage":
        return _drag(node, random)
    if node.key in ("lineup", "lineup-narrow"):
        return _event(node, "click", {"point": random.randrange(20)})
    if node.proto.component_name != "linked_plots" or node.key.startswith("linked-marks"):
        return None
    rows = random.sample(frame.index.tolist(), min(len(frame), random.choice([1, 1, 2, 5, 40])))
    how = random.choice(["replace", "replace", "add", "remove"])
    return _event(node, "picks", [{"how": how, "rows": rows, "stamp": str(rows)}])


def _event(node, name, value):
    events = json.dumps([{"event": name, "value": value}])
    return WidgetState(id=_make_trigger_id(node.proto.id, "events"), json_trigger_value=events)


def _drag(node, random):
    data = json.loads(node.proto.json or node.proto.mixed.json)
    if not (places := data.get("handles", {}).get("places")):
        return None
    moved = random.randrange(len(places))
    places[moved] = [value * random.uniform(0.5, 1.5) for value in random.choice(places)]
    move = {"places": places, "focus": moved, "released": True, "turn": data["turn"] + 1}
    move["origins"] = data["handles"].get("origins") or list(range(len(places)))
    return _state(node, json_value=json.dumps({"moved": move}))


_WORK = {
    "button": lambda node, *_: _state(node, trigger_value=True),
    "toggle": lambda node, *_: _state(node, bool_value=not node.value),
    "checkbox": lambda node, *_: _state(node, bool_value=not node.value),
    "radio": lambda node, random, _: _state(node, string_value=random.choice(node.proto.options)),
    "select_slider": lambda node, random, _: _state(
        node, string_array_value={"data": [random.choice(node.proto.options)]}
    ),
    "expander": lambda node, *_: _state(node, bool_value=not node.proto.expanded),
    "popover": lambda node, *_: WidgetState(id=node.proto.popover.id, bool_value=not node.proto.popover.open),
    "dialog": lambda node, *_: WidgetState(id=node.proto.dialog.id, trigger_value=True),
    "selectbox": _select,
    "multiselect": _several,
    "button_group": _segment,
    "number_input": _number,
    "slider": _slide,
    "date_input": _day,
    "date_time_input": _day,
    "text_input": _type,
    "text_area": _type,
    "tab_container": _tab,
    "dataframe": _table,
    "bidi_component": _component,
}
