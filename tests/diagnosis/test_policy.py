"""Each threshold, from both sides. A probe plants a fault of a given size, measured without our code."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, signal, stats

import regress
from regress.diagnosis import policy
from regress.diagnosis.check import Case
from regress.diagnosis.checks import normality, variance
from regress.diagnosis.checks.independence.pooling import confounded_by_clusters
from regress.diagnosis.checks.influence.outliers import _overwhelming
from regress.diagnosis.findings import CHECKS
from regress.diagnosis.search.groups import high_leverage_rows, tight_group
from regress.diagnosis.search.tails import Tails, tails
from tests.diagnosis import prediction_probes, response_probes, structure_probes


def quantiles(n):
    return stats.norm.ppf((np.arange(n) + 0.5) / n)


def unit_residual(values, *columns):
    matrix = np.column_stack([np.ones(len(values)), *columns])
    left = values - matrix @ np.linalg.lstsq(matrix, values)[0]
    return left / left.std()


def errors(n, *columns):
    """Normal, of SD 1, and unrelated to these columns."""
    return unit_residual(np.random.default_rng(3).permutation(quantiles(n)), *columns)


def case(y, formula="y ~ .", options=None, **columns):
    fit = regress.fit(pd.DataFrame(columns | {"y": y}), formula, **options or {})
    return Case(fit, fit.spec.order)


def level(check, *arguments, **columns):
    return CHECKS[check].run(case(*arguments, **columns))[0].level


def solve(quantity, target, low, high):
    return optimize.brentq(lambda size: quantity(size) - target, low, high)


def t_for(p, df):
    return stats.t.isf(p / 2, df)


def correlation_for(p, df):
    return t_for(p, df) / np.hypot(t_for(p, df), df**0.5)


def pooled_against_within(p):
    """Two rows a group, so the slope within is that of their difference, and far noisier than the pooled."""
    between, signs = np.repeat(10 * quantiles(1_000), 2), np.tile([1.0, -1.0], 1_000)
    steps = np.repeat(errors(1_000, quantiles(1_000)) + t_for(p, 999) / 1_000**0.5, 2)
    options = {"cluster": "k", "focus": "x"}
    columns = {"x": between + signs, "k": np.repeat(np.random.default_rng(0).permutation(1_000), 2)}
    fit = case(signs * steps, "y ~ x", options, **columns).fit
    return "matters" if list(confounded_by_clusters(fit)) else "clear"


def typical_bias(size):
    x = np.linspace(-1, 1, 2_000)
    return level("linearity", errors(2_000, *np.vander(x, 7).T) + size * unit_residual(x**2, x), x=x)


def worst_bias(size):
    x = np.repeat([-1.0, 0, 1], [1_470, 60, 1_470])
    bend = unit_residual(x**2, x)
    return level("linearity", np.tile(unit_residual(quantiles(30)), 100) + size * bend / bend.min(), x=x)


def curve_p(p):
    """The square has 55% of one covariate's false alarms."""
    x, size = np.repeat([-1.0, 0, 1], 200), t_for(0.55 * p, 597) / 597**0.5
    return level("linearity", np.tile(unit_residual(quantiles(200)), 3) + size * unit_residual(x**2, x), x=x)


def spreads(sds, counts):
    y = np.concatenate([sd * unit_residual(quantiles(count)) for sd, count in zip(sds, counts, strict=True)])
    return case(y, g=np.repeat(list("abcde")[: len(sds)], counts))


def one_fifth(sd):
    return variance.measure(spreads([sd] + [((5 - sd**2) / 4) ** 0.5] * 4, [400] * 5)).judge()


def narrow_level(factor):
    """Welch's standard error is `factor` times below the pooled one."""
    sd = solve(lambda sd: ((9 + sd**2) / 10 * (10 / 9) / (sd**2 + 1 / 9)) ** 0.5, factor, 0.1, 1)
    return variance.measure(spreads([1, sd], [3_600, 400]))


def share_due_to_spread(share):
    evidence = narrow_level(1.4)
    assert evidence.share_due_to_spread == pytest.approx(1, abs=0.05)
    evidence.share_due_to_spread = share
    return evidence.judge()


def spread_p(p):
    """Glejser's test is that of the correlation of the residuals' sizes with the group."""
    base, group = np.tile(np.linspace(-1, 1, 500), 2), np.repeat([0, 1], 500)
    size = solve(lambda size: stats.pearsonr(group, np.abs(base) * (1 + size * group)).pvalue, p, 0.01, 1)
    return level("variance", base * (1 + size * group), g=np.where(group, "a", "b"))


def series(correlation, trend=True, **options):
    n = 3_000
    x = (
        np.resize(np.repeat([-1.0, 1], 150), n)
        if trend
        else np.resize(signal.max_len_seq(10)[0], n) * 2.0 - 1
    )

    def errors_at(rho):
        return unit_residual(signal.lfilter([1], [1, -rho], errors(n)), x)

    y = errors_at(solve(lambda rho: errors_at(rho)[1:] @ errors_at(rho)[:-1] / n, correlation, -0.9, 0.9))
    return level("independence", y, "y ~ x", {"order": "t", **options}, x=x, t=range(n))


def ar1_for(factor):
    return (factor**2 - 1) / (factor**2 + 1)


def outliers(quantity, target, n, at, count=1):
    """The other rows have no slope and σ = 1, so the fit to all rows is the change itself."""
    x = np.append(unit_residual(np.linspace(-1, 1, n)), np.full(count, at))
    clean = errors(n, x[:n]) * ((n - 2) / n) ** 0.5

    def measures(offset):
        y = np.append(clean, np.full(count, offset))
        line = np.polyval(np.polyfit(x, y, 1), x)
        shift = np.polyfit(x, y, 1)[0] * x.std() * len(x) ** 0.5
        sigma = np.linalg.norm(y - line) / (len(x) - 2) ** 0.5
        return {"shift": shift, "bias": np.mean(line**2) ** 0.5, "inflation": sigma}

    offset = solve(lambda offset: measures(offset)[quantity], target, 1, 100)
    return level("influence", np.append(clean, np.full(count, offset)), x=x)


def outlier_p(p):
    """A single outlier has half of the false alarms, and Bonferroni shares that among the rows."""
    offset = t_for(p / 2 / 201, 199) * (200 / 199 * 201 / 200) ** 0.5
    return level("influence", np.append(errors(200), offset), "y ~ 1")


def far_rows(count, at, t):
    """Rows at one far x, whose dummy has this t."""
    x = np.append(unit_residual(np.linspace(-1, 1, 100)), np.full(count, at))
    offset = t * (100 / (97 + count)) ** 0.5 * (1 / count + (1 + at**2) / 100) ** 0.5
    return case(np.append(errors(100, x[:100]), np.full(count, offset)), x=x)


def found_by(search, far):
    return bool(len(search(far.subject, far.subject.trial).rows))


def sole_support(share):
    far = far_rows(1, (101 * share / (1 - share)) ** 0.5, 0)
    return CHECKS["influence"].run(far)[0].level


def overwhelming(cooks):
    leverage = 1 - 1 / (1 + (1 + 10**2) / 100)
    squared = 2 * cooks * (1 - leverage) / leverage  # the standardized residual's square
    return bool(len(_overwhelming(far_rows(1, 10, (squared * 98 / (99 - squared)) ** 0.5).fit)))


def overlap(vif, n):
    a = unit_residual(np.arange(n))
    return level("collinearity", np.cos(np.arange(n) ** 2), a=a, b=a * (vif - 1) ** 0.5 + errors(n, a))


def clear_t(t):
    """The VIF is 100, so the coefficient of `b` is as precise as the mean of 100 rows, and `a` is clearer."""
    a = unit_residual(np.arange(100))
    b = a * 99**0.5 + errors(100, a)
    y = unit_residual(np.cos(np.arange(100) ** 2), a, b) + b * t / 97**0.5 + 99 * a
    return level("collinearity", y, a=a, b=b)


def unequal_slopes_p(p):
    x, g = np.resize([-1.0, 1], 400), np.repeat([-1.0, 1], 200)
    y = np.repeat(np.tile(unit_residual(quantiles(100)), 2), 2) + t_for(p, 396) / 396**0.5 * x * g
    rows = np.random.default_rng(0).permutation(400)
    return level("linearity", y[rows], "y ~ .", {"focus": "g"}, x=x[rows], g=g[rows])


def moved_by_a_curve(share):
    """The missing square adds 0.1 to the slope of `z`: 4 standard errors, and this share of what is shown."""
    x = np.linspace(-1, 1, 2_000)
    bend = unit_residual(x**2, x)
    z = (bend + errors(2_000, x, bend)) / 2**0.5
    noise = unit_residual(np.random.default_rng(1).permutation(quantiles(2_000)), z, *np.vander(x, 7).T)
    return level("linearity", noise + 0.1 * 2**0.5 * bend + (0.1 / share - 0.1) * z, x=x, z=z)


def unlike_rows(share):
    """Each level's `x` is spread evenly, and this share of it lies beyond the other's inner 97.5%."""
    g = np.repeat([0, 1], 4_000)
    x = np.tile(np.linspace(0, 1, 4_000), 2)
    x = x + g * solve(lambda gap: gap + 2 * (0.025 - 0.05 * (1 / 12 + gap**2 / 4) ** 0.5), share, 0, 1)
    return level("collinearity", x + np.resize([1, -1, -1, 1], 8_000), "y ~ .", {"focus": "g"}, x=x, g=g)


def shape_p(p, test, shape, *bounds):
    z = quantiles(500)
    return level("normality", shape(z, solve(lambda size: test(shape(z, size)), p, *bounds)), "y ~ 1")


def long_tail_p(values):
    return stats.kurtosistest(values, alternative="greater").pvalue


def odd_shape(residuals):
    return normality.OddShape(case(residuals, "y ~ 1"), residuals, tails(residuals), True).judge()


def lognormal(n, quantity, target):
    """Wide enough that prediction intervals are not too wide."""
    return 3 * np.exp(quantiles(n) * solve(lambda sd: quantity(np.exp(sd * quantiles(n))), target, 0.1, 3))


def few_rows(check):
    def probe(df):
        x = np.linspace(-1, 1, n := int(df) + 2)
        return level(check, errors(n, x, x**2, x**3), "y ~ x", {"order": "x"}, x=x)

    return probe


def stray_share(share):
    y, stray = errors(1000), round(1000 * share)
    y[:stray] += 50 * (-1) ** np.arange(stray)
    findings = regress.diagnose(regress.fit(pd.DataFrame({"y": y}), "y ~ 1", method="robust"))
    return next(finding.level for finding in findings if finding.check == "influence")


GROWS, SHRINKS = ("minor", "matters"), ("matters", "minor")
SEEN, FOUND = ("minor", "clear"), (True, False)


# The threshold's name, its documented value, a probe, and what that gives just below and just above.
def loss(share):
    """Rows are lost in pairs with opposite errors, evenly over the errors' range."""
    y, lost = quantiles(2_000), np.diff(np.floor(share * np.arange(1_001) + 0.5)) > 0
    x = np.where(np.append(lost, lost[::-1]), np.nan, errors(2_000, y))
    return level("missing", y, x=x)


def loss_p(p):
    """20 of 1,000 rows are lost. The test of their mean rank has half of the false alarms."""
    shift = stats.norm.isf(p / 4) * 980 * (1 / 12 * (1 / 20 + 1 / 980)) ** 0.5
    total, ranks = round(20 * (499.5 + shift)), np.linspace(400, 940, 20).astype(int)
    ranks += (total - ranks.sum()) // 20
    ranks[: total - ranks.sum()] += 1
    x = errors(1_000, quantiles(1_000))
    x[ranks] = np.nan
    return level("missing", quantiles(1_000), x=x)


PROBES = [
    ("ALPHA_MISSING", 0.01, loss_p, SEEN),
    ("NOTABLE_LOSS", 0.1, loss, ("clear", "minor")),
    ("HEAVY_LOSS", 0.5, loss, GROWS),
    ("TOO_MANY_STRAY_ROWS", 0.35, stray_share, GROWS),
    *structure_probes.PROBES,
    *response_probes.PROBES,
    *prediction_probes.PROBES,
    ("ALPHA_LINEARITY", 0.012, curve_p, SEEN),
    ("ALPHA_EQUAL_SLOPES", 0.0125, unequal_slopes_p, SEEN),
    ("ALPHA_VARIANCE", 0.01, spread_p, SEEN),
    ("ALPHA_OUTLIERS", 0.008, outlier_p, SEEN),
    (
        "ALPHA_HIGH_LEVERAGE",  # single rows have 30%
        0.008,
        lambda p: found_by(high_leverage_rows, far_rows(1, 10, t_for(0.3 * p, 98))),
        FOUND,
    ),
    (
        "ALPHA_TIGHT_GROUP",  # groups beyond a gap have half
        0.003,
        lambda p: found_by(tight_group, far_rows(3, 10, t_for(p / 2, 100))),
        FOUND,
    ),
    ("ALPHA_SERIES", 0.006, lambda p: series(correlation_for(0.8 * p, 3_000), trend=False), SEEN),
    ("ALPHA_POOLING", 0.05, pooled_against_within, ("matters", "clear")),
    ("ALPHA_BY_DESIGN", 0.02, lambda p: series(correlation_for(0.8 * (p + 0.006), 3_000)), SEEN),
    (
        "ALPHA_COLLINEARITY",
        0.002,
        lambda p: overlap(1 / (1 - correlation_for(p / 2, 4) ** 2), 6),
        ("matters", "unknown"),
    ),
    (
        "ALPHA_SKEWNESS",
        0.015,
        lambda p: shape_p(p, lambda y: stats.skewtest(y).pvalue, lambda z, c: z + c * z**2, 0, 0.2),
        SEEN,
    ),
    ("ALPHA_LONG_TAILS", 0.0075, lambda p: shape_p(p, long_tail_p, lambda z, c: z + c * z**3, 0, 1), SEEN),
    (
        "ALPHA_SHORT_TAILS",
        0.0025,
        lambda p: shape_p(1 - p, long_tail_p, lambda z, c: np.tanh(c * z), 0.01, 1),
        SEEN,
    ),
    (
        "ALPHA_CERTAIN_SKEWNESS",
        0.001,
        lambda p: odd_shape(lognormal(25, lambda y: stats.skewtest(y).pvalue, p)),
        SHRINKS,
    ),
    ("LINEARITY_DF", 8, few_rows("linearity"), ("unknown", "clear")),
    ("VARIANCE_DF", 15, few_rows("variance"), ("unknown", "clear")),
    ("INFLUENCE_DF", 5, few_rows("influence"), ("unknown", "clear")),
    ("INDEPENDENCE_DF", 15, few_rows("independence"), ("unknown", "clear")),
    ("NORMALITY_DF", 15, few_rows("normality"), ("unknown", "clear")),
    ("TYPICAL_BIAS", 0.25, typical_bias, GROWS),
    ("WORST_BIAS", 1.5, worst_bias, GROWS),
    ("ERROR_FACTOR", 1.3, lambda factor: narrow_level(factor).judge(), GROWS),
    ("DEPENDENCE_FACTOR", 1.15, lambda factor: series(ar1_for(factor)), GROWS),
    ("ERROR_FACTOR", 1.3, lambda factor: series(ar1_for(1 / factor)), GROWS),
    ("ROBUST_ERROR_FACTOR", 1.3, lambda factor: series(ar1_for(factor), errors="HAC", lags=0), GROWS),
    ("MEAN_ERROR_FACTOR", 2.5, lambda factor: series(ar1_for(factor), trend=False), GROWS),
    ("WIDE_SPREAD", 1.25, one_fifth, GROWS),
    ("NARROW_SPREAD", 0.55, one_fifth, SHRINKS),
    ("SHARE_DUE_TO_SPREAD", 0.6, share_due_to_spread, GROWS),
    ("SLOPE_SHIFT", 1, lambda shift: outliers("shift", shift, 200, 2.5), GROWS),
    ("VISIBLE_BIAS", 0.05, lambda bias: outliers("bias", bias, 1_000, 3), GROWS),
    ("LARGE_SLOPE_SHIFT", 3, lambda shift: outliers("shift", shift, 10_000, 3, 5), GROWS),
    ("SIGMA_INFLATION", 1.2, lambda factor: outliers("inflation", factor, 200, 0), GROWS),
    ("SOLE_SUPPORT", 0.98, lambda share: sole_support(0.98 + (share - 0.98) / 10), ("clear", "matters")),
    ("OVERWHELMING_COOKS", 10, overwhelming, (False, True)),
    ("HIGH_VIF", 8, lambda vif: overlap(vif, 2_000), ("clear", "minor")),
    ("TEXTBOOK_VIF", 10, lambda vif: overlap(vif, 6), ("clear", "unknown")),
    ("EFFECTIVE_ROWS", 30, lambda rows: overlap(600 / rows, 600), SHRINKS),
    ("CLEAR_T", 4, clear_t, SHRINKS),
    ("LEAST_CHANGE", 0.1, moved_by_a_curve, GROWS),
    ("POOR_OVERLAP", 0.5, unlike_rows, GROWS),
    ("THIN_OVERLAP", 0.25, unlike_rows, ("clear", "minor")),
    ("WIDTH_FACTOR", 1.5, lambda factor: odd_shape(quantiles(5_000) / factor), GROWS),
    (
        "ROWS_PER_SQUARED_SKEWNESS",
        25,
        lambda rows: odd_shape(lognormal(100, stats.skew, (100 / rows) ** 0.5)),
        SHRINKS,
    ),
    (
        "LEFTOVER_SKEWNESS",
        0.3,
        lambda size: normality.departures(Tails(size, 0, 9, 0), True)[0],
        (False, True),
    ),
    (
        "LEFTOVER_KURTOSIS",
        0.8,
        lambda size: normality.departures(Tails(0, size, 0, 9), True)[1],
        (False, True),
    ),
]


@pytest.mark.parametrize(("name", "value", "probe", "expected"), PROBES, ids=[row[0] for row in PROBES])
def test_the_outcome_turns_at_the_threshold_and_moves_with_it(name, value, probe, expected, monkeypatch):
    margin, change = (0.15, 1.5) if name.startswith("ALPHA") else (0.03, 1.3)
    below, above = value * (1 - margin), value * (1 + margin)
    assert (probe(below), probe(above)) == expected
    monkeypatch.setattr(policy, name, value / change)
    assert probe(below) != expected[0]
    monkeypatch.setattr(policy, name, value * change)
    assert probe(above) != expected[1]


def test_every_threshold_has_a_probe():
    assert {row[0]: row[1] for row in PROBES} == {k: v for k, v in vars(policy).items() if k.isupper()}


def test_all_checks_together_speak_up_on_under_a_tenth_of_sound_data():
    assert sum(check.false_alarms for check in CHECKS.values()) < 0.1
