"""Tests by the restricted wild cluster bootstrap: a second opinion where clusters are few or unequal."""

import numpy as np
import pandas as pd

from regress import wording
from regress.core.wild_test import draw_count, wild_p_value
from regress.errors import RegressError
from regress.inference.covariances.adjustment import with_crossing
from regress.inference.covariances.clustered import Clustered
from regress.inference.model import Model
from regress.inference.testing.bootstrap import check_draws
from regress.inference.testing.hypotheses import read_hypotheses

MOST_WORK = 1e11  # multiplications: about a minute


def wild_test(fit: Model, *hypotheses: str, replicates: int = 9_999, seed: int = 0) -> pd.DataFrame:
    """A row for each hypothesis: `estimate null_value p_value`. `attrs["notes"]` says how it was drawn."""
    errors, estimates = fit.uncertainty, fit.estimates
    if not isinstance(errors, Clustered):
        raise RegressError("The wild cluster bootstrap needs clusters. Name a `cluster` column.")
    estimates.require("bootstrap")
    check_draws(fit, replicates, seed)
    functions, own = read_hypotheses(fit, hypotheses), estimates.orthonormal().T
    if (columns := with_crossing(estimates, own, errors.groups)) is None:
        raise RegressError("Too many absorbed effects cross the clusters for the wild cluster bootstrap.")
    count, scores = draw_count(errors.clusters, replicates), sum(int(g.max()) + 1 for _, g in errors.terms)
    if len(functions) * count * scores * (2.0 * len(columns) + 50) > MOST_WORK:
        raise RegressError(
            "With so many clusters this would take minutes. Draw fewer, or use the usual test."
        )
    weights, nulls = np.array([f.weights for f in functions]), np.array([f.value for f in functions])
    values, loadings = weights @ fit.parameters.estimates, weights @ fit.parameters.basis
    carried = [j for j, each in errors.carried(loadings).items() if each.unseen or each.test]
    p_values = np.full(len(functions), np.nan)
    for j in np.setdiff1d(np.flatnonzero(errors.std_errors(loadings) > 0), carried):
        shares, random = loadings[j] @ own, np.random.default_rng(seed)
        restricted = estimates.weighted_residuals + (values[j] - nulls[j]) / (shares @ shares) * shares
        p_values[j] = wild_p_value(
            columns, shares, restricted, errors.groups, errors.terms, replicates, random
        )
    labels = [function.label for function in functions]
    table = pd.DataFrame({"estimate": values, "null_value": nulls, "p_value": p_values}, labels)
    notes = [
        f"Restricted wild bootstrap of t: {count:,} draws for the {errors.clusters:,} clusters of "
        f"{wording.quoted(errors.column)}, with seed {seed}."
    ]
    if carried:
        notes.append(
            f"It cannot test {wording.names(labels[j] for j in carried)}, which a few clusters carry."
        )
    table.attrs["notes"] = notes
    return table
