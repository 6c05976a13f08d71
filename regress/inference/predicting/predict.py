"""`fit.predict`: predictions as one table, on the scale that is asked for."""

from typing import Literal

import pandas as pd
from numpy.typing import ArrayLike

from regress.design.derived import source_columns
from regress.design.design import Design
from regress.design.response import response_transform
from regress.errors import RegressError
from regress.inference.model import Model
from regress.inference.predicting.changes import with_levels
from regress.inference.predicting.prediction import FOR_LEVELS, assumptions, prediction
from regress.wording import no_such, quoted

Scale = Literal["model", "original"]


def predict(
    fit: Model,
    frame: pd.DataFrame | None = None,
    *,
    weights: ArrayLike | None = None,
    scale: Scale = "model",
    mean: bool = False,
    details: bool = False,
) -> pd.DataFrame:
    """docs/prediction.md describes the arguments and the table."""
    if scale not in ("model", "original"):
        raise RegressError(no_such("scale", str(scale), ["model", "original"]))
    if scale == "original" and response_transform(fit.design) is None:
        raise RegressError(
            f"{quoted(fit.design.response_label)} cannot be turned back. Predict on the model's scale."
        )
    frame = lacking_response(fit.design) if frame is None else frame
    result = prediction(fit, frame, weights, scale == "original")
    if scale == "original" and fit.design.models_changes:
        result = with_levels(fit, frame, result)
        if result.original is None:
            raise RegressError(f"These rows give only changes. {FOR_LEVELS}")
    table = result.table if result.original is None else result.original
    if mean:
        table = table.assign(mean=table["fitted"] if result.mean is None else result.mean)
    if details:
        table = table.assign(leverage=result.leverage, note=result.row_notes)
    table.attrs["notes"] = result.notes + assumptions(fit, result.transform)
    return table


def lacking_response(design: Design) -> pd.DataFrame:
    """The rows of the prepared table in which the response is missing."""
    columns = source_columns(design.formula.response_columns, design.table.columns)
    return design.frame[design.frame[columns].isna().any(axis=1)]
