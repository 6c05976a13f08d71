"""Linear functions c'β of the coefficients: each one's estimate, and their joint test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from regress import wording
from regress.core.blocks import Array
from regress.errors import RegressError
from regress.inference.covariances import ESTIMATE_COLUMNS
from regress.inference.estimation.estimability import broken_dependencies
from regress.inference.model import Model
from regress.inference.testing.functions import Function, FunctionReader
from regress.wording import number, quoted

MOST_HYPOTHESES = 2_000
TOLERANCE = 1e-9


@dataclass(frozen=True)
class LinearTest:
    table: pd.DataFrame  # by function: ESTIMATE_COLUMNS, and the `null_value` that it is tested against
    f: float  # of all of them together
    df: int  # how many of them are independent
    df_residual: float  # NaN for a permutation test
    p_value: float

    @property
    def summary(self) -> str:
        if np.isnan(self.f):
            return "There is no F test: the residuals hold too little information on these functions' errors."
        subject = "The hypothesis" if len(self.table) == 1 else f"The {len(self.table):,} hypotheses together"
        statistic = f"{f_name(self.df, self.df_residual)} = {number(self.f)}"
        return f"{subject}: {statistic}, {wording.p_equals(self.p_value)}."

    def __str__(self) -> str:
        return f"{self.table}\n{self.summary}"


def f_name(df: int, df_residual: float) -> str:
    """As in "F(2, 42)". CR2 gives fractions, and a permutation test no df."""
    if np.isnan(df_residual):
        return "Permuted F"
    return f"F({df}, {'∞' if np.isinf(df_residual) else f'{df_residual:.1f}'.removesuffix('.0')})"


def read_hypotheses(fit: Model, hypotheses: Sequence[str]) -> list[Function]:
    if not 0 < len(hypotheses) <= MOST_HYPOTHESES:
        raise RegressError(f"Give from 1 to {MOST_HYPOTHESES:,} hypotheses, such as `a = b` or `a + 2 * b`.")
    reader = FunctionReader(fit.design.layout)
    functions = [function for text in hypotheses for function in reader.read(text)]
    for function in functions:
        _require_estimable(fit, function)
    return functions


def linear_test(fit: Model, *hypotheses: str) -> LinearTest:
    fit.estimates.require("tests")
    functions = read_hypotheses(fit, hypotheses)
    weights, values = np.array([f.weights for f in functions]), np.array([f.value for f in functions])
    estimates, loadings = weights @ fit.parameters.estimates, weights @ fit.parameters.basis
    columns = fit.uncertainty.t_table(estimates - values, loadings)
    columns[:, 0] = estimates
    columns[:, -2:] += values[:, None]
    table = pd.DataFrame(
        np.column_stack([columns, values]), [f.label for f in functions], [*ESTIMATE_COLUMNS, "null_value"]
    )
    chosen = _independent(functions)
    directions, factor = np.linalg.qr(loadings[chosen].T)
    f, p_value, df = fit.uncertainty.f_test(
        directions.T, np.linalg.solve(factor.T, (estimates - values)[chosen])
    )
    return LinearTest(table, f, len(chosen), df, p_value)


def _require_estimable(fit: Model, function: Function) -> None:
    """c'β is estimable when c is in the row space of X, that is, at right angles to its null space."""
    null_space, names = fit.parameters.null_space, fit.design.names
    broken = broken_dependencies(fit.estimates, null_space, function.weights[:, None])
    if broken.any():
        tied = [names[j] for j in np.flatnonzero(null_space[:, broken.argmax()])]
        cause = (
            f"cannot tell {wording.names(tied)} apart"
            if len(tied) > 1
            else f"say nothing of {quoted(tied[0])}"
        )
        raise RegressError(
            f"{quoted(function.label)} is not estimable: the data {cause}, so any value of it fits equally "
            "well. Test another function, or take the redundant term out of the model."
        )


def _independent(functions: Sequence[Function]) -> list[int]:
    """Those that do not follow from the ones before. Refuses one that contradicts them."""
    weights: Array = np.array([function.weights for function in functions])
    used = weights.any(axis=0)
    rows = np.column_stack(
        [weights[:, used] / np.abs(weights[:, used]).max(axis=0), [f.value for f in functions]]
    )
    basis, chosen = np.empty_like(rows), list[int]()
    for position, row in enumerate(rows):
        earlier, rest, cancelled = basis[: len(chosen)], row, abs(row[-1])
        for _ in range(2):  # Gram–Schmidt needs a second pass to keep its right angles
            amounts = earlier[:, :-1] @ rest[:-1]
            rest, cancelled = (
                rest - amounts @ earlier,
                cancelled + np.abs(amounts).sum() * np.abs(earlier[:, -1]).max(initial=0),
            )
        if (length := np.linalg.norm(rest[:-1])) > TOLERANCE * np.linalg.norm(row[:-1]):
            basis[len(chosen)] = rest / length
            chosen.append(position)
        elif abs(rest[-1]) > TOLERANCE * cancelled:
            function = functions[position]
            raise RegressError(
                f"{quoted(f'{function.label} = {function.value:.6g}')} contradicts the hypotheses before it. "
                "Change it or leave it out."
            )
    return chosen
