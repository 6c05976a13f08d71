from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.labs.catalogue import LABS
from regress.labs.theory import STATEMENTS
from regress.tables import read_table
from tests.labs.lessons import SCENES, lesson
from tests.support import EXAMPLES, PITFALLS, app_test, faultless


def opened(analysis=None, **query):
    test = app_test("learn", analysis)
    test.query_params.update(query)
    return faultless(test.run())


def text(test):
    return " ".join(element.value for element in (*test.markdown, *test.caption, *test.info, *test.warning))


def setting(test, key):
    value = test.query_params.get(key)
    return value[0] if isinstance(value, list) else value


def test_every_scene_shows_its_question_formula_and_figure():
    test = opened()
    for name, (lab, scene) in SCENES.items():
        test.query_params.update(lab=lab.name, scene=scene.name)
        faultless(test.run())
        assert test.header[0].value == lab.question
        assert lesson(name).formulas[0] in text(test)
        assert len(test.get("bidi_component")) == 1


def test_the_index_links_to_every_lab_and_explains_a_wrong_name():
    test = opened(lab="influense")
    assert "did you mean `influence`" in test.warning[0].value
    assert {lab.question for lab in LABS.values()} <= {link.proto.label for link in test.get("page_link")}


def test_a_control_writes_the_whole_scene_into_the_address():
    test = opened(lab="sampling", scene="estimates", n="9999", sigma="wide")
    assert (test.slider("lab-n").value, test.slider("lab-sigma").value) == (300, 1.0)
    faultless(test.slider("lab-sigma").set_value(2.0).run())
    faultless(test.button("lab-sample").click().run())
    written = {key: setting(test, key) for key in ("scene", "n", "sigma", "target", "seed")}
    assert written == {"scene": "estimates", "n": "300", "sigma": "2.0", "target": "slope", "seed": "2"}
    assert lesson("sampling/estimates", n=300, sigma=2.0, seed=2).formulas[2] in text(test)


def test_a_preset_replaces_the_dragged_points():
    test = opened(lab="influence", points="0.1_0.1_0.2_0.3_0.3_0.2_0.4_0.6", row="2")
    assert "Point 2 " in text(test)
    faultless(test.radio("lab-preset").set_value("outlier").run())
    assert setting(test, "points") is None
    assert "Point 13 is an outlier" in text(test)


def test_points_that_cannot_be_fitted_leave_a_way_out():
    test = opened(lab="influence", points="0.1_0_0.2_0_0.3_0_0.4_0")
    assert "nothing to explain" in test.warning[0].value
    faultless(next(button for button in test.button if button.label == "Start again").click().run())
    assert not test.warning


def test_my_model_runs_on_the_current_analysis():
    test = opened(open_example("duncan"), lab="sampling", scene="estimates")
    faultless(test.toggle("lab-own").set_value(True).run())
    assert not test.slider
    assert r"c'\beta = 0.599" in text(test)
    faultless(test.selectbox("lab-covariate").set_value(2).run())
    assert r"c'\beta = 0.546" in text(test)
    assert "example=duncan" in test.code[0].value


def test_no_link_on_ones_own_table_holds_more_than_the_settings():
    test = opened(Analysis(read_table(EXAMPLES / "trees.csv"), Spec("volume ~ diameter + height")))
    for lab, scene in (pair for pair in SCENES.values() if pair[1].own_rows):
        test.query_params.clear()
        test.query_params.update(lab=lab.name, scene=scene.name, own="1")
        link = faultless(test.run()).code[0].value
        for label in ("Snap to the minimum", "Delete this point"):
            for button in (button for button in test.button if button.label == label):
                assert faultless(button.click().run()).code[0].value == link
                assert scene.dragged.key not in test.query_params
        assert "neither your data" in text(test)
        assert dict(parse_qsl(urlsplit(link).query)).keys() <= {"lab", "scene", "own", *scene.settings({})}


def test_a_change_of_model_puts_the_points_back():
    duncan = open_example("duncan")
    test = opened(duncan, lab="influence", own="1")
    faultless(next(button for button in test.button if button.label == "Delete this point").click().run())
    assert "44 rows" in text(test)
    test.session_state["visit"].analysis = replace(
        duncan, spec=replace(duncan.spec, formula="prestige ~ income")
    )
    assert "45 rows" in text(faultless(test.run()))


@pytest.mark.parametrize("shared", [False, True])
def test_a_link_that_admits_a_guest_says_so(shared, monkeypatch):
    monkeypatch.setenv("REGRESS_TOKEN", "a-token-for-this-test")
    monkeypatch.setattr("regress.server.address.is_shared", lambda: shared)
    monkeypatch.setattr("regress.ui.identity.is_member", lambda: True)
    test = opened(lab="influence")
    assert ("guest=" in test.code[0].value) is shared
    assert ("as a guest for 30 days" in text(test)) is shared


def test_my_model_without_a_model_says_so_and_carries_on():
    test = opened(lab="sampling", scene="estimates", own="1")
    assert "There is no model yet" in test.info[0].value
    assert len(test.get("bidi_component")) == 1


@pytest.mark.parametrize("labs", [["sampling"], ["sampling", "scaling", "influence", "variation"]])
def test_a_labs_data_opens_without_losing_the_analysis(labs):
    own = Analysis(read_table(PITFALLS / "utf8_bom.csv"), Spec("score ~ hours"))
    test = opened(own)
    for name in labs:
        test.switch_page("pages/learn.py").query_params["lab"] = name
        faultless(test.run().button("lab-open").click().run())
        assert test.session_state["visit"].analysis.table.name == f"{name}-lab.csv"
    faultless(test.switch_page("pages/model.py").run().button("give-back").click().run())
    assert test.session_state["visit"].analysis == own


def test_next_keeps_my_model_on():
    test = opened(open_example("duncan"), lab="influence", own="1")
    following = next(link.proto for link in test.get("page_link") if link.proto.label == "Next")
    assert dict(parse_qsl(following.query_string)) == {"lab": "collinearity", "own": "1"}


def test_a_typed_row_reaches_the_matrices():
    test = opened(lab="by-hand")
    faultless(test.number_input("lab-x5").set_value(6.0).run())
    faultless(test.number_input("lab-y1").set_value(-2.5).run())
    assert setting(test, "rows") == "1_-2.5_2_3_3_5_4_4_6_7"
    assert "16 & 66" in text(test)


def test_homework_is_made_on_the_current_model():
    test = opened(open_example("duncan"))
    test.session_state["lab-homework"] = True
    faultless(test.run()).text_area[0].set_value("Ann\nBo")
    next(button for button in test.button if button.label == "Make the tables").click()
    test.session_state["lab-homework"] = True
    assert "Download 2 tables and the key" in [button.label for button in faultless(test.run()).button]


def test_the_theory_is_stated_in_full():
    test = opened()
    test.session_state["lab-theory"] = True
    shown = text(faultless(test.run()))
    assert all(statement in shown for _, statement in STATEMENTS.values())


def test_a_courses_table_opens_from_the_first_page(monkeypatch):
    week = Analysis(read_table(EXAMPLES / "trees.csv"), Spec("volume ~ height"))
    monkeypatch.setattr("regress.server.settings.current.examples", {"week *1*.csv": week})
    test = faultless(app_test().button("course-0").click().run())
    assert test.session_state["visit"].analysis == week
