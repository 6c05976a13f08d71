"""The table for a paper, and its methods paragraph."""

import io
import subprocess

import docx

import regress
from regress.analysis import Analysis, WriteUp
from regress.cli import main
from regress.design.spec import Spec
from regress.examples import open_example
from regress.export.paper.document import paper
from regress.export.paper.table import paper_table
from regress.store import project_bytes
from regress.tables import Preparation, Table
from tests.support import DATA, app_test, faultless, needs, plain_csv

TITLES = {"str": "Student-teacher ratio", "english": "% English learners", "lunch": "% subsidized lunch"}
# Stock and Watson, Introduction to Econometrics: nonlinear regression models of California's test scores.
MODELS = [
    "str + english + lunch",
    "str + english + lunch + log(income)",
    "str * I(english >= 10)",
    "str + I(str^2) + I(str^3) + english + lunch + log(income)",
]
PUBLISHED = {
    "Student-teacher ratio": ["−1.00 (0.27)", "−0.73 (0.26)", "−0.97 (0.59)", "65.29 (25.26)"],
    "Student-teacher ratio²": ["", "", "", "−3.47 (1.27)"],
    "Student-teacher ratio³": ["", "", "", "0.060 (0.021)"],
    "% English learners": ["−0.122 (0.033)", "−0.176 (0.034)", "", "−0.166 (0.034)"],
    "% English learners ≥ 10": ["", "", "5.64 (19.51)", ""],
    "Student-teacher ratio × % English learners ≥ 10": ["", "", "−1.28 (0.97)", ""],
    "% subsidized lunch": ["−0.547 (0.024)", "−0.398 (0.033)", "", "−0.402 (0.033)"],
}


def test_a_published_table_cell_for_cell():
    frame, labelled = plain_csv(DATA / "caschools.csv"), Preparation(titles=tuple(TITLES.items()))
    fits = [regress.fit(frame, f"score ~ {model}", errors="HC1", preparation=labelled) for model in MODELS]
    table = paper_table(fits, [[]] * 4)
    cells = {
        top[0]: [f"{estimate} {error}".strip() for estimate, error in zip(top[1:], bottom[1:], strict=True)]
        for top, bottom in zip(table.body[::2], table.body[1::2], strict=True)
    }
    assert {label: cells[label] for label in PUBLISHED} == PUBLISHED
    # The book prints this one error as 1.81. R's sandwich gives 1.819.
    assert cells["log(income)"][1] == "11.57 (1.82)" and list(cells)[-1] == "Intercept"
    assert ["Observations", *["420"] * 4] in table.foot


def hostile():
    frame = open_example("duncan").table.frame.rename(columns={"income": "<b>a_b & 5% $x$ \\end{table}"})
    frame = frame.assign(education=frame.education.mask(frame.index == 3))
    pins = (
        Spec("prestige ~ `<b>a_b & 5% $x$ \\\\end{table}`", excluded=(6, 16)),
        Spec("I(prestige > 50) ~ education", family="binomial"),
    )
    spec = Spec("log(prestige) ~ poly(education, 4, raw=TRUE) | type", errors="HC3")
    words = WriteUp("<i>Prestige</i> & pay", "A. Author", "", ((6, "a minister's pay is in kind"),))
    return Analysis(Table(frame, "duncan.csv"), spec, pins, write_up=words)


def written(suffix, **style):
    analysis = hostile()
    return paper(analysis, regress.Fit(analysis.table.frame, analysis.spec), suffix, **style)


def test_the_word_file_has_each_model_on_its_own_rows_and_the_methods():
    document = docx.Document(io.BytesIO(written(".docx", intervals=True, stars=True)))
    rows = {row.cells[0].text: [cell.text for cell in row.cells[1:]] for row in document.tables[0].rows}
    assert rows["Observations"] == ["43", "44", "44"] and rows["type effects"] == ["No", "No", "Yes"]
    assert rows["Model"][1] == "logistic regression" and rows["Standard errors"][2] == "HC3"
    assert rows["<b>a_b & 5% $x$ \\end{table}"][0].endswith("***") and "education⁴" in rows
    methods = document.paragraphs[-1].text
    assert "row 6 (a minister's pay is in kind) and row 16 (excluded by the analyst)" in methods
    assert "1 row where education is missing" in methods and "different rows" in methods


def test_text_stays_text_in_html_and_markdown():
    assert b"<b>a_b" not in written(".html") and b"<i>" not in written(".html")
    assert rb"\<b\>a\_b" in written(".md")


def test_the_latex_compiles(tmp_path):
    needs("pdflatex")
    (tmp_path / "table.tex").write_bytes(written(".tex", stars=True))
    page = r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    (tmp_path / "paper.tex").write_text(page)
    run = subprocess.run(
        ["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout


def test_the_command_line_writes_a_projects_models_and_words(tmp_path):
    (project := tmp_path / "a.regress").write_bytes(project_bytes(hostile()))
    files = ["--paper", str(tmp_path / "a.md"), "--report", str(tmp_path / "a.html")]
    assert (
        main(
            [
                "fit",
                str(project),
                *files,
                "--exclude",
                "9",
                "--reason",
                "a typing error",
                "--notes",
                "Wave <2>",
            ]
        )
        == 0
    )
    assert "(3) log(prestige)" in (tmp_path / "a.md").read_text()
    report = (tmp_path / "a.html").read_text()
    assert all(
        text in report for text in ("A. Author", "&lt;i&gt;Prestige", "Wave &lt;2&gt;", "a typing error")
    )


def test_the_page_previews_the_table_and_keeps_a_title():
    page = app_test("compare", hostile())
    page.session_state["compare-tabs"] = "Table for a paper"
    page.run().text_input(key="write-up-title").set_value("Table 2")
    page.session_state["compare-tabs"] = "Table for a paper"
    assert any("<b>Table 2</b>" in shown.proto.body for shown in faultless(page.run()).get("html"))
