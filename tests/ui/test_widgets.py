import io
import json
from typing import get_type_hints
from unittest import mock

import pandas as pd

from regress.design.spec import Spec, SpecChanges
from regress.examples import open_example
from tests.support import app_test, faultless


def told(test):
    """The pickers whose value the browser was told to set."""
    return {widget.key for widget in (*test.selectbox, *test.button_group) if widget.proto.set_value}


def test_the_browser_is_told_a_value_only_where_it_does_not_hold_it():
    test = app_test("model", open_example("duncan"))
    assert {"response", "errors", "scaling"} <= told(test)
    assert told(faultless(test.selectbox("errors").select("HC3").run())) == set()
    undo = next(button for button in test.button if button.label == "Undo")
    assert told(faultless(undo.click().run())) == {"errors"}
    assert test.selectbox("errors").value == "classical"
    test.switch_page("pages/share.py").run()
    assert {"response", "errors", "scaling"} <= told(test.switch_page("pages/model.py").run())


def test_a_column_is_as_wide_as_the_current_model_needs():
    def widths(formula):
        faultless(test.text_input("formula").set_value(formula).run())
        return {
            name: column["width"]
            for name, column in json.loads(test.dataframe[0].proto.columns).items()
            if "width" in column
        }

    test = app_test("model", open_example("duncan"))
    short, long = widths("prestige ~ income"), widths("I(prestige * 100000000) ~ income + log(education + 1)")
    assert long["Estimate"] > short["Estimate"] and long["Coefficient"] > short["Coefficient"]
    assert long["VIF"] == short["VIF"] < short["Standardized"]


def test_the_keywords_of_an_edit_are_the_fields_of_a_spec():
    assert get_type_hints(SpecChanges) == get_type_hints(Spec)


def test_a_click_made_before_an_answer_is_drawn_has_its_value_sent_again():
    test = app_test("model", open_example("duncan"))
    faultless(test.selectbox("errors").select("HC3").run())
    faultless(next(button for button in test.button if button.label == "Undo").click().run())
    test.number_input("receipt").set_value(0)  # as a browser reports it that has yet to draw Undo's answer
    assert told(faultless(test.selectbox("errors").select("HC1").run())) == {"errors"}
    assert told(faultless(test.selectbox("errors").select("HC2").run())) == set()


def test_a_download_is_made_from_what_was_typed_with_the_press():
    test = app_test("predict", open_example("duncan"))
    test.text_input[0].set_value("77")
    with mock.patch("streamlit.download_button") as offered:
        faultless(test.button("download-predictions.csv").click().run())
    assert pd.read_csv(io.BytesIO(offered.call_args.args[1]()))["income"].tolist() == [77]


def test_a_choice_for_a_table_that_has_since_gone_is_dropped():
    test, other = app_test("data", open_example("longley")), open_example("duncan")
    test.session_state["visit"].analysis = other
    faultless(test.button_group("data-type").set_value("category").run())
    assert test.session_state["visit"].analysis == other
