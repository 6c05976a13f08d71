"""A statsmodels result, fitted again by us. It is refused unless the coefficients agree."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from regress.design.notation import quote_name
from regress.errors import RegressError
from regress.export.spreadsheet import unused_name
from regress.library.results import Fit, fit

TOLERANCE = 1e-4  # of a standard error
_FAMILIES = {
    "OLS": "gaussian",
    "WLS": "gaussian",
    "Gaussian Identity": "gaussian",
    "Logit": "binomial",
    "Binomial Logit": "binomial",
    "Poisson": "poisson",
    "Poisson Log": "poisson",
}


def refitted(result: Any) -> Fit:
    model = getattr(result, "model", None)
    kind = type(model).__name__
    if kind == "GLM":
        kind = f"{type(result.family).__name__} {type(result.family.link).__name__}"
    if kind not in _FAMILIES or not hasattr(result, "bse"):
        raise RegressError(
            "Give `diagnose` the fitted result of statsmodels' OLS or WLS, or of a logistic or Poisson model "
            "with its usual link."
        )
    failure = None
    for frame, formula in _descriptions(model):
        try:
            frame, options = _with_options(frame, result)
            offset = f" + offset({quote_name(options.pop('offset'))})" if "offset" in options else ""
            ours = fit(frame, formula + offset, family=_FAMILIES[kind], **options)
        except RegressError as error:
            failure = error
            continue
        if _agrees(ours, result):
            return ours
    raise failure or RegressError(
        "Regress gets other coefficients than this statsmodels result has, so it cannot speak for it. Has it "
        "converged, and are its columns free of exact or near dependencies?"
    )


def _descriptions(model: Any) -> Iterator[tuple[pd.DataFrame, str]]:
    """Its own formula comes first, since findings can then name the table's columns. Then its matrix."""
    labels, whole = model.data.row_labels, getattr(model.data, "frame", None)
    if isinstance(whole, pd.DataFrame) and isinstance(model.formula, str) and whole.index.is_unique:
        yield whole.loc[labels], model.formula
    columns = pd.DataFrame(model.exog, labels, [str(name) for name in model.exog_names])
    is_one = (columns == 1).all()
    columns = columns.loc[:, ~is_one]
    response = unused_name(
        model.endog_names if isinstance(model.endog_names, str) else "share", columns.columns
    )
    terms = [str(int(is_one.any())), *map(quote_name, columns.columns)]
    yield columns.assign(**{response: model.endog}), f"{quote_name(response)} ~ {' + '.join(terms)}"


def _with_options(frame: pd.DataFrame, result: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Its weights, offset and errors as arguments of `fit`, with a column for each array."""
    model, settings, options = result.model, getattr(result, "cov_kwds", {}), dict[str, Any]()
    frame = frame.copy(deep=False)

    def column(name: str, values: Any) -> str:
        values = np.broadcast_to(np.asarray(values), len(frame))
        same = (other for other, cells in frame.items() if np.array_equal(cells.to_numpy(), values))
        if (found := next(same, None)) is None:
            frame[found := unused_name(name, frame.columns)] = values
        return str(found)

    is_glm = hasattr(model, "var_weights")
    weights = model.var_weights * model.n_trials if is_glm else getattr(model, "weights", 1)
    if is_glm and np.any(model.freq_weights != 1):
        weights, options["weight_type"] = weights * model.freq_weights, "frequency"
    if np.any(weights != 1):
        options["weights"] = column("weight", weights)
    if offsets := [
        each for name in ("offset", "exposure") if (each := getattr(model, name, None)) is not None
    ]:
        options["offset"] = column("offset", sum(offsets))  # statsmodels holds the exposure's log
    match result.cov_type:
        case "HC0" | "HC1" | "HC2" | "HC3":
            options["errors"] = result.cov_type
        case "cluster":
            groupings = np.asarray(settings["groups"]).reshape(len(frame), -1).T
            options |= {"errors": "HC1", "cluster": tuple(column("cluster", each) for each in groupings)}
        case "HAC":
            options |= {
                "errors": "HAC",
                "lags": settings["maxlags"],
                "order": column("time", range(len(frame))),
            }
        case "nonrobust" if type(model).__name__ not in ("OLS", "WLS") and result.scale == 1:
            options["errors"] = "likelihood"
        case other if other != "nonrobust":
            raise RegressError(f"Regress has no `{other}` errors. Fit the model with another `cov_type`.")
    return frame, options


def _agrees(ours: Fit, result: Any) -> bool:
    """patsy orders the coefficients otherwise, so they are matched by size."""
    theirs, errors = np.asarray(result.params), np.asarray(result.bse)
    order, estimates = np.argsort(theirs), np.sort(ours.coefficients["estimate"].to_numpy())
    allowed = TOLERANCE * np.nan_to_num(errors) + 1e-8 * np.abs(theirs)
    return len(estimates) == len(theirs) and bool((np.abs(estimates - theirs[order]) <= allowed[order]).all())
