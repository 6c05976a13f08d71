"""Models side by side, on the same rows and the same scale. What cannot be put there is not ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from regress import wording
from regress.design.response import Transform, original_response, response_transform
from regress.errors import RegressError
from regress.inference.describing.glossary import in_a_sentence
from regress.inference.estimators import Generalized, RidgeEstimates, RobustEstimates
from regress.inference.fit import Fit
from regress.inference.options import MODEL_NAMES
from regress.inference.selection.cross_validation import assign_folds, prediction_errors
from regress.inference.selection.likelihoods import deviance_tests, mean_log_losses
from regress.inference.selection.nesting import nested_tests, same_weights
from regress.wording import count, listed, quoted

CRITERIA = ("adj_r_squared", "aic", "bic", "loo_rmse", "kfold_rmse")
LIKELIHOOD_CRITERIA = ("aic", "bic", "kfold_log_loss")  # of logistic and Poisson fits
_OWN = ("n", "rank", "r_squared", "adj_r_squared", "sigma", "aic", "bic")


@dataclass(frozen=True)
class Comparison:
    table: pd.DataFrame  # a row for each model; NaN for a criterion on which it cannot be compared
    best: Mapping[str, list[str]]  # by criterion, where it can rank the models; several if they tie
    tests: pd.DataFrame  # F tests of the nested pairs
    fits: Mapping[str, Fit]  # as compared: on the common rows
    folds: str  # how the k folds were made
    notes: list[str]
    criteria: tuple[str, ...] = CRITERIA

    @property
    def verdict(self) -> str:
        """Which model each criterion favours, in a sentence."""
        criteria_of: dict[str, list[str]] = {}
        for criterion, models in self.best.items():
            subject = f"{listed(models)} {'is' if len(models) == 1 else 'are equally'} best"
            criteria_of.setdefault(subject, []).append(in_a_sentence(criterion))
        if len(criteria_of) == 1 and len(self.best) == len(self.criteria):
            return f"{next(iter(criteria_of))} by every criterion."
        clauses = [f"{subject} by {listed(criteria)}" for subject, criteria in criteria_of.items()]
        return "; ".join(clauses) + "." if clauses else "There are no two models that can be ranked."

    @property
    def coefficients(self) -> pd.DataFrame:
        """A column of estimates for each model."""
        return pd.concat({name: fit.coefficients["estimate"] for name, fit in self.fits.items()}, axis=1)


def compare(*fits: Fit, names: Sequence[str] | None = None, folds: int = 10, seed: int = 0) -> Comparison:
    """Compare fits to one table. They are called A, B and so on, unless `names` says otherwise."""
    if not fits or not all(isinstance(fit, Fit) for fit in fits):
        raise RegressError("Give the fitted models to compare, as in `compare(first, second)`.")
    names = [model_name(position) for position in range(len(fits))] if names is None else names
    if not len(fits) == len(names) == len(set(names)):
        raise RegressError("Give each model one name of its own.")
    given, notes = dict(zip(names, fits, strict=True)), list[str]()
    peers = _on_common_rows(_same_outcome(given, notes), notes)
    shown = given | peers
    table = pd.DataFrame(
        [[fit.spec.formula, *(getattr(fit.statistics, key) for key in _OWN)] for fit in shown.values()],
        index=pd.Index(names),
        columns=["formula", *_OWN],
    ).assign(loo_rmse=np.nan, kfold_rmse=np.nan)
    table.loc[[name for name in given if name not in peers], ["aic", "bic"]] = np.nan
    how, unranked = "", None
    if any(isinstance(fit.estimates, Generalized) for fit in peers.values()):
        assignment, how = assign_folds(list(peers.values()), folds, seed)
        losses, remarks = mean_log_losses(peers, assignment)
        explained = [getattr(fit.statistics, "deviance_explained", np.nan) for fit in shown.values()]
        table = table.assign(deviance_explained=explained, kfold_log_loss=losses)
        best, tests = _best(table.loc[list(peers)], LIKELIHOOD_CRITERIA), deviance_tests(peers)
        return Comparison(table, best, tests, shown, how, notes + remarks, LIKELIHOOD_CRITERIA)
    if peers:
        transforms = _transforms(peers, notes)
        table.loc[list(peers), ["aic", "bic"]] -= 2 * _log_jacobians(peers, transforms, notes)[:, None]
        assignment, how = assign_folds(list(peers.values()), folds, seed)
        errors, remarks = prediction_errors(peers, transforms, assignment)
        table.loc[list(peers), list(errors)] = np.column_stack(list(errors.values()))
        unranked = _why_not_r_squared(list(peers.values()))
        notes += remarks + ([f"R² does not rank these models: {unranked}."] if unranked else [])
    tests = nested_tests(peers)
    notes += [
        f"{pair.smaller} and {pair.larger} have the same fitted values."
        for pair in tests[tests["df"] == 0].itertuples()
    ]
    best = _best(
        table.loc[list(peers)], [key for key in CRITERIA if not (unranked and key == "adj_r_squared")]
    )
    return Comparison(table, best, tests[tests["df"] > 0].reset_index(drop=True), shown, how, notes)


def model_name(position: int) -> str:
    """A to Z, and then A2 to Z2."""
    return chr(ord("A") + position % 26) + (str(position // 26 + 1) if position >= 26 else "")


def _same_outcome(fits: Mapping[str, Fit], notes: list[str]) -> dict[str, Fit]:
    """The largest group of fits that explain the same thing."""
    groups: list[dict[str, Fit]] = []
    for name, fit in fits.items():
        group = next((group for group in groups if _explain_alike(next(iter(group.values())), fit)), None)
        if group is None:
            groups.append(group := {})
        group[name] = fit
    peers = max(groups, key=len)
    label = next(iter(peers.values())).design.response_label
    for name, fit in fits.items():
        if name not in peers:
            own = fit.design.response_label
            reason = (
                f"its {quoted(own)} holds other values"
                if own == label
                else f"it explains {quoted(own)}, which cannot be put on the scale of {quoted(label)}"
            )
            if own == label and not _same_likelihood(first := next(iter(peers.values())), fit):
                kinds = MODEL_NAMES[fit.spec.family], MODEL_NAMES[first.spec.family]
                reason = (
                    "its weights differ"
                    if kinds[0] == kinds[1]
                    else "it is {}, whose likelihood is not that of {}".format(*kinds)
                )
            notes.append(f"{name} is not ranked with {listed(peers)}: {reason}.")
    return peers


def _same_likelihood(first: Fit, second: Fit) -> bool:
    """A density and a probability share no scale. Nor do likelihoods that count the rows differently."""
    counting = [
        (fit.spec.weights, fit.spec.weight_type, fit.design.formula.response) for fit in (first, second)
    ]
    return first.spec.family == second.spec.family and (
        first.spec.family == "gaussian" or counting[0] == counting[1]
    )


def _explain_alike(first: Fit, second: Fit) -> bool:
    one, other = first.design, second.design
    if not _same_likelihood(first, second):
        return False
    if one.formula.response == other.formula.response:
        values = one.response, other.response
    else:
        transforms = response_transform(one), response_transform(other)
        if transforms[0] is None or transforms[1] is None or transforms[0].column != transforms[1].column:
            return False
        values = original_response(one), original_response(other)
    if one.index.equals(other.index):
        return np.array_equal(*values)
    if not (one.frame.index.is_unique and other.frame.index.is_unique):
        raise RegressError(
            "The models use different rows, and the frame's index repeats, so the rows cannot be matched. "
            "Fit them after `reset_index()`."
        )
    once = ~other.index.duplicated()  # frequency weights repeat a row
    places = other.index[once].get_indexer(one.index)
    return np.array_equal(values[0][places >= 0], values[1][once][places[places >= 0]])


def _on_common_rows(fits: dict[str, Fit], notes: list[str]) -> dict[str, Fit]:
    """Refitted to the rows that all of them use. Empty if that cannot be done."""
    indexes = [fit.design.index for fit in fits.values()]
    if all(index.equals(indexes[0]) for index in indexes):
        return fits
    if len({fit.spec.weights if fit.spec.weight_type == "frequency" else None for fit in fits.values()}) > 1:
        notes.append("The models are not ranked, because frequency weights make them count different rows.")
        return {}
    common = reduce(lambda rows, index: rows[rows.isin(index)], indexes)
    sizes = listed(f"{name} {fit.design.n:,}" for name, fit in fits.items())
    refitted = {}
    for name, fit in fits.items():
        extra = fit.design.index[~fit.design.index.isin(common)].tolist()
        try:
            refitted[name] = fit.refit(excluded=(*fit.spec.excluded, *extra)) if extra else fit
        except RegressError:
            notes.append(
                f"The models are not ranked. They use different rows ({sizes}), and {name} cannot be fitted "
                f"to the {count(len(common), 'row')} that they share."
            )
            return {}
        if not refitted[name].design.index.equals(common):
            raise RegressError("The models' rows are in different orders. Fit them all to the same frame.")
    notes.append(
        f"The models use different rows ({sizes}), so their own figures cannot be compared. All that is "
        f"shown here is for the {count(len(common), 'row')} that they share."
    )
    return refitted


def _transforms(fits: Mapping[str, Fit], notes: list[str]) -> dict[str, Transform]:
    """The way back to the column for each fit; none are needed if they have the same left side."""
    if len({fit.design.formula.response for fit in fits.values()}) == 1:
        return {}
    transforms = {name: found for name, fit in fits.items() if (found := response_transform(fit.design))}
    column = quoted(next(iter(transforms.values())).column)
    notes.append(
        f"The responses are on different scales, so AIC and BIC are moved to the scale of {column} by the "
        f"Jacobian, and prediction errors are those of back-transformed predictions, in units of {column}."
    )
    return transforms


def _log_jacobians(
    fits: Mapping[str, Fit], transforms: Mapping[str, Transform], notes: list[str]
) -> np.ndarray:
    """NaN where a model has no likelihood to compare."""
    first, jacobians = next(iter(fits.values())), []
    alike = all(same_weights(first, fit) for fit in fits.values())
    for name, fit in fits.items():
        design, reason = fit.design, None
        jacobian = transforms[name].log_jacobian(original_response(design)) if transforms else 0.0

        if isinstance(fit.estimates, RobustEstimates):
            reason = "a robust fit has no likelihood"
        elif isinstance(fit.estimates, RidgeEstimates):
            reason = "ridge does not maximize the likelihood"
        elif not np.isfinite(jacobian):
            reason = f"{quoted(design.response_label)} is flat or infinitely steep at some row's value"
        elif not alike and set(design.weighting_columns) & set(design.formula.response_columns):
            reason = "its weights depend on the response"
        if reason:
            notes.append(f"{name} has no AIC or BIC to compare: {reason}.")
        jacobians.append(np.nan if reason else jacobian)
    return np.array(jacobians)


def _why_not_r_squared(fits: Sequence[Fit]) -> str | None:
    reasons = {
        "it measures each on its own scale": len({fit.design.formula.response for fit in fits}) > 1,
        "without an intercept it is uncentred, which makes it larger": (
            len({fit.design.formula.has_constant for fit in fits}) > 1
        ),
        "they weight the rows differently": not all(
            same_weights(fits[0], fit) and not isinstance(fit.estimates, RobustEstimates) for fit in fits
        ),
    }
    found = [reason for reason, applies in reasons.items() if applies]
    return wording.listed(found) if found else None


def _best(table: pd.DataFrame, criteria: Sequence[str]) -> dict[str, list[str]]:
    best = {}
    for criterion in criteria:
        values = table[criterion].dropna() * (-1 if criterion == "adj_r_squared" else 1)
        if len(values) > 1:
            best[criterion] = values.index[np.isclose(values, values.min(), rtol=1e-12, atol=0)].tolist()
    return best
