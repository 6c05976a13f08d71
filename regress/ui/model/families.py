"""Which kind of model a response gets. The choice shares the picker of the response's transform."""

from dataclasses import replace

import numpy as np
import pandas as pd

from regress.design.build import build_design, formula_of
from regress.design.design import Design
from regress.design.spec import Spec, SpecChanges
from regress.errors import RegressError

LEAST_SQUARES = "least squares"
MODELS: dict[str, SpecChanges] = {
    "logistic": {"family": "binomial", "method": "ls"},
    "logistic, Firth": {"family": "binomial", "method": "firth"},
    "Poisson": {"family": "poisson", "method": "ls"},
    "Poisson, Firth": {"family": "poisson", "method": "firth"},
}


def chosen(spec: Spec) -> str | None:
    own = {"family": spec.family, "method": spec.method}
    return next((name for name, changes in MODELS.items() if changes == own), None)


def offered(design: Design | None, spec: Spec) -> list[str]:
    """Those that the response's range allows. Firth's fit is offered within the family in use."""
    if design is None or design.formula.absorbed:
        return [name] if (name := chosen(spec)) else []
    low, high = design.response.min(), design.response.max()
    allowed = {"binomial": low >= 0 and high <= 1, "poisson": low >= 0}
    return [
        name
        for name, changes in MODELS.items()
        if allowed[changes["family"]] and (changes["method"] == "ls" or changes["family"] == spec.family)
    ]


def to_least_squares(spec: Spec) -> SpecChanges:
    if spec.family == "gaussian":
        return {}
    return {
        "family": "gaussian",
        "method": "ls",
        "errors": "classical" if spec.errors == "likelihood" else spec.errors,
    }


def for_formula(frame: pd.DataFrame, spec: Spec, text: str) -> SpecChanges:
    """A new response starts afresh: by logistic regression if it is yes or no, and else by least squares."""
    try:
        new = formula_of(frame, replace(spec, formula=text))
        if spec.formula and _response_of(frame, spec) == new.response:
            return {"formula": text}
        alone = replace(new, terms=(), offsets=(), absorbed=(), intercept=True)
        response = build_design(frame, Spec(alone.text, preparation=spec.preparation)).response
    except RegressError:  # the fit will say what is wrong
        return {"formula": text}
    is_yes_or_no = bool(np.isin(response, (0, 1)).all()) and not new.absorbed
    return {"formula": text, **(MODELS["logistic"] if is_yes_or_no else to_least_squares(spec))}


def _response_of(frame: pd.DataFrame, spec: Spec) -> object:
    try:
        return formula_of(frame, spec).response
    except RegressError:
        return None
