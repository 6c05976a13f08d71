"""What a row's weight means."""

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array, Positions
from regress.design.spec import Spec, WeightType
from regress.errors import RegressError
from regress.limits import limit
from regress.wording import quoted

WEIGHT_WORDS: dict[WeightType, tuple[str, str]] = {
    "precision": ("Precision", "A row of weight w has error variance σ²/w, as does a mean of w values."),
    "sampling": ("Sampling", "A row stands for w of the population, as in a survey. The errors are robust."),
    "frequency": ("Frequency", "A row stands for w identical observations, and counts as w rows."),
}


def weigh(
    spec: Spec, weights: Array | None, positions: Positions | None, labels: pd.Index
) -> tuple[Array | None, Positions | None]:
    """The weights of the rows in use, and the positions of those rows. `labels` names the whole frame's."""
    if weights is None:
        return None, positions
    used = weights if positions is None else weights[positions]
    if spec.weight_type == "precision" or not len(used):
        return used, positions
    if spec.weight_type == "sampling":  # at a mean of 1, σ̂ is the residual SD in the population
        return used / used.mean(), positions
    positions = np.arange(len(weights)) if positions is None else positions
    if len(broken := labels[positions[used % 1 != 0]]):
        raise RegressError(
            f"Frequency weights count rows, but {quoted(spec.weights)} is not a whole number in "
            f"{wording.rows(broken)}. For survey weights, choose the type `sampling`."
        )
    if used.sum() > (most := limit("REGRESS_MAX_ROWS")):
        raise RegressError(
            f"The frequency weights add up to {used.sum():,.0f} rows, past the limit of {most:,} "
            "(REGRESS_MAX_ROWS). For survey weights, choose the type `sampling`."
        )
    # With each row repeated, every count, test, plot and resample is that of the observations themselves.
    return None, np.repeat(positions, used.astype(np.intp))
