"""A few clusters hold most of the counts. Groups of clusters that miss them look both low and certain."""

from collections.abc import Iterator

import numpy as np

from regress.core.groups import group_sums
from regress.diagnosis import policy
from regress.diagnosis.check import Plain
from regress.diagnosis.doubts import coefficients_behind
from regress.diagnosis.finding import Statement
from regress.diagnosis.structure.scores import Scores
from regress.inference.estimators import Generalized
from regress.wording import quoted

BETWEEN = 0.5  # of an estimate's weights; with more in their clusters' means, it compares clusters


def heavy_counts(scores: Scores) -> Iterator[Plain]:
    fit, estimates = scores.fit, scores.fit.estimates
    if not isinstance(estimates, Generalized) or estimates.family.ceiling == 1:
        return
    weights = 1.0 if fit.design.weights is None else fit.design.weights
    for name in fit.spec.groupings:
        groups = fit.design.groups(name)
        totals, fitted = (np.bincount(groups, weights * each) for each in (fit.design.response, fit.fitted))
        size = np.linalg.norm(excess := totals - fitted)
        if size <= policy.CLUSTER_SPREAD * np.linalg.norm(fitted):
            continue
        sums = group_sums(groups, scores.directions[:, scores.answers], scores.roots)
        between = 1 / np.bincount(groups, scores.roots**2).clip(1e-30) @ sums**2 / scores.n
        compared = [scores.names[j] for j in scores.answers[between > BETWEEN]]
        if not compared or np.sum((excess / size) ** 3) <= policy.CLUSTER_SKEWNESS:
            continue
        few = int(np.searchsorted(np.cumsum(np.sort(totals)[::-1]), totals.sum() / 2)) + 1
        said = Statement(
            "A few clusters hold most of the counts",
            f"Half of all {quoted(fit.design.response_label)} is in {few:,} of the {len(totals):,} clusters "
            f"of {quoted(name)}, and the model does not explain why.",
            f"Clustered errors are then too small for {compared[0]}, which compares clusters: a test at 5% "
            "finds an effect that is not there two to four times as often. A mixed model, with a random "
            "effect for each cluster, is made for such counts; Regress has none.",
            tuple(fit.uncertainty.columns),
            plot="groups",
            doubts=coefficients_behind(fit, compared),
            grouping=name,
        )
        yield Plain("minor" if fit.question.predicts else "matters", said, precedence=2)
