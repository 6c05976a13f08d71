"""The best models among those made of a fit's terms."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from regress.core.candidates import Model, Submodels, leaders, submodels
from regress.core.stepwise import backward
from regress.core.stepwise import stepwise as greedy_steps
from regress.core.subsets import branch_and_bound
from regress.core.validation import leave_one_out_blocks
from regress.design.formula import Factor, Formula, Term
from regress.design.syntax import Name
from regress.errors import RegressError
from regress.inference.estimation.statistics import adjusted_r_squared, information_criteria, log_likelihood
from regress.inference.fit import Fit
from regress.inference.fit import fit as fit_model
from regress.inference.selection.search_error import FOLDS, search_error
from regress.inference.selection.term_spaces import candidates, missing_margins
from regress.wording import quoted

MOST_EXACT_TERMS = 30
MOST_COLUMNS_TO_SIMPLIFY = 300


def best_subsets(
    frame: pd.DataFrame, formula: str, folds: int | None = FOLDS, **options: Any
) -> pd.DataFrame:
    """The model with the least RSS for each number of terms: exact up to 30 terms, and stepwise beyond.

    `options` are those of `regress.fit`. `.attrs["exact"]` says which search it was. `cv_rmse` is the error
    with the search repeated in each of `folds`; None spares that work.
    """
    return _finished(Search(fit_model(frame, formula, **options)), folds)


def stepwise(frame: pd.DataFrame, formula: str, folds: int | None = FOLDS, **options: Any) -> pd.DataFrame:
    """As `best_subsets`, from forward selection, backward elimination and single steps either way."""
    return _finished(Search(fit_model(frame, formula, **options), exact=False), folds)


def _finished(search: "Search", folds: int | None) -> pd.DataFrame:
    found = search.finish()
    table = found.models[found.models["best_of_size"]].drop(columns="best_of_size").set_index("size")
    table.attrs["exact"] = found.exact
    if folds is not None:
        errors = search_error(search.fit, found.exact, folds)
        table["cv_rmse"], table.attrs["cv_rmse"] = errors.at(table.index.to_numpy()), errors.by_criterion
    return table


@dataclass(frozen=True)
class Found:
    """`models` has the best of each size. Where terms differ in df, the best by AIC or BIC may join them."""

    models: pd.DataFrame
    exact: bool  # no other subset does better
    candidates: int
    n: int


class Search:
    """Run `steps` to its end, or only as long as you like: `result` has the best models so far."""

    def __init__(self, fit: Fit, exact: bool = True) -> None:
        if not fit.design.formula.terms:
            raise RegressError("The model has no terms to choose among. Add some covariates.")
        self.fit, self.candidates = fit, candidates(fit)
        self.exact = exact and len(self.candidates) <= MOST_EXACT_TERMS
        self.found: list[Model] = []
        self.done = False
        self.steps = self._steps()

    def _steps(self) -> Iterator[float]:
        for share in greedy_steps(self.candidates, self.found):
            yield 0.0 if self.exact else share
        if self.exact:
            yield from branch_and_bound(self.candidates, self.found)
        self.done = True

    def finish(self) -> Found:
        for _ in self.steps:
            pass
        return self.result()

    def result(self) -> Found:
        if not self.found:
            next(self.steps)
        by_size, by_criterion = leaders(self.candidates, submodels(self.candidates, self.found))
        positions = sorted(dict.fromkeys(by_size + by_criterion), key=lambda place: len(self.found[place]))
        models = [self.found[position] for position in positions]
        if self.exact:  # with their common terms first, the models share most of their directions
            popularity = np.bincount(np.concatenate(models))
            models = [tuple(sorted(model, key=lambda term: (-popularity[term], term))) for model in models]
        table = _table(self.fit, submodels(self.candidates, models))
        table["best_of_size"] = np.isin(positions, by_size)
        return Found(table, self.exact and self.done, len(self.candidates), self.fit.design.n)


def winners(models: pd.DataFrame) -> dict[str, int]:
    """The row that each criterion picks, the most sparing criterion first. A tie goes to the smaller."""
    losses = models[["bic", "aic", "cp", "loo_rmse"]].assign(adj_r_squared=-models["adj_r_squared"])
    return {
        str(criterion): int(np.isclose(values, values.min(), rtol=1e-12, atol=0).argmax())
        for criterion, values in losses.items()
        if values.notna().any()
    }


def simpler_models(fit: Fit) -> dict[str, str]:
    """Formulas that are worth a look beside any model, with what each is."""
    formula, found = fit.design.formula, {}
    layout = fit.design.layout
    searchable = "search" not in fit.estimates.unsupported and layout.width <= MOST_COLUMNS_TO_SIMPLIFY
    if len(formula.terms) > 1 and searchable and not missing_margins(layout):
        weakest = layout.terms[next(backward(candidates(fit)))]
        rest = replace(formula, terms=tuple(term for term in formula.terms if term != weakest.term))
        found[rest.text] = f"without the weakest term, {quoted(weakest.label)}"
    if not formula.has_constant:
        found[replace(formula, intercept=True).text] = "with an intercept"
    if formula.absorbed:
        found[formula.absorbing(()).text] = "without the absorbed effects"
    elif formula.terms:
        found[replace(formula, terms=(), intercept=True).text] = "the mean alone"
    return found


def _table(fit: Fit, models: Submodels) -> pd.DataFrame:
    design, full = fit.design, fit.statistics
    formula, n = design.formula, design.n
    always = formula.intercept + fit.estimates.whole_rank - fit.estimates.rank
    rss, rank = models.rss, (models.rank + always).astype(float)
    likelihood = log_likelihood(rss, n, design.log_weights)
    aic, bic = information_criteria(likelihood, n, rank)
    press = np.zeros(len(rss))
    for _, errors in leave_one_out_blocks(fit.estimates.solution, models, int(formula.intercept)):
        press += np.einsum("ij,ij->i", errors, errors)
    chosen = [sorted(model) for model in models.models]
    return pd.DataFrame(
        {
            "size": models.size,
            "terms": [tuple(design.layout.terms[term].label for term in model) for model in chosen],
            "rss": rss,
            "adj_r_squared": adjusted_r_squared(rss, full.tss, n, rank, formula.has_constant),
            "aic": aic,
            "bic": bic,
            "cp": rss / (full.sigma**2 or np.nan) - n + 2 * rank,
            "loo_rmse": np.sqrt(press / design.total_weight),
            "r_squared": 1 - rss / full.tss,
            "rank": rank.astype(int),
            "formula": [_with_terms(formula, [formula.terms[term] for term in model]) for model in chosen],
        }
    )


def _with_terms(formula: Formula, terms: list[Term]) -> str:
    """Effects with no covariate beside them cannot be absorbed, so they become categories."""
    if formula.absorbed and not terms:
        formula, terms = formula.absorbing(()), [(Factor(Name(name), "factor"),) for name in formula.absorbed]
    return replace(formula, terms=tuple(terms)).text
