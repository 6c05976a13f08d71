"""Bias, swings, error and coverage on new rows, each against what the fitted rows gave reason to expect."""

import numpy as np
from scipy import special

from regress.core.blocks import Array
from regress.design.design import Design
from regress.design.new_rows import asked_columns
from regress.diagnosis import policy
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding, Level
from regress.diagnosis.monitoring.scoring import Scored
from regress.inference.estimators import Generalized
from regress.wording import count, number, percent, quoted

FEWEST_ROWS = 10  # with fewer, to see nothing means little


def root_mean_square(errors: Array) -> float:
    return float(np.sqrt(np.nanmean(np.square(errors))))


def level_of(p_value: float, harms: bool) -> Level:
    return "clear" if p_value >= policy.ALPHA_NEW_ROWS else "matters" if harms else "minor"


def nothing_seen(scored: Scored, check: str, title: str, seen: str, worth: float = np.inf) -> Finding:
    """`worth` counts independent rows. It is given where what was seen would matter, were it real."""
    if min(len(scored.rows), worth) >= FEWEST_ROWS:
        return Finding(title, seen, check=check, level="clear", plot="fitted")
    few = f"With {count(len(scored.rows), 'row')}, only a gross change would show."
    if len(scored.rows) >= FEWEST_ROWS:
        few = f"That would matter, but these rows move together, and count as about {max(round(worth), 1)}."
    return Finding("Too few rows to tell", seen, few, check=check, level="unknown", plot="fitted")


def bias(scored: Scored) -> Finding:
    fit, (old, new) = scored.fit, scored.comparable
    mean, name = float(scored.errors.mean()), quoted(fit.design.response_label)
    seen = f"On average {name} is {number(abs(mean), 3)} {'above' if mean > 0 else 'below'} its prediction."
    size = abs(new.mean() - np.nanmean(old)) / (root_mean_square(old) or 1e-300)
    harms = size >= policy.TYPICAL_BIAS
    if isinstance(fit.estimates, Generalized):  # a rare event can double and still be small beside the noise
        means = scored.table[["observed", "fitted"]].mean().to_numpy()
        with np.errstate(divide="ignore"):
            harms = np.ptp(fit.estimates.family.link(means)) >= policy.TYPICAL_LINK_BIAS
        seen = f"The mean of {name} is {number(means[0], 3)}, where {number(means[1], 3)} was predicted."
    if (level := level_of(scored.p_different(old, new), harms)) == "clear":
        worth = scored.worth(old)[1] if harms else np.inf
        return nothing_seen(scored, "bias", "No shift seen", f"{seen} Chance can explain that.", worth)
    advice = "Look for a change of units or of definition. If the shift is real, refit on recent rows."
    if _is_forecast(fit.design):
        advice = "The series has left the model's path. Refit with these rows"
        advice += (
            "." if fit.design.models_changes else ", or model its changes, which start from the last level."
        )
    return Finding(
        f"The predictions are too {'low' if mean > 0 else 'high'}",
        seen,
        advice if harms else "That is more than chance, but small beside the usual error.",
        check="bias",
        level=level,
        plot="fitted",
    )


def _is_forecast(design: Design) -> bool:
    return bool(design.spec.order) or any(
        design.frame[name].dtype.kind == "M" for name in asked_columns(design)
    )


def swings(scored: Scored) -> Finding | None:
    """A forecast's slope of observed on predicted, which should be 1 (Mincer and Zarnowitz).

    On other rows `error` sees a wrong slope. In a series, errors that drift can hide it from that test.
    """
    fit, old, fitted = scored.fit, scored.old_errors, scored.table["fitted"].to_numpy()
    x, errors = fitted - fitted.mean(), scored.errors - scored.errors.mean()
    too_little = len(x) < FEWEST_ROWS or x.std() <= 1e-9 * abs(fitted[0])
    if too_little or isinstance(fit.estimates, Generalized) or not _is_forecast(fit.design):
        return None
    slope, usual = float(x @ errors / (x @ x)), root_mean_square(old)
    left, leverage = errors - slope * x, np.minimum(1 / len(x) + x**2 / (x @ x), 0.99)
    # The larger of the classical variance and HC3, and then that of the fit's own slope.
    variance = max(left.var(ddof=2), np.square(x * left / (1 - leverage)).sum() / (x @ x)) / (x @ x)
    n, m = scored.worth(old, scored.persistence(x))
    variance = variance * len(x) / m + usual**2 / (n * fit.fitted.var() or 1e-300)
    p_value = 2 * special.stdtr(max(m - 2, 1), -abs(slope) / (np.sqrt(variance) or 1e-300))
    harms = abs(slope) * x.std() > max(policy.TYPICAL_BIAS * usual, 1e-9 * x.std())
    name = quoted(fit.design.response_label)
    seen = f"Where the prediction is 1 higher, {name} changes by {number(1 + slope, 2)} on average."
    if (level := level_of(p_value, harms)) == "clear":
        return nothing_seen(scored, "swings", "No misfit seen", seen)
    advice = (
        "If the swings grow with the level, as seasons often do, take the log of the response. Else refit."
        if slope > 0
        else "The model's trend or pattern has weakened in these rows. Refit on recent ones."
    )
    title = f"The predictions swing too {'little' if slope > 0 else 'much'}"
    return Finding(title, seen, advice, check="swings", level=level, plot="fitted")


def error(scored: Scored, shifted: bool) -> Finding:
    """A shift that has its own finding is taken out first."""
    old, new = scored.comparable
    if shifted:
        old, new = old - np.nanmean(old), new - new.mean()
    ratio = root_mean_square(new) / (root_mean_square(old) or 1e-300)
    seen = (
        f"The root mean squared error is {number(root_mean_square(scored.errors), 3)}, against "
        f"{number(root_mean_square(scored.old_errors), 3)} for fitted rows that are left out in turn."
    )
    # Sizes catch a general rise, and squares a few wild rows.
    p_value = 2 * min(scored.p_larger(np.abs(old), np.abs(new)), scored.p_larger(old**2, new**2))
    if (level := level_of(p_value, harms := ratio >= policy.ERROR_GROWTH)) == "clear":
        title = "No rise seen beyond the shift" if shifted else "No rise beyond chance"
        return nothing_seen(scored, "error", title, seen, scored.worth(np.abs(old))[1] if harms else np.inf)
    worst = scored.table.index[np.argsort(-np.abs(new), kind="stable")[:5]]
    advice = "Look at the rows that are missed most. If they are right, the relation has changed: refit."
    return Finding(
        "The errors have grown",
        f"{seen} {'Apart from the shift' if shifted else 'Row for row'}, they are "
        f"{phrases.times(min(ratio, 1e6))} as large.",
        advice if level == "matters" else "That is more than chance, but changes little.",
        rows=tuple(dict.fromkeys(worst.tolist())),
        check="error",
        level=level,
        plot="fitted",
    )


def missed(scored: Scored) -> Array:
    """1 for a row outside its prediction interval, 0 for one inside, and NaN for one that has none."""
    low, high, observed = scored.table[["pred_low", "pred_high", "observed"]].to_numpy().T
    slack = 1e-12 * np.abs(observed)  # an exact fit's intervals have no width
    return np.where(np.isnan(low), np.nan, (observed < low - slack) | (observed > high + slack))


def coverage(scored: Scored) -> Finding | None:
    fit, outside = scored.fit, missed(scored)
    if not (among := int(np.isfinite(outside).sum())):
        return None
    promised, misses = fit.spec.confidence, int(np.nansum(outside))
    old = _old_misses(scored)
    usual = max(float(old.mean()) * (fit.spec.prediction_intervals == "normal"), 1 - promised)
    covered = 1 - misses / among
    seen = (
        f"The {percent(promised)} prediction intervals cover {phrases.share(covered)} of the rows "
        f"({among - misses:,} of {among:,})."
    )
    harms = promised - covered >= policy.COVERAGE_SHORTFALL
    level = level_of(scored.p_commoner(misses, among, usual, old), harms)
    advice = "Do not rely on them for rows like these." if harms else "That is a little short of the promise."
    if level == "clear":
        if level_of(scored.p_commoner(misses, among, 1 - promised, old), harms) != "matters":
            worth = scored.worth(old)[1] if harms else np.inf
            return nothing_seen(scored, "coverage", "No shortfall beyond chance", seen, worth)
        level, advice = "minor", "They fall short on the fitted rows too. See the model's own findings."
    rows = tuple(dict.fromkeys(scored.table.index[outside == 1].tolist()))
    title = "The prediction intervals miss too often"
    return Finding(title, seen, advice, rows=rows, check="coverage", level=level, plot="fitted")


def _old_misses(scored: Scored) -> Array:
    """Which fitted rows would fall outside a normal interval from the others."""
    fit = scored.fit
    bound = special.stdtrit(fit.estimates.df_residual, (1 + fit.spec.confidence) / 2)
    with np.errstate(invalid="ignore"):
        return (np.abs(fit.influence.student_residual) > bound).astype(float)
