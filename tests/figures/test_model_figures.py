import numpy as np
import pandas as pd
import pytest

import regress
from regress.figures.coefficients import coefficient_plot, difference_plot, units_hide_intervals
from regress.figures.correlation import correlation_map
from regress.figures.effects import partial_effect_plot
from tests.support import example_frame, validated

MARKUP = "<a href='x'>$a$ %{y}</a>"


@pytest.fixture(scope="module")
def fit():
    data = example_frame("duncan").rename(columns={"income": MARKUP})
    data["type"] = data["type"].replace("wc", "<b>wc</b>")
    return regress.fit(data, f"prestige ~ `{MARKUP}` * type + education")


def test_the_coefficient_plot_draws_the_table(fit):
    (trace,) = validated(coefficient_plot(fit)).to_dict()["data"]
    drawn = validated(coefficient_plot(fit)).data[0]
    np.testing.assert_allclose(drawn.x, fit.coefficients["estimate"][1:])
    np.testing.assert_allclose(drawn.x + drawn.error_x.array, fit.coefficients["conf_high"][1:])
    np.testing.assert_allclose(coefficient_plot(fit, True).data[0]["x"], fit.coefficients["std_estimate"][1:])
    assert len(trace["text"]) == 6


@pytest.mark.parametrize(("income", "in_errors"), [("income", False), ("I(1000 * income)", True)])
def test_bootstrap_intervals_that_units_would_hide_are_drawn_in_standard_errors(income, in_errors):
    fit = regress.fit(example_frame("duncan"), f"prestige ~ {income} + education")
    plot = validated(coefficient_plot(fit, bootstrap=fit.bootstrap(50)))
    assert plot.layout.xaxis.title.text.endswith("in standard errors") is in_errors
    for trace in plot.data:
        np.testing.assert_allclose(trace.x, fit.coefficients["t" if in_errors else "estimate"][1:])


def test_user_text_stays_text(fit):
    figures = [
        coefficient_plot(fit, bootstrap=fit.bootstrap(50)),
        difference_plot(fit.pairwise("type"), 0.95),
        correlation_map(fit.correlations),
        *(partial_effect_plot(fit.effect(*view)) for view in [(MARKUP, "type"), ("type", MARKUP), ("type",)]),
    ]
    for figure in figures:
        text = str(validated(figure).to_dict())
        assert "<a" not in text and "<b>" not in text and "$a$" not in text


def test_wide_models_show_their_strongest_columns():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(400, 100))).add_prefix("x")
    data["x99"] += data["x98"]
    fit = regress.fit(data.assign(y=data["x97"] + rng.normal(size=400)), "y ~ .")
    assert "x97" in validated(coefficient_plot(fit)).layout.yaxis.ticktext
    heat = validated(correlation_map(fit.correlations))
    assert heat.layout.yaxis.ticktext[-2:] in (("x98", "x99"), ["x98", "x99"])
    assert heat.layout.title.text == "The 60 most correlated of 100 columns"


@pytest.mark.parametrize(
    ("formula", "hidden"),
    [
        ("y ~ a + I(1000 * b)", True),
        ("y ~ a + b", False),
        ("y ~ a + b + idle", False),  # its interval is on zero in any units
        ("y ~ 0 + a + I(1000 * b)", False),  # cannot be standardized
        ("y ~ 1", False),
    ],
)
def test_only_units_count_as_hiding_an_interval(formula, hidden):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(200, 3)), columns=["a", "b", "idle"])
    data["y"] = data["a"] + data["b"] + rng.normal(0, 0.01, 200)
    assert units_hide_intervals(regress.fit(data, formula)) is hidden
