"""Tests that regress the residuals, or their squares, on something more."""

import numpy as np
from scipy import special

from regress.core.blocks import Array, Positions, RowSource
from regress.core.solver import solve
from regress.diagnosis.finding import NamedTest
from regress.inference.estimators import Estimates
from regress.inference.fit import Fit


def reset(fit: Fit) -> NamedTest | None:
    """Ramsey's test with the squares and cubes of the fitted values, as in `lmtest::resettest`."""
    estimates, roots = fit.estimates, fit.design.root_weights
    # With an intercept, centring leaves the test as it is, and keeps its digits under a large offset.
    fitted = fit.fitted - fit.fitted.mean() * fit.design.formula.has_constant
    if (size := np.abs(fitted).max()) <= 1e-9 * fit.statistics.sigma or np.ptp(fitted) == 0:
        return None
    fitted /= size
    powers = np.empty((2, len(fitted)))
    np.multiply(fitted, fitted if roots is None else fitted * roots, out=powers[0])
    np.multiply(powers[0], fitted, out=powers[1])
    gain, df = _gain(estimates, powers)
    if df == 0 or (left := estimates.df_residual - df) < 1:
        return None
    f = gain / df / (max(estimates.rss - gain, 1e-16 * estimates.rss) / left)
    asks = "Would the squares and cubes of the fitted values improve the model?"
    return NamedTest("RESET", "F", f, (df, left), float(special.fdtrc(df, left, f)), asks)


def breusch_pagan(fit: Fit) -> NamedTest | None:
    """Koenker's studentized form, on the model's own columns, as in `lmtest::bptest`."""
    design, estimates = fit.design, fit.estimates
    squares = estimates.weighted_residuals**2
    squares *= design.n / estimates.rss
    squares -= 1
    if design.weights is None and design.formula.intercept:
        effects = estimates.solution.effects_of(squares[None])
        explained, df = float((effects**2).sum()), estimates.rank - 1
    else:
        constant = int(not design.formula.intercept)

        def fill(rows: slice, out: Array) -> None:
            out[0], out[-1] = 1, squares[rows]
            design.layout.fill(design.values, rows, out[constant:-1])

        auxiliary = solve(RowSource(design.n, design.layout.width + constant + 1, fill))
        explained, df = float(auxiliary.effects @ auxiliary.effects), auxiliary.rank - 1
    if df < 1 or (total := float(squares @ squares)) < 1e-20 * design.n:
        return None
    statistic = design.n * explained / total
    asks = "Do the squared residuals rise or fall with the covariates?"
    return NamedTest(
        "Breusch–Pagan (Koenker)", "χ²", statistic, (df,), float(special.chdtrc(df, statistic)), asks
    )


def breusch_godfrey(fit: Fit, order: Positions) -> NamedTest | None:
    """Of order 1, with a zero before the first residual, as in `lmtest::bgtest`."""
    estimates = fit.estimates
    if len(order) < 3 or estimates.df_residual < 2:
        return None
    previous = np.zeros((1, fit.design.n))
    previous[0, order[1:]] = estimates.weighted_residuals[order[:-1]]
    statistic = fit.design.n * _gain(estimates, previous)[0] / estimates.rss
    asks = "Does the residual before help to predict each residual, beside the covariates?"
    return NamedTest("Breusch–Godfrey", "χ²", statistic, (1,), float(special.chdtrc(1, statistic)), asks)


def _gain(estimates: Estimates, columns: Array) -> tuple[float, int]:
    """By how much these further columns would lower the RSS, and how many of them are new."""
    lengths = np.sqrt(np.maximum(np.einsum("ij,ij->i", columns, columns), 1e-300))
    columns = estimates.absorbed.sweep(columns) if estimates.absorbed else columns
    effects, products = estimates.solution.effects_of(columns), columns @ columns.T
    sizes, directions = np.linalg.eigh((products - effects.T @ effects) / np.outer(lengths, lengths))
    new = sizes > 1e-11
    scores = directions.T @ (columns @ estimates.weighted_residuals / lengths)
    return float((scores[new] ** 2 / sizes[new]).sum()), int(new.sum())
