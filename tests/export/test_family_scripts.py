"""The scripts, files and terminal output of logistic and Poisson fits."""

import sys

import numpy as np
import pytest

from regress import Fit, export, read_table
from regress.analysis import Analysis
from regress.cli import main
from regress.design.spec import Spec
from tests.export.test_script import RUN_PYTHON, RUN_R, run_all
from tests.support import DATA, needs

RATES = "Claims ~ District + Age + offset(log(Holders))"
CASES = {
    "duncan": ("bacteria", Spec("y ~ trt + week", family="binomial")),  # this name is run to its end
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


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("model.py", [sys.executable, "-c", RUN_PYTHON]),
        pytest.param("model.R", ["Rscript", "-e", RUN_R], marks=needs("Rscript")),
    ],
    ids=["python", "r"],
)
def test_scripts_give_our_table(name, command, tmp_path_factory):
    written = {}
    for case in CASES:
        own, folder = analysis(case), tmp_path_factory.mktemp("script")
        written[case] = folder, Fit(own.table.frame, own.spec)
        export.write(own, written[case][1], "script", folder / name)
    for case, answer in run_all(command, name, written, folder / "out").items():
        assert not isinstance(answer, str), (case, answer)
        theirs, ours = np.array(answer[1], dtype=float), written[case][1].coefficients.iloc[:, :6].dropna()
        np.testing.assert_allclose(theirs[~np.isnan(theirs[:, 0])], ours, rtol=1e-6, err_msg=case)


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
