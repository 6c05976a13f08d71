import numpy as np
import pandas as pd

import regress
from regress.diagnosis.dependencies import dependencies
from tests.support import example_frame


def noise(names, n=300):
    return pd.DataFrame(np.random.default_rng(1).normal(size=(n, len(names))), columns=list(names))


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
    (near,) = dependencies(regress.fit(frame, "y ~ a"), centred=False).near
    assert set(near.terms) == {"Intercept", "a"}
