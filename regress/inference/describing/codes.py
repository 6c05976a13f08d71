"""Numbers that may be codes for categories, such as 1, 2 and 3 for three regions."""

import numpy as np

from regress.design.formula import Factor
from regress.design.syntax import Name
from regress.inference.model import Model

MOST_CODES = 8
ROWS_PER_CODE = 3


def coded_number(fit: Model) -> tuple[str, list[float]] | None:
    """The first column that is fitted as one slope but has only a few whole values, and those values."""
    design = fit.design
    most = min(MOST_CODES, design.n // ROWS_PER_CODE)
    for variable, values in design.measurements:
        if not isinstance(variable.expression, Name) or (values[:200] % 1).any():
            continue
        if len(np.unique(values[:2_000])) <= most and 2 < len(distinct := np.unique(values)) <= most:
            forms = {factor for factor in design.formula.factors if variable.label in factor.columns}
            if forms == {Factor(variable.expression)}:
                return variable.label, distinct.tolist()
    return None
