"""The search against brute force: a real fit of every subset."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import regress
from regress.core import subsets
from regress.inference.selection.search import Search
from tests.support import example_frame


def random_frame(seed, n=90):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(n, 5)) @ (np.eye(5) + random.normal(size=(5, 5))) + 3
    frame = pd.DataFrame(numbers, columns=list("abcde"))
    for name, levels in (("f", "pqr"), ("g", "st"), ("many", "abcdefghijkl")):
        frame[name] = random.choice(list(levels), n)
    frame["total"], frame["copy"], frame["same"] = frame["a"] + frame["b"], frame["c"], 2.5
    frame["coarse"] = frame["many"] < "f"
    frame["sparse"] = np.where(frame["f"] == "p", "s", frame["g"])
    frame["stamp"] = 1.7e9 + 100 * frame["e"].round(2)
    frame["w"] = random.uniform(0.5, 3, n)
    signal = numbers @ random.normal(size=5) + 2 * (frame["f"] == "q") * frame["a"] + 0.3 * frame["b"] ** 2
    return frame.assign(y=signal + 2 * frame["coarse"] + 3 * random.normal(size=n))


def every_subset(fit):
    formula, rows = fit.design.formula, []
    for size in range(1, len(formula.terms) + 1):
        for terms in itertools.combinations(formula.terms, size):
            if not any(set(p) < set(t) for t in terms for p in formula.terms if p not in terms):
                try:
                    found = fit.refit(formula=replace(formula, terms=terms).text).statistics
                except regress.RegressError:
                    continue
                rows.append((size, found.rss, found.aic, found.bic))
    return pd.DataFrame(rows, columns=["size", "rss", "aic", "bic"])


FORMULAS = [
    "y ~ a + b + c + f + g + many",
    "y ~ a * f + b * c + g",
    "y ~ a * b * f",
    "y ~ a + b + total + c + copy + same",
    "y ~ many + coarse + a + f * sparse",
    "y ~ 0 + f + g + a + b + a:g",
    "y ~ a + b + I(b^2) + I(b^3) + poly(c, 2) + b:g",
    "y ~ (b + I(b^2)) * g + a",
    "y ~ stamp * a + b:c + d + f:d",
]


@pytest.mark.parametrize(("seed", "formula"), list(enumerate(FORMULAS)))
@pytest.mark.parametrize("weights", [None, "w"])
def test_the_search_finds_what_brute_force_finds(seed, formula, weights):
    fit = regress.fit(random_frame(seed + 100 * bool(weights)), formula, weights=weights)
    found, everything = Search(fit).finish(), every_subset(fit)
    by_size = found.models[found.models["best_of_size"]]
    assert by_size["rss"].tolist() == pytest.approx(
        everything.groupby("size")["rss"].min().tolist(), rel=1e-8
    )
    for criterion in ("aic", "bic"):
        assert found.models[criterion].min() == pytest.approx(everything[criterion].min(), rel=1e-9)
    for model in found.models.itertuples():
        alone = regress.compare(fit.refit(formula=model.formula)).table.iloc[0]
        assert (model.rank, model.aic, model.loo_rmse) == pytest.approx(
            (alone["rank"], alone["aic"], alone["loo_rmse"]), rel=1e-7
        )


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_never_prune_the_best_where_greedy_steps_miss_it(seed, monkeypatch):
    monkeypatch.setattr(subsets, "BATCH_CELLS", 500)
    random, p = np.random.default_rng(seed), 10
    x = random.normal(size=(40, p)) + seed % 3 * random.normal(size=(40, 2)) @ random.normal(size=(2, p))
    if seed % 4 == 3:
        x[:, 7] = x[:, 1] - x[:, 4]
    y = x.sum(axis=1) * (seed % 2) + random.normal(size=40)
    table = regress.best_subsets(pd.DataFrame(x).add_prefix("x").assign(y=y), "y ~ .")
    x, y = x - x.mean(axis=0), y - y.mean()

    def rss(columns):
        return ((y - x[:, columns] @ np.linalg.lstsq(x[:, columns], y, rcond=1e-10)[0]) ** 2).sum()

    best = [min(map(rss, itertools.combinations(range(p), size))) for size in range(1, p + 1)]
    assert table["rss"].tolist() == pytest.approx(best, rel=1e-9)


def test_the_best_by_bic_is_found_when_a_wide_category_wins_every_size():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=120), "noise": np.arange(120) % 40})
    frame["y"] = 0.4 * frame["x"] + random.normal(size=120)
    models = Search(regress.fit(frame, "y ~ x + factor(noise)")).finish().models
    assert all("factor(noise)" in terms for terms in models["terms"][models["best_of_size"]])
    assert models["terms"][models["bic"].idxmin()] == ("x",)


def test_hald_cement_gives_the_textbook_subsets():
    table = regress.best_subsets(example_frame("cement"), "heat ~ .")
    assert table.columns[:7].tolist() == ["terms", "rss", "adj_r_squared", "aic", "bic", "cp", "loo_rmse"]
    assert table["cp"].tolist() == pytest.approx([138.73, 2.678, 3.018, 5], rel=2e-4)
    assert table["r_squared"].is_monotonic_increasing


def wide_frame(terms, n=300):
    x = np.random.default_rng(3).normal(size=(n, terms + 1))
    return pd.DataFrame(x[:, 1:]).add_prefix("x").assign(y=x[:, 0] + x[:, 1:6].sum(axis=1))


def test_past_thirty_terms_the_search_is_stepwise_and_keeps_the_hierarchy():
    assert regress.best_subsets(wide_frame(30), "y ~ .").attrs["exact"]
    frame = wide_frame(8).assign(y=lambda frame: frame["y"] + 3 * frame["x6"] * frame["x7"])
    table = regress.best_subsets(frame, "y ~ .^2")
    assert not table.attrs["exact"]
    assert table.index.tolist() == list(range(1, 37))
    for terms in table["terms"]:
        assert {part for term in terms for part in term.split(":")} <= set(terms)
    assert {"x0", "x4", "x6:x7"} <= set(table["terms"][table["bic"].idxmin()])


def test_a_stopped_search_has_models_that_it_does_not_call_exact_and_can_go_on():
    search = Search(regress.fit(wide_frame(12), "y ~ ."))
    shares = [next(search.steps) for _ in range(3)]
    early = search.result()
    assert (early.exact, early.models["size"].tolist()) == (False, [1, 2, 3])
    shares += search.steps
    assert shares == sorted(shares) and shares[-1] == 1
    assert search.result().exact


def test_an_exact_fit_is_reached_at_its_own_size():
    frame = wide_frame(20).assign(y=lambda frame: frame["x3"] - 2 * frame["x9"])
    table = regress.best_subsets(frame, "y ~ .")
    assert (table["terms"][2], table["rss"][2]) == (("x3", "x9"), 0)


def test_a_row_of_leverage_one_leaves_only_its_own_models_without_a_leave_one_out_error():
    frame = wide_frame(5).assign(site=["island"] + ["main"] * 299)
    table = regress.best_subsets(frame, "y ~ .")
    assert table["loo_rmse"].isna().tolist() == ["site" in terms for terms in table["terms"]]


def test_interactions_whose_coding_would_shift_are_refused_with_the_way_out():
    with pytest.raises(regress.RegressError, match="Add `a` and `f` to the candidates"):
        regress.best_subsets(random_frame(0), "y ~ b + a:b + a:f")


def test_a_model_without_terms_is_refused():
    with pytest.raises(regress.RegressError, match="no terms"):
        regress.best_subsets(wide_frame(2), "y ~ 1")


@pytest.mark.parametrize("spacing", [1, 3_600, 86_400])
def test_powers_of_a_timestamp_are_scored_as_their_refits_are(spacing):
    rng, ticks = np.random.default_rng(0), np.arange(80.0)
    frame = pd.DataFrame({"t": 1.7e9 + spacing * ticks, "a": rng.normal(size=80), "b": rng.normal(size=80)})
    frame["y"] = ((ticks - 30) / 20) ** 2 + frame.a + rng.normal(size=80)
    best = regress.best_subsets(frame, "y ~ (t + I(t^2) + I(t^3)) * a + b")
    refits = [regress.fit(frame, formula).statistics for formula in best.formula]
    np.testing.assert_allclose(best.rss, [refit.rss for refit in refits], rtol=1e-8)
    assert best["rank"].tolist() == [refit.rank for refit in refits]
    by_hand = np.linalg.lstsq(np.column_stack([ticks**0, ticks, ticks**2, frame.a]), frame.y)[1]
    assert best.rss[3] <= by_hand[0] * (1 + 1e-8)
