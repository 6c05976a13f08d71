import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect


def test_typing_uploading_and_downloading_predictions(app, tmp_path):
    app.open("/predict?example=duncan")
    app.type("value-0-number", "80")
    app.type("value-1-number", "8")
    app.shows("Hidden extrapolation")
    expect(app.widget("prediction")).to_contain_text("46.20")  # −6.0647 + 0.59873 × 80 + 0.54583 × 8
    expect(app.widget("profile").locator(".legend")).to_contain_text("Extrapolation")

    app.tab("Upload new rows")
    (new := tmp_path / "new.csv").write_text("occupation,income,education\n=cook,50,60\npilot,,70\n")
    app.upload(new)
    app.shows("for 1 of 2 rows")
    assert float(app.table("predictions")[0][4]) == pytest.approx(56.62, abs=0.01)
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download").click()
    saved = pd.read_csv(download.value.path())
    assert saved["occupation"].tolist() == ["'=cook", "pilot"]
    assert saved["pred_high"][0] == pytest.approx(83.93356)


def test_pinning_searching_and_adopting(app):
    app.open("/compare?example=trees")
    app.type("another-model", "log(volume) ~ log(diameter) + log(height)")
    app.shows("B is best by AIC, BIC")
    app.shows("Jacobian")

    app.open("/compare?example=cement")
    app.tab("Search for a model")
    expect(app.page.locator(".js-plotly-plot")).to_have_count(4)
    app.click("Use this model")
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("p-values that are too small")
    grid = app.widget("table-subsets").locator(".dvn-scroller")
    with app.rerun():
        grid.click(position={"x": 40, "y": 52}, delay=50)  # the first row's Use button, on a canvas
    expect(app.widget("status").locator("code").nth(1)).to_have_text("heat ~ disilicate")


def test_a_long_search_shows_progress_and_stops(app, tmp_path):
    # Thirty categories of equal strength leave little to prune: the whole search would take many minutes.
    random = np.random.default_rng(0)
    codes = (random.normal(size=(600, 30)) + random.normal(size=(600, 1))).clip(-2, 2).round()
    frame = pd.DataFrame(codes).map("level {:.0f}".format).replace("level -0", "level 0").add_prefix("x")
    frame.assign(y=codes.sum(axis=1) + random.normal(size=600)).to_csv(tmp_path / "hard.csv", index=False)
    app.open().upload(tmp_path / "hard.csv")
    app.go("Compare")
    app.page.get_by_role("tab", name="Search for a model").click()
    expect(app.page.get_by_role("progressbar")).to_be_visible()
    app.click("Stop the search")
    app.shows("best models so far")
    app.shows("An unfinished search of 30 terms")
