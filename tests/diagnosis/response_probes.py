"""The probes of test_policy.py for the response check, and for logistic and Poisson fits."""

import math

import numpy as np
import pandas as pd
import statsmodels.api as sm
from scipy import optimize, stats

import regress
from regress.diagnosis.check import Case
from regress.diagnosis.checks.families.dispersion import Dispersion, Zeros
from regress.diagnosis.findings import checks_for

REMARKED, GROWS = ("clear", "minor"), ("minor", "matters")


def level(check, y, options=None, **columns):
    fit = regress.fit(pd.DataFrame(columns | {"y": y}), "y ~ ." if columns else "y ~ 1", **options or {})
    return checks_for(fit)[check].run(Case(fit, None))[0].level


def first(share, n=4_000):
    return np.arange(n) < round(share * n)


def scores(count):
    return level("response", np.repeat(20.0 + np.arange(math.ceil(count)), 30))


def ceiling(share):
    return level("response", np.where(first(share), 500, np.linspace(200, 499, 4_000)))


def pile(factor):
    return level("response", np.repeat(np.arange(200.0, 221), [100] * 20 + [round(100 * factor)]))


def near_zero(share):
    """The rows of one level lie within 1.96 SDs of zero, and the others well inside the range."""
    noise = np.random.default_rng(0).uniform(-0.049, 0.049, 4_000)
    return level("response", np.where(first(share), 0.05, 0.6) + noise, x=first(share))


def below_zero(share):
    x = np.where(first(share), 0.0, 1 + np.arange(4_000) % 2)
    return level("response", (x == 2) & (np.arange(4_000) % 10 > 3), {"errors": "HC3"}, x=x)


def events(each):
    columns = dict(
        zip("abcdefghijklmnopqrst", np.random.default_rng(0).normal(size=(20, 1_000)), strict=True)
    )
    return level("response", first(each * 20 / 1_000, 1_000), {"family": "binomial"}, **columns)


def events_at_a_level(count):
    rows = np.arange(400)
    y = (rows < math.floor(count)) | (rows > 300)
    return level("response", y, {"family": "binomial"}, x=rows < 50)


def heavy_clusters(measure, size, half):
    """Two equal groups of `half` clusters, whose totals are lognormal."""

    def totals(sd):
        return np.exp(sd * stats.norm.ppf((np.arange(half) + 0.5) / half))

    y = np.tile(np.repeat(50 * totals(optimize.brentq(lambda sd: measure(totals(sd)) - size, 0.1, 3)), 2), 2)
    rows, order = np.arange(len(y)), np.random.default_rng(0).permutation(len(y))
    frame = pd.DataFrame({"y": y, "x": rows >= 2 * half, "g": rows // 2}).iloc[order]
    fit = regress.fit(frame, "y ~ x", family="poisson", cluster="g")
    return checks_for(fit)["independence"].run(Case(fit, None))[0].level


def cluster_spread(size):
    return heavy_clusters(stats.variation, size, 20)


def cluster_skewness(size):
    return heavy_clusters(lambda totals: stats.skew(totals) / math.sqrt(2 * len(totals)), size, 200)


def link_bias(size):
    x = np.linspace(-1, 1, 300)

    def missed(bend):
        means = np.exp(9 + bend * x**2)
        straight = sm.GLM(means, sm.add_constant(x), sm.families.Poisson()).fit()
        return math.sqrt(straight.deviance / means.sum()) - size

    y = np.random.default_rng(0).poisson(np.exp(9 + optimize.brentq(missed, 0.1, 1) * x**2))
    return level("linearity", y, {"family": "poisson"}, x=x)


def evidence(y, **options):
    fit = regress.fit(pd.DataFrame({"y": y}), "y ~ 1", family="poisson", **options)
    arguments = fit, fit.estimates, fit.estimates.linear, np.arange(len(y))
    return Zeros(*arguments, Dispersion(*arguments))


def zeros(share, **options):
    return evidence(np.random.default_rng(0).poisson(400, 4_000) * ~first(share), **options)


def zeros_at(p):
    found = zeros(0.03)
    found.score = stats.norm.isf(p)
    return found.judge()


def dispersion_at(p):
    spread = stats.zscore(stats.norm.ppf((np.arange(200) + 0.5) / 200), ddof=1)
    return evidence(np.rint(1e6 + 1e3 * spread * math.sqrt(stats.chi2.isf(p / 2, 199) / 199))).spread.judge()


PROBES = [
    ("MOST_SCORES", 11, scores, ("minor", "clear")),
    ("FEW_SCORES", 7, scores, ("matters", "minor")),
    ("PILE_SHARE", 0.05, ceiling, REMARKED),
    ("PILE_FACTOR", 5, pile, ("clear", "matters")),
    ("LARGE_PILE", 0.15, ceiling, GROWS),
    ("INTERVALS_NEAR_THE_RANGE", 0.1, near_zero, REMARKED),
    ("INTERVALS_OUT_OF_RANGE", 0.5, near_zero, GROWS),
    ("FITTED_OUT_OF_RANGE", 0.05, below_zero, GROWS),
    ("FEW_EVENTS", 3, events, ("matters", "minor")),
    ("SOME_EVENTS", 10, events, ("minor", "clear")),
    ("EVENTS_AT_A_LEVEL", 5, events_at_a_level, ("minor", "clear")),
    ("CLUSTER_SPREAD", 1.0, cluster_spread, ("clear", "matters")),
    ("CLUSTER_SKEWNESS", 0.25, cluster_skewness, ("clear", "matters")),
    ("TYPICAL_LINK_BIAS", 0.15, link_bias, GROWS),
    ("SOME_EXCESS_ZEROS", 0.02, lambda share: zeros(share).judge(), REMARKED),
    ("EXCESS_ZEROS", 0.05, lambda share: zeros(share, purpose="predict").judge(), GROWS),
    ("ALPHA_ZEROS", 0.005, zeros_at, ("minor", "clear")),
    ("ALPHA_DISPERSION", 0.015, dispersion_at, ("minor", "clear")),
]
