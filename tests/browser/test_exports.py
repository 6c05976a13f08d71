import re
import subprocess
import sys
import zipfile

import pytest
from playwright.sync_api import expect

from regress import export
from tests.export.samples import MARKUP, large, marked_up
from tooling.plots import DOTS


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).filter(visible=True).first.click()
    return download.value


@pytest.fixture
def offline(browser):
    context = browser.new_context(offline=True)
    yield context.new_page()
    context.close()


def test_the_report_works_offline_prints_and_runs_no_text(offline, tmp_path):
    (path,) = export.write(*marked_up(), "report", tmp_path / "report.html")
    requests, errors = [], []
    offline.on("request", lambda request: requests.append(request.url))
    offline.on("pageerror", errors.append)
    offline.goto(path.as_uri())
    offline.wait_for_selector("body[data-ready]")
    expect(offline.locator(".js-plotly-plot")).to_have_count(5)  # the four, and confounding
    expect(offline.locator("#coefficients tbody th").nth(1)).to_have_text(MARKUP[1])
    offline.locator("#normal-qq .point").first.hover(force=True)
    expect(offline.locator("#normal-qq .hovertext")).to_contain_text("Normal quantile")
    assert downloaded(offline, "SVG").suggested_filename == "confounding.svg"  # the first figure
    expect(offline.locator("#normal-qq .live")).to_have_accessible_name(re.compile(r"\d+ points"))

    offline.emulate_media(media="print")
    expect(offline.locator(".printed").filter(visible=True)).to_have_count(5)
    assert offline.pdf().startswith(b"%PDF")
    assert offline.evaluate("window.ran") is None and not errors
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [path.as_uri()]


def test_a_large_report_draws_every_point_without_webgl(offline, tmp_path):
    (path,) = export.write(*large(2_000), "report", tmp_path / "report.html")
    offline.add_init_script(
        """const { getContext } = HTMLCanvasElement.prototype;
        HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
            return kind.includes("webgl") ? null : getContext.call(this, kind, ...options);
        };"""
    )
    offline.goto(path.as_uri())
    offline.wait_for_selector("body[data-ready]")
    expect(offline.locator(".js-plotly-plot")).to_have_count(5)  # the four, and confounding
    for plot in offline.locator("figure:not(#confounding) .live").all():
        assert len(plot.evaluate(DOTS)) == 2_000


def test_the_share_page_gives_each_download_and_its_script_runs(app, tmp_path):
    app.open("/share?example=duncan")
    assert b"Can it be trusted?" in downloaded(app.page, "Report").path().read_bytes()
    assert "xl/workbook.xml" in zipfile.ZipFile(downloaded(app.page, "Excel").path()).namelist()
    assert "normal-qq.svg" in zipfile.ZipFile(downloaded(app.page, "Plots as PNG").path()).namelist()
    zipfile.ZipFile(downloaded(app.page, "Python").path()).extractall(tmp_path)
    done = subprocess.run(
        [sys.executable, tmp_path / "duncan-model.py"], capture_output=True, text=True, check=True
    )
    assert "0.59873282" in done.stdout and (tmp_path / "duncan-model-plots.html").exists()

    app.page.get_by_role("button", name="CSV").click()
    assert b'"minister"' in downloaded(app.page, "Data with diagnostics").path().read_bytes()
    app.page.keyboard.press("Escape")
    with app.rerun():
        app.page.get_by_text("Copy the coefficient table").click()
    app.tab("LaTeX")
    app.shows(r"\toprule")
