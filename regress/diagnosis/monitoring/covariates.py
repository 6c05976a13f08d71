"""How the new rows differ from the fitted ones. That matters only where the predictions suffer for it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.core.sampling import sample_positions
from regress.design.levels import encode_levels, is_category
from regress.design.new_rows import conform
from regress.diagnosis import policy
from regress.diagnosis.checks import phrases
from regress.diagnosis.finding import Finding
from regress.diagnosis.monitoring.accuracy import level_of, nothing_seen, root_mean_square
from regress.diagnosis.monitoring.scoring import Scored
from regress.inference.predicting.extrapolation import ranges
from regress.tables.columns import as_numbers
from regress.wording import count, number, quoted

MOST_LEVELS = 12  # of a category, the commonest so many are compared
MOST_NAMED = 3
RANKED_ROWS = 20_000


def unpredicted(scored: Scored) -> Finding | None:
    """Rows that have a response but no prediction, which no other finding can see."""
    design, table = scored.fit.design, scored.predicted.table
    lost = np.isfinite(scored.observed) & table["fitted"].isna().to_numpy()
    if not (seen := int(lost.sum())):
        return None
    among, old = int(np.isfinite(scored.observed).sum()), np.isnan(scored.old_errors)
    usual = 1 - (1 - old.mean()) * design.rows_used / (len(design.frame) - len(design.spec.excluded))
    p_value = scored.p_commoner(seen, among, float(np.clip(usual, 0, 0.999)), old.astype(float))
    level = level_of(p_value, seen / among >= policy.UNPREDICTED_SHARE)
    return Finding(
        f"{count(seen, 'row gets', 'rows get')} no prediction",
        next(each.reason for each in scored.predicted.remarks if (each.rows & lost).any()),
        "The fitted rows had about as many such."
        if level == "clear"
        else "The other findings say nothing of these rows.",
        rows=tuple(table.index[lost].tolist()),
        check="unpredicted",
        level=level,
        plot="fitted",
    )


def extrapolation(scored: Scored, harmed: bool) -> Finding:
    fit, far = scored.fit, scored.table["extrapolates"].to_numpy()
    if not far.any():
        return nothing_seen(scored, "extrapolation", "None", "Every row lies within the fitted rows' range.")
    # Some always do: a fitted row at the end of a range, or of high leverage, would if it were left out.
    leverage = fit.estimates.unweighted_leverage
    edge = leverage > leverage.max() * fit.estimates.one_minus_leverage()
    for name, ends in ranges(fit.design).items():
        values = as_numbers(fit.design.column(name))
        for end in ends:
            at_end = values == end
            edge |= at_end & (scored.worth(at_end.astype(float))[0] * at_end.mean() < 2)
    seen = f"{count(int(far.sum()), 'row lies', 'rows lie')} beyond the fitted rows, of {len(far):,}."
    p_value = scored.p_commoner(int(far.sum()), len(far), min(edge.mean(), 0.999), edge.astype(float))
    old, new = scored.comparable
    ratio = root_mean_square(new[far]) / (root_mean_square(old) or 1e-300)
    if (level := level_of(p_value, harmed and ratio >= policy.ERROR_GROWTH)) == "clear":
        return nothing_seen(scored, "extrapolation", "No more than chance gives", seen)
    commonest = max(scored.predicted.remarks, key=lambda each: each.rows[scored.rows[far]].sum()).reason
    return Finding(
        "The model is used beyond its data",
        f"{seen} {commonest.removeprefix('Extrapolation: ')}",
        f"Their errors are {phrases.times(min(ratio, 1e6))} the usual size. Refit with rows like them."
        if level == "matters"
        else "Nothing in the fitted rows vouches for these predictions.",
        rows=tuple(dict.fromkeys(scored.table.index[far].tolist())),
        check="extrapolation",
        level=level,
        plot="fitted",
    )


class Feature(NamedTuple):
    """One way in which a column can differ, as a value for each old row and each new one."""

    old: Array
    new: Array
    words: str


def drift(scored: Scored, harmed: bool) -> Finding | None:
    design = scored.fit.design
    # Later rows always have later dates. `extrapolation` speaks of that.
    names = [name for name in design.formula.covariate_columns if design.frame[name].dtype.kind != "M"]
    if not names:
        return None
    frame, drifted = conform(design, scored.frame)[0].iloc[scored.rows], []
    for name in names:
        old, new = design.column(name), frame[name]
        features = list((_levels if is_category(old) else _numbers)(old, new))
        for feature in features:
            size = abs(feature.new.mean() - feature.old.mean()) / (feature.old.std() or 1.0)
            if size >= policy.DRIFT_SIZE and (
                scored.p_different(feature.old, feature.new) * len(features) * len(names)
                < policy.ALPHA_NEW_ROWS
            ):
                drifted.append((size, name, feature.words))
    if not drifted:
        return nothing_seen(scored, "drift", "None seen", "The covariates are spread as in the fitted rows.")
    said: dict[str, str] = {}
    for _, name, words in sorted(drifted, reverse=True):
        said.setdefault(name, words)
    return Finding(
        f"{wording.names(said, MOST_NAMED)} {'has' if len(said) == 1 else 'have'} drifted",
        " ".join(list(said.values())[:MOST_NAMED]),
        "That may be why the predictions are off. Look for a change of units, or refit with such rows."
        if harmed
        else "No harm to the predictions shows so far.",
        tuple(said),
        check="drift",
        level="matters" if harmed else "minor",
        plot="covariate",
    )


def _numbers(before: pd.Series, after: pd.Series) -> Iterator[Feature]:
    """Ranks, so that a long tail raises no false alarm: their centre, and their distance from it."""
    old, new, name = as_numbers(before), as_numbers(after), quoted(before.name)
    both = np.concatenate([old, new])
    marks = np.sort(both[sample_positions(len(both), RANKED_ROWS)])
    distinct, counts = np.unique(marks, return_counts=True)
    ranks = np.interp(both, distinct, (np.cumsum(counts) - counts / 2) / len(marks) - 0.5)

    def shown(values: Array, *shares: float) -> str:
        return " to ".join(map(number, np.quantile(values, shares)))

    words = f"The middle 80% of {name} runs from {shown(new, 0.1, 0.9)}; it was {shown(old, 0.1, 0.9)}."
    if len(distinct) <= MOST_LEVELS:
        words = f"The mean of {name} is {number(new.mean(), 3)}; it was {number(old.mean(), 3)}."
    yield Feature(ranks[: len(old)], ranks[len(old) :], words)
    if len(distinct) > 2:
        yield Feature(np.abs(ranks[: len(old)]), np.abs(ranks[len(old) :]), words)


def _levels(before: pd.Series, after: pd.Series) -> Iterator[Feature]:
    (codes, labels), (new_codes, new_labels) = encode_levels(before), encode_levels(after)
    places = {label: code for code, label in enumerate(new_labels)}
    for code in np.argsort(-np.bincount(codes), kind="stable")[:MOST_LEVELS]:
        old, new = (codes == code).astype(float), (new_codes == places.get(labels[code], -2)).astype(float)
        shares = f"{phrases.share(new.mean())} of the rows; it was in {phrases.share(old.mean())}"
        yield Feature(old, new, f"{quoted(before.name)} is {quoted(labels[code])} in {shares}.")
