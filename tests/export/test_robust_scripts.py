"""The scripts, report and cross-check of robust fits."""

import sys

import numpy as np
import pytest

from regress import Fit, export, read_table
from regress.analysis import Analysis
from regress.design.spec import Spec
from tests.export.test_script import RUN_PYTHON, RUN_R, run_all
from tests.support import DATA, needs

CASES = {
    "duncan": ("starsCYG", Spec("log.light ~ log.Te", method="robust")),  # this name is run to its end
    "levels": ("education", Spec("Y ~ X2 + factor(Region) + I(2 * X2)", method="robust", errors="HC3")),
    "weighted": ("education", Spec("Y ~ X2 + X3", "zscore", "X1", method="robust")),
    "clustered": ("education", Spec("Y ~ X2 + X3", weights="X1", method="robust", cluster="Region")),
}


def fitted(case):
    name, spec = CASES[case]
    analysis = Analysis(read_table(DATA / "robust" / f"{name}.csv"), spec)
    return analysis, Fit(analysis.table.frame, spec)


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
        (analysis, fit), folder = fitted(case), tmp_path_factory.mktemp("script")
        written[case] = folder, fit
        export.write(analysis, fit, "script", folder / name)
    for case, answer in run_all(command, name, written, folder / "out").items():
        assert not isinstance(answer, str), (case, answer)
        theirs, ours = np.array(answer[1], dtype=float), written[case][1].coefficients.iloc[:, :6].dropna()
        np.testing.assert_allclose(theirs[~np.isnan(theirs[:, 0])], ours, rtol=1e-5, err_msg=case)


@pytest.mark.parametrize("case", CASES)
def test_statsmodels_agrees_and_says_what_it_could_not_check(case):
    check = fitted(case)[1].crosscheck()
    assert check.agrees and check.table["difference"].max() < 1e-7 and "S-estimate" in check.summary


def test_the_report_shows_no_statistic_that_a_robust_fit_lacks(tmp_path):
    export.write(*fitted("duncan"), "report", tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<footer")[0]
    assert "Robust R²" in text and "sets aside 4 rows" in text and "AIC" not in text
