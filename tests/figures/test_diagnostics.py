import numpy as np
import pandas as pd
import pytest

import regress
from regress.figures.diagnostics import cooks_plot, diagnostic_plots, four_plots, residual_plot
from tests.support import PITFALLS, example_frame, plain_csv, r_answers, validated


def trace(figure, meta):
    return next((trace for trace in figure.data if trace.meta == meta), None)


def all_plots(fit):
    return four_plots(fit) | {"cooks": validated(cooks_plot(fit))}


def pitfall(name, formula, **options):
    return regress.fit(plain_csv(PITFALLS / f"{name}.csv"), formula, **options)


@pytest.mark.parametrize(
    ("case", "rows", "formula", "weights"),
    [
        ("duncan", 45, "prestige ~ income + education", None),
        ("weighted", 45, "prestige ~ income + type", "education"),
        ("ten_rows", 10, "prestige ~ income", None),
    ],
)
def test_the_points_are_those_of_r(case, rows, formula, weights):
    r = r_answers("plots")["plots"][case]
    plots = all_plots(regress.fit(example_frame("duncan").head(rows), formula, weights=weights))
    expected = {
        "fitted": (r["fitted"], r["residual"]),
        "scale": (r["fitted"], np.sqrt(np.abs(r["standardized"]))),
        "qq": (r["quantile"], r["standardized"]),
        "leverage": (r["leverage"], r["standardized"]),
        "cooks": (range(1, rows + 1), r["cooks"]),
    }
    for name, (x, y) in expected.items():
        points = trace(plots[name], "rows")
        assert np.array([points.x, points.y]) == pytest.approx(np.array([x, y]), abs=1e-8)
        assert plots[name].layout.xaxis.title.text
        assert plots[name].layout.yaxis.title.text


def test_extremes_are_named_and_contours_lie_at_cooks_distances():
    fit = regress.fit(example_frame("duncan"), "prestige ~ income + education", label="occupation")
    plots = four_plots(fit)
    assert list(trace(plots["fitted"], "labels").text) == ["minister", "reporter", "contractor"]
    assert list(trace(plots["leverage"], "labels").text) == ["minister", "conductor", "reporter"]
    assert trace(plots["qq"], "rows").customdata[15] == "conductor"
    contours = [line for line in plots["leverage"].data if line.meta == "contour"]
    for line, distance in zip(contours, (0.5, 1), strict=True):
        cooks = line.y**2 * line.x / (3 * (1 - line.x))
        assert cooks[~np.isnan(cooks)] == pytest.approx(distance)


def test_envelopes_can_be_left_off():
    fit = regress.fit(example_frame("trees"), "volume ~ diameter")
    assert [name for name, plot in four_plots(fit).items() if trace(plot, "envelope")] == [
        "fitted",
        "scale",
        "qq",
    ]
    bare = four_plots(fit, envelopes=False)
    assert not any(trace(plot, "envelope") for plot in bare.values())
    assert len(trace(bare["fitted"], "smoother").x)


def test_the_outlier_is_row_11_in_every_plot():
    for plot in all_plots(pitfall("missing_row_identity", "y ~ x")).values():
        assert trace(plot, "labels").text[0] == "11"
        assert trace(plot, "rows").customdata.tolist() == [1, 3, 5, *range(7, 15)]


def test_an_exact_fit_shows_no_noise():
    plots = all_plots(pitfall("perfect_fit", "fahrenheit ~ celsius"))
    assert not trace(plots["fitted"], "rows").y.any()
    assert not trace(plots["fitted"], "labels").text
    assert all("exact" in plot.layout.annotations[0].text for plot in plots.values())
    assert [name for name, plot in plots.items() if plot.data] == ["fitted"]


def test_a_row_of_leverage_one_is_named_where_it_cannot_be_drawn():
    plots = all_plots(pitfall("leverage_one", "y ~ x + site"))
    assert 7 in trace(plots.pop("fitted"), "rows").customdata
    for plot in plots.values():
        assert len(trace(plot, "rows").x) == 11
        assert "leverage 1: row 7" in plot.layout.annotations[0].text


def test_one_residual_degree_of_freedom_still_plots():
    plots = all_plots(pitfall("too_few_rows", "y ~ x1 + x2 + x3 + x4 + x5 + x6"))
    assert trace(plots["scale"], "rows").y == pytest.approx(1)


def test_a_model_without_slopes_has_one_fitted_value():
    y = np.random.default_rng(0).normal(size=40)
    plot = all_plots(regress.fit(pd.DataFrame({"y": y - y.mean()}), "y ~ 1"))["fitted"]
    assert np.ptp(trace(plot, "rows").x) == 0
    assert np.ptp(plot.layout.xaxis.range) > 0.1


def test_markup_in_names_is_escaped():
    frame = example_frame("trees").rename(columns={"volume": "<b>%{x}"})
    frame["name"] = [f'<a href="/{row}">$x$' for row in frame.index]
    for plot in all_plots(regress.fit(frame, "`<b>%{x}` ~ diameter", label="name")).values():
        texts = [*trace(plot, "rows").customdata, *trace(plot, "labels").text, plot.layout.xaxis.title.text]
        assert not set("<>$%") & set("".join(texts))
        assert "%{x}" not in trace(plot, "rows").hovertemplate


@pytest.mark.parametrize("copies", [1, 300])
def test_residuals_against_a_category_with_gaps(copies):
    frame = pd.concat([example_frame("duncan")] * copies, ignore_index=True)
    fit = regress.fit(frame, "prestige ~ income")
    codes = frame["type"].map({"bc": 0, "prof": 1}).to_numpy(dtype=float)
    made = residual_plot(fit, codes, "type", levels=["bc", "prof"])
    plot = validated(made)
    means = pd.Series(fit.residuals).groupby(codes).mean()
    assert trace(plot, "smoother").y == pytest.approx(means.to_numpy())
    assert list(plot.layout.xaxis.ticktext) == ["bc", "prof"]
    assert np.array_equal(np.round(made.points.x), codes, equal_nan=True)


class TestLargeData:
    PLANTED = 31_415

    @pytest.fixture(scope="class")
    @staticmethod
    def fit():
        """The planted row has an ordinary fitted value and residual: only its leverage tells."""
        frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60_000, 3)), columns=["a", "b", "y"])
        frame["y"] += frame["a"]
        frame.loc[TestLargeData.PLANTED] = [0, 300, 2]
        return regress.fit(frame, "y ~ a + b")

    def test_the_influential_row_is_drawn_in_every_plot(self, fit):
        assert fit.influence.cooks_distance[self.PLANTED] > 0.5
        for made in (*diagnostic_plots(fit).values(), cooks_plot(fit)):
            plot = validated(made)
            assert self.PLANTED in trace(plot, "rows").customdata
            assert self.PLANTED in made.points.prominent
            assert len(trace(plot, "rows").x) < 3_000
            assert "60,000 rows, with every extreme row" in plot.layout.annotations[0].text

    @pytest.mark.parametrize("name", ["fitted", "scale", "leverage"])
    def test_every_row_is_a_point_or_lies_under_shading(self, fit, name):
        plot = diagnostic_plots(fit, envelopes=False)[name]
        shading, points = validated(plot).data[0], plot.points
        x, y = np.delete(points.x, points.drawn), np.delete(points.y, points.drawn)
        across = np.round((x - shading.x0) / shading.dx).astype(int)
        up = np.round((y - shading.y0) / shading.dy).astype(int)
        assert min(across.min(), up.min()) >= 0
        assert shading.z[up, across].all()
