"""Where what-if fits start, and the bootstrap that needs one for each resample."""

from collections.abc import Iterator

import numpy as np

from regress.core.blocks import Array, Positions
from regress.core.solver import Solution
from regress.core.trial import Trial


def first_trial(solution: Solution, rounding: float = 0.0) -> Trial:
    """The fit itself."""
    nothing = np.empty((0, solution.source.n))
    parts = solution.orthonormal().T, solution.residuals, nothing, rounding, None, solution.leverage
    if solution.absorbed is None:
        return Trial(*parts)
    from regress.core.absorbed_trial import AbsorbedTrial  # SciPy's sparse matrices are slow to load

    return AbsorbedTrial(*parts, unscaled=solution.absorbed, absorbed=solution.absorbed)


def needs_refits(solution: Solution, units: Positions | None) -> bool:
    """Whether a resample changes the absorbed effects, as it does unless each level lies within a unit."""
    return solution.absorbed is not None and (units is None or not all(solution.absorbed.nested(units)))


def refitted(
    solution: Solution, units: Positions | None, replicates: int, rng: np.random.Generator, basis: Array
) -> Iterator[Array]:
    """As `resampling.resampled`, with a fit of its own for each resample."""
    whole, size = first_trial(solution), solution.source.n if units is None else int(units.max()) + 1
    for _ in range(replicates):
        counts = np.bincount(rng.integers(size, size=size), minlength=size)
        drawn = whole.scaled(np.sqrt(counts if units is None else counts[units]))
        yield np.where(drawn.remainder.estimable(basis), basis @ drawn.coefficients, np.nan)[None]
