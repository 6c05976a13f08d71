"""The labs, in teaching order."""

from regress.diagnosis.finding import Finding
from regress.labs import (
    by_hand,
    collinearity,
    confounding,
    drift,
    gauss_markov,
    groups,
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
    "Fitting a line": (least_squares.LAB, by_hand.LAB, projection.LAB, scaling.LAB),
    "What the fit estimates": (variation.LAB, sampling.LAB, gauss_markov.LAB, likelihood.LAB),
    "When the model is wrong": (prediction.LAB, influence.LAB, collinearity.LAB, read_the_plots.LAB),
    "Real tables": (groups.LAB, drift.LAB, confounding.LAB, selection.LAB),
}
LABS = {lab.name: lab for labs in PARTS.values() for lab in labs}

# The scene that explains a finding: by the plot that shows it, or else by its check.
_EXPLAINS = {
    "groups": {"lab": "groups"},
    "order": {"lab": "drift"},
    "independence": {"lab": "groups"},
    "data": {"lab": "influence"},
    "missing": {"lab": "confounding", "scene": "control"},  # keeping complete rows controls for completeness
    "response": {"lab": "prediction", "scene": "errors"},
    "linearity": {"lab": "prediction", "scene": "errors"},
    "variance": {"lab": "sampling", "scene": "coverage", "fault": "variance"},
    "normality": {"lab": "sampling", "scene": "coverage", "fault": "skew"},
    "influence": {"lab": "influence"},
    "collinearity": {"lab": "collinearity"},
    "overfit": {"lab": "selection"},
}


def explaining(finding: Finding) -> dict[str, str]:
    """The address of a lab."""
    return _EXPLAINS.get(finding.plot) or _EXPLAINS[finding.check]
