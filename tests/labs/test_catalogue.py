import re

import pytest

from regress.diagnosis.finding import Finding
from regress.diagnosis.findings import CHECKS
from regress.labs.catalogue import LABS, explaining
from regress.labs.theory import STATEMENTS
from tests.labs.lessons import SCENES, lesson
from tests.support import ROOT

# Each statement of the theory: a scene that shows it, and words or symbols by which it does.
WHERE = {
    1: ("least-squares/squares", r"Q(\beta) = Q(\hat\beta) + (\hat\beta-\beta)'X'X(\hat\beta-\beta)"),
    2: ("least-squares/normal-equations", "the fitted equation: `y` ="),
    3: ("projection/hat-matrix", r"\max|HH - H| = 0 \operatorname{tr} H = 2.00"),
    4: ("scaling/intercept-and-slope", r"\operatorname{cor}(\hat\alpha, \hat\beta_1) = 0\;"),
    5: ("scaling/cross-products", "Z'Z = R"),
    6: ("sampling/growing-n", r"\hat\beta \to \beta"),
    7: ("sampling/duplicate", "is not in the row space"),
    8: ("gauss-markov/equal-variance", r"\sigma^2A'(I-H)A"),
    9: ("likelihood/surface", r"\ell = -\tfrac n2\log(2\pi\sigma^2) - Q(\beta)/(2\sigma^2)"),
    10: ("likelihood/twins", r"y'y - (X'y)'(X'X)^{-1}(X'y)"),
    11: ("likelihood/divisor", r"E\,\tfrac{\mathrm{RSS}}{n-r} = \sigma^2"),
    12: ("likelihood/chi-square", r"\mathrm{RSS}/\sigma^2 \sim \chi^2_{8}"),
    13: ("variation/around-the-mean", r"\mathrm{TSS} = \mathrm{ESS} + \mathrm{RSS}"),
    14: ("variation/r-squared", r"R^2 = \mathrm{ESS}/\mathrm{TSS}"),
    15: ("selection/noise", "each one raises R²"),
    16: ("selection/noise", r"\mathrm{BIC} = -2\ell + k\log n"),
    17: ("prediction/three-predictors", "Nothing predicts better than the conditional mean"),
    18: ("prediction/errors", r"\beta^* = E(XX')^{-1}E(XY)"),
    19: ("projection/hat-matrix", "The diagonal is the leverage"),
    20: ("influence/drag", r"\hat e/(\hat\sigma\sqrt{1-h})"),
    21: ("influence/drag", "r^2h/(2(1-h))"),
    22: ("read-the-plots/quiz", "Read the four plots"),
    23: ("collinearity/variances", r"\sigma^2/\mathrm{RSS}_{1}"),
    24: ("collinearity/variances", r"\mathrm{VIF}_{1} = 1/(1 - R_{1}^2)"),
    25: ("groups/worth", "design effect"),
    26: ("groups/two-slopes", r"w\,\hat\beta_{\text{within}}"),
    27: ("drift/longer-series", "more rows make it worse"),
    28: ("confounding/left-out", r"\beta + \gamma\delta"),
}


@pytest.mark.parametrize("statement", range(1, 29))
def test_every_statement_of_the_theory_is_on_screen(statement):
    name, text = WHERE[statement]
    shown = lesson(name)
    assert statement in STATEMENTS
    assert statement in SCENES[name][1].theory
    assert text in " ".join([*shown.formulas, shown.notice])


def test_each_lab_asks_a_question_and_each_scene_has_things_to_try():
    assert len(LABS) == 16
    assert all(lab.question.endswith("?") for lab in LABS.values())
    assert all(2 <= len(scene.tries) <= 3 for _, scene in SCENES.values())


@pytest.mark.parametrize("name", [name for name, (_, scene) in SCENES.items() if scene.random])
def test_the_seed_decides_the_sample(name):
    first, again, other = (lesson(name, seed=seed).data.frame for seed in (4, 4, 5))
    assert first.equals(again)
    assert not first.equals(other)


def test_the_lesson_plan_links_to_every_lab_with_settings_that_exist():
    links = re.findall(
        r"/learn\?(lab=[^)\s`]+)\)", (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    )
    queries = [dict(pair.split("=") for pair in link.split("&")) for link in links]
    assert {query["lab"] for query in queries} == set(LABS)
    for query in queries:
        lab = LABS[query.pop("lab")]
        scene = lab.scene(query.get("scene"))
        assert query.pop("scene", scene.name) == scene.name
        controls = {control.key: control for control in scene.inputs}
        assert {key: controls[key].write(controls[key].read(text)) for key, text in query.items()} == query


@pytest.mark.parametrize("check", [*CHECKS, "missing", "overfit"])
@pytest.mark.parametrize("plot", ["fitted", "groups", "order"])
def test_each_finding_has_a_lab_that_exists(check, plot):
    query = dict(explaining(Finding("", "", check=check, level="matters", plot=plot)))
    lab = LABS[query.pop("lab")]
    scene = lab.scene(query.get("scene"))
    assert query.pop("scene", scene.name) == scene.name
    assert query.items() <= scene.settings(query).items()
