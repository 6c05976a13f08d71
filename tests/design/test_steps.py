"""The Data page's steps: what each does, and that it does the same to new rows."""

import numpy as np
import pandas as pd
import pytest

import regress
from regress.cli import main
from regress.design.spec import Spec
from regress.design.steps import prepare
from regress.design.steps.offers import offers, scale_scores
from regress.store.specs import from_fields, to_fields
from regress.tables import Preparation
from regress.tables.editing.step import Step
from tests.support import PITFALLS, example_frame

DUNCAN = example_frame("duncan")


def with_steps(frame, formula, *steps, **preparation):
    return regress.Fit(frame, Spec(formula, preparation=Preparation(steps=steps, **preparation)))


@pytest.mark.parametrize(
    ("file", "formula", "n", "expected"),
    [
        ("likert_text.csv", "satisfied ~ age", 40, [0.326559, 0.0774905]),
        ("label_once_per_group.xlsx", "growth ~ rain + site", 18, [3.255179, 0.7635582, 8.275496, 11.18232]),
    ],
)
def test_the_offered_step_gives_rs_answer(file, formula, n, expected):
    frame = regress.read_table(PITFALLS / "more" / file).frame
    (offer,) = offers(frame)
    fit = with_steps(frame, formula, offer.step)
    assert fit.design.n == n and fit.coefficients.estimate.tolist() == pytest.approx(expected, rel=1e-6)
    assert not list(offers(fit.design.table))


@pytest.mark.parametrize(
    "scores",
    [
        {"Strongly disagree": 1, "Neither agree nor disagree": 3, "Agree": 4, "Strongly agree": 5},
        {"Very dissatisfied": 1, "Somewhat dissatisfied": 2, "Somewhat satisfied": 3, "Don't know": None},
        {"Never": 1, "Sometimes": 3, "ALWAYS": 5},
        {"0 - Never": 0, "2 - Rarely": 2, "7 - Daily": 7},
        {"Poor": 1, "Fair": 2, "Good": 3, "Excellent": 5},
    ],
)
def test_a_scale_is_put_in_order(scores):
    assert list(scale_scores(sorted(scores)).items()) == list(scores.items())


@pytest.mark.parametrize(
    "labels", [["1 - North", "2 - South", "3 - East"], ["agree", "disagree"], ["good", "bad", "ugly"]]
)
def test_other_categories_are_no_scale(labels):
    assert scale_scores(labels) is None


STEPS = (
    Step("recode", ("type",), "type", pairs=(("prof", "prof"), ("bc", "other"), ("wc", "other"))),
    Step("compute", name="rich", expression='income > 50 & type == "prof"'),
    Step("bin", ("education",), "schooling", cuts=(30.0, 80.0)),
)


def test_steps_give_the_model_of_columns_made_by_hand():
    fit = with_steps(DUNCAN, "prestige ~ type + rich + schooling", *STEPS)
    columns = [DUNCAN.type != "prof", (DUNCAN.income > 50) & (DUNCAN.type == "prof")]
    columns += [DUNCAN.education.between(30, 80, "left"), DUNCAN.education >= 80]
    expected = np.linalg.lstsq(np.column_stack([np.ones(45), *columns]), DUNCAN.prestige)[0]
    assert fit.coefficients.estimate.tolist() == pytest.approx(expected)
    assert from_fields(to_fields(fit.spec)) == fit.spec


def test_new_rows_may_hold_a_steps_inputs_or_its_result_in_any_letter_case():
    fit = with_steps(DUNCAN, "prestige ~ type + rich + schooling", *STEPS)
    assert fit.predict(DUNCAN.rename(columns=str.upper)).fitted.to_numpy() == pytest.approx(fit.fitted)
    assert fit.predict(fit.design.table.drop(columns="income")).fitted.to_numpy() == pytest.approx(fit.fitted)
    assert fit.predict(DUNCAN[DUNCAN.type == "bc"].head(1)).fitted.notna().all()
    with pytest.raises(regress.RegressError, match=r"lack.*income"):
        fit.predict(DUNCAN.drop(columns="income"))


def test_an_answer_without_a_score_spoils_only_its_own_prediction_but_stops_a_fit():
    score = Step("score", ("type",), "type", pairs=(("bc", 1.0), ("wc", 2.0), ("prof", 3.0)))
    fit = with_steps(DUNCAN, "prestige ~ type", score)
    predicted = fit.predict(pd.DataFrame({"type": ["wc", "farm", "2"]})).fitted
    assert predicted[0] == predicted[2] and np.isnan(predicted[1])
    with pytest.raises(regress.RegressError, match="no score for `farm`"):
        with_steps(DUNCAN.replace({"type": {"wc": "farm"}}), "prestige ~ type", score)


def test_stacking_and_dropping_duplicates():
    wide = pd.DataFrame({"who": ["a", "b", "a"], "2020": [1.0, 2, 1], "2021": [3.0, None, 3]}, [1, 2, 3])
    steps = (Step("drop_duplicates"), Step("stack", ("2020", "2021"), "sales", key="year"))
    long = prepare(wide, Preparation(steps=steps))
    assert long.index.tolist() == [1, 2, 3, 4]
    assert long.fillna({"sales": -1}).to_numpy().tolist() == [
        ["a", 1, "2020", 1],
        ["a", 1, "2021", 3],
        ["b", 2, "2020", 2],
        ["b", 2, "2021", -1],
    ]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (Step("compute", name="income", expression="income * 2"), "already"),
        (Step("compute", name="new", expression="lag(income)"), "belongs in the model's formula"),
        (Step("compute", name="new", expression="log(income - 7)"), "above zero"),
        (Step("compute", name="new", expression="__import__(os)"), "no function"),
        (Step("compute", name="new", expression='ifelse(income > 1, "a", 2)'), "both be numbers"),
        (Step("recode", ("type",), "type", pairs=(("bc", "wc"), ("wc", "bc"))), "a name of its own"),
        (Step("bin", ("income",), "new", cuts=(5.0, 2.0)), "rising"),
        (Step("stack", ("income", "type"), "value", key="variable"), "one type"),
    ],
)
def test_refusals(step, message):
    with pytest.raises(regress.RegressError, match=message):
        prepare(DUNCAN, Preparation(steps=(step,)))


def test_the_command_line_sets_types_and_missing_codes(tmp_path, capsys):
    (file := tmp_path / "a.csv").write_text("y,zone,x\n1,1,-999\n2,1,3\n4,2,1\n3,2,5\n7,3,2\n6,3,9\n9,3,4\n")
    assert main(["fit", str(file), "y ~ zone + x", "--type", "zone=category", "--missing", "x=-999"]) == 0
    printed = capsys.readouterr().out
    assert "6 of 7 rows" in printed and "zone[3]" in printed
    assert main(["fit", str(file), "y ~ x", "--missing", "x=-99"]) == 1
