"""The ways in which real hands and browsers differ from a script: drops, commas, double clicks, no Enter."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.support import EXAMPLES, PITFALLS


def drop(app, path):
    """As from a file manager: Chromium itself makes the drag events, and reads the file."""
    zone = app.page.get_by_test_id("stFileUploaderDropzone").first.bounding_box()
    place = {"x": zone["x"] + zone["width"] / 2, "y": zone["y"] + zone["height"] / 2}
    dragged = {"items": [], "files": [str(path)], "dragOperationsMask": 1}
    chromium = app.context.new_cdp_session(app.page)
    with app.rerun():
        for kind in ("dragEnter", "dragOver", "drop"):
            chromium.send("Input.dispatchDragEvent", {"type": kind, "data": dragged, **place})


def type_without_enter(box, text):
    box.click(click_count=3)
    box.press_sequentially(text)


def downloaded(app, name="Download", **click):
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name=name).first.click(**click)
    return download.value.path()


def test_a_dropped_file_opens_replaces_the_table_and_is_predicted(app):
    drop(app.open(), PITFALLS / "totals_row.csv")
    app.shows("10 of 10 rows in use")
    drop(app, EXAMPLES / "trees.csv")
    app.shows("31 of 31 rows in use")
    app.go("Predict")
    app.tab("Upload new rows")
    drop(app, EXAMPLES / "trees.csv")
    app.shows("for 31 of 31 rows")


@pytest.mark.parametrize("locale", ["de-DE", "en-US"])
def test_a_decimal_comma_is_read_in_a_file_a_filter_and_a_prediction(visit, locale, tmp_path):
    # y = 1 + 2x, plus residuals that are orthogonal to x. The filter drops the last row.
    (file := tmp_path / "comma.csv").write_text("x;y\n0,5;2,5\n1,5;3,5\n2,5;5,5\n3,5;8,5\n4,5;50,5\n")
    app = visit(locale=locale).open()
    app.upload(file)
    app.tab("Rows and filters")
    app.choose("filter-column", "x")
    app.choose("filter-condition-number", "is at most")
    type_without_enter(app.widget("filter-value").locator("input"), "3,6")
    app.click("Add the filter")
    app.shows("4 of 5 rows pass")
    app.go("Predict")
    type_without_enter(app.widget("value-0-number").locator("input"), "2,25")
    assert pd.read_csv(downloaded(app)).loc[0, ["x", "fitted"]].tolist() == pytest.approx([2.25, 5.5])
    expect(app.widget("prediction")).to_contain_text("5.500")


@pytest.mark.parametrize("held_ms", [0, 600])  # the button comes up before the page is redrawn, or after
def test_a_download_has_the_value_that_was_typed_without_enter(app, held_ms):
    app.open("/predict?example=duncan").type("value-1-number", "60")
    for income in (50, 70, 20):
        type_without_enter(app.widget("value-0-number").locator("input"), str(income))
        row = pd.read_csv(downloaded(app, delay=held_ms)).iloc[0]
        assert row["income"] == income
        assert row["fitted"] == pytest.approx(-6.0646629 + 0.5987328 * income + 0.5458339 * 60)


def test_each_press_gives_one_file_and_a_return_to_the_page_gives_none(app):
    names = []
    app.page.on("download", lambda download: names.append(download.suggested_filename))
    downloaded(app.open("/share?example=duncan"), "Python", click_count=2)
    app.go("Model")
    app.go("Share")
    downloaded(app, "Excel")
    assert names == ["duncan-python.zip", "duncan-results.xlsx"]


@pytest.mark.parametrize("redrawn_between", [False, True])
def test_a_double_click_on_unpin_removes_one_model(app, redrawn_between):
    app.open("/compare?example=duncan")
    for formula in ("prestige ~ income", "prestige ~ type", "prestige ~ education"):
        app.type("another-model", formula)
    unpin, mouse = app.page.get_by_role("button", name="Unpin"), app.page.mouse
    unpin.nth(1).hover()
    for count in (1, 2):
        mouse.down(click_count=count)
        mouse.up(click_count=count)
        if redrawn_between:
            expect(unpin).to_have_count(3)
    app.tab("Search for a model")
    app.tab("Side by side")
    formulas = ["prestige ~ income + education", "prestige ~ type", "prestige ~ education"]
    expect(app.widget("models").locator("code")).to_have_text(formulas)
