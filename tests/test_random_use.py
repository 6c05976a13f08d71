"""Clicks at random, swapping data, models and pages: no exception and no stale number.

For a long run: REGRESS_RANDOM_STEPS=1000 REGRESS_RANDOM_SEEDS=10,11,12 pytest tests/test_random_use.py
"""

import json
import os

import pytest
from streamlit.proto.WidgetStates_pb2 import WidgetState, WidgetStates

from regress.examples import open_example
from tests.random_use.user import User
from tests.support import app_test, faultless

STEPS = int(os.environ.get("REGRESS_RANDOM_STEPS", "50"))
SEEDS = [int(seed) for seed in os.environ.get("REGRESS_RANDOM_SEEDS", "1,2,51").split(",")]


@pytest.mark.parametrize("seed", SEEDS)
def test_random_use_meets_no_fault_and_no_stale_number(seed, caplog):
    user = User(seed)
    try:
        for _ in range(STEPS):
            user.step()
    finally:
        print(*user.story, sep="\n")  # pytest shows it on a failure
    assert [record.getMessage() for record in caplog.records if record.exc_info] == []
    assert len(user.worked) >= min(STEPS // 4, 50)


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
