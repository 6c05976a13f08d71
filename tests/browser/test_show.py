from playwright.sync_api import expect

import regress
from tests.support import example_frame


def test_show_hands_back_the_model_on_screen_with_the_frames_own_index(visit):
    frame = example_frame("duncan").set_index("occupation")
    dashboard = regress.show(
        regress.fit(frame, "prestige ~ income", exclude=["minister"]), open_browser=False
    )
    try:
        assert dashboard.fit.spec.formula == "prestige ~ income"
        address, _, query = dashboard.url.partition("?")
        app = visit(address.rstrip("/")).open(f"/?{query}")
        app.go("Model")
        app.shows("minister")
        app.type("formula", "prestige ~ .")
        expect(app.page.get_by_text("Cross-check: statsmodels agrees")).to_be_visible()
    finally:
        dashboard.close()
    fit = dashboard.fit
    assert (fit.spec.formula, fit.spec.excluded) == ("prestige ~ type + income + education", ("minister",))
    assert fit.observations.index.tolist() == frame.index.drop("minister").tolist()
