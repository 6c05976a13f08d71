from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect

from regress.labs.catalogue import LABS
from tests.labs.lessons import SCENES, lesson
from tests.support import EXAMPLES, PITFALLS
from tooling.labs import Lab


def test_each_lab_fits_a_projector_and_answers_a_control(visit):
    app = visit(width=1280, height=720)
    lab = Lab(app, "lab=least-squares&present=1")
    expect(app.page.get_by_test_id("stHeader")).to_be_hidden()
    for each in LABS.values():
        expect(app.page.get_by_role("heading", name=each.question)).to_be_visible()
        app.page.wait_for_selector(
            f"[class*=st-key-stage-{each.name}] .lab-stage[data-ready] .js-plotly-plot"
        )
        expect(lab.formulas.first).to_have_text(lesson(f"{each.name}/{each.scenes[0].name}").formulas[0])
        for part in ("lab-controls", "lab-notice"):
            box = app.widget(part).bounding_box()
            assert box["y"] + box["height"] <= 720, each.name
        before = lab.printed()
        lab.nudge()
        expect(lab.formulas).not_to_have_text(before)
        assert not app.page.locator(".katex-error").count()
        app.click("Next", role="link")


def test_a_link_replays_dragged_added_and_deleted_points(visit):
    teacher = Lab(visit(), "lab=influence&preset=leverage")
    x, y = teacher.centre(12)
    teacher.drag(12, -20, 200)
    assert teacher.centre(12) == pytest.approx([x - 20, y + 200], abs=1)
    teacher.app.shows("Point 13: high leverage, influential")
    with teacher.redraw():
        teacher.page.mouse.dblclick(*teacher.centre(0))
    expect(teacher.handles).to_have_count(12)
    with teacher.redraw():
        teacher.page.mouse.click(x - 150, y)
    expect(teacher.handles).to_have_count(13)

    student = Lab(visit(), urlsplit(teacher.page.url).query)
    expect(student.formulas).to_have_text(teacher.printed())
    for handle in range(13):
        assert student.centre(handle) == pytest.approx(teacher.centre(handle), abs=0.01)


def link_of(app):
    app.page.get_by_test_id("stPopoverButton").filter(has_text="Link").click()
    link = app.widget("address").locator("code").inner_text()
    app.page.keyboard.press("Escape")
    return link


def test_points_dragged_on_a_model_stay_with_it_and_replay_for_an_example(visit):
    teacher = Lab(visit(), "lab=influence&own=1&example=duncan")
    teacher.app.shows("Row minister: ")
    expect(teacher.formulas.last).to_contain_text("{0.57}")  # R: cooks.distance
    with teacher.redraw():
        teacher.page.mouse.dblclick(*teacher.centre(5))
    teacher.drag(14, 0, -40)
    teacher.app.shows("Row conductor: ")
    student = Lab(visit(), urlsplit(link_of(teacher.app)).query)
    student.app.shows("Row conductor: ")
    expect(student.formulas).to_have_text(teacher.printed())

    teacher.app.go("Data")
    teacher.app.upload(EXAMPLES / "trees.csv")
    teacher.app.go("Learn")
    teacher.app.click("Carry on", role="link")
    expect(teacher.handles).to_have_count(31)


@pytest.mark.parametrize("name", sorted({lab.name for lab, scene in SCENES.values() if scene.dragged}))
def test_dragging_on_ones_own_table_changes_neither_the_link_nor_the_address(app, name):
    app.open("/").upload(EXAMPLES / "trees.csv")
    app.go("Learn")
    app.click(LABS[name].question, role="link")
    app.press("lab-own", "My model")
    lab = Lab(app)
    link, address, printed = link_of(app), app.page.url, lab.printed()
    lab.drag(1, 0, -40)
    expect(lab.formulas).not_to_have_text(printed)
    assert (link_of(app), app.page.url) == (link, address)


def test_the_numbers_follow_a_line_that_is_still_held(app):
    lab = Lab(app, "lab=least-squares")
    before, (x, y) = lab.printed(), lab.centre(1)
    app.page.mouse.move(x, y)
    app.page.mouse.down()
    app.page.mouse.move(x, y - 90)
    assert lab.centre(1) == pytest.approx([x, y - 90], abs=1)
    expect(lab.formulas).not_to_have_text(before)
    assert "line=" not in app.page.url
    with lab.redraw():
        app.page.mouse.up()
    assert "line=" in app.page.url
    app.click("Snap to the minimum")
    app.shows("You are at the bottom of the bowl")
    app.page.go_back()
    app.shows("Drag the line")


def test_a_labs_data_downloads_and_opens_with_a_way_back(app):
    app.open("/")
    app.upload(PITFALLS / "utf8_bom.csv")
    app.go("Learn")
    app.click("What does collinearity harm?", role="link")
    app.page.get_by_test_id("stPopoverButton").filter(has_text="Data").click()
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Download as CSV").click()
    expected = lesson("collinearity/variances").data.frame.to_numpy()
    assert pd.read_csv(download.value.path()).to_numpy() == pytest.approx(expected)
    app.click("Open in the other pages")
    expect(app.widget("status")).to_contain_text("y ~ x1 + x2 + x3")
    app.go("Learn")
    app.shows("Carry on: What does collinearity harm?")
    app.click("Back to utf8_bom.csv")
    expect(app.widget("status")).to_contain_text("hours")


def test_a_long_title_fits_a_small_projector(visit):
    lab = Lab(visit(width=1024, height=768), "lab=influence&present=1")
    cell = lab.page.locator(".lab-cell").first
    frame, title = cell.bounding_box(), cell.locator(".gtitle").bounding_box()
    assert frame["x"] <= title["x"] and title["x"] + title["width"] <= frame["x"] + frame["width"]
