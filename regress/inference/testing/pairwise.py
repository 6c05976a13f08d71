"""Every difference between two levels of a category, with Holm's adjustment."""

import numpy as np
import pandas as pd

from regress.core.blocks import Array
from regress.errors import RegressError
from regress.inference.covariances import ESTIMATE_COLUMNS
from regress.inference.model import Model
from regress.inference.predicting.typical import Typical, covariate
from regress.wording import quoted

MOST_COMPARISONS = 5_000


def pairwise(fit: Model, category: str, by: str | None = None) -> pd.DataFrame:
    """Numbers are held at their means, and other categories' levels count equally, as in type III tests.

    `by` compares within each level of a second category. A difference that is not estimable is NaN.
    """
    varying = [covariate(fit, name) for name in dict.fromkeys([str(category), str(by or category)])]
    for each in varying:
        if len(each.levels) < 2:
            raise RegressError(
                f"{quoted(each.name)} has no levels to compare. Choose a category, or enter this column as "
                "one."
            )
    levels, groups = varying[0].levels, varying[1].levels if len(varying) > 1 else ("",)
    if (total := len(levels) * (len(levels) - 1) // 2 * len(groups)) > MOST_COMPARISONS:
        raise RegressError(
            f"That is {total:,} comparisons, past the limit of {MOST_COMPARISONS:,}. Merge rare levels, or "
            "test the differences that matter one by one."
        )
    typical = Typical(fit, *varying, equal_levels=True)
    earlier, later = np.triu_indices(len(levels), 1)
    tables, labels = [], []
    for code, group in enumerate(groups):
        settings = np.arange(len(levels)), np.full(len(levels), code)
        columns = typical.columns(*settings[: len(varying)])
        tables.append(typical.t_table(columns[:, later] - columns[:, earlier]))
        within = f" ({by}: {group})" if len(varying) > 1 else ""
        labels += [f"{levels[b]} − {levels[a]}{within}" for a, b in zip(earlier, later, strict=True)]
    table = pd.DataFrame(np.vstack(tables), labels, ESTIMATE_COLUMNS)
    table.insert(4, "p_holm", holm(table["p_value"].to_numpy()))
    return table


def holm(p_values: Array) -> Array:
    """Holm's (1979) step-down adjustment. NaN stays NaN and is not counted, as in R."""
    tested = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:tested]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(tested, 0, -1)), 1)
    return adjusted
