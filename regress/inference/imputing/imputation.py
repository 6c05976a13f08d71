"""`Fit.imputed`: the model on many completed copies of the table, pooled by Rubin's rules."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import special

from regress.core.blocks import Array
from regress.design.gaps import Gaps, gaps_in
from regress.errors import RegressError
from regress.inference.imputing.completing import Completer
from regress.inference.model import Model
from regress.wording import count, names

IMPUTATIONS, MOST_IMPUTATIONS = 20, 1_000
ROUGH_IMPUTATIONS, ROUGH_ROUNDS = 5, 3


@dataclass(frozen=True, eq=False)
class Imputation:
    table: pd.DataFrame  # shaped like `coefficients`
    missing_information: pd.Series  # the share of each coefficient's variance that is owed to the gaps
    n: int
    notes: list[str]

    def __repr__(self) -> str:
        return "\n".join([self.table.to_string(), *self.notes])


def imputed(fit: Model, m: int = IMPUTATIONS, seed: int = 0) -> Imputation:
    fit.estimates.require("tests")
    if not isinstance(m, Integral) or not 2 <= m <= MOST_IMPUTATIONS:
        raise RegressError(
            f"Give the number of imputations as a whole number from 2 to {MOST_IMPUTATIONS:,}."
        )
    if not isinstance(seed, Integral) or seed < 0:
        raise RegressError("The seed must be a whole number, and cannot be negative.")
    gaps = gaps_in(fit.design)
    if gaps is None or not gaps.answered.any():
        why = "No row is lost to a missing value" if gaps is None else "The rows left out lack the response"
        note = f"{why}, so imputation has nothing to add. These are the fit's own estimates."
        return Imputation(
            fit.coefficients.copy(), pd.Series(0.0, fit.coefficients.index), fit.design.n, [note]
        )
    completer, draws, standardized = Completer(fit, gaps), [], []
    for each in completer.fits(m, seed):
        own = each.coefficients
        draws.append(_draw(each, own["estimate"].to_numpy(), each.parameters.basis))
        standardized.append(own["std_estimate"].to_numpy())
    table, shares = pooled(np.array(draws), fit.spec.confidence)
    return Imputation(
        pd.DataFrame(np.column_stack([table, np.mean(standardized, axis=0)]), own.index, own.columns),
        pd.Series(shares, own.index),
        completer.design.n,
        list(_notes(completer, gaps, m)),
    )


def imputed_function(
    fit: Model, gaps: Gaps, function: Callable[[Model], tuple[float, Array]]
) -> tuple[Array, int]:
    """ESTIMATE_COLUMNS of any one function, given by its value and loadings in a fit; and the rows used."""
    completer, draws = Completer(fit, gaps), []
    for each in completer.fits(IMPUTATIONS):
        value, loading = function(each)
        draws.append(_draw(each, np.array([value]), loading[None]))
    return pooled(np.array(draws), fit.spec.confidence)[0][0], completer.design.n


def rough_answers(fit: Model, gaps: Gaps) -> pd.Series:
    """The answers to the fit's question, by a few short imputations and without their errors."""
    questions = [each.question for each in Completer(fit, gaps).fits(ROUGH_IMPUTATIONS, rounds=ROUGH_ROUNDS)]
    return pd.DataFrame([dict(zip(each.labels, each.estimates, strict=True)) for each in questions]).mean()


def _draw(fit: Model, estimates: Array, loadings: Array) -> list[Array]:
    """Estimates, variances and df. One that a cluster or two carry has no variance that could be pooled."""
    errors = fit.uncertainty
    variances = errors.std_errors(loadings) ** 2
    variances[[*errors.carried(loadings), *np.flatnonzero(variances == 0)]] = np.nan
    estimates = np.where(fit.estimates.unbounded(loadings), np.nan, estimates)
    return [estimates, variances, np.broadcast_to(errors.degrees_of_freedom(loadings), len(loadings))]


def pooled(draws: Array, confidence: float) -> tuple[Array, Array]:
    """ESTIMATE_COLUMNS on Barnard and Rubin's df, and the shares of variance owed to the gaps.

    `draws` is imputations × (estimate, variance, df) × functions.
    """
    estimates, variances, df = np.moveaxis(draws, 1, 0)
    m, mean, complete_df = len(estimates), estimates.mean(axis=0), np.minimum(df.mean(axis=0), 1e12)
    between = (1 + 1 / m) * estimates.var(axis=0, ddof=1)
    total = variances.mean(axis=0) + between
    share, error = between / total, np.sqrt(total)
    with np.errstate(divide="ignore"):
        observed_df = (complete_df + 1) / (complete_df + 3) * complete_df * (1 - share)
        pooled_df = 1 / (share**2 / (m - 1) + 1 / observed_df)
    t, margin = mean / error, special.stdtrit(pooled_df, (1 + confidence) / 2) * error
    p = 2 * special.stdtr(pooled_df, -np.abs(t))
    return np.array([mean, error, t, p, mean - margin, mean + margin]).T, share


def _notes(completer: Completer, gaps: Gaps, m: int) -> Iterator[str]:
    equations, n = completer.equations, completer.design.n
    helpers = f", helped by {names(equations.helpers)}" if equations.helpers else ""
    yield (
        f"Gaps in {names(equations.missing)} are filled {m} times from the response and the other covariates"
        f"{helpers}. That uses {n:,} rows in place of {completer.fit.design.n:,}."
    )
    yield "This assumes that, given those columns, a value's being missing does not depend on its size."
    if left := int(gaps.lost.sum()) - (n - completer.fit.design.n):
        yield f"Still left out: {count(left, 'row')} without a response, or with a gap that it cannot fill."
    if gaps.sign_of_none:
        yield f"{gaps.sign_of_none} If so, imputed values have no meaning there: read it as none instead."
