"""How much help statsmodels and R need to reach our numbers on a given design."""

from dataclasses import dataclass

import numpy as np

from regress.core.blocks import Array
from regress.inference.fit import Fit

# Condition numbers up to which eight digits survive. A sandwich squares its bread's.
CLASSICAL_REACH = 1e6
SANDWICH_REACH = 1e4
NEAREST_ONE = 1e-10  # both take 1 − h by subtraction, which leaves no digits below this


@dataclass(frozen=True)
class Numerics:
    fragile: bool  # even in columns of one length
    uneven: bool  # in the user's units, which is how statsmodels takes them
    back: Array | None  # set where the script fits centred columns: from their coefficients to the user's
    vanishing: list[int]  # positions, among the estimated coefficients, of standard errors that are zero
    too_far: list[int]  # rows whose share of HC2 or HC3 errors neither can compute
    unbounded: list[int]  # positions, among the estimated coefficients, that separation makes infinite


def numerics(fit: Fit) -> Numerics:
    if "tests" in fit.estimates.unsupported:  # ridge's script standardizes the columns itself
        return Numerics(False, False, None, [], [], [])
    kept, mapping = fit.parameters.kept, fit.parameters.mapping
    reach = SANDWICH_REACH if fit.uncertainty.robust else CLASSICAL_REACH
    inverse = fit.parameters.basis[kept]
    if unbounded := np.flatnonzero(fit.estimates.unbounded(inverse)).tolist():
        # The weights, not the columns, are near singular.
        return Numerics(False, False, None, [], [], unbounded)
    condition = _scaled_condition(inverse)
    back = None
    if condition > max(reach, 10 * _scaled_condition(fit.parameters.working_basis[kept])):
        back = (mapping - fit.parameters.null_space @ mapping[~kept])[np.ix_(kept, kept)]
    uneven = condition > reach or np.linalg.cond(inverse) > reach
    # Both leave rounding error where we have zero, and at a size that no threshold tells from a real error.
    vanishing = np.flatnonzero(fit.uncertainty.std_errors(inverse) == 0).tolist()
    rest = fit.estimates.one_minus_leverage()
    too_far = np.flatnonzero((rest > 0) & (rest < NEAREST_ONE) & fit.uncertainty.corrects_leverage).tolist()
    return Numerics(condition > reach, uneven, back, vanishing, too_far, unbounded)


def _scaled_condition(inverse: Array) -> float:
    return float(np.linalg.cond(inverse * np.linalg.norm(np.linalg.inv(inverse), axis=0)[:, None]))
