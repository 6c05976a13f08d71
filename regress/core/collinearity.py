"""Variance inflation, from the triangular factor."""

from collections.abc import Sequence

import numpy as np

from regress.core.blocks import Array


def generalized_vif(factor: Array, inverse: Array, groups: Sequence[Sequence[int]]) -> Array:
    """Fox and Monette's GVIF for each group of columns; NaN for an empty group.

    With S = factor'factor the covariates' cross-products and `inverse` the factor's inverse,
    GVIF = det(S_gg) · det((S⁻¹)_gg), which for one column is 1 / (1 − R²).
    """
    lengths = np.sqrt(np.einsum("ij,ij->j", factor, factor))
    factor, inverse = factor / lengths, inverse * lengths[:, None]
    single = np.einsum("ij,ij->i", inverse, inverse)
    inflation = np.full(len(groups), np.nan)
    for position, group in enumerate(groups):
        if len(group) == 1:
            inflation[position] = single[group[0]]
        elif len(group) > 1:
            with np.errstate(over="ignore"):
                inflation[position] = np.exp(
                    _log_det_gram(factor[:, group]) + _log_det_gram(inverse[list(group)].T)
                )
    return np.maximum(inflation, 1)


def correlations(cross_products: Array) -> Array:
    """NaN for a column of zeros."""
    lengths = np.sqrt(np.diag(cross_products))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.clip(cross_products / np.outer(lengths, lengths), -1, 1)


def _log_det_gram(columns: Array) -> float:
    return float(2 * np.log(np.abs(np.diag(np.linalg.qr(columns, mode="r")))).sum())
