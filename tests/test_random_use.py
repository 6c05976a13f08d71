"""Clicks at random, swapping data, models and pages: no exception and no stale number.

For a long run: REGRESS_RANDOM_STEPS=1000 REGRESS_RANDOM_SEEDS=10,11,12 pytest tests/test_random_use.py
"""

import json
import os
from contextlib import contextmanager
from typing import get_args

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates

from regress.examples import open_example
from regress.server import stores
from regress.tables.editing.step import StepKind
from regress.ui import identity
from regress.ui.diagnostics import mending, remedies
from tests.random_use import inputs
from tests.random_use.user import User
from tests.support import app_test, click, faultless

STEPS = int(os.environ.get("REGRESS_RANDOM_STEPS", "50"))
SEEDS = [int(seed) for seed in os.environ.get("REGRESS_RANDOM_SEEDS", "1,2").split(",")]
OPENED = {
    "steps": {"data-tab": "Prepare"},
    "changes": {"predict-tabs": "Upload new rows"},
    "paper": {"compare-tabs": "Table for a paper"},
    "gaps": {remedies.OPEN: (inputs.STARTS["gaps"][1], "missing")},
    "to mend": {mending.OPEN: inputs.STARTS["to mend"][1]},
}


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_meets_no_fault_and_no_stale_number(seed, caplog):
    user = User(seed)
    with watching(caplog, user):
        for _ in range(STEPS):
            user.step()
    assert len(user.worked) >= min(STEPS // 4, 50)


@pytest.mark.parametrize("name", inputs.STARTS)
def test_nor_does_it_on_each_kind_of_model(name, caplog):
    user = User(SEEDS[0], *inputs.start(name))
    for key, value in OPENED.get(name, {}).items():
        user.test.session_state[key] = value
    faultless(user.test.run())
    with watching(caplog, user):
        for step in range(STEPS // 5):
            user.step(roams=step > STEPS // 8)


def test_nor_do_the_forms_of_the_steps(caplog):
    user, added = User(SEEDS[0], analysis=(analysis := inputs.start("to mend")[1])), set()
    user.only, visit = "^(add-)?step-(?!kind)", user.test.session_state["visit"]
    user.test.session_state["data-tab"] = "Prepare"
    with watching(caplog, user):
        for kind in get_args(StepKind):
            visit.analysis, visit.picks["step-kind"] = analysis, kind
            faultless(user.test._run())
            for _ in range(STEPS // 6):
                if visit.analysis is analysis:
                    user.step(roams=False)
            added |= {step.kind for step in visit.analysis.spec.preparation.steps}
    assert len(added) >= 4


@pytest.mark.parametrize(
    ("page", "query"),
    [
        ("learn", {"lab": "read-the-plots", "scene": "quiz"}),
        ("lineup", {}),
        ("diagnostics", {"plots-first": "1"}),
    ],
)
def test_nor_does_a_class_that_votes(page, query, caplog, monkeypatch):
    def as_visitor(name):
        monkeypatch.setattr(identity, "_cookie", lambda _: (f"{name} on {page}",))
        monkeypatch.setattr(identity, "is_member", lambda: name == "teacher")

    monkeypatch.setattr("regress.server.address.is_shared", lambda: True)
    as_visitor("teacher")
    teacher = User(SEEDS[0], analysis=inputs.start("to mend")[1])
    teacher.go(page, query | {"present": "1"})
    click(teacher.test, "Invite")
    if page != "learn":
        click(teacher.test, "Share the data")
    room = stores.rooms().by_owner(identity.owners()[0])
    as_visitor("student")
    student = User(SEEDS[0])
    student.story = teacher.story
    student.go("class", {"room": room.key})
    assert student.test.button(f"vote-{room.subject}").disabled
    with watching(caplog, teacher):
        for step in range(STEPS // 5):
            name, user = ("teacher", teacher) if step % 4 == 3 else ("student", student)
            as_visitor(name)
            teacher.story.append(f"({name})")
            faultless(user.test._run())  # as the page's timer does when the room has changed
            user.step(roams=False)


@contextmanager
def watching(caplog, user):
    try:
        yield
    finally:
        print(*user.story, sep="\n")  # pytest shows it on a failure
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []


def send(test, widget, **value):
    return faultless(test._run(WidgetStates(widgets=[WidgetState(id=widget, **value)])))


def test_a_late_tick_beyond_the_end_of_the_new_list_selects_nothing():
    test = app_test("diagnostics", open_example("duncan"))
    table = test.dataframe("unusual")
    ticks = {"rows": [len(table.value)], "columns": [], "cells": []}
    send(test, table.proto.id, string_value=json.dumps({"selection": ticks}))
    assert not len(test.session_state["linked"].rows)


def test_a_late_click_that_names_a_choice_no_longer_on_offer_keeps_the_rest():
    test = app_test("model", open_example("mtcars"))
    late = {"data": ["wt × qsec", "wt × hp"]}
    send(test, test.multiselect("interactions").id, string_array_value=late)
    send(test, test.selectbox("response-form").id, string_value="log(qsec)")
    assert test.session_state["visit"].analysis.spec.formula == "mpg ~ wt + hp + wt:hp"


def test_a_late_click_on_an_earlier_search_adopts_the_model_that_was_clicked():
    test = app_test("compare", open_example("mtcars"))
    send(test, test.get("tab_container")[0].proto.tab_container.id, string_value="Search for a model")
    earlier = test.dataframe[0]
    send(test, test.multiselect("candidates").id, string_array_value={"data": ["wt", "hp"]})
    click = {"data": json.dumps({"row": 5, "label": "Use"})}
    send(test, earlier.proto.button_click_widgets["Use"], string_trigger_value=click)
    assert test.session_state["visit"].analysis.spec.formula == f"mpg ~ {earlier.value['Terms'].iloc[5]}"
