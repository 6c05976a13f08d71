from playwright.sync_api import expect

from tooling.plots import Plots


def test_a_double_click_adopts_one_variant_and_undo_brings_the_model_back(app):
    app.open("/robustness?example=duncan")
    own, line = (
        app.page.locator(".forest .own .value"),
        app.page.locator(".forest button", has_text="robust fit"),
    )
    before, variant = own.inner_text(), line.locator(".value").inner_text()
    expect(app.widget("adopt").locator("[data-ready]")).to_be_attached()
    with app.rerun():
        line.dblclick()
    expect(own).to_have_text(variant)
    expect(app.widget("status")).to_contain_text("the robust fit")
    app.click("Undo")
    expect(own).to_have_text(before)
    expect(app.page.get_by_role("button", name="Undo")).to_be_disabled()

    size = int(app.widget("fragility-significance").get_by_test_id("stMetricValue").inner_text().split()[0])
    app.click("Select in the plots")
    Plots(app, "fragility-plot").expect_highlighted(size, ["added"])
