import io
import shutil
import subprocess
import zipfile
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest
from markdown_it import MarkdownIt

from regress import Fit, RegressError, Table, export, read_table
from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.export import typeset, workbook
from tests.export.samples import AWKWARD_FITS, MARKUP, fitted, marked_up, pitfall
from tests.support import EXAMPLES, needs


def own_file(path):
    shutil.copy(EXAMPLES / "duncan.csv", path)
    return fitted(Analysis(read_table(path), Spec("prestige ~ income")))


@pytest.mark.parametrize(
    ("own", "kind", "target"),
    [
        ("a.csv", "table", "a.csv"),
        ("a.csv", "table", "new/../a.csv"),
        ("a.csv", "table", "link.csv"),
        ("observations.csv", "csv", "."),
    ],
)
def test_the_input_is_never_overwritten(own, kind, target, tmp_path):
    analysis, fit = own_file(tmp_path / own)
    (tmp_path / "link.csv").hardlink_to(tmp_path / own)
    with pytest.raises(RegressError, match="overwrite your data"):
        export.write(analysis, fit, kind, tmp_path / target, protect=[tmp_path / own])
    assert (tmp_path / own).read_bytes() == (EXAMPLES / "duncan.csv").read_bytes()
    assert {path.name for path in tmp_path.iterdir()} == {own, "link.csv"}


@pytest.mark.parametrize(
    ("kind", "target", "message"),
    [
        ("script", "a.jl", "`.py` or `.R`"),
        ("plots", "a.csv", "is a file"),
        ("table", "a.csv/b.md", "cannot be written"),
        ("reprot", "a.html", "did you mean `report`"),
    ],
)
def test_a_bad_target_is_refused(kind, target, message, tmp_path):
    with pytest.raises(RegressError, match=message):
        export.write(*own_file(tmp_path / "a.csv"), kind, tmp_path / target)


@pytest.mark.parametrize(("name", "formula"), AWKWARD_FITS)
def test_awkward_fits_export_in_every_form(name, formula, tmp_path):
    analysis, fit = pitfall(name, formula)
    targets = {"a.html": "report", "a.xlsx": "workbook", "a.md": "table", "a.tex": "table", "new/csv": "csv"}
    files = [
        file for name, kind in targets.items() for file in export.write(analysis, fit, kind, tmp_path / name)
    ]
    assert len(files) == 8 and all(file.stat().st_size for file in files)
    assert "nan" not in (tmp_path / "a.md").read_text(encoding="utf-8")


def test_diagnostics_land_on_their_own_rows():
    analysis, fit = pitfall("missing_row_identity", "y ~ x", excluded=(1,))
    files = export.build(analysis, fit, "csv", "")
    rows = pd.read_csv(io.BytesIO(files["observations.csv"]), index_col="row")
    assert rows.std_residual.idxmax() == 11
    assert rows.index[rows.fitted.isna()].tolist() == rows.left_out.dropna().index.tolist() == [1, 2, 4, 6]
    assert rows.left_out[1] == "excluded by you"
    pd.testing.assert_series_equal(
        (rows.fitted + rows.residual).dropna(), rows.y[fit.design.index], check_names=False
    )
    coefficients = pd.read_csv(io.BytesIO(files["coefficients.csv"]), index_col="term")
    pd.testing.assert_frame_equal(
        coefficients.drop(columns="in_doubt"), fit.coefficients, check_exact=True, check_names=False
    )


def test_a_column_of_the_users_keeps_its_name_beside_ours():
    frame = open_example("trees").table.frame.rename(columns={"height": "residual", "diameter": "row"})
    analysis, fit = fitted(Analysis(Table(frame), Spec("volume ~ row")))
    rows = pd.read_csv(io.BytesIO(export.build(analysis, fit, "csv", "")["observations.csv"]))
    assert rows.residual.tolist() == frame.residual.tolist() and rows.row_.tolist() == frame.index.tolist()
    assert rows.residual_.tolist() == fit.residuals.tolist()


def test_the_workbook_holds_numbers_as_numbers_and_text_as_text():
    analysis, fit = marked_up()
    content = workbook.workbook(analysis, fit)
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert book.sheetnames == ["Coefficients", "Statistics", "VIF", "Findings", "Data", "About"]
    assert {cell.data_type for sheet in book for row in sheet.rows for cell in row} == {"s", "n"}
    assert not any(
        b"hyperlink" in zipfile.ZipFile(io.BytesIO(content)).read(f"xl/worksheets/sheet{k}.xml")
        for k in range(1, 7)
    )
    header, *rows = book["Data"].values
    assert list(header[1:8]) == MARKUP and [row[8] for row in rows[:7]] == MARKUP
    estimates = [row[1] for row in book["Coefficients"].values][1:]
    assert estimates == pytest.approx(fit.coefficients.estimate.tolist(), rel=1e-15)


def test_the_workbook_keeps_dates_infinities_and_long_numbers():
    frame = open_example("trees").table.frame.assign(
        day=pd.Timestamp("2020-02-29"), old=pd.Timestamp("1850-01-01"), far=float("inf"), serial=10**17 + 1
    )
    content = workbook.workbook(*fitted(Analysis(Table(frame), Spec("volume ~ height"))))
    first = list(openpyxl.load_workbook(io.BytesIO(content))["Data"].values)[1]
    assert first[4:8] == (pd.Timestamp("2020-02-29"), "1850-01-01", "inf", "100000000000000001")


def test_data_too_large_for_a_sheet_is_said_so(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 10)
    book = openpyxl.load_workbook(io.BytesIO(workbook.workbook(*fitted(open_example("duncan")))))
    assert "CSV" in book["Data"]["A2"].value and book["Coefficients"].max_row == 4


def test_markdown_renders_names_as_they_are():
    _, fit = marked_up()
    tokens = MarkdownIt().enable("table").parse(typeset.markdown(fit))
    cells = [token.children for token in tokens if token.type == "inline"]
    assert {child.type for children in cells for child in children} == {"text"}
    assert [children[0].content for children in cells[7:-1:7]] == list(fit.coefficients.index)


def test_latex_escapes_names_and_sets_numbers_as_mathematics():
    text = typeset.latex(marked_up()[1])
    assert r"\textbackslash{}input\{x\} 5\% \& \$a\_b\$ \textasciicircum{}\textasciicircum{}5c & $" in text
    assert "\n[" not in text and "\\input" not in text
    _, fit = pitfall("tiny_scale", "y ~ .")
    assert r"\times 10^{" in typeset.latex(fit)


@needs("pdflatex")
def test_the_latex_tables_compile(tmp_path):
    analysis, fit = marked_up()
    latin = analysis.table.frame.replace("价格", "Größe", regex=True).rename(columns={MARKUP[6]: "Größe"})
    formula = fit.spec.formula.replace(MARKUP[6], "Größe")
    duncan = open_example("duncan").table.frame
    fits = [
        Fit(latin, replace(fit.spec, formula=formula)),
        pitfall("tiny_scale", "y ~ .")[1],
        *(pitfall(*case)[1] for case in AWKWARD_FITS),
        Fit(duncan, Spec("log(prestige) ~ poly(income, 2) * type", "zscore", "education", "HC3")),
        Fit(
            duncan.rename(columns={"income": "dose_µg/m³ β ≥ −5 °C"}),
            Spec("prestige ~ `dose_µg/m³ β ≥ −5 °C`"),
        ),
    ]
    tables = "\\clearpage\n".join(map(typeset.latex, fits))
    document = rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{tables}\end{{document}}"
    (tmp_path / "tables.tex").write_text(document, encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "tables.tex"]
    done = subprocess.run(
        command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False
    )
    assert done.returncode == 0, done.stdout[-800:]
    assert f"({len(fits)} pages" in done.stdout


@pytest.mark.filterwarnings("error")
def test_a_table_of_many_columns_is_exported_without_a_warning():
    frame = open_example("trees").table.frame
    wide = pd.concat([frame, *(frame.height.rename(f"copy {k}") + k for k in range(120))], axis=1)
    analysis, fit = fitted(Analysis(read_table(wide.to_csv(index=False).encode()), Spec("volume ~ height")))
    assert b"copy 119" in export.build(analysis, fit, "csv", "")["observations.csv"]
