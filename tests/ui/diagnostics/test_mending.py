from dataclasses import replace

import pytest

from regress.examples import open_example
from tests.support import app_test, faultless, spec_of


def text_of(test):
    return " ".join(one.value for one in test.markdown).replace("\\", "")


def test_mend_it_previews_and_is_one_step_of_undo():
    trees = open_example("trees")
    trees = replace(trees, spec=replace(trees.spec, focus="diameter"))
    test = app_test("diagnostics", trees)
    faultless(test.button(key="mend").click().run())
    assert "Take logs of both sides" in text_of(test) and "Then `diameter` is 4.24" in text_of(test)
    assert spec_of(test) == trees.spec
    faultless(test.button(key="apply-mending").click().run())
    assert test.session_state["visit"].past == [trees]
    assert "changed by a remedy" in text_of(test) and "mend" not in [one.key for one in test.button]


@pytest.mark.parametrize("page", ["model", "diagnostics"])
def test_the_question_is_one_control(page):
    test = app_test(page, open_example("trees"))
    for choice, asked in [
        ("The effect of height", ("height", "explain")),
        ("Predictions", (None, "predict")),
    ]:
        faultless(test.selectbox(key="asking").select(choice).run())
        assert (spec_of(test).focus, spec_of(test).purpose) == asked


def test_the_focus_and_the_record_end_with_what_they_are_about():
    trees = open_example("trees")
    test = app_test("model", replace(trees, spec=replace(trees.spec, focus="height", chosen_by="search")))
    faultless(test.text_input(key="formula").set_value("log(volume) ~ diameter").run())
    assert (spec_of(test).focus, spec_of(test).chosen_by) == (None, "search")
    faultless(test.text_input(key="formula").set_value("height ~ diameter").run())
    assert spec_of(test).chosen_by is None
