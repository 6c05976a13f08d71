import numpy as np
import pandas as pd
import pytest

import regress
from regress.diagnosis.dependencies import dependencies, vif_caption
from tests.diagnosis.cases import by_check
from tests.support import PITFALLS, example_frame


def noise(names, n=300, seed=1):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(n, len(names))), columns=list(names))


def test_each_planted_dependency_is_named_and_the_rest_are_untouched():
    frame = noise("abcdefgy")
    frame["c"] = frame.a + frame.b + 0.001 * frame.c
    frame["e"] = frame.d + 0.1 * frame.e
    found = dependencies(regress.fit(frame, "y ~ ."))
    assert [set(near.terms) for near in found.near] == [set("abc"), set("de")]
    assert found.untouched == ("f", "g")
    assert found.sentences[-1] == "`f` and `g` are in no near dependency."


def test_a_covariate_in_two_dependencies_is_named_in_both():
    frame = noise("abcdy")
    frame["b"] = frame.a + 0.001 * frame.b
    frame["d"] = frame.a + frame.c + 0.1 * frame.d
    tight, loose = dependencies(regress.fit(frame, "y ~ .")).near
    assert set(tight.terms) == set("ab") and set(loose.terms) >= set("acd")


def test_centred_eigenvalues_are_those_of_the_correlation_matrix():
    cement = example_frame("cement")
    fit = regress.fit(cement, "heat ~ .")
    found = dependencies(fit)
    np.testing.assert_allclose(
        found.eigenvalues[::-1], np.linalg.eigvalsh(cement.drop(columns="heat").corr())
    )
    np.testing.assert_allclose(found.near[0].se_inflation, fit.vif.se_inflation[found.near[0].terms[0]])


def test_coding_and_offsets_are_no_dependency():
    frame = noise("axy").assign(a=lambda f: f.a + 1e9, x=lambda f: f.x + 50)
    for formula in ("y ~ a + poly(x, 2, raw=TRUE)", "y ~ a", "y ~ 1"):
        assert not dependencies(regress.fit(frame, formula)).near


def test_with_the_intercept_the_sentences_still_quote_the_tables_vifs():
    fit = regress.fit(example_frame("cement"), "heat ~ .")
    centred, uncentred = dependencies(fit), dependencies(fit, centred=False)
    assert uncentred.sentences == centred.sentences
    assert uncentred.proportions.columns[0] == "Intercept"
    assert "is 17 times" in uncentred.sentences[0]  # car::vif gives 282.5


def two_dependencies(formula):
    fit = regress.fit(pd.read_csv(PITFALLS / "two_dependencies.csv"), formula)
    return dependencies(fit), by_check(fit)["collinearity"]


def test_unrelated_sets_are_named_apart():
    found, finding = two_dependencies("score ~ . - spend - height_m")
    assert [set(near.terms) for near in found.near] == [{"height_cm", "height_in"}, {"food", "rent", "total"}]
    assert set(finding.variables) == {"height_cm", "height_in"}
    assert finding.seen.endswith("Apart from that, `total`, `rent` and `food` nearly determine each other.")
    assert found.untouched == ("weight", "age", "region")


def test_exact_combinations_are_named_apart():
    found, finding = two_dependencies("score ~ .")
    exact = [
        "`spend` is an exact combination of `food` and `rent`.",
        "`height_m` is an exact combination of `height_cm`.",
    ]
    assert found.sentences[:2] == exact and finding.seen == " ".join(exact)
    assert two_dependencies("score ~ food + rent + spend")[0].sentences == exact[:1]


@pytest.mark.parametrize("n", [30, 120, 2_000])
def test_sets_of_equal_tightness_are_not_merged(n):
    right = 0
    for seed in range(60):
        frame = noise("abcdefghiy", n, seed)
        frame = frame.eval("b = a + 0.1 * b").eval("d = c + 0.1 * d").eval("g = e - f + 0.14 * g")
        found = sorted("".join(sorted(near.terms)) for near in dependencies(regress.fit(frame, "y ~ .")).near)
        right += found == ["ab", "cd", "efg"]
    assert right >= 57


def test_a_small_difference_of_two_near_copies_is_traced_to_them():
    frame = noise("abcdey").eval("b = a + 0.05 * c + 0.001 * b").eval("d = d + c")
    assert [set(near.terms) for near in dependencies(regress.fit(frame, "y ~ .")).near] == [set("abc")]


def test_a_products_vif_is_not_worded_as_a_wider_interval():
    fit = regress.fit(noise("aby") + 20, "y ~ a * b")
    errors = [one.coefficients.std_error["a:b"] for one in (fit, fit.refit(scaling="center"))]
    assert errors[0] == pytest.approx(errors[1]) and fit.vif.vif["a:b"] > 100
    assert "times" not in " ".join([vif_caption(fit), *dependencies(fit).sentences])
    assert "highest terms' intervals as they are" in vif_caption(fit)
    assert vif_caption(regress.fit(example_frame("cement"), "heat ~ .")).endswith("17 times as wide.")
