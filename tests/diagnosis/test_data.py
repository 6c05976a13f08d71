"""The `data` check. The pitfall files' coefficients are R's, on a clean copy."""

import numpy as np
import pandas as pd
import pytest

import regress
from regress.cli import main
from regress.design.spec import Spec
from regress.tables import Filter, Preparation, duplicated_rows
from regress.tables.editing.step import Step
from tests.diagnosis.cases import by_check, sound
from tests.support import PITFALLS


def pitfall(file, **options):
    return regress.read_table(PITFALLS / "more" / file, **options).frame


def finding(frame, formula, **options):
    return by_check(regress.Fit(frame, Spec(formula, **options))).get("data")


@pytest.mark.parametrize(
    ("file", "formula", "words", "n", "expected"),
    [
        ("missing_codes.csv", "demand ~ TMAX", "`-9999` in `TMAX`", 27, [4.847549, 0.813017]),
        ("duplicated_rows.csv", "y ~ x", "40 rows are exact copies", 20, [3.925, 0.09474577]),
        ("response_on_both_sides.csv", "log(price) ~ size + price", "`price`", 30, [2.010692, 0.128415]),
        ("missing_code_comma.csv", "y ~ temp", "`-99.9` in `temp`", 56, None),
    ],
)
def test_a_pitfall_comes_first_and_its_remedy_gives_rs_answer(file, formula, words, n, expected, capsys):
    frame = pitfall(file)
    first = regress.diagnose(regress.fit(frame, formula))[0]
    assert (first.check, first.level) == ("data", "matters") and words in str(first)
    after = regress.Fit(frame, first.remedies[0].spec)
    assert after.design.n == n and "data" not in by_check(after)
    assert not expected or after.coefficients["estimate"].tolist() == pytest.approx(expected, rel=1e-6)
    assert main(["fit", str(PITFALLS / "more" / file), formula]) == 0
    assert first.remedies[0].label in capsys.readouterr().out


def test_the_command_line_drops_the_copies(capsys):
    assert main(["fit", str(PITFALLS / "more/duplicated_rows.csv"), "y ~ x", "--drop-duplicates"]) == 0
    assert "0.0575723" in capsys.readouterr().out


def test_an_open_reading_travels_with_the_frame_until_it_is_settled():
    found = finding(pitfall("hidden_rows.xlsx").dropna(), "yield ~ nitrogen")
    assert (
        found.level == "matters" and "4 hidden rows" in found.seen and "`keep` or `drop`" in found.consequence
    )
    for choice in ("keep", "drop"):
        assert finding(pitfall("hidden_rows.xlsx", hidden_rows=choice), "yield ~ nitrogen") is None


def test_a_doubt_counts_only_for_a_column_in_use_or_behind_a_step():
    frame = regress.read_table(b"y;x;amount\n1;2;1,234\n3;5;2,100\n2;3;3,456\n6;7;1,900\n4;4;5,250\n").frame
    twice = Preparation(steps=(Step("compute", name="twice", expression="2 * amount"),))
    assert finding(frame, "y ~ x") is None
    assert finding(frame, "y ~ log(amount)").variables == ("amount",)
    assert finding(frame, "y ~ twice", preparation=twice).variables == ("amount",)


def test_a_code_that_is_out_of_use_is_no_finding():
    frame = pitfall("missing_codes.csv")
    above = Preparation(filters=(Filter("TMAX", ">", (-100.0,)),))
    assert finding(frame, "demand ~ TMAX", preparation=above) is None
    assert finding(frame, "demand ~ TMAX", excluded=tuple(frame.index[frame["TMAX"] < -100])) is None


def test_several_faults_make_one_finding_with_a_remedy_for_each():
    frame = pitfall("missing_codes.csv")
    found = finding(pd.concat([frame, frame], ignore_index=True), "demand ~ TMAX")
    assert [remedy.label for remedy in found.remedies] == [
        "Mark `-9999` in `TMAX` as missing",
        "Drop the copies",
    ]


PRICES = sound().assign(p=lambda frame: (1000 * np.exp(frame["y"] / 10)).round())
PRICES = PRICES.assign(euros=(0.9137 * PRICES["p"]).round(), logged=np.log(PRICES["p"]).round(3))
PRICES = PRICES.assign(close=PRICES["p"] + 20 * PRICES["b"].to_numpy()[::-1])


@pytest.mark.parametrize(
    ("formula", "copy"),
    [
        ("p ~ a + euros", "euros"),
        ("log(p) ~ a + euros", "euros"),
        ("p ~ a + logged", "logged"),
        ("p ~ a + I(p / a)", "p"),
        ("p ~ a + diff(p)", "diff(p)"),
        ("p ~ a + share", "share"),
        ("p ~ a + close", None),
        ("p ~ euros", None),
        ("p ~ a + lag(p)", None),
        ("diff(p) ~ lag(p) + lag(diff(p))", None),
        ("I(p - close) ~ close + a", None),
    ],
)
def test_a_copy_of_the_response(formula, copy):
    steps = (Step("compute", name="share", expression="p / a"),)
    found = finding(PRICES, formula, preparation=Preparation(steps=steps))
    assert (found and found.variables) == (copy and (copy,))


def test_rows_that_agree_by_chance_are_no_copies():
    random = np.random.default_rng(0)
    pupil = random.integers(60, size=1_000)
    survey = pd.DataFrame(
        {"class": pupil, "room": pupil * 7, "teacher": -pupil, "score": random.integers(9, size=1_000)}
    )
    assert survey.duplicated().mean() > 0.4 and not len(duplicated_rows(survey))
    assert not len(duplicated_rows(pd.DataFrame({"cells": [[1], [1], [2]], "x": [1, 1, 2]})))
