"""What takes the place of a least-squares check in a logistic or Poisson fit."""

from dataclasses import replace

from regress.diagnosis import policy
from regress.diagnosis.check import Check
from regress.diagnosis.checks import collinearity, influence, linearity, variance
from regress.diagnosis.checks.families import curves, dispersion, no_separation, rows, some_overlap
from regress.diagnosis.search.response_kinds import has_two_values
from regress.inference.estimators import Generalized
from regress.inference.fit import Fit

REPLACEMENTS: dict[str, Check | None] = {
    "linearity": replace(linearity.CHECK, needs=(some_overlap,), measure=curves.measure, tests=None),
    "variance": replace(
        variance.CHECK,
        needs=(some_overlap,),
        false_alarms=policy.ALPHA_DISPERSION + policy.ALPHA_ZEROS,
        measure=dispersion.measure,
        no_remedy="The errors in use allow for this. Regress has no negative binomial or hurdle model.",
        tests=lambda fit, order: [dispersion.pearson_test(fit)],
    ),
    "influence": replace(
        influence.CHECK,
        needs=(some_overlap,),
        false_alarms=policy.ALPHA_OUTLIERS,
        measure=rows.measure,
        tests=None,
    ),
    "collinearity": replace(collinearity.CHECK, needs=(no_separation,)),
    "normality": None,  # these models do not assume it
}


def replacements(fit: Fit) -> dict[str, Check | None]:
    """By name. None drops a check."""
    if isinstance(fit.estimates, Generalized):
        # A 0/1 response has no variance but the one that its probability gives it.
        return REPLACEMENTS | {"variance": None} if fit.estimates.binary else REPLACEMENTS
    # Two values always have an uneven spread and no normal shape, and the response check has said so.
    return {"variance": None, "normality": None} if has_two_values(fit.design.response) else {}
