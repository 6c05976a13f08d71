"""The labs, in teaching order."""

from regress.labs import (
    collinearity,
    gauss_markov,
    influence,
    least_squares,
    likelihood,
    prediction,
    projection,
    read_the_plots,
    sampling,
    scaling,
    selection,
    variation,
)
from regress.labs.lab import Lab

PARTS: dict[str, tuple[Lab, ...]] = {
    "Fitting a line": (least_squares.LAB, projection.LAB, scaling.LAB, variation.LAB),
    "What the fit estimates": (sampling.LAB, gauss_markov.LAB, likelihood.LAB, prediction.LAB),
    "When to distrust it": (influence.LAB, collinearity.LAB, selection.LAB, read_the_plots.LAB),
}
LABS = {lab.name: lab for labs in PARTS.values() for lab in labs}
