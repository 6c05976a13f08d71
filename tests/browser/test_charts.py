from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tooling.plots import DOTS

ROWS = 900


def test_a_large_cloud_has_every_row_in_its_place_and_follows_a_zoom(app, tmp_path):
    x = np.arange(ROWS) % 300 / 7
    np.savetxt(path := tmp_path / "bent.csv", np.c_[x, x**2], delimiter=",", header="x,y", comments="")
    app.open().upload(path)
    app.tab("Against the response")
    chart = app.page.locator(".chart[data-ready]")
    dots = np.array(sorted(chart.evaluate(DOTS)))
    shares = (dots - dots[0]) / (dots[-1] - dots[0])
    np.testing.assert_allclose(shares, np.sort(x / x.max())[:, None] ** [1, 2], atol=0.002)

    chart.scroll_into_view_if_needed()
    area = chart.locator(".nsewdrag").bounding_box()
    app.page.mouse.move(*(dots[ROWS // 2] + [area["x"], area["y"]]))
    expect(chart.locator(".hovertext")).to_contain_text("Row")
    app.page.mouse.down()
    app.page.mouse.move(*(dots[-30] + [area["x"], area["y"]]), steps=3)
    app.page.mouse.up()
    app.page.wait_for_function(f"chart => ({DOTS})(chart).some(([x]) => x < 0)", arg=chart.element_handle())

    with app.page.expect_download() as saved:
        chart.get_by_role("button", name="Save as a picture").click()
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")
    chart.get_by_role("button", name="Enlarge").click()
    expect(chart.locator(".main-svg").first).to_have_attribute("width", str(app.page.viewport_size["width"]))


@pytest.mark.parametrize("width", [1366, 390])
def test_long_names_with_one_prefix_stay_apart_and_no_column_is_dropped(visit, tmp_path, width):
    names = [f"customer_satisfaction_survey_question_{k:02d}_score" for k in range(30)]
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 30)), columns=names)
    frame.to_csv(path := tmp_path / "survey.csv", index=False)
    app = visit(width=width).open()
    app.upload(path)

    app.tab("Scatterplot matrix")
    titles = app.page.locator(".chart[data-ready] .infolayer text[class$=title]:is([class^=x], [class^=y])")
    expect(titles).to_have_count(8)
    assert len(set(titles.all_text_contents())) == 5
    for a, b in combinations([title.bounding_box() for title in titles.all()], 2):
        sides = (("x", "width"), ("y", "height"))
        assert any(a[at] + a[size] <= b[at] or b[at] + b[size] <= a[at] for at, size in sides)

    app.tab("Correlations")
    ticks = app.widget("correlations").locator(".chart[data-ready] .ytick text")
    expect(ticks).to_have_count(30)
    assert all(any(f"_{k:02d}_" in tick for tick in ticks.all_text_contents()) for k in range(30))
