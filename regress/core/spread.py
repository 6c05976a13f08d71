"""How the size of the errors varies from row to row: a penalized gamma regression with a log link."""

import numpy as np

from regress.core.blocks import Array

PENALTIES = (3.0, 10.0, 30.0, 100.0, 300.0, 1e3, 1e4, 1e9)  # the last leaves a constant spread
ROUNDS = 12
MOST_PULL = 5.0  # times its fitted size: a wilder error pulls the fit no further


def fit_spread(features: Array, sizes: Array) -> tuple[Array, Array]:
    """The coefficients of log size, the intercept first; and each row's log size, fitted without that row.

    `features` is rows × columns, centred. Fisher's weights are constant under this link, so one SVD serves
    every round and every penalty, and gives the fits without each row in closed form.
    """
    left, lengths, right = np.linalg.svd(features, full_matrices=False)
    inverses = 1 / (lengths[:, None] ** 2 + np.array(PENALTIES))
    shares = lengths[:, None] ** 2 * inverses
    linear = np.full((len(sizes), len(PENALTIES)), np.log(sizes.mean()))
    for _ in range(ROUNDS):
        working = linear + np.minimum(sizes[:, None] * np.exp(-linear), MOST_PULL) - 1
        along = left.T @ working
        linear = working.mean(axis=0) + left @ (shares * along)
    leverage = 1 / len(sizes) + left**2 @ shares
    held_out = (linear - leverage * working) / (1 - leverage)
    ratios = sizes[:, None] * np.exp(-held_out)
    # The gamma deviance, which past MOST_PULL grows only as fast as the clipped steps above imply.
    losses = held_out + np.minimum(ratios, MOST_PULL) + MOST_PULL * np.log(np.maximum(ratios / MOST_PULL, 1))
    best = int(np.argmin(losses.sum(axis=0)))
    slopes = right.T @ (lengths * inverses[:, best] * along[:, best])
    return np.append(working[:, best].mean(), slopes), held_out[:, best]
