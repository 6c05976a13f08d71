import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tooling.plots import Plots

# Whether all of the table, a grid or one that wraps, can be seen without scrolling sideways.
FITS = """box => {
    const scroller = box.querySelector(".dvn-scroller, .wrapped-table");
    return scroller && scroller.scrollWidth <= scroller.clientWidth + 1;
}"""


@pytest.mark.parametrize("length", [20, 50])
def test_long_names_leave_every_figure_in_view(app, length, tmp_path):
    def in_view(key):
        table = app.widget(f"table-{key}")
        table.scroll_into_view_if_needed()
        expect(table).to_contain_text(names[2])
        app.page.wait_for_function(FITS, arg=table.element_handle())

    stem = "household_disposable_income_after_housing_costs_in"[: length - 1]
    names = [stem + "a", stem + "b", "<b>Years in the labour force, as the survey has it"[:length]]
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(1, 3, size=(80, 3)), columns=names)
    frame["y"] = np.exp(frame.sum(axis=1) + random.normal(0, 0.1, 80))
    frame.to_csv(tmp_path / "long.csv", index=False)
    app.open().upload(tmp_path / "long.csv")
    app.go("Model")
    in_view("coefficients")
    in_view("vif")
    app.go("Compare")
    in_view("compared-coefficients")
    app.go("Diagnostics")
    Plots(app)
    with app.rerun():
        app.page.locator("[data-plot=leverage] .scatterlayer .point").first.click(force=True)
    app.click("Exclude")
    in_view("before-after")
    app.tab("Collinearity")
    in_view("collinearity-vif")
    app.click("Remedies")
    in_view("preview-before")
    in_view("preview-after")
