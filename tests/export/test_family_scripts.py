"""The scripts, files and terminal output of logistic and Poisson fits."""

import pytest

from regress import Fit, export, read_table
from regress.analysis import Analysis
from regress.cli import main
from regress.design.spec import Spec
from tests.export.scripts import assert_same_table, in_both_languages, run_all, write_both
from tests.support import DATA

RATES = "Claims ~ District + Age + offset(log(Holders))"
CASES = {
    "plain": ("bacteria", Spec("y ~ trt + week", family="binomial")),
    "clustered": ("bacteria", Spec("y ~ trt + week", family="binomial", cluster="ID")),
    "HAR": ("menarche", Spec("I(Menarche / Total) ~ Age", family="binomial", weights="Total", errors="HAR")),
    "weighted clusters": (
        "bacteria",
        Spec("y ~ trt", family="binomial", cluster="ID", weights="(week + 1)", weight_type="sampling"),
    ),
    "one treated": ("bacteria", Spec('y ~ week + I(ID == "X07")', family="binomial", cluster="ID")),
    "trials": ("menarche", Spec("I(Menarche / Total) ~ Age", family="binomial", weights="Total")),
    "rates": ("insurance", Spec(RATES, family="poisson", scaling="zscore")),
    "aliased rates": ("insurance", Spec(RATES + " + I(2 * District)", family="poisson")),
    "Firth's rates": ("insurance", Spec(RATES, family="poisson", method="firth", errors="HC0")),
    "separated": ("endometrial", Spec("HG ~ NV + PI + EH", family="binomial")),
    "Firth": ("endometrial", Spec("HG ~ NV + PI + EH", family="binomial", method="firth")),
}


def analysis(case):
    name, spec = CASES[case]
    return Analysis(read_table(DATA / "families" / f"{name}.csv"), spec)


@in_both_languages
def test_scripts_give_our_table(name, tmp_path_factory):
    written = {case: write_both(analysis(case), tmp_path_factory.mktemp("script")) for case in CASES}
    answers = run_all(name, written, drawn=["plain"])
    for case, (_, fit) in written.items():
        assert_same_table(answers[case], fit, errors_rtol=1e-6)


@pytest.mark.parametrize("case", ["rates", "separated"])
def test_the_report_has_ratios_and_calibration_and_nothing_of_least_squares(case, tmp_path):
    own = analysis(case)
    export.write(own, Fit(own.table.frame, own.spec), "report", tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert " ratio</th>" in text and "Calibration" in text and "Adjusted R²" not in text


def test_the_terminal_prints_ratios_and_average_effects(capsys):
    main(["fit", str(DATA / "families" / "bacteria.csv"), "y ~ trt + week", "--family", "binomial"])
    text = capsys.readouterr().out
    assert all(words in text for words in ("logistic regression", "Odds ratio", "Average effect", "Deviance"))
    assert "R-squared" not in text
