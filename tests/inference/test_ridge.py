"""Ridge, against scikit-learn's stored answers and against the normal equations."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import regress
from regress.cli import main
from regress.inference.selection.cross_validation import assign_folds
from tests.support import DATA, EXAMPLES, example_frame, needs

SPECTRA = pd.read_csv(DATA / "tecator.csv")
CARS = example_frame("mtcars")
FORMULA = "mpg ~ wt * hp + I(wt^2) + disp + factor(cyl)"


@pytest.mark.parametrize("rows", [60, 172])
def test_agrees_with_ridge_cv_with_more_columns_than_rows_and_fewer(rows):
    theirs = json.loads((DATA / "tecator_ridge.json").read_text())[str(rows)]
    fit = regress.fit(SPECTRA[:rows], "fat ~ .", method="ridge")
    assert fit.statistics.penalty == pytest.approx(theirs["penalty"]) == fit.trace["loo_rmse"].idxmin()
    assert fit.statistics.loo_rmse == pytest.approx(theirs["loo_rmse"])
    assert fit.predict(SPECTRA[172:])["fitted"].tolist() == pytest.approx(theirs["predictions"], abs=1e-4)
    assert fit.crosscheck().agrees
    assert fit.check(SPECTRA[172:]).coverage > 0.85


@pytest.mark.parametrize("scaling", ["none", "zscore"])
def test_held_out_errors_are_those_of_real_refits(scaling):
    fit = regress.fit(CARS, FORMULA, method="ridge", weights="qsec", scaling=scaling)
    x, y, w = fit.design.matrix({}), fit.design.response, fit.design.weights
    penalty = fit.statistics.penalty * np.diag(np.diag(np.cov(x.T, aweights=w, ddof=0)))

    def error(folds):
        errors = np.empty(len(y))
        for fold in np.unique(folds):
            kept = x.T * w * (folds != fold)
            errors[folds == fold] = (y - x @ np.linalg.solve(kept @ x + penalty, kept @ y))[folds == fold]
        return np.average(errors**2, weights=w) ** 0.5

    compared = regress.compare(fit, fit.refit(method="ls"))
    assert compared.table["loo_rmse"].iloc[0] == pytest.approx(error(np.arange(len(y))))
    assert compared.table["kfold_rmse"].iloc[0] == pytest.approx(error(assign_folds([fit], 10, 0)[0]))
    assert compared.tests.empty
    assert fit.crosscheck().agrees


def test_twin_and_constant_columns():
    fit = regress.fit(CARS.assign(twin=CARS["wt"], one=1.0), "mpg ~ wt + twin + one", method="ridge")
    _, weight, twin, constant = fit.coefficients["estimate"]
    assert weight == pytest.approx(twin)
    assert constant == pytest.approx(0, abs=1e-12)


def test_nothing_gets_a_p_value_and_what_cannot_be_done_says_why():
    fit = regress.fit(CARS, FORMULA, method="ridge")
    assert fit.coefficients.loc[:, "std_error":"conf_high"].isna().all(axis=None)
    assert "Std. error" not in fit.summary() + fit._repr_html_()
    for analysis in (fit.anova, fit.bootstrap, lambda: fit.test("wt = 0"), lambda: regress.robustness(fit)):
        with pytest.raises(regress.RegressError, match="no standard errors"):
            analysis()
    for changes in (
        {"errors": "HC3"},
        {"formula": "mpg ~ 0 + wt"},
        {"formula": "am ~ wt", "family": "binomial"},
    ):
        with pytest.raises(regress.RegressError, match=r"[Rr]idge"):
            fit.refit(**changes)
    with pytest.raises(regress.RegressError, match="or ridge"):
        regress.fit(SPECTRA[:60], "fat ~ .")


@pytest.mark.parametrize("suffix", [".py", pytest.param(".R", marks=needs("Rscript"))])
def test_scripts_repeat_it(suffix, tmp_path):
    script = tmp_path / f"ridge{suffix}"
    words = ["fit", str(EXAMPLES / "mtcars.csv"), FORMULA, "--method", "ridge", "--weights", "qsec"]
    assert main([*words, "--script", str(script)]) == 0
    program = sys.executable if suffix == ".py" else "Rscript"
    lines = subprocess.check_output([program, script], text=True, cwd=tmp_path).splitlines()
    ours = regress.fit(CARS, FORMULA, method="ridge", weights="qsec").coefficients["estimate"]
    assert [float(line.split()[-1]) for line in lines[1:-1]] == pytest.approx(ours.tolist())


def test_every_export_of_a_wide_fit(tmp_path, capsys):
    SPECTRA[:40].to_csv(data := tmp_path / "wide.csv", index=False)
    files = {"report": "a.html", "workbook": "a.xlsx", "table": "a.md", "paper": "b.md", "csv": "sheets"}
    flags = [word for kind, name in files.items() for word in (f"--{kind}", str(tmp_path / name))]
    assert main(["fit", str(data), "fat ~ .", "--method", "ridge", "--json", *flags]) == 0
    assert {row["p_value"] for row in json.loads(capsys.readouterr().out)["coefficients"]} == {None}
    assert "Ridge trace" in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert "ridge regression" in (tmp_path / "b.md").read_text(encoding="utf-8")
