from playwright.sync_api import expect

import regress
from regress.diagnosis.partial import added_variable
from tests.support import example_frame
from tooling.plots import Plots

MINISTER = 6


def test_a_row_clicked_in_an_added_variable_plot_lights_up_in_the_four(app):
    added = added_variable(regress.fit(example_frame("duncan"), "prestige ~ income + education"), "income")
    app.open("/diagnostics?example=duncan").tab("Partial plots")
    Plots(app, "partial-plots").click("income", added.x[MINISTER - 1], added.y[MINISTER - 1])
    four = Plots(app)
    four.expect_highlighted(1)
    assert four.highlighted("qq") == [MINISTER]


def test_a_lineup_is_picked_by_clicking_and_then_revealed(app):
    app.open("/diagnostics?example=trees").tab("Lineup")
    app.click("Open the lineup", role="link")
    grid = app.widget("lineup").locator(".nsewdrag")
    for across, down, number in ((0.32, 0.4, 7), (0.95, 0.8, 20)):
        expect(app.widget("lineup").locator(".annotation-text")).to_have_count(20)
        box = grid.bounding_box()
        with app.rerun():
            grid.click(position={"x": across * box["width"], "y": down * box["height"]}, force=True)
        app.shows(f"{number} your pick")
    app.click("Reveal")
    app.shows("The real data is plot")
