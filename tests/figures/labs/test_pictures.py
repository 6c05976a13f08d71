"""Every scene draws, whatever its settings and whoever's model it runs on."""

import re
from itertools import product

import numpy as np
import pytest
from plotly.io.json import to_json_plotly

import regress
from regress.figures.labs import picture
from regress.figures.labs.marks import cloud
from regress.figures.labs.picture import legend
from regress.labs.controls import Choice, Dragged
from regress.labs.own import own_model
from tests.labs.lessons import SCENES, assert_share, lesson
from tests.support import EXAMPLES, PITFALLS, plain_csv, validated

pytestmark = pytest.mark.filterwarnings("error")

MODELS = [
    (EXAMPLES / "longley.csv", "Employed ~ ."),
    (PITFALLS / "huge_offset.csv", "temp ~ stamp"),
    (PITFALLS / "leverage_one.csv", "y ~ x + site"),
    (PITFALLS / "leverage_one.csv", "y ~ site"),
    (PITFALLS / "tiny_scale.csv", "y ~ charge + count"),
]


def drawn(name, address, own=None):
    lab, scene = SCENES[name]
    shown = scene.lesson(address, own)
    made = picture(lab, scene, shown.result)
    assert set("".join(made.rows)) == set("abcdefgh"[: len(made.figures)])
    assert not re.search(r"\bnan\b|\binf\b|\$", " ".join([*shown.formulas, shown.notice]))
    return made


@pytest.mark.parametrize("name", SCENES)
def test_the_figures_are_valid_plotly(name):
    made = drawn(name, {})
    for figure in made.figures:
        validated(figure)
    assert all(key["colour"].startswith(("#", "rgba")) for key in legend(made.plain()))


@pytest.mark.parametrize("name", SCENES)
def test_every_choice_draws_at_both_ends_of_the_sliders(name):
    controls = SCENES[name][1].controls
    choices = [
        {control.key: word} for control in controls if isinstance(control, Choice) for word in control.options
    ]
    others = [control for control in controls if not isinstance(control, Choice | Dragged)]
    for choice, ends in product(choices or [{}], ("-999 -999", "999 999", "-999 999", "0 1")):
        ends = ends.split()
        assert drawn(name, choice | {control.key: ends[k % 2] for k, control in enumerate(others)}).figures


@pytest.mark.parametrize("name", [name for name, (_, scene) in SCENES.items() if scene.dragged])
@pytest.mark.parametrize("height", [lambda k: k % 2, lambda k: k == 0, lambda k: k / 10])
@pytest.mark.parametrize("across", [lambda k: 0.5, lambda k: k / 10])
def test_handles_may_be_left_anywhere(name, across, height):
    dragged = SCENES[name][1].dragged
    places = [(across(k), height(k)) for k in range(dragged.fewest)]
    assert drawn(name, {dragged.key: dragged.write(places)}).figures


@pytest.mark.parametrize(("path", "formula"), MODELS, ids=lambda value: getattr(value, "stem", value))
def test_scenes_draw_on_awkward_models(path, formula):
    fitted = regress.fit(plain_csv(path), formula)
    for name, (_, scene) in SCENES.items():
        if scene.own_rows and (not scene.needs or (scene.needs == "two covariates" and len(fitted.vif) > 1)):
            assert drawn(name, {}, own_model(fitted, scene.own_rows, scene.as_fitted)).figures


def test_column_names_stay_text():
    frame = plain_csv(EXAMPLES / "trees.csv").rename(columns={"diameter": "<i>d", "volume": "<i>v"})
    fitted = regress.fit(frame, "`<i>v` ~ `<i>d` + height")
    for name, (_, scene) in SCENES.items():
        if scene.own_rows:
            own = own_model(fitted, scene.own_rows, scene.as_fitted)
            assert "<i>" not in str(drawn(name, {}, own).plain())
            assert "<i>" not in " ".join(lesson(name, own).formulas)


def test_presenting_enlarges_text_and_marks_and_moves_no_point():
    made = drawn("likelihood/twins", {})
    usual, large = made.plain()[0], made.plain(1.5)[0]
    assert large["layout"]["xaxis"]["tickfont"]["size"] == 1.5 * usual["layout"]["xaxis"]["tickfont"]["size"]
    assert large["data"][0]["marker"]["size"] == 1.5 * usual["data"][0]["marker"]["size"]
    assert large["data"][1]["line"]["width"] == 1.5 * usual["data"][1]["line"]["width"]
    assert to_json_plotly(large["data"][0]["y"]) == to_json_plotly(usual["data"][0]["y"])


def test_the_ellipse_holds_95_percent_of_the_estimates():
    result = lesson("sampling/estimates").result
    ellipse, precision = (
        cloud(result.pair, result.centre, result.covariance)[1],
        np.linalg.inv(result.covariance),
    )

    def distance(points):
        gaps = np.transpose(points) - result.centre
        return np.einsum("ij,jk,ik->i", gaps, precision, gaps)

    rim = distance([ellipse["x"], ellipse["y"]])
    assert rim == pytest.approx(rim[0])
    assert_share(np.mean(distance(result.pair) < rim[0]), 0.95)
