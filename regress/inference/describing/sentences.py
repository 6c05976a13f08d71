"""A plain sentence for each coefficient, in the user's units. It compares fitted values, not causes."""

from collections.abc import Iterator

from regress.inference.describing.ratios import RatioReader
from regress.inference.describing.reader import Reader
from regress.inference.estimators import Generalized
from regress.inference.model import Model
from regress.wording import number, quoted


def sentences(fit: Model, most: int | None = None) -> dict[str, str]:
    """By coefficient name, for the first `most`. User text stands in backticks."""
    estimates, names = fit.estimates, fit.design.names
    reader = RatioReader(fit, estimates, most) if isinstance(estimates, Generalized) else Reader(fit)
    return {name: reader.sentence(column) for column, name in enumerate(names[:most])}


def scaling_sentences(fit: Model) -> Iterator[str]:
    """What the chosen scaling has done to the intercept and the slopes."""
    design, scaling = fit.design, fit.spec.scaling
    if not fit.parameters.scales:
        return
    layout, mean = design.layout, number(design.moments(design.response)[0])
    if layout.formula.absorbed:
        yield "The absorbed effects take up the shift, so there is no intercept to change."
    elif isinstance(fit.estimates, Generalized):
        yield f"The intercept is now the fitted {fit.estimates.words.linear} at the covariates' means."
    elif layout.has_products or not all(variable.scalable for variable in layout.variables):
        yield (
            "With categories, products or powers in the model, the intercept is the fitted value at the "
            f"covariates' means and the reference levels, which need not be the response's mean ({mean})."
        )
    else:
        weighted = design.weights is not None
        average, variance = ("weighted mean", "σ²/Σw") if weighted else ("mean", "σ²/n")
        said = f"The intercept is now the {average} of {quoted(design.response_label)}, {mean}"
        yield said + (
            "."
            if fit.uncertainty.robust
            else f": its variance is {variance}, and it is uncorrelated with the slopes."
        )
        if scaling == "unit" and design.weights is None:
            yield "Each column now has mean 0 and length 1, so Z'Z is the covariates' correlation matrix."
    if not layout.has_products:
        yield {
            "center": "The slopes are those of the raw fit.",
            "zscore": "Each slope is the raw one times the covariate's SD.",
            "unit": "Each slope is the raw one times √Σ(x − x̄)², which is √(n − 1) times the z-score slope.",
        }[scaling]
