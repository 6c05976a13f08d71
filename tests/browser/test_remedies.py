import io

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tests.diagnosis.test_structure import schools
from tests.support import example_frame

LOGS = "log(volume) ~ log(diameter) + log(height)"


def test_a_remedy_is_previewed_applied_undone_and_redone(app):
    app.open("/diagnostics?example=trees")
    findings, status, dialog = app.widget("findings"), app.widget("status"), app.page.get_by_role("dialog")
    expect(findings).to_contain_text("The residuals are curved")

    app.click("Remedies")
    expect(dialog).to_contain_text(LOGS)
    expect(dialog.get_by_role("row", name="Linearity Matters Clear")).to_be_visible()
    expect(dialog).to_contain_text("Box–Cox profile")
    dialog.get_by_text("I(diameter^2)").first.click()
    expect(dialog).not_to_contain_text("Box–Cox profile")
    dialog.get_by_text("Take logs of both sides").click()
    expect(dialog).to_contain_text("Box–Cox profile")
    expect(status).to_contain_text("volume ~ diameter + height")

    app.click("Apply")
    expect(dialog).to_have_count(0)
    expect(status).to_contain_text(LOGS)
    expect(findings).to_contain_text("No fault seen")

    app.click("Undo")
    expect(findings).to_contain_text("The residuals are curved")
    expect(dialog).to_have_count(0)
    app.click("Redo")
    expect(status).to_contain_text(LOGS)


def test_a_previews_table_has_no_light_heading_in_the_dark(visit, tmp_path):
    path = tmp_path / "long.csv"
    trees = example_frame("trees")[["diameter", "height", "volume"]]
    trees.rename(columns={"diameter": "Diameter of the trunk at breast height, in inches"}).to_csv(
        path, index=False
    )
    app = visit(color_scheme="dark").open()
    app.upload(path)
    app.go("Diagnostics")
    app.click("Remedies")
    heading = app.page.get_by_role("dialog").locator(".wrapped-table th").first
    pixels = np.array(Image.open(io.BytesIO(heading.screenshot())).convert("L"))
    assert np.median(pixels) < 80


def test_a_dismissed_preview_changes_nothing_and_the_tests_are_a_click_away(app):
    app.open("/diagnostics?example=duncan")
    app.click("Remedies")
    app.shows("none is deleted")
    with app.rerun():
        app.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    app.click("Tests")
    app.shows("t = 3.135 on 41 df, p = 0.143")
    expect(app.widget("status")).to_contain_text("45 of 45 rows in use")
    expect(app.page.get_by_text("none is deleted")).to_have_count(0)


def test_the_order_is_named_at_the_independence_finding(app):
    app.open("/diagnostics?example=trees")
    app.widget("findings").get_by_text("Independence: nothing seen").click()
    app.choose("findings-order", "diameter")
    app.shows("neighbours along diameter")


def test_the_verdict_beside_the_coefficients_marks_them_and_mends_them_in_one_click(app, tmp_path):
    frame = schools(30, 10, 0.5)[["y", "trt", "x", "k"]]
    frame.assign(k=frame["k"].map("school {}".format)).to_csv(tmp_path / "schools.csv", index=False)
    app.open().upload(tmp_path / "schools.csv")
    app.go("Model")
    app.type("formula", "y ~ trt")
    expect(app.widget("trust")).to_contain_text("Rows of one k move together")
    rows = app.widget("table-coefficients").locator("tbody tr")
    expect(rows).to_contain_text(["†", "†"])
    expect(rows).to_have_count(2)
    app.click("Cluster by k")
    expect(app.widget("status")).to_contain_text("clustered by k")
    expect(app.widget("table-coefficients")).not_to_contain_text("†")
