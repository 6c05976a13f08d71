import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import regress
from tests.support import PITFALLS, r_answers
from tooling.plots import FOUR, Plots

DUNCAN = r_answers("plots")["plots"]["duncan"]
MINISTER, REPORTER, CONDUCTOR, ENGINEER = 6, 9, 16, 27


def at(row, x="leverage", y="standardized"):
    """Where R puts this row."""
    return DUNCAN[x][row - 1], DUNCAN[y][row - 1]


@pytest.fixture
def duncan(app):
    return Plots(app.open("/diagnostics?example=duncan"))


def uploaded(app, path):
    app.open().upload(path)
    app.go("Diagnostics")
    return Plots(app)


def test_four_plots_are_in_view_and_a_click_selects_in_all(app, duncan):
    for name in FOUR:
        expect(duncan.frame(name)).to_be_in_viewport(ratio=1)
        assert len(duncan.drawn(name)) == 45
        assert "minister" in duncan.labels(name)
    expect(duncan.hover("leverage", *at(ENGINEER))).to_contain_text("RR.engineerLeverage: 0.2691")

    duncan.click("fitted", *at(MINISTER, "fitted", "residual"))
    duncan.expect_highlighted(1)
    assert app.table("selected") == [["6", "minister", "prof", "21", "84", "87"]]
    app.page.keyboard.down("Shift")
    duncan.click("leverage", *at(CONDUCTOR))
    app.shows("2 rows selected")
    duncan.click("leverage", *at(MINISTER))
    app.page.keyboard.up("Shift")
    assert duncan.highlighted("qq") == [CONDUCTOR]

    app.click("Cook's distance", role="radio")
    Plots(app, "cooks-plot").expect_highlighted(1, ["cooks"])
    duncan.click("leverage", 0.2, 0)
    duncan.expect_highlighted(0)
    Plots(app, "cooks-plot").expect_highlighted(0, ["cooks"])


def test_box_lasso_exclude_restore_and_undo(app, duncan):
    duncan.enclose("leverage", (0.15, 3.1), (0.28, -3))
    assert duncan.highlighted("scale") == [MINISTER, CONDUCTOR, ENGINEER]
    duncan.button("leverage", "Select with a lasso").click()
    duncan.enclose("leverage", (0.13, 3.1), (0.28, 3.1), (0.2, 0.8), (0.28, -3), (0.13, -3))
    assert duncan.highlighted("fitted") == [MINISTER, CONDUCTOR]

    whole = duncan.revision()
    app.click("Exclude")
    without = duncan.revision(other_than=whole)
    assert set(duncan.drawn("qq")) == set(range(1, 46)) - {MINISTER, CONDUCTOR}
    duncan.expect_highlighted(0)
    app.shows("43 of 45 rows in use")
    name, before, after, *_ = app.table("before-after")[1]
    assert (name, round(float(before), 4), round(float(after), 4)) == ("income", 0.5987, 0.8674)

    app.click("Restore all")
    assert duncan.revision(other_than=without) == whole
    app.click("Undo")
    assert duncan.revision(other_than=whole) == without
    app.go("Model")
    app.shows("Excluded")


def test_the_table_selects_by_keyboard_and_follows_the_plots(app, duncan):
    table = app.widget("table-unusual")
    table.locator("canvas").first.focus()
    expect(table.locator("td[aria-selected=true]")).to_be_attached()
    top = table.bounding_box()["y"]
    for keys, rows in ((["Shift+Space"], [MINISTER]), (["ArrowDown", "Shift+Space"], [MINISTER, CONDUCTOR])):
        with app.rerun():
            for key in keys:
                app.page.keyboard.press(key)
        duncan.expect_highlighted(len(rows))
        assert duncan.highlighted("leverage") == rows
    app.table("selected")
    assert table.bounding_box()["y"] == pytest.approx(top, abs=3), (
        "the panel above must not push the table away"
    )

    duncan.click("leverage", *at(REPORTER))
    expect(table.locator("tbody tr[aria-selected=true]")).to_have_count(1)
    expect(table.locator("tbody tr[aria-selected=true]")).to_contain_text("reporter")


def test_a_findings_rows_then_colour_enlarge_zoom_and_save(app, duncan):
    app.click("Show rows")
    duncan.expect_highlighted(2)
    assert duncan.highlighted("leverage") == [MINISTER, CONDUCTOR]
    app.choose("colour-by", "Colour by type")
    legend = duncan.group.locator("> .linked-legend")
    expect(legend.get_by_role("button")).to_have_text(["bc", "prof", "wc"])
    with app.rerun():
        legend.get_by_role("button", name="wc").click()
    app.shows("6 rows selected")

    duncan.button("leverage", "Enlarge").click()
    expect(duncan.frame("leverage").locator(".main-svg").first).to_have_attribute(
        "width", re.compile(r"^13\d\d$")
    )
    duncan.click("leverage", *at(ENGINEER))
    assert duncan.highlighted("qq") == [ENGINEER]
    duncan.button("leverage", "Zoom in").click()
    duncan.drag("leverage", (0.15, 3.1), (0.28, -3))
    app.page.mouse.up()
    expect(duncan.frame("leverage").get_by_text("reporter")).not_to_be_in_viewport()
    assert duncan.drawn("leverage") == [MINISTER, CONDUCTOR, ENGINEER]
    with app.page.expect_download() as saved:
        duncan.button("leverage", "Save as PNG").click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")
    app.page.keyboard.press("Escape")
    expect(duncan.button("leverage", "Enlarge")).to_be_visible()


def test_markup_in_names_stays_text(app, tmp_path):
    frame = pd.read_csv(PITFALLS / "missing_unused_column.csv")[["x", "y"]]
    response, tag = "<b>y</b> $a$", "<img src=x>%{x}"
    frame = frame.assign(name=[f"{tag}{row}" for row in frame.index]).rename(columns={"y": response})
    frame[["name", "x", response]].to_csv(tmp_path / "markup.csv", index=False)
    plots = uploaded(app, tmp_path / "markup.csv")
    expect(plots.frame("fitted").locator(".xtitle")).to_have_text(f"Fitted {response}")
    assert plots.labels("fitted")[0] == f"{tag}0"

    app.choose("colour-by", "Colour by name")
    first = regress.fit(frame, f"`{response}` ~ x").observations.iloc[0]
    expect(plots.hover("fitted", first["fitted"], first["residual"])).to_contain_text(
        f"{tag}0Fitted {response}"
    )
    plots.click("fitted", first["fitted"], first["residual"])
    expect(app.widget("selection-line")).to_contain_text(f"{tag}0")
    expect(app.widget("workbench").locator("img")).to_have_count(0)


def test_large_data_stays_selectable(app, tmp_path):
    """The planted row has an ordinary fitted value and residual: only its leverage tells."""
    planted = 31_415
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 3)), columns=["a", "b", "y"])
    frame = frame.assign(y=frame["y"] + frame["a"]).set_axis(frame.index + 1)
    frame.loc[planted] = [0, 300, 2]
    frame.to_csv(tmp_path / "large.csv", index=False)
    plots, fit = uploaded(app, tmp_path / "large.csv"), regress.fit(frame, "y ~ a + b")
    rows = fit.observations
    app.shows("Density of 60,000 rows, with every extreme row")
    assert all(planted in plots.drawn(name) for name in FOUR)

    # The mouse lands within a pixel, so slightly smaller and larger boxes bracket the count.
    plots.enclose("fitted", (-1, -1), (1, 1))
    selected = int(app.widget("selection-line").locator("strong").inner_text().split()[0].replace(",", ""))
    reach = np.maximum(rows["fitted"].abs(), rows["residual"].abs())
    assert (reach < 0.95).sum() < selected < (reach < 1.05).sum()
    assert (reach[[int(line[0]) for line in app.table("selected")]] < 1.05).all()
    assert len(plots.drawn("fitted")) < selected / 10

    plots.click("leverage", *rows.loc[planted, ["leverage", "std_residual"]])
    plots.expect_highlighted(1)
    whole = plots.revision()
    app.click("Exclude")
    plots.revision(other_than=whole)
    app.shows("59,999 of 60,000 rows in use")
    assert plots.ranges("leverage")[0][1] < 0.001
