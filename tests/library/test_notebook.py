"""Regress in a notebook: displays, other kinds of table and fit, project files, and code to copy."""

from dataclasses import replace

import nbformat
import numpy as np
import polars
import pyarrow as pa
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from nbclient import NotebookClient

import regress
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.export.library_code import library_code
from regress.store import read_project
from regress.tables import Filter, Preparation, Step
from tests.support import EXAMPLES, ROOT, example_frame

DUNCAN = example_frame("duncan")
NAMED = DUNCAN.set_index("occupation")
CELLS = [
    f"import regress\nframe = regress.read_table({str(EXAMPLES / 'duncan.csv')!r}).frame",
    "fit = regress.fit(frame.rename(columns={'income': '<b>$x$'}), 'prestige ~ `<b>$x$` + education')\nfit",
    "regress.diagnose(fit)",
    "regress.compare(fit, fit.refit(formula='prestige ~ education'))",
    "fit.summary()",
    "fit.plot()",
]


def test_a_real_notebook_shows_each_result():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in CELLS])
    NotebookClient(
        notebook, timeout=600, startup_timeout=300, resources={"metadata": {"path": ROOT}}
    ).execute()
    fit, findings, comparison, summary, plot = (cell.outputs[-1]["data"] for cell in notebook.cells[1:])
    assert "0.5987" in fit["text/html"] and "&lt;b&gt;$x$" in fit["text/html"]  # R's slope
    assert not any("<b>$x$" in shown["text/html"] for shown in (fit, findings, comparison))
    assert "Can it be trusted?" in findings["text/html"] and "Finding(" not in findings["text/plain"]
    assert "A is best" in comparison["text/html"]
    assert summary["text/plain"].startswith("prestige ~") and "\nFindings\n" in summary["text/plain"]
    assert {trace["xaxis"] for trace in plot["application/vnd.plotly.v1+json"]["data"]} == {
        "x",
        "x2",
        "x3",
        "x4",
    }


def as_polars(frame):
    return polars.from_pandas(frame).with_columns(polars.col("type").cast(polars.Categorical))


@pytest.mark.parametrize("convert", [as_polars, pa.Table.from_pandas])
def test_polars_and_arrow_tables(convert):
    frame = DUNCAN.astype({"type": str, "occupation": str}).reset_index(drop=True)
    expected, fit = (regress.fit(data, "prestige ~ income + type") for data in (frame, convert(frame)))
    assert fit.coefficients.equals(expected.coefficients)
    assert fit.predict(convert(frame)).fitted.to_numpy() == pytest.approx(expected.fitted)


COUNTS = DUNCAN.assign(
    high=(DUNCAN.prestige > 50) * 1, group=np.arange(45) // 3, type=DUNCAN.type.astype(str)
)
RESULTS = {
    "formula": lambda: smf.ols("prestige ~ np.log(income) + C(type)", COUNTS).fit(cov_type="HC3"),
    "patsy's own terms": lambda: smf.ols("prestige ~ bs(income, 3) + C(type, Sum)", COUNTS).fit(),
    "arrays": lambda: sm.OLS(COUNTS.prestige.values, sm.add_constant(COUNTS[["income"]].values)).fit(),
    "weights and clusters": lambda: smf.wls("prestige ~ 0 + income", COUNTS, weights=COUNTS.education).fit(
        cov_type="cluster", cov_kwds={"groups": COUNTS.group}
    ),
    "logistic": lambda: smf.glm("high ~ income", COUNTS, family=sm.families.Binomial()).fit(),
    "exposure": lambda: smf.glm(
        "income ~ type", COUNTS, family=sm.families.Poisson(), exposure=COUNTS.education
    ).fit(),
}


@pytest.mark.parametrize("case", RESULTS)
def test_a_statsmodels_result_is_refitted_with_its_own_errors(case):
    result = RESULTS[case]()
    findings = regress.diagnose(result)
    assert "linearity" in [finding.check for finding in findings]
    assert sorted(findings.fit.coefficients.std_error) == pytest.approx(sorted(result.bse), rel=1e-4)
    assert (case == "formula") == ("log(income)" in findings.fit.design.names)


def test_a_result_that_we_cannot_reproduce_is_refused():
    with pytest.raises(regress.RegressError, match="other coefficients"):
        regress.diagnose(smf.glm("high ~ income", COUNTS, family=sm.families.Binomial()).fit(maxiter=1))
    with pytest.raises(regress.RegressError, match="OLS or WLS"):
        regress.diagnose(smf.probit("high ~ income", COUNTS).fit(disp=0))


@pytest.mark.parametrize(
    "frame", [DUNCAN, NAMED, DUNCAN.set_index(["type", "occupation"]), DUNCAN.reset_index()]
)
def test_a_saved_fit_comes_back_on_its_own_index(frame, tmp_path):
    fit = regress.fit(frame, "prestige ~ income", errors="HC3", exclude=[frame.index[5]])
    fit.save(tmp_path / "model.regress")
    again = regress.load(tmp_path / "model.regress")
    assert again.spec == fit.spec and again.coefficients.equals(fit.coefficients)
    assert again.observations.index.tolist() == fit.observations.index.tolist()
    assert read_project((tmp_path / "model.regress").read_bytes()).spec.excluded == (6,)


@pytest.mark.parametrize("cells", [[1, "a", 2.0], [[1], [2, 3], []]])
def test_a_save_that_fails_says_why_and_keeps_the_older_file(cells, tmp_path):
    (path := tmp_path / "model.regress").write_text("older")
    with pytest.raises(regress.RegressError, match="cannot be saved"):
        regress.fit(DUNCAN.assign(odd=cells * 15), "prestige ~ income").save(path)
    assert path.read_text() == "older"


@pytest.mark.parametrize("as_example", [True, False])
def test_copy_as_python_fits_the_same_model(as_example, monkeypatch):
    steps = (Step("compute", name='it\'s "rich"', expression="income > 50"),)
    spec = Spec(
        'prestige ~ `it\'s "rich"` + type',
        errors="HC3",
        references=(("type", "wc"),),
        excluded=(6,),
        preparation=Preparation(filters=(Filter("income", ">", (10.0,)),), steps=steps),
    )
    table = regress.read_table(EXAMPLES / "duncan.csv", separator=",")
    analysis = replace(open_example("duncan"), spec=spec) if as_example else Analysis(table, spec)
    monkeypatch.chdir(EXAMPLES)
    exec(library_code(analysis), names := {})
    assert names["fit"].spec == spec and names["fit"].data.equals(table.frame)
