import json
import re
from dataclasses import replace

from regress.analysis import Analysis
from regress.design.spec import Spec
from regress.examples import open_example
from regress.export.report import report
from regress.tables import Filter, Preparation, Table
from tests.export.samples import MARKUP, fitted, large, marked_up


def ours(page):
    """Without plotly.js."""
    return page.partition('id="config"')[0]


def test_the_report_says_what_was_fitted_to_what():
    duncan = open_example("duncan")
    only = Preparation(filters=(Filter("income", ">", (5.0,)),))
    analysis, fit = fitted(
        replace(duncan, spec=replace(duncan.spec, excluded=(6, 16), errors="HC3", preparation=only))
    )
    text = re.sub(r"<[^>]+>", "", ours(report(analysis, fit)))
    wanted = [
        "duncan.csv",
        duncan.table.digest,
        "Only rows where income &gt; 5 are used.",
        "2 rows, excluded: 6 (minister) and 16 (conductor).",
        "Standard errors: HC3.",
        "0.8674",  # R's slope of income without those two
        "Variance inflation",
        "statsmodels agrees",
        "Linearity: ",
        "The plots hold the occupation, fitted value, residual and leverage of every row in use",
        "Regress 0.",
    ]
    assert [words for words in wanted if words not in " ".join(text.split())] == []


def test_markup_stays_text_and_unused_columns_stay_out():
    page = ours(report(*marked_up()))
    assert not any(text in page for text in MARKUP[:2])
    assert "价格 {{ 7*7 }}" in page and "private-" not in page


def test_large_data_makes_a_small_report_that_counts_its_rows():
    page = ours(report(*large()))
    assert len(page) < 1_000_000 and re.search(r"[\d,]+ of the rows in use", page)


def test_the_coefficients_read_as_on_the_model_page():
    intercept = re.search(r"<th>Intercept</th>(.*)</tr>", report(*fitted(open_example("duncan"))))[1]
    cells = re.findall(r"<td>(.*?)</td>", intercept)
    assert (cells[0], cells[-1]) == ("−6.065", "–")  # R's estimate, and no standardized intercept


def test_every_plot_is_described_for_a_screen_reader():
    frame = open_example("duncan").table.frame
    frame = frame.assign(income=frame.income.where(frame.index % 3 > 0))
    text = report(*fitted(Analysis(Table(frame), Spec("prestige ~ income + education"))))
    plots = re.findall(r'<script type="application/json">(.*?)</script>', text)
    assert "gap-patterns" in text and plots and all(json.loads(plot)["description"] for plot in plots)
