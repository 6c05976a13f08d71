"""The scripts, report and cross-check of robust fits."""

import pytest

from regress import Fit, export, read_table
from regress.analysis import Analysis
from regress.design.spec import Spec
from tests.export.scripts import assert_same_table, in_both_languages, run_all, write_both
from tests.support import DATA

CASES = {
    "plain": ("starsCYG", Spec("log.light ~ log.Te", method="robust")),
    "levels": ("education", Spec("Y ~ X2 + factor(Region) + I(2 * X2)", method="robust", errors="HC3")),
    "weighted": ("education", Spec("Y ~ X2 + X3", "zscore", "X1", method="robust")),
    "clustered": ("education", Spec("Y ~ X2 + X3", weights="X1", method="robust", cluster="Region")),
}


def fitted(case):
    name, spec = CASES[case]
    analysis = Analysis(read_table(DATA / "robust" / f"{name}.csv"), spec)
    return analysis, Fit(analysis.table.frame, spec)


@in_both_languages
def test_scripts_give_our_table(name, tmp_path_factory):
    written = {case: write_both(fitted(case)[0], tmp_path_factory.mktemp("script")) for case in CASES}
    answers = run_all(name, written, drawn=["plain"])
    for case, (_, fit) in written.items():
        assert_same_table(answers[case], fit, rtol=1e-5, errors_rtol=1e-5)


@pytest.mark.parametrize("case", CASES)
def test_statsmodels_agrees_and_says_what_it_could_not_check(case):
    check = fitted(case)[1].crosscheck()
    assert check.agrees and check.table["difference"].max() < 1e-7 and "S-estimate" in check.summary


def test_the_report_shows_no_statistic_that_a_robust_fit_lacks(tmp_path):
    export.write(*fitted("plain"), "report", tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text(encoding="utf-8").partition("<footer")[0]
    assert "Robust R²" in text and "sets aside 4 rows" in text and "AIC" not in text
