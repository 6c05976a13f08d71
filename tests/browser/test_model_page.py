import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.support import PITFALLS, plain_csv


def drawn(app, key, expression):
    """Waits until the plot's own traces and layout satisfy `expression`, and gives its value."""
    return app.page.wait_for_function(
        f"""() => {{
            const plot = document.querySelector(".st-key-{key} .js-plotly-plot");
            const data = plot?._fullData, layout = plot?._fullLayout;
            return data && ({expression});
        }}"""
    ).json_value()


def shows_estimates(app, estimates):
    """Each is the first digits of R's value. The grid's accessible copy holds all of ours."""
    cells = app.widget("table-coefficients").locator("tbody tr td:nth-child(2)")
    expect(cells).to_have_text([re.compile(f"^{re.escape(digits)}") for digits in estimates])


def test_upload_then_change_the_model_and_the_scaling(app):
    app.open("/").upload(PITFALLS / "standardize_interaction.csv")
    app.go("Model")
    app.type("formula", "y ~ a")
    app.choose("covariates", "b")
    app.choose("interactions", "a × b")
    expect(app.widget("formula").locator("input")).to_have_value("y ~ a + b + a:b")

    app.press("scaling", "Z-score")
    shows_estimates(app, ["43.5772", "11.3195", "9.40974", "2.55958"])
    points = drawn(app, "coefficient-plot", "data[0].x[0] > 11 && [...data[0].x]")
    np.testing.assert_allclose(points, [11.31954, 9.409747, 2.559580], rtol=1e-6)

    app.press("scaling", "Centred")
    shows_estimates(app, ["43.5772", "1.75595", "4.83314", "0.203940"])
    expect(app.widget("headline")).to_contain_text("0.9848")
    expect(app.widget("verdict")).to_contain_text("statsmodels agrees")
    assert [row[0] for row in app.table("vif")] == ["a", "b", "a:b"]

    app.tab("Effects")
    assert drawn(app, "effect-0", "data.filter(trace => trace.showlegend).length") == 3
    app.click("See the diagnostics", role="link")
    expect(app.widget("status")).to_contain_text("y ~ a + b + a:b")


def test_the_first_screen_holds_coefficients_vifs_and_the_verdict(app):
    app.open("/model?example=duncan")
    expect(app.widget("verdict")).to_contain_text("statsmodels agrees")
    for key in ("equation", "table-coefficients", "coefficient-plot", "table-vif", "verdict", "weights"):
        expect(app.widget(key)).to_be_in_viewport(ratio=0.99)


def test_a_slow_verdict_arrives_by_itself_and_then_the_polling_stops(app, tmp_path):
    values = np.random.default_rng(0).integers(100, size=(4_000, 200))
    pd.DataFrame(values).add_prefix("x").to_csv(path := tmp_path / "wide.csv", index=False)
    with app.page.expect_websocket() as opened:
        app.open("/").upload(path)
    app.go("Model")
    expect(app.widget("verdict")).to_contain_text("statsmodels agrees")
    with opened.value.expect_event(
        "framereceived", lambda raw: ForwardMsg.FromString(raw).HasField("stop_auto_rerun")
    ):
        app.type("formula", "x0 ~ .")
    expect(app.widget("verdict")).to_contain_text("statsmodels agrees")


def test_a_refused_formula_can_be_corrected_and_then_weighted(app):
    app.open("/model?example=duncan").type("formula", "prestige ~ incom")
    app.shows("did you mean")
    expect(app.widget("formula").locator("input")).to_have_value("prestige ~ incom")
    shows_estimates(app, ["-6.0646", "0.5987", "0.5458"])
    app.type("formula", "prestige ~ income")
    shows_estimates(app, ["2.4565", "1.0803"])
    app.choose("weights", "education")
    app.choose("errors", "Robust (HC3)")
    expect(app.widget("status")).to_contain_text(re.compile("weights education.*HC3"))


def test_markup_in_names_is_shown_as_typed(app):
    path = PITFALLS / "names_markup.csv"
    app.open("/").upload(path)
    app.go("Model")
    app.type("formula", "y ~ .")
    names = [name for name in plain_csv(path) if name != "y"]
    expect(app.widget("table-coefficients").locator("tbody tr td:first-child")).to_have_text(
        ["Intercept", *names]
    )
    expect(app.widget("sentences").locator("li > code:first-child")).to_have_text(["Intercept", *names])
    expect(app.widget("coefficient-plot").locator(".ytick text")).to_have_text(names)


def test_a_larger_model_keeps_its_vifs_on_the_first_screen(app):
    app.open("/model?example=mtcars")
    app.type("formula", "mpg ~ wt + hp + disp + drat + qsec + vs + am")
    expect(app.widget("table-coefficients").locator("thead")).to_contain_text("VIF")
    for key in ("table-coefficients", "verdict"):
        expect(app.widget(key)).to_be_in_viewport(ratio=0.99)


def test_a_phone_shows_the_results_before_the_finer_options(visit):
    phone = visit(width=390, height=844).open("/model?example=duncan")
    for key in ("covariates", "headline", "verdict"):
        expect(phone.widget(key)).to_be_in_viewport(ratio=0.99)
    expect(phone.widget("weights")).to_be_hidden()
    phone.press("more-options", "More options")
    expect(phone.widget("weights")).to_be_visible()


def test_a_refusal_stays_in_view_down_the_page(visit):
    app = visit(width=390, height=700).open("/model?example=duncan")
    app.type("formula", "prestige ~ incme")
    app.widget("sentences").scroll_into_view_if_needed()
    expect(app.widget("status")).not_to_be_in_viewport()
    expect(app.widget("refusal").get_by_test_id("stAlert")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(
    ("first", "second", "scaling"), [("Undo", "Z-score", "zscore"), ("Z-score", "Centred", "center")]
)
def test_a_click_that_crosses_the_servers_answer_is_not_undone_by_it(app, first, second, scaling):
    """The first click's answer sets the control or the address, and arrives only after the second click."""
    held, holding = [], []

    def through(socket):
        server = socket.connect_to_server()
        server.on_message(lambda message: held.append((socket, message)) if holding else socket.send(message))

    def until_answered(runs):
        for _ in range(3_000):
            messages = [ForwardMsg.FromString(message) for _, message in held]
            endings = [each.script_finished for each in messages if each.HasField("script_finished")]
            if endings.count(ForwardMsg.FINISHED_SUCCESSFULLY) >= runs:
                return
            app.page.wait_for_timeout(20)
        raise AssertionError("The server did not answer.")

    app.page.route_web_socket(re.compile("stream"), through)
    app.open("/model?example=duncan").shows("statsmodels agrees")  # until then the page polls for it
    app.press("scaling", "Centred")
    expect(app.page).to_have_url(re.compile("center"))
    app.shows("statsmodels agrees")
    holding.append(True)
    for runs, label in enumerate((first, second), 1):
        app.page.get_by_text(label, exact=True).filter(visible=True).first.click()
        until_answered(runs)
    last = app.page.locator("[data-run]").last
    before = int(last.get_attribute("data-run"))
    for socket, message in held:
        socket.send(message)
        app.page.wait_for_timeout(5)
    expect(last).to_have_attribute("data-run", str(before + 2))
    expect(app.page).to_have_url(re.compile(scaling))
    expect(app.widget("scaling").locator("[aria-checked=true]")).to_have_text(second)
